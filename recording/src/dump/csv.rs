//! Tables as RFC 4180 has them.

use std::io::Write;

use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::output::BufferedOutput;
use super::per_table::{self, InvalidCells, Source, Sources, TableVersions, metadata_columns};
use super::style::Style;
use super::text_buffer::{LineWriter, TextBuffer};
use super::time_format::{TimeFormatter, ZONE};
use super::walk::{Filter, RowMetadata};
use crate::file::EntryReader;
use crate::sheet_syntax::is_like_formula;

/// For the columns ahead of the fields, and the end of the line.
const METADATA_ROOM: usize = 41 + 4 * LineWriter::INTEGER_ROOM;

/// `outs` has one for each of `tables`.
pub(super) fn write(
    filter: &Filter,
    style: &Style,
    reader: &mut EntryReader,
    tables: &[TableVersions<'_>],
    outs: impl Iterator<Item = impl Write>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut files = Vec::new();
    for (table, out) in tables.iter().zip(outs) {
        let lines = CsvLines::new(table, style);
        let output = BufferedOutput::new(out, &lines.header);
        files.push((lines, output));
    }
    let walked = per_table::walk(filter, reader, tables, |file, version, metadata, row| {
        let (lines, output) = &mut files[file];
        lines.print(version, metadata, row, &mut output.buffer);
        Ok(output.flush_if_full())
    });
    for (_, output) in &mut files {
        output.finish()?;
    }
    Ok(walked?.into_iter().chain(files.iter().flat_map(|(lines, _)| lines.warnings())).collect())
}

/// The lines of one table.
pub(super) struct CsvLines {
    pub header: String,
    table: String,
    versions: Vec<Sources>,
    has_commit_numbers: bool,
    times: TimeFormatter,
    invalid: InvalidCells,
    room: usize,
}

impl CsvLines {
    pub fn new(table: &TableVersions<'_>, style: &Style) -> Self {
        let names = table.field_names();
        let sources = table.tables.iter().map(|(_, table)| {
            names.iter().map(|name| Some(Source::new(table.field_index(name)?, table.field(name)?))).collect()
        });
        let versions: Vec<Sources> = sources.collect();
        let rooms = versions.iter().map(|sources| sources.iter().flatten().map(Source::room).sum());
        Self {
            header: Vec::from_iter(metadata_columns(style).iter().chain(&names).copied()).join(",") + "\r\n",
            table: table.name.into(),
            room: METADATA_ROOM + names.len() + rooms.max().unwrap_or(0),
            versions,
            has_commit_numbers: style.has_commit_numbers,
            times: TimeFormatter::default(),
            invalid: InvalidCells::default(),
        }
    }

    /// Of the cells that it has left empty.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.invalid.warnings(&self.table)
    }

    #[inline]
    pub fn print(&mut self, version: usize, metadata: &RowMetadata, row: &Row<'_>, buffer: &mut TextBuffer) {
        buffer.add(self.room, |line| {
            line.put(self.times.moscow(metadata.time).as_bytes());
            line.put(ZONE.as_bytes());
            for number in [metadata.life.map(i64::from), Some(metadata.sequence.cast_signed()), Some(row.rev)] {
                line.put(b",");
                if let Some(number) = number {
                    line.value(Value::Signed(number));
                }
            }
            if self.has_commit_numbers {
                line.put(b",");
                line.value(Value::Unsigned(metadata.commit));
            }
            for source in &self.versions[version] {
                line.put(b",");
                if let Some(names) = source.as_ref().and_then(|source| source.names_for(row)) {
                    names.write(row.data, line);
                    continue;
                }
                self.invalid.with_value(
                    source,
                    metadata,
                    row,
                    #[inline(always)]
                    |cell| match cell {
                        Some(text @ Value::Text(_)) => write_text(text, line),
                        Some(other) => line.value(other),
                        None => {}
                    },
                );
            }
            line.put(b"\r\n");
        });
    }
}

/// Always in quotes, which tell empty text from NULL, and `007` from a number.
#[inline(always)]
fn write_text(text: Value<'_>, line: &mut LineWriter<'_>) {
    line.put(b"\"");
    line.text(text, escape);
    line.put(b"\"");
}

fn escape(text: &[u8]) -> Option<String> {
    let text = str::from_utf8(text).ok()?;
    let guard = if is_like_formula(text) { "'" } else { "" };
    (!guard.is_empty() || text.contains('"')).then(|| format!("{guard}{}", text.replace('"', "\"\"")))
}
