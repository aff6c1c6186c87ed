//! Records as the table that the gateway takes as a feed.

use std::io::Write;

use indexmap::IndexSet;
use schemetool_model::{Diagnostic, Error, Field, FieldType, MAX_FILE_SIZE, Table};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::clock::Clock;
use super::losses::{Loss, Losses};
use super::outlet::Outlet;
use super::plain::{is_null, text_of, write_plain};
use super::walk::{Filter, Item};
use crate::file::Reader;
use crate::sheet_syntax::{NULL, TIME, TOPIC, needs_guard};

pub(super) fn write(filter: &Filter, reader: &mut Reader, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
    let columns = Columns::new(filter.tables(reader.schemes())?.into_iter());
    let mut outlet = Outlet::new(out, columns.header());
    let mut clock = Clock::default();
    let mut losses = Losses::default();
    let mut tables = Vec::new();
    let walked = filter.walk(reader, |item| {
        match item {
            Item::Row(stamp, row) => {
                let (start, record): &mut (String, TsvRecord) = &mut tables[row.table];
                outlet.buffer.extend_from_slice(start.as_bytes());
                outlet.buffer.extend_from_slice(clock.moscow(stamp.time).as_bytes());
                record.write(&row, &mut outlet.buffer, &mut losses);
                outlet.buffer.push(b'\n');
            }
            Item::Scheme(_, scheme) => {
                losses.scheme(scheme);
                tables = scheme
                    .tables()
                    .map(|table| (format!("{}\t", table.name()), TsvRecord::new(table, &columns)))
                    .collect();
            }
            Item::Event(_, event) => losses.event(&event),
            Item::Gap(_) => {}
        }
        Ok(outlet.goes_on())
    });
    outlet.finish()?;
    if outlet.size > MAX_FILE_SIZE {
        losses.add(Loss::Size);
    }
    Ok(walked?.into_iter().chain(losses.warning()).collect())
}

/// Every field name of the tables to be printed, once.
struct Columns(IndexSet<String>);

impl Columns {
    pub fn new<'a>(tables: impl Iterator<Item = &'a Table>) -> Self {
        Self(tables.flat_map(Table::fields).map(|field| field.name().into()).collect())
    }

    pub fn header(&self) -> String {
        [TOPIC, TIME].into_iter().chain(self.0.iter().map(String::as_str)).collect::<Vec<_>>().join("\t") + "\n"
    }
}

/// Writes the cells that follow `TOPIC` and `TIME`, for one table.
struct TsvRecord {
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

    pub fn write(&mut self, row: &Row<'_>, out: &mut Vec<u8>, losses: &mut Losses) {
        losses.printed(row);
        let mut started = 0;
        for (column, position, field) in &self.fields {
            out.extend(std::iter::repeat_n(b'\t', column + 1 - started));
            started = column + 1;
            let bytes = field.bytes(row.data);
            match (!is_null(row.nulls, *position)).then(|| field.field_type().value(bytes)) {
                // An empty cell would read back as the default, or be filled in.
                None if field.default().is_some() || field.name().starts_with("repl") => out.extend(NULL.bytes()),
                None => {}
                Some(Ok(value @ Value::Text(_))) => {
                    let text = text_of(value, &mut self.scratch);
                    if !loads_again(field, text) {
                        losses.add(Loss::Text);
                    }
                    write_text(text, out);
                }
                Some(Ok(value)) => write_plain(value, out),
                Some(Err(_)) => {
                    losses.add(Loss::NoValue);
                    out.extend(format!("invalid {}", Value::Bytes(bytes)).bytes());
                }
            }
        }
        out.extend(std::iter::repeat_n(b'\t', self.columns - started));
    }
}

#[inline]
fn loads_again(field: &Field, text: &str) -> bool {
    let is_plain =
        matches!(field.field_type(), FieldType::Text(room) if text.len() <= room as usize) && text.is_ascii();
    is_plain || (!text.contains(char::REPLACEMENT_CHARACTER) && field.field_type().encode(text).is_ok())
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let guard = if needs_guard(text) { "'" } else { "" };
    // DuckDB would take two bare cells that end in `'` for one in quotes, and lose the rows between.
    if text.is_empty() || text.ends_with('\'') || text.contains(['"', '\t', '\n', '\r']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend(guard.bytes().chain(text.bytes()));
    }
}
