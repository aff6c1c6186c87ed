//! An order book's snapshot, as the feed of its stream publishes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_model::{Scheme, Table};
use schemetool_recording::file::Entry;
use schemetool_runtime::Value;
use schemetool_runtime::stream::{Event, Row, deletes_row};

use crate::error::FeedError;
use crate::feeds::position::FeedPosition;
use crate::feeds::stream_log::LogCursor;
use crate::schedule::UNDATED;

/// Where a snapshot has its orders, and the last revision of the log that they include.
pub struct Binding {
    pub orders: String,
    pub info: String,
    /// The first of these that the table has.
    pub fields: Vec<String>,
}

#[derive(Clone)]
pub struct Order {
    pub rev: i64,
    pub data: Arc<[u8]>,
    pub nulls: Arc<[u8]>,
}

/// A place in the log. With no life, it is in the first.
#[derive(Clone, Copy)]
pub struct LogPosition {
    pub life: Option<u32>,
    pub rev: i64,
}

pub struct BookSnapshot {
    pub scheme: Arc<Scheme>,
    pub time: i64,
    pub mark: LogPosition,
    pub orders: Vec<Order>,
}

/// `None` if it is NULL, or no integer field.
fn integer(table: &Table, name: &str, row: &Row<'_>) -> Option<i64> {
    let field = table
        .field(name)
        .filter(|_| table.field_index(name).and_then(|at| row.nulls.get(at)).is_none_or(|&null| null == 0))?;
    match field.field_type().value(field.bytes(row.data)).ok()? {
        Value::Signed(number) => Some(number),
        Value::Unsigned(number) => number.try_into().ok(),
        _ => None,
    }
}

/// The snapshot stream's rows so far.
struct SnapshotBuilder<'a> {
    orders_table: &'a Table,
    info_table: &'a Table,
    field: &'a str,
    orders: BTreeMap<i64, Order>,
    /// `None` while the snapshot is being written.
    mark: Option<LogPosition>,
    has_new_info: bool,
}

impl SnapshotBuilder<'_> {
    fn apply(&mut self, event: &Event<'_>) {
        let is_deleted = |table, row| integer(table, "replAct", row).is_some_and(deletes_row);
        match event {
            Event::Row(row) if row.table == self.orders_table.index() => {
                let key = integer(self.orders_table, "replID", row).unwrap_or(row.rev);
                match is_deleted(self.orders_table, row) {
                    true => self.orders.remove(&key),
                    false => {
                        self.orders.insert(key, Order { rev: row.rev, data: row.data.into(), nulls: row.nulls.into() })
                    }
                };
            }
            Event::Row(row) if row.table == self.info_table.index() && !is_deleted(self.info_table, row) => {
                let read = |name| integer(self.info_table, name, row);
                let life = read("trades_lifenum").and_then(|life| u32::try_from(life).ok()).filter(|&life| life != 0);
                let mark = LogPosition { life, rev: read(self.field).unwrap_or(0) };
                self.mark = Some(mark).filter(|_| read("publication_state") != Some(0));
                self.has_new_info = true;
            }
            other => {
                let Some(removal) = other.removal() else { return };
                if removal.table.is_none_or(|table| table == self.orders_table.index()) {
                    self.orders.retain(|_, order| !removal.takes(order.rev));
                }
                self.mark.take_if(|_| removal.table.is_none());
            }
        }
    }
}

impl BookSnapshot {
    /// The first whole one from the stream's ONLINE on. A later one is taken if it was published by the `present`
    /// time, if the log has `reached` it, as after a break, or if it is the first of the life that the log has reached.
    pub fn find(
        cursor: &mut LogCursor,
        binding: &Binding,
        reached: Option<(u32, i64)>,
        present: Option<i64>,
    ) -> Result<Self, FeedError> {
        let name = cursor.log.name.clone();
        let mut position = FeedPosition::seek(cursor, |_| true, |_| ())?;
        let scheme = position.server.clone().ok_or_else(|| FeedError(format!("{name} has no scheme yet")))?;
        let table =
            |wanted: &str| scheme.table(wanted).ok_or_else(|| FeedError(format!("{name} has no table `{wanted}`")));
        let info_table = table(&binding.info)?;
        let field = binding.fields.iter().find(|field| info_table.field(field).is_some());
        let field =
            field.ok_or_else(|| FeedError(format!("{name} has no field `{}.{}`", binding.info, binding.fields[0])))?;
        let orders_table = table(&binding.orders)?;
        let mut book = SnapshotBuilder {
            orders_table,
            info_table,
            field,
            orders: BTreeMap::new(),
            mark: None,
            has_new_info: false,
        };
        let is_reached = |mark: LogPosition| {
            reached.is_some_and(|(life, rev)| mark.life.is_none_or(|own| own == life) && mark.rev <= rev)
        };
        let mut found: Option<Self> = None;
        let mut time = 0;
        let mut is_over = false;
        while !is_over && (found.is_none() || reached.is_some() || Some(time) <= present) {
            match cursor.next_entry()? {
                Some((at, entry @ Entry::Event(event))) => {
                    time = at;
                    position.pass(&entry);
                    book.apply(&event);
                }
                Some((_, Entry::Scheme(other))) => is_over = other != scheme,
                None => is_over = true,
            }
            let is_served = is_over || (position.is_past_snapshot && position.is_settled());
            if is_served && std::mem::take(&mut book.has_new_info) {
                let Some(mark) = book.mark else { continue };
                if let Some(earlier) = &found {
                    let is_published = time != UNDATED && Some(time) <= present;
                    let starts_life = mark.life > earlier.mark.life && mark.life == reached.map(|(life, _)| life);
                    if !is_published && !starts_life && !is_reached(mark) {
                        continue;
                    }
                }
                found = Some(Self {
                    scheme: Arc::clone(&scheme),
                    time,
                    mark,
                    orders: book.orders.values().cloned().collect(),
                });
            }
        }
        found.ok_or_else(|| {
            FeedError(format!(
                "{name} never has a whole snapshot: a row of `{}` whose `publication_state` is not 0",
                binding.info
            ))
        })
    }
}
