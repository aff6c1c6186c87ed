//! The report for a terminal.

use clap::builder::styling::Style;

use super::figures::{HEADINGS, Report};
use crate::grid::{BOLD, Grid};

pub fn render(report: &Report) -> String {
    let headings = HEADINGS.map(|heading| if heading == HEADINGS[0] { heading.into() } else { format!(">{heading}") });
    let mut grid = Grid::new(headings.each_ref().map(String::as_str));
    for (at, row) in report.table().into_iter().enumerate() {
        grid.push(if at < report.instruments.len() { Style::new() } else { BOLD }, row.map(|cell| printable(&cell)));
    }
    format!("{}\n\n{}", report.scope(), grid.render())
}

/// A control character in a ticker or a name must not reach the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
