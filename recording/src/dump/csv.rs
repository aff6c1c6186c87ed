//! Tables as RFC 4180 has them.

use std::io::Write;

use indexmap::IndexSet;
use schemetool_model::{Diagnostic, Error, Field};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::clock::{Clock, ZONE};
use super::outlet::Outlet;
use super::plain::{text_of, write_plain};
use super::shelf::{self, Invalid, STAMP_COLUMNS, Sources, Versions};
use super::walk::{Filter, Stamp};
use crate::file::Reader;
use crate::sheet_syntax::is_like_formula;

/// `outs` has one for each of `tables`.
pub(super) fn write(
    filter: &Filter,
    reader: &mut Reader,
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
    scratch: String,
}

impl<W: Write> Sheet<W> {
    fn new(table: &Versions<'_>, out: W) -> Self {
        let names: IndexSet<_> = table.tables.iter().flat_map(|(_, table)| table.fields().map(Field::name)).collect();
        let sources = table.tables.iter().map(|(_, table)| {
            names.iter().map(|name| table.field_index(name).zip(table.field(name).cloned())).collect()
        });
        let header = Vec::from_iter(STAMP_COLUMNS.iter().chain(&names).copied()).join(",") + "\r\n";
        Self {
            versions: sources.collect(),
            outlet: Outlet::new(out, header),
            clock: Clock::default(),
            invalid: Invalid::default(),
            scratch: String::new(),
        }
    }

    fn write(&mut self, version: usize, stamp: &Stamp, row: &Row<'_>) -> bool {
        let out = &mut self.outlet.buffer;
        out.extend_from_slice(self.clock.moscow(stamp.time).as_bytes());
        out.extend_from_slice(ZONE.as_bytes());
        let life = stamp.life.map(|life| Value::Unsigned(life.into()));
        let stamps = [life, Some(Value::Unsigned(stamp.sequence)), Some(Value::Signed(row.rev))];
        let fields = self.versions[version].iter().map(|source| self.invalid.value(source, stamp, row));
        for cell in stamps.into_iter().chain(fields) {
            out.push(b',');
            match cell {
                Some(text @ Value::Text(_)) => write_text(text_of(text, &mut self.scratch), out),
                Some(other) => write_plain(other, out),
                None => {}
            }
        }
        out.extend_from_slice(b"\r\n");
        self.outlet.goes_on()
    }
}

/// Always in quotes, which tell empty text from NULL, and `007` from a number.
fn write_text(text: &str, out: &mut Vec<u8>) {
    out.extend_from_slice(if is_like_formula(text) { b"\"'" } else { b"\"" });
    for byte in text.bytes() {
        out.extend((byte == b'"').then_some(byte).into_iter().chain([byte]));
    }
    out.push(b'"');
}
