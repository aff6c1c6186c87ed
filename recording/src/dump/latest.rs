//! The current row for each key.

use std::collections::HashMap;
use std::sync::Arc;

use schemetool_model::{Error, FieldType, Scheme, Selection, Table};
use schemetool_runtime::stream::{Event, Row, deletes_row};

use crate::file::Entry;

pub(super) struct Kept {
    /// Its place among the rows as they came.
    order: u64,
    /// Which of the recording's schemes it has.
    pub scheme: usize,
    pub time: i64,
    table: usize,
    rev: i64,
    data_size: usize,
    /// The record, then its NULL map.
    bytes: Box<[u8]>,
}

impl Kept {
    pub fn row(&self) -> Row<'_> {
        let (data, nulls) = self.bytes.split_at(self.data_size);
        Row { table: self.table, rev: self.rev, data, nulls }
    }
}

pub(super) struct Latest<'a> {
    selection: &'a Selection,
    scheme: Option<Arc<Scheme>>,
    schemes_seen: usize,
    rows_seen: u64,
    /// By the table's name, which outlasts a change of scheme, and then by `replID`.
    rows: HashMap<String, HashMap<i64, Kept>>,
}

impl<'a> Latest<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        Self { selection, scheme: None, schemes_seen: 0, rows_seen: 0, rows: HashMap::new() }
    }

    pub fn apply(&mut self, time: i64, entry: Entry<'_>) -> Result<(), Error> {
        let table_at = |index| self.scheme.as_ref()?.table_at(index);
        match entry {
            Entry::Event(Event::Row(row)) => {
                let Some(table) = table_at(row.table) else { return Ok(()) };
                let Some(rows) = self.rows.get_mut(table.name()) else { return Ok(()) };
                let no_key =
                    || Error::new(format!("table `{}` has no `replID`, so it has no latest rows", table.name()));
                let key = integer(table, "replID", &row).ok_or_else(no_key)?;
                self.rows_seen += 1;
                if integer(table, "replAct", &row).is_some_and(deletes_row) {
                    rows.remove(&key);
                } else {
                    let order = self.rows_seen;
                    let scheme = self.schemes_seen - 1;
                    let bytes = [row.data, row.nulls].concat().into();
                    rows.insert(
                        key,
                        Kept { order, scheme, time, table: row.table, rev: row.rev, data_size: row.data.len(), bytes },
                    );
                }
            }
            Entry::Event(event) => {
                let Some(removal) = event.removal() else { return Ok(()) };
                let only = removal.table.and_then(table_at).map(Table::name);
                for (_, rows) in self.rows.iter_mut().filter(|(name, _)| only.is_none_or(|only| only == *name)) {
                    rows.retain(|_, kept| !removal.takes(kept.rev));
                }
            }
            Entry::Scheme(scheme) => {
                for table in scheme.tables().filter(|table| self.selection.takes_table(table.name())) {
                    self.rows.entry(table.name().into()).or_default();
                }
                (self.scheme, self.schemes_seen) = (Some(scheme), self.schemes_seen + 1);
            }
        }
        Ok(())
    }

    /// In the order in which they came.
    pub fn into_rows(self) -> Vec<Kept> {
        let mut rows: Vec<_> = self.rows.into_values().flat_map(HashMap::into_values).collect();
        rows.sort_unstable_by_key(|kept| kept.order);
        rows
    }
}

fn integer(table: &Table, name: &str, row: &Row<'_>) -> Option<i64> {
    let field = table.field(name).filter(|field| field.field_type() == FieldType::Signed(8))?;
    row.data[field.offset()..].first_chunk().copied().map(i64::from_le_bytes)
}
