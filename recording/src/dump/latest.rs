//! Which rows are current. It holds their numbers, not their bytes.

use std::collections::{BTreeMap, HashMap};

use schemetool_model::{Error, Field, FieldType, Scheme, Selection, Table};
use schemetool_runtime::stream::{Event, Removal, Row, deletes_row};

use crate::file::{Entry, EntryReader};

/// What is known of a table, by its name, which outlasts a change of scheme.
#[derive(Default)]
struct History {
    /// Each with the count of rows before it. One that a later one covers is left out, so each takes less than the last.
    removals: Vec<(u64, Removal)>,
    /// The number of the current row for each `replID`.
    rows: BTreeMap<i64, u64>,
}

impl History {
    fn add(&mut self, rows_before: u64, removal: Removal) {
        while self.removals.pop_if(|(_, earlier)| earlier.below <= removal.below).is_some() {}
        self.removals.push((rows_before, removal));
    }

    fn is_removed_later(&self, number: u64, rev: i64) -> bool {
        let later = self.removals.partition_point(|&(rows_before, _)| rows_before <= number);
        self.removals.get(later).is_some_and(|(_, removal)| removal.takes(rev))
    }
}

/// A table of the current scheme.
struct Keyed {
    history: usize,
    /// The name of the table, where it has none.
    id: Result<usize, String>,
    action: Option<usize>,
}

#[derive(Default)]
struct Tables {
    names: HashMap<String, usize>,
    histories: Vec<History>,
    /// `None` for one that is not wanted.
    current: Vec<Option<Keyed>>,
}

impl Tables {
    fn set_scheme(&mut self, scheme: &Scheme, selection: &Selection) {
        let mut keyed = |table: &Table| {
            let offset =
                |name| table.field(name).filter(|field| field.field_type() == FieldType::Signed(8)).map(Field::offset);
            let next = self.names.len();
            let history = *self.names.entry(table.name().into()).or_insert(next);
            Keyed { history, id: offset("replID").ok_or_else(|| table.name().into()), action: offset("replAct") }
        };
        self.current = scheme.tables().map(|table| selection.takes_table(table.name()).then(|| keyed(table))).collect();
        self.histories.resize_with(self.names.len(), History::default);
    }

    fn note_removal(&mut self, rows_before: u64, event: &Event<'_>) {
        let Some(removal) = event.removal() else { return };
        match removal.table.map(|table| &self.current[table]) {
            None => {
                for history in &mut self.histories {
                    history.add(rows_before, removal);
                }
            }
            Some(Some(table)) => self.histories[table.history].add(rows_before, removal),
            Some(None) => {}
        }
    }

    fn note_row(&mut self, number: u64, row: &Row<'_>) -> Result<(), Error> {
        let Some(table) = &self.current[row.table] else { return Ok(()) };
        let no_key = |name| Error::new(format!("table `{name}` has no `replID`, so it has no latest rows"));
        let integer = |offset: usize| row.data[offset..].first_chunk().copied().map_or(0, i64::from_le_bytes);
        let key = integer(*table.id.as_ref().map_err(no_key)?);
        let history = &mut self.histories[table.history];
        match table.action.map(integer).is_some_and(deletes_row) || history.is_removed_later(number, row.rev) {
            true => history.rows.remove(&key),
            false => history.rows.insert(key, number),
        };
        Ok(())
    }

    /// Shows each of so many entries that is an event, with the count of rows before it.
    fn read(
        &mut self,
        reader: &mut EntryReader,
        selection: &Selection,
        entries: u64,
        mut on_event: impl FnMut(&mut Self, u64, &Event<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut rows = 0;
        for _ in 0..entries {
            // Damage may hide a newer row for any key, as a new life would bring.
            if reader.take_gap()?.is_some() {
                on_event(self, rows, &Event::Life(0, 0))?;
                continue;
            }
            match reader.next_entry()? {
                None => break,
                Some((_, Entry::Scheme(scheme))) => self.set_scheme(&scheme, selection),
                Some((_, Entry::Event(event))) => {
                    on_event(self, rows, &event)?;
                    rows += u64::from(matches!(event, Event::Row(_)));
                }
            }
        }
        reader.rewind()
    }
}

/// How many entries and gaps had come by this time, up to the last commit among them.
fn settled_by(reader: &mut EntryReader, end: i64) -> Result<u64, Error> {
    let mut settled = 0;
    let mut in_transaction = false;
    for entries in 1.. {
        // What follows a gap may be the end of a transaction.
        if reader.take_gap()?.is_some() {
            (settled, in_transaction) = (entries, true);
            continue;
        }
        match reader.next_entry()?.filter(|&(time, _)| time <= end) {
            None => break,
            Some((_, Entry::Event(Event::Begin))) => in_transaction = true,
            Some((_, Entry::Event(Event::Commit))) => in_transaction = false,
            Some(_) => {}
        }
        settled = if in_transaction { settled } else { entries };
    }
    reader.rewind().map(|()| settled)
}

/// The rows that were current at the time `end`, as their numbers among all of the file's, in
/// order. It leaves the reader at the start.
///
/// Removals are read first, so that none has to search the rows.
pub(super) fn current_rows(reader: &mut EntryReader, selection: &Selection, end: i64) -> Result<Vec<u64>, Error> {
    let entries = if end == i64::MAX { u64::MAX } else { settled_by(reader, end)? };
    let mut tables = Tables::default();
    tables.read(reader, selection, entries, |tables, rows, event| {
        tables.note_removal(rows, event);
        Ok(())
    })?;
    tables.read(reader, selection, entries, |tables, rows, event| match event {
        Event::Row(row) => tables.note_row(rows, row),
        _ => Ok(()),
    })?;
    let mut numbers = Vec::with_capacity(tables.histories.iter().map(|history| history.rows.len()).sum());
    numbers.extend(tables.histories.into_iter().flat_map(|history| history.rows.into_values()));
    numbers.sort_unstable();
    Ok(numbers)
}
