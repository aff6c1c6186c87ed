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
#[derive(Clone, Copy)]
pub(super) struct RowMetadata {
    pub time: i64,
    pub life: Option<u32>,
    /// Its number among all of the file's rows, from 1.
    pub sequence: u64,
    /// Its scheme's place among the reader's.
    pub scheme: usize,
}

pub(super) enum Item<'a> {
    Row(RowMetadata, Row<'a>),
    /// Every scheme comes, whatever the filter.
    Scheme(i64, &'a Arc<Scheme>),
    /// Any other event. None comes among the latest rows.
    Event(i64, Event<'a>),
    Gap(Gap),
}

#[inline]
pub(super) fn is_null(row: &Row<'_>, field: usize) -> bool {
    row.nulls.get(field).is_some_and(|&flag| flag != 0)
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
        let mut metadata = RowMetadata { time: 0, life: None, sequence: 0, scheme: 0 };
        let mut wanted = Vec::new();
        let mut schemes_seen = 0;
        let mut goes_on = true;
        while goes_on && current.is_none_or(|rows| !rows.is_empty()) {
            if let Some(gap) = reader.take_gap()? {
                metadata.life = None;
                goes_on = show(Item::Gap(gap))?;
                continue;
            }
            let Some((time, entry)) = reader.next_entry()? else { break };
            let item = match entry {
                Entry::Scheme(ref scheme) => {
                    wanted = scheme.tables().map(|table| self.selection.takes_table(table.name())).collect();
                    metadata.scheme = schemes_seen;
                    schemes_seen += 1;
                    Some(Item::Scheme(time, scheme))
                }
                Entry::Event(Event::Row(row)) => {
                    let is_current = current.is_none_or(|rows| rows[0] == metadata.sequence);
                    current = current.map(|rows| &rows[usize::from(is_current)..]);
                    metadata.sequence += 1;
                    metadata.time = time;
                    (is_current && wanted[row.table] && self.times.contains(&time)).then_some(Item::Row(metadata, row))
                }
                Entry::Event(event) => {
                    if let Event::Life(life, _) = event {
                        metadata.life = Some(life);
                    }
                    let is_wanted = !matches!(event, Event::ClearDeleted(table, _) if !wanted[table]);
                    (current.is_none() && is_wanted && self.times.contains(&time)).then_some(Item::Event(time, event))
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
        let help = "only rows that came after the damage count as current; of any other key, nothing is known";
        Some(Diagnostic::warning(message).with_help(self.is_latest.then(|| help.to_owned())))
    }
}
