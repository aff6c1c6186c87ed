//! A live stream's rows, printed as each transaction commits.

use std::io::Write;
use std::sync::Arc;

use schemetool_model::internal::list_names;
use schemetool_model::{Diagnostic, Error, Scheme, Table};
use schemetool_runtime::stream::Event;

use super::csv::CsvLines;
use super::format::DumpFormat;
use super::lines::JsonLines;
use super::per_table;
use super::style::Style;
use super::text_buffer::TextBuffer;
use super::tsv::TsvLines;
use super::walk::{Cursor, Filter, Item};

enum Lines {
    Json(JsonLines),
    Tsv(TsvLines),
    Csv(CsvLines),
}

/// Takes what a recording would, and prints what `dump` would make of that.
pub(crate) struct Printer {
    format: DumpFormat,
    filter: Filter,
    style: Style,
    out: Box<dyn Write + Send>,
    pub scheme: Option<Arc<Scheme>>,
    /// With their header. Those of a table wait for a scheme.
    lines: Option<(Lines, String)>,
    cursor: Cursor,
    /// The lines of the open transaction.
    buffer: TextBuffer,
    warnings: Vec<Diagnostic>,
}

impl Printer {
    pub(super) fn new(format: DumpFormat, filter: Filter, style: Style, out: Box<dyn Write + Send>) -> Self {
        let (cursor, buffer, warnings) = Default::default();
        // A life number may come ahead of the scheme, and JSON shows it.
        let lines = (format == DumpFormat::JsonLines).then(|| (Lines::Json(JsonLines::new(&style)), String::new()));
        Self { format, filter, style, out, scheme: None, lines, cursor, buffer, warnings }
    }

    pub fn push_scheme(&mut self, time: i64, scheme: Scheme) -> Result<(), Error> {
        let scheme = Arc::new(scheme);
        if self.scheme.is_none() {
            self.filter.selection.check_tables(scheme.tables().map(Table::name))?;
        }
        let (lines, header) = self.lines_for(&scheme)?;
        match &self.lines {
            None => self.buffer.push(header.as_bytes()),
            Some((_, printed)) if *printed == header => {}
            Some(_) => {
                let refusal = Diagnostic::error("the stream's scheme has changed, and the header no longer fits");
                return Err(refusal.with_help("`--format json` follows any change".to_owned()).into());
            }
        }
        self.keep_warnings();
        self.lines = Some((lines, header));
        self.cursor.pass_scheme(&self.filter, &scheme);
        self.print(Item::Scheme(time, &scheme))?;
        self.scheme = Some(scheme);
        self.write_committed()
    }

    fn lines_for(&mut self, scheme: &Scheme) -> Result<(Lines, String), Error> {
        let named = [self.style.with_names(scheme)?];
        let tables = per_table::versions(&self.filter, &named);
        let (lines, header, twins) = match (self.format, &tables[..]) {
            (DumpFormat::JsonLines, _) => (Lines::Json(JsonLines::new(&self.style)), String::new(), Vec::new()),
            (DumpFormat::Tsv, _) => {
                let lines = TsvLines::new(&Vec::from_iter(tables.iter().map(|table| table.tables[0].1)), &self.style);
                let (header, twins) = (lines.header(), lines.warn_of_case_twins());
                (Lines::Tsv(lines), header, twins)
            }
            (DumpFormat::Csv, [table]) => {
                let lines = CsvLines::new(table, &self.style);
                let header = lines.header.clone();
                (Lines::Csv(lines), header, table.warn_of_case_twins())
            }
            (DumpFormat::Csv, _) => {
                let help = format!("name one with -t: {}", list_names(scheme.tables().map(Table::name)));
                let refusal = Diagnostic::error(format!("CSV holds one table, not {}", tables.len()));
                return Err(refusal.with_help(help).into());
            }
        };
        if self.scheme.is_none() {
            self.warnings.extend(twins);
        }
        Ok((lines, header))
    }

    pub fn push(&mut self, time: i64, event: &Event<'_>) -> Result<(), Error> {
        if let Some(item) = self.cursor.pass(time, *event) {
            self.print(item)?;
        }
        self.write_committed()
    }

    fn print(&mut self, item: Item<'_>) -> Result<(), Error> {
        match (&mut self.lines, item) {
            (Some((Lines::Json(lines), _)), item) => lines.print(item, &mut self.buffer)?,
            (Some((Lines::Tsv(lines), _)), item) => lines.print(item, &mut self.buffer)?,
            (Some((Lines::Csv(lines), _)), Item::Row(metadata, row)) => {
                lines.print(0, &metadata, &row, &mut self.buffer)
            }
            _ => {}
        }
        Ok(())
    }

    fn write_committed(&mut self) -> Result<(), Error> {
        if self.in_transaction() || self.buffer.text().is_empty() {
            return Ok(());
        }
        let written = self.out.write_all(self.buffer.text()).and_then(|()| self.out.flush());
        self.buffer.clear();
        written.map_err(|cause| Error::io("cannot write the records", cause))
    }

    pub fn in_transaction(&self) -> bool {
        self.cursor.in_transaction()
    }

    /// Drops the open transaction, which the stream will send again.
    pub fn abort(&mut self) {
        self.cursor.abort();
        self.buffer.clear();
    }

    fn keep_warnings(&mut self) {
        if let Some((Lines::Csv(lines), _)) = &self.lines {
            self.warnings.extend(lines.warnings());
        }
    }

    /// Gives the warnings.
    pub fn finish(&mut self) -> Vec<Diagnostic> {
        self.keep_warnings();
        std::mem::take(&mut self.warnings)
    }
}
