//! The part of a recording that is asked for, item by item.

use std::ops::RangeInclusive;
use std::sync::Arc;

use schemetool_model::{Diagnostic, Error, Scheme, Selection, Table};
use schemetool_runtime::stream::{Event, Row};

use super::latest;
use crate::file::{Entry, EntryReader, Gap};

#[derive(Clone, Debug)]
pub(super) struct Filter {
    pub selection: Selection,
    pub is_latest: bool,
    /// Of arrival, in nanoseconds since 1970 UTC.
    pub times: RangeInclusive<i64>,
}

impl Default for Filter {
    fn default() -> Self {
        Self { selection: Selection::new(), is_latest: false, times: i64::MIN..=i64::MAX }
    }
}

/// What is known of a row beside its fields.
#[derive(Clone, Copy, Default)]
pub(super) struct RowMetadata {
    pub time: i64,
    pub life: Option<u32>,
    /// Its number among all of the file's rows, from 1.
    pub sequence: u64,
    /// The number of its transaction among all of the file's, from 1.
    pub commit: u64,
    /// Its scheme's place among the reader's.
    pub scheme: usize,
}

pub(super) enum Item<'a> {
    Row(RowMetadata, Row<'a>),
    /// Every scheme comes, whatever the filter.
    Scheme(i64, &'a Arc<Scheme>),
    /// With its time and number.
    Commit(i64, u64),
    /// Any other event. None comes among the latest rows.
    Event(i64, Event<'a>),
    Gap(Gap),
}

#[inline]
pub(super) fn is_null(row: &Row<'_>, field: usize) -> bool {
    row.nulls.get(field).is_some_and(|&flag| flag != 0)
}

/// Counts a stream's rows and transactions, and gives the items of the tables that are wanted.
#[derive(Default)]
pub(super) struct Cursor {
    /// Of the last row.
    metadata: RowMetadata,
    /// The same, before the open transaction.
    at_begin: RowMetadata,
    wanted: Vec<bool>,
    schemes: usize,
    commits: u64,
    in_transaction: bool,
}

impl Cursor {
    pub fn pass_scheme(&mut self, filter: &Filter, scheme: &Scheme) {
        self.wanted = scheme.tables().map(|table| filter.selection.takes_table(table.name())).collect();
        self.metadata.scheme = self.schemes;
        self.schemes += 1;
    }

    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    /// As if the open transaction had not begun.
    pub fn abort(&mut self) {
        if std::mem::take(&mut self.in_transaction) {
            self.metadata = self.at_begin;
        }
    }

    /// What follows a gap may be the end of a transaction.
    fn pass_gap(&mut self) {
        self.metadata.life = None;
        self.in_transaction = true;
    }

    #[inline(always)]
    fn pass_row<'a>(&mut self, time: i64, row: Row<'a>) -> Option<Item<'a>> {
        self.metadata.time = time;
        self.metadata.sequence += 1;
        self.metadata.commit = self.commits + 1;
        // A row outside a transaction is one by itself.
        self.commits += u64::from(!self.in_transaction);
        self.wanted[row.table].then_some(Item::Row(self.metadata, row))
    }

    #[inline(always)]
    pub fn pass<'a>(&mut self, time: i64, event: Event<'a>) -> Option<Item<'a>> {
        match event {
            Event::Row(row) => return self.pass_row(time, row),
            Event::Begin => (self.in_transaction, self.at_begin) = (true, self.metadata),
            Event::Commit => {
                self.in_transaction = false;
                self.commits += 1;
                return Some(Item::Commit(time, self.commits));
            }
            Event::Life(life, _) => self.metadata.life = Some(life),
            Event::ClearDeleted(table, _) if !self.wanted[table] => return None,
            _ => {}
        }
        Some(Item::Event(time, event))
    }
}

impl Filter {
    /// The tables that it takes, through all schemes.
    pub fn tables<'a>(&self, schemes: &'a [Arc<Scheme>]) -> Result<Vec<&'a Table>, Error> {
        let all = schemes.iter().flat_map(|scheme| scheme.tables());
        if !schemes.is_empty() {
            self.selection.check_tables(all.clone().map(Table::name))?;
        }
        Ok(all.filter(|table| self.selection.takes_table(table.name())).collect())
    }

    /// Shows each item, until `show` gives false. It gives the warnings.
    pub fn walk(
        &self,
        reader: &mut EntryReader,
        mut show: impl FnMut(Item<'_>) -> Result<bool, Error>,
    ) -> Result<Vec<Diagnostic>, Error> {
        let latest =
            self.is_latest.then(|| latest::current_rows(reader, &self.selection, *self.times.end())).transpose()?;
        let mut current = latest.as_deref();
        let mut cursor = Cursor::default();
        let mut goes_on = true;
        while goes_on && current.is_none_or(|rows| !rows.is_empty()) {
            if let Some(gap) = reader.take_gap()? {
                cursor.pass_gap();
                goes_on = show(Item::Gap(gap))?;
                continue;
            }
            let Some((time, entry)) = reader.next_entry()? else { break };
            let item = match entry {
                Entry::Scheme(ref scheme) => {
                    cursor.pass_scheme(self, scheme);
                    Some(Item::Scheme(time, scheme))
                }
                Entry::Event(Event::Row(row)) => {
                    let is_current = current.is_none_or(|rows| rows[0] == cursor.metadata.sequence);
                    current = current.map(|rows| &rows[usize::from(is_current)..]);
                    cursor.pass_row(time, row).filter(|_| is_current && self.times.contains(&time))
                }
                Entry::Event(event) => {
                    cursor.pass(time, event).filter(|_| current.is_none() && self.times.contains(&time))
                }
            };
            goes_on = item.map_or(Ok(true), &mut show)?;
        }
        Ok(reader.warning().into_iter().chain(self.incompleteness(reader)).collect())
    }

    fn incompleteness(&self, reader: &EntryReader) -> Option<Diagnostic> {
        let gaps = reader.gaps();
        let lost: u64 = gaps.iter().map(|gap| gap.skipped.end - gap.skipped.start).sum();
        let message = format!(
            "the result is incomplete: {} is damaged at byte offset {}, and {lost} bytes of it are left out",
            reader.name(),
            gaps.first()?.damage
        );
        let help = "only rows that came after the damage count as current; nothing is known about any other key";
        Some(Diagnostic::warning(message).with_help(self.is_latest.then(|| help.to_owned())))
    }
}
