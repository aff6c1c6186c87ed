//! After revisions have restarted, the same ones can mark two places in a life. A stream that
//! resumes at the earlier place sends again what the file has, which is then not written twice.

use std::collections::BTreeMap;
use std::path::Path;

use schemetool_client::internal::OwnedEvent;
use schemetool_model::Error;
use schemetool_runtime::stream::{Event, Position, RESTART};

use crate::file::{Entry, EntryReader};

pub(super) enum Verdict {
    /// It says nothing either way, and is to be recorded.
    Unrelated,
    /// It would put the file's position in the middle of the duplicates.
    Ignore,
    /// So far the stream repeats the file.
    Hold,
    /// It has repeated all of it. What was held is dropped, with this.
    Repeated,
    /// It differs, so what was held is new.
    New,
}

/// A row or a restart: its table, its revision and its bytes.
type Fact = (usize, i64, Vec<u8>);

fn fact(event: &Event<'_>) -> Option<Fact> {
    match *event {
        // An empty NULL map is one of zeros.
        Event::Row(row) if row.nulls.iter().all(|&flag| flag == 0) => Some((row.table, row.rev, row.data.into())),
        Event::Row(row) => Some((row.table, row.rev, [row.data, row.nulls].concat())),
        Event::ClearDeleted(table, RESTART) => Some((table, RESTART, Vec::new())),
        _ => None,
    }
}

fn next_fact(reader: &mut EntryReader) -> Result<Option<Fact>, Error> {
    while let Some((_, entry)) = reader.next_entry()? {
        if let Entry::Event(event) = entry
            && let Some(fact) = fact(&event)
        {
            return Ok(Some(fact));
        }
    }
    Ok(None)
}

pub(super) struct DuplicateFilter {
    reader: EntryReader,
    expected: Fact,
    pub held: Vec<OwnedEvent>,
}

impl DuplicateFilter {
    /// `None` if only the file's end has these revisions.
    pub fn find(path: &Path, life: Option<u32>, revisions: &BTreeMap<String, i64>) -> Result<Option<Self>, Error> {
        let mut reader = EntryReader::open(path)?;
        let mut position = Position::default();
        while position.in_transaction() || position.life() != life || !position.revisions().are(revisions, |_| true) {
            let Some((_, entry)) = reader.next_entry()? else { return Ok(None) };
            entry.advance(&mut position);
        }
        Ok(next_fact(&mut reader)?.map(|expected| Self { reader, expected, held: Vec::new() }))
    }

    pub fn compare(&mut self, event: &Event<'_>) -> Result<Verdict, Error> {
        Ok(match (event, fact(event)) {
            (Event::Online, _) => Verdict::Unrelated,
            (Event::State(_), _) => Verdict::Ignore,
            (Event::Life(..), _) => Verdict::New,
            (_, None) => Verdict::Hold,
            (_, Some(fact)) if fact != self.expected => Verdict::New,
            _ => match next_fact(&mut self.reader)? {
                Some(next) => {
                    self.expected = next;
                    Verdict::Hold
                }
                None => Verdict::Repeated,
            },
        })
    }
}
