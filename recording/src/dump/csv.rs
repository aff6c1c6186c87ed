//! Tables as RFC 4180 has them.

use std::io::Write;

use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::output::BufferedOutput;
use super::per_table::{self, InvalidCells, METADATA_COLUMNS, Sources, TableVersions};
use super::text_buffer::LineWriter;
use super::time_format::{TimeFormatter, ZONE};
use super::walk::{Filter, RowMetadata};
use crate::file::EntryReader;
use crate::sheet_syntax::is_like_formula;

/// For the columns ahead of the fields, and the end of the line.
const METADATA_ROOM: usize = 40 + 3 * LineWriter::INTEGER_ROOM;

/// `outs` has one for each of `tables`.
pub(super) fn write(
    filter: &Filter,
    reader: &mut EntryReader,
    tables: &[TableVersions<'_>],
    outs: impl Iterator<Item = impl Write>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut files: Vec<_> = tables.iter().zip(outs).map(|(table, out)| CsvFile::new(table, out)).collect();
    let walked = per_table::walk(filter, reader, tables, |file, version, metadata, row| {
        Ok(files[file].write(version, metadata, row))
    });
    for file in &mut files {
        file.output.finish()?;
    }
    let invalid = files.iter().zip(tables).flat_map(|(file, table)| file.invalid.warnings(table.name));
    Ok(walked?.into_iter().chain(invalid).collect())
}

struct CsvFile<W> {
    versions: Vec<Sources>,
    output: BufferedOutput<W>,
    times: TimeFormatter,
    invalid: InvalidCells,
    room: usize,
}

impl<W: Write> CsvFile<W> {
    fn new(table: &TableVersions<'_>, out: W) -> Self {
        let names = table.field_names();
        let sources = table.tables.iter().map(|(_, table)| {
            names.iter().map(|name| table.field_index(name).zip(table.field(name).cloned())).collect()
        });
        let header = Vec::from_iter(METADATA_COLUMNS.iter().chain(&names).copied()).join(",") + "\r\n";
        let rooms =
            table.tables.iter().map(|(_, table)| table.fields().map(|field| field.field_type().room_for_text()).sum());
        let room = METADATA_ROOM + names.len() + rooms.max().unwrap_or(0);
        Self {
            versions: sources.collect(),
            output: BufferedOutput::new(out, &header),
            times: TimeFormatter::default(),
            invalid: InvalidCells::default(),
            room,
        }
    }

    fn write(&mut self, version: usize, metadata: &RowMetadata, row: &Row<'_>) -> bool {
        self.output.buffer.add(self.room, |line| {
            line.put(self.times.moscow(metadata.time).as_bytes());
            line.put(ZONE.as_bytes());
            for number in [metadata.life.map(i64::from), Some(metadata.sequence.cast_signed()), Some(row.rev)] {
                line.put(b",");
                if let Some(number) = number {
                    line.value(Value::Signed(number));
                }
            }
            for source in &self.versions[version] {
                line.put(b",");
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
        self.output.flush_if_full()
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
