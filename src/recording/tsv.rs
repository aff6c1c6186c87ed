//! Records as the table that the gateway takes as a feed.

use indexmap::IndexSet;

use super::event::Row;
use super::json::{decode, write_integer};
use crate::feed::{NULL, TIME, TOPIC, needs_guard};
use crate::{Field, Table};

/// Every field name of the tables to be printed, once.
pub(super) struct Columns(IndexSet<String>);

impl Columns {
    pub fn new<'a>(tables: impl Iterator<Item = &'a Table>) -> Self {
        Self(tables.flat_map(Table::fields).map(|field| field.name().into()).collect())
    }

    pub fn header(&self) -> String {
        [TOPIC, TIME].into_iter().chain(self.0.iter().map(String::as_str)).collect::<Vec<_>>().join("\t") + "\n"
    }
}

/// Writes the cells that follow `TOPIC` and `TIME`, for one table.
pub(super) struct TsvRecord {
    /// In the order of the columns: each field with its column and its position in the table.
    fields: Vec<(usize, usize, Field)>,
    columns: usize,
    scratch: String,
}

impl TsvRecord {
    pub fn new(table: &Table, Columns(columns): &Columns) -> Self {
        let placed = table
            .fields()
            .enumerate()
            .filter_map(|(at, field)| Some((columns.get_index_of(field.name())?, at, field.clone())));
        let mut fields: Vec<_> = placed.collect();
        fields.sort_by_key(|&(column, ..)| column);
        Self { fields, columns: columns.len(), scratch: String::new() }
    }

    pub fn write(&mut self, row: &Row<'_>, out: &mut Vec<u8>) {
        let mut started = 0;
        for (column, position, field) in &self.fields {
            out.extend(std::iter::repeat_n(b'\t', column + 1 - started));
            started = column + 1;
            let bytes = &row.data[field.offset()..field.end()];
            if row.nulls.get(*position).is_some_and(|&flag| flag != 0) {
                // An empty cell would read back as the default, or be filled in.
                let is_ambiguous = field.default().is_some() || field.name().starts_with("repl");
                out.extend_from_slice(if is_ambiguous { NULL.as_bytes() } else { b"" });
            } else if write_integer(field.field_type(), bytes, out) {
            } else if !decode(field, bytes, &mut self.scratch) {
                out.extend_from_slice(format!("invalid {}", self.scratch).as_bytes());
            } else if field.is_text() {
                write_text(&self.scratch, out);
            } else {
                out.extend_from_slice(self.scratch.as_bytes());
            }
        }
        out.extend(std::iter::repeat_n(b'\t', self.columns - started));
    }
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let guard = if needs_guard(text) { "'" } else { "" };
    if text.contains(['"', '\t', '\n', '\r']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend(guard.bytes().chain(text.bytes()));
    }
}
