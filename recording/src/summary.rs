//! What a recording has in it.

use std::sync::Arc;

use indexmap::IndexMap;
use schemetool_model::{Diagnostic, Error, Scheme};
use schemetool_runtime::stream::Event;

use crate::dump::time_format::{TimeFormatter, ZONE};
use crate::file::{Entry, EntryReader, Gap, ListenerIdentity};
use crate::revisions::RevisionOrder;

/// Times are in nanoseconds since 1970 UTC.
#[derive(Debug, Default)]
pub struct Summary {
    /// The stream, with its listener's options.
    pub stream: Option<String>,
    /// The earliest time and the latest. An entry at 0 has no time, as in a feed table.
    pub span: Option<(i64, i64)>,
    /// By table.
    pub rows: IndexMap<String, u64>,
    pub commits: u64,
    /// Each with when it came.
    pub lives: Vec<(i64, u32)>,
    pub schemes: Vec<(i64, Arc<Scheme>)>,
    /// Whether ONLINE has come in the last life.
    pub is_online: bool,
    pub size: u64,
    /// The bytes at the end that were never committed.
    pub tail: u64,
    pub gaps: Vec<Gap>,
    /// How many rows have a revision that does not rise, and the first of them in words.
    pub out_of_order: Option<(u64, String)>,
}

impl Summary {
    pub fn of(mut reader: EntryReader) -> Result<Self, Error> {
        let mut summary = Self {
            stream: reader.schemes().last().map(|scheme| ListenerIdentity::of(scheme).to_string()),
            size: reader.length(),
            tail: reader.length() - reader.settled_length(),
            ..Self::default()
        };
        let mut counters = Vec::new();
        let mut revisions = RevisionOrder::default();
        // An order book's snapshot may come in any order, and it never resumes.
        let is_book = reader.schemes().last().is_some_and(|scheme| ListenerIdentity::of(scheme).is_order_book());
        loop {
            if let Some(gap) = reader.take_gap()? {
                summary.gaps.push(gap);
                continue;
            }
            let Some((time, entry)) = reader.next_entry()? else { return Ok(summary) };
            if time != 0 {
                let (first, last) = summary.span.unwrap_or((time, time));
                summary.span = Some((first.min(time), last.max(time)));
            }
            if let (Entry::Event(event), false) = (&entry, is_book) {
                summary.check_revision(&revisions, time, event);
                revisions.pass(event);
            }
            match entry {
                Entry::Scheme(scheme) => {
                    revisions.set_scheme(&scheme);
                    counters.clear();
                    for table in scheme.tables() {
                        let entry = summary.rows.entry(table.name().into());
                        counters.push(entry.index());
                        entry.or_default();
                    }
                    summary.schemes.push((time, scheme));
                }
                Entry::Event(Event::Row(row)) => summary.rows[counters[row.table]] += 1,
                Entry::Event(Event::Commit) => summary.commits += 1,
                Entry::Event(Event::Online) => summary.is_online = true,
                Entry::Event(Event::Life(life, _)) => {
                    summary.is_online = false;
                    summary.lives.push((time, life));
                }
                Entry::Event(_) => {}
            }
        }
    }

    fn check_revision(&mut self, revisions: &RevisionOrder, time: i64, event: &Event<'_>) {
        if let (Event::Row(row), Some((_, scheme))) = (event, self.schemes.last())
            && let Some(fault) = revisions.fault(row, scheme)
        {
            self.out_of_order.get_or_insert_with(|| (0, format!("at {}, {fault}", Self::time_text(time)))).0 += 1;
        }
    }

    /// A time as `dump` prints it.
    pub fn time_text(time: i64) -> String {
        format!("{}{ZONE}", TimeFormatter::default().moscow(time))
    }
}

/// The last scheme, as its stream had it, and a warning if there are others.
pub fn last_scheme(reader: &EntryReader) -> Result<(Scheme, Option<Diagnostic>), Error> {
    reader.known_damage().map_or(Ok(()), Err)?;
    let name = reader.name();
    let last = reader.schemes().last().ok_or_else(|| Error::new(format!("{name} has no scheme yet")))?;
    let differs = |scheme: &Arc<Scheme>| !scheme.tables().eq(last.tables());
    let warning = || Diagnostic::warning(format!("the scheme of {name} changes midway; the last one is taken"));
    Ok((ListenerIdentity::unmarked(last), reader.schemes().iter().any(differs).then(warning)))
}
