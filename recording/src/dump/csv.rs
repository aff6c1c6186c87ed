//! Tables as RFC 4180 has them.

use std::io::Write;

use indexmap::IndexSet;
use schemetool_model::{Diagnostic, Error, Field};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::clock::{Clock, ZONE};
use super::outlet::Outlet;
use super::page::Pen;
use super::shelf::{self, Invalid, STAMP_COLUMNS, Sources, Versions};
use super::walk::{Filter, Stamp};
use crate::file::EntryReader;
use crate::sheet_syntax::is_like_formula;

/// For the columns ahead of the fields, and the end of the line.
const STAMP_ROOM: usize = 40 + 3 * Pen::INTEGER_ROOM;

/// `outs` has one for each of `tables`.
pub(super) fn write(
    filter: &Filter,
    reader: &mut EntryReader,
    tables: &[Versions<'_>],
    outs: impl Iterator<Item = impl Write>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut sheets: Vec<_> = tables.iter().zip(outs).map(|(table, out)| Sheet::new(table, out)).collect();
    let walked =
        shelf::walk(filter, reader, tables, |file, version, stamp, row| Ok(sheets[file].write(version, stamp, row)));
    sheets.iter_mut().try_for_each(|sheet| sheet.outlet.finish())?;
    let invalid = sheets.iter().zip(tables).flat_map(|(sheet, table)| sheet.invalid.warnings(table.name));
    Ok(walked?.into_iter().chain(invalid).collect())
}

struct Sheet<W> {
    versions: Vec<Sources>,
    outlet: Outlet<W>,
    clock: Clock,
    invalid: Invalid,
    room: usize,
}

impl<W: Write> Sheet<W> {
    fn new(table: &Versions<'_>, out: W) -> Self {
        let names: IndexSet<_> = table.tables.iter().flat_map(|(_, table)| table.fields().map(Field::name)).collect();
        let sources = table.tables.iter().map(|(_, table)| {
            names.iter().map(|name| table.field_index(name).zip(table.field(name).cloned())).collect()
        });
        let header = Vec::from_iter(STAMP_COLUMNS.iter().chain(&names).copied()).join(",") + "\r\n";
        let rooms =
            table.tables.iter().map(|(_, table)| table.fields().map(|field| field.field_type().room_for_text()).sum());
        let room = STAMP_ROOM + names.len() + rooms.max().unwrap_or(0);
        Self {
            versions: sources.collect(),
            outlet: Outlet::new(out, &header),
            clock: Clock::default(),
            invalid: Invalid::default(),
            room,
        }
    }

    fn write(&mut self, version: usize, stamp: &Stamp, row: &Row<'_>) -> bool {
        self.outlet.page.add(self.room, |pen| {
            pen.put(self.clock.moscow(stamp.time).as_bytes());
            pen.put(ZONE.as_bytes());
            for number in [stamp.life.map(i64::from), Some(stamp.sequence.cast_signed()), Some(row.rev)] {
                pen.put(b",");
                if let Some(number) = number {
                    pen.value(Value::Signed(number));
                }
            }
            for source in &self.versions[version] {
                pen.put(b",");
                self.invalid.with_value(
                    source,
                    stamp,
                    row,
                    #[inline(always)]
                    |cell| match cell {
                        Some(text @ Value::Text(_)) => write_text(text, pen),
                        Some(other) => pen.value(other),
                        None => {}
                    },
                );
            }
            pen.put(b"\r\n");
        });
        self.outlet.goes_on()
    }
}

/// Always in quotes, which tell empty text from NULL, and `007` from a number.
#[inline(always)]
fn write_text(text: Value<'_>, pen: &mut Pen<'_>) {
    pen.put(b"\"");
    pen.text(text, escape);
    pen.put(b"\"");
}

fn escape(text: &[u8]) -> Option<String> {
    let text = str::from_utf8(text).ok()?;
    let guard = if is_like_formula(text) { "'" } else { "" };
    (!guard.is_empty() || text.contains('"')).then(|| format!("{guard}{}", text.replace('"', "\"\"")))
}
