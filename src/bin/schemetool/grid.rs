//! Text in aligned columns.

use clap::builder::styling::Style;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub struct Grid<const COLUMNS: usize> {
    numeric: [bool; COLUMNS],
    rows: Vec<(Style, [String; COLUMNS])>,
}

impl<const COLUMNS: usize> Grid<COLUMNS> {
    /// A heading that starts with `>` has its column aligned to the right.
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        let row = headings.map(|heading| heading.trim_start_matches('>').to_owned());
        Self { numeric: headings.map(|heading| heading.starts_with('>')), rows: vec![(Style::new().underline(), row)] }
    }

    pub fn push(&mut self, style: Style, row: [String; COLUMNS]) {
        self.rows.push((style, row));
    }

    pub fn render(&self) -> String {
        let width = |column: usize| self.rows.iter().map(|(_, row)| row[column].chars().count()).max().unwrap_or(0);
        // The last column needs no padding, and may hold a very long default.
        let widths: [usize; COLUMNS] =
            std::array::from_fn(
                |column| if column + 1 == COLUMNS && !self.numeric[column] { 0 } else { width(column) },
            );
        let line = |(style, row): &(Style, [String; COLUMNS])| {
            let cell = |((text, width), numeric): ((&String, usize), bool)| {
                if numeric { format!("{text:>width$}") } else { format!("{text:width$}") }
            };
            let cells: Vec<_> = row.iter().zip(widths).zip(self.numeric).map(cell).collect();
            format!("  {style}{}{style:#}\n", cells.join("  ").trim_end())
        };
        self.rows.iter().map(line).collect()
    }
}
