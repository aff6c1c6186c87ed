use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::event::{Event, RESTART, Row};

/// For each table, the highest revision that has come: 0 after a restart, and none before any row.
#[derive(Clone, Debug, Default)]
pub struct Revisions {
    tables: Vec<String>,
    highest: Vec<Option<i64>>,
}

impl Revisions {
    /// Revisions by name. Call [`set_tables`](Self::set_tables) before any event.
    #[must_use]
    pub fn from_names(known: &BTreeMap<String, i64>) -> Self {
        Self { tables: known.keys().cloned().collect(), highest: known.values().copied().map(Some).collect() }
    }

    /// Follows the tables, by name, to their indices in another scheme.
    pub fn set_tables<'a>(&mut self, tables: impl Iterator<Item = &'a str>) {
        let known = self.by_name();
        self.tables = tables.map(String::from).collect();
        self.highest = self.tables.iter().map(|table| known.get(table).copied()).collect();
    }

    /// How many tables it has.
    #[must_use]
    #[inline]
    pub fn tables(&self) -> usize {
        self.tables.len()
    }

    /// Moves past an event. A life number counts as a new one.
    #[inline]
    pub fn advance(&mut self, event: &Event<'_>) {
        match *event {
            Event::Row(row) => self.highest[row.table] = self.highest[row.table].max(Some(row.rev)),
            Event::ClearDeleted(table, RESTART) => self.highest[table] = Some(0),
            Event::Life(..) => self.highest.fill(None),
            _ => {}
        }
    }

    /// Forgets the revisions that an event lets come again.
    #[inline]
    pub fn expire(&mut self, event: &Event<'_>) {
        match *event {
            Event::ClearDeleted(table, RESTART) => self.highest[table] = None,
            Event::Life(..) => self.highest.fill(None),
            _ => {}
        }
    }

    /// Forgets every revision, and keeps the tables.
    #[doc(hidden)]
    pub fn clear(&mut self) {
        self.highest.fill(None);
    }

    /// Whether the row is no newer than what has come.
    #[must_use]
    #[inline]
    pub fn covers(&self, row: &Row<'_>) -> bool {
        self.highest[row.table].is_some_and(|highest| row.rev <= highest)
    }

    /// The highest revision of the table with this index, if any row of it has come.
    #[must_use]
    pub fn of(&self, table: usize) -> Option<i64> {
        self.highest[table].filter(|&highest| highest != 0)
    }

    /// Each table that has a revision.
    pub fn iter(&self) -> impl Iterator<Item = (&str, i64)> {
        self.tables.iter().zip(&self.highest).filter_map(|(table, rev)| Some((table.as_str(), (*rev)?)))
    }

    /// Whether the tables that are wanted have exactly these.
    pub fn are(&self, these: &BTreeMap<String, i64>, is_wanted: impl Fn(&str) -> bool) -> bool {
        let wanted = || self.iter().filter(|(table, _)| is_wanted(table));
        wanted().count() == these.len() && wanted().all(|(table, rev)| these.get(table) == Some(&rev))
    }

    /// Each table's revision, sorted and owned.
    #[must_use]
    pub fn by_name(&self) -> BTreeMap<String, i64> {
        self.iter().map(|(table, rev)| (table.into(), rev)).collect()
    }

    /// `other` has the same tables.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.highest.copy_from_slice(&other.highest);
    }
}
