//! Where in a feed a listener's open settings start.

use std::collections::BTreeMap;

use schemetool_recording::file::{Entry, Reader};
use schemetool_runtime::stream::{Position, Resume, Revisions};

use crate::outcome::Fault;

/// The life number of a feed that has none.
pub const FIRST_LIFE: u32 = 1;

#[derive(Default)]
pub struct Start {
    /// How many of the feed's events the program has had.
    pub events: u64,
    /// The life number that it knows.
    pub life: Option<u32>,
    /// Revisions that it has, where they do not mark one place in the feed.
    pub revisions: BTreeMap<String, i64>,
}

pub fn state(life: u32, events: u64, revisions: &Revisions) -> String {
    revisions.iter().fold(format!("offline-{life}-{events}"), |state, (table, rev)| format!("{state},{table}:{rev}"))
}

fn parse_state(state: &str) -> Option<Start> {
    let mut parts = state.strip_prefix("offline-")?.split(',');
    let (life, events) = parts.next()?.split_once('-')?;
    let revision = |part: &str| part.split_once(':').and_then(|(table, rev)| Some((table.into(), rev.parse().ok()?)));
    Some(Start {
        events: events.parse().ok()?,
        life: Some(life.parse().ok()?),
        revisions: parts.map(revision).collect::<Option<_>>()?,
    })
}

/// Leaves the reader at its first event. `is_wanted` tells the tables that the program takes.
pub fn find(reader: &mut Reader, resume: Resume, is_wanted: impl Fn(&str) -> bool) -> Result<Start, Fault> {
    match resume {
        Resume::Anew => Ok(Start::default()),
        Resume::State(state) => {
            parse_state(&state).ok_or_else(|| Fault("`replstate` is not one that this gateway gave".into()))
        }
        Resume::Revisions(life, revisions) => {
            let start = search(reader, life, revisions, is_wanted)?;
            Ok(reader.rewind().map(|()| start)?)
        }
    }
}

/// The commit that leaves exactly these revisions; or else the start of the life, with the
/// revisions as a filter; or else, for a life that the feed never has, its very start.
fn search(
    reader: &mut Reader,
    life: Option<u32>,
    revisions: BTreeMap<String, i64>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Start, Fault> {
    let mut position = Position::default();
    let mut events = 0;
    let mut life_start = None;
    let mut exact = None;
    let mut was_at_exact = false;
    let mut has_scheme = false;
    while let Some((_, entry)) = reader.next_entry()? {
        entry.advance(&mut position);
        has_scheme |= matches!(entry, Entry::Scheme(_));
        events += 1;
        let life = life.or(life_start.map(|(life, _)| life));
        let current = position.life().unwrap_or(FIRST_LIFE);
        if !has_scheme || position.in_transaction() || life.is_some_and(|life| life != current) {
            continue;
        }
        life_start.get_or_insert((current, events));
        let reached = || position.revisions().iter().filter(|(table, _)| is_wanted(table));
        let is_at_exact =
            reached().count() == revisions.len() && reached().all(|(table, rev)| revisions.get(table) == Some(&rev));
        if is_at_exact && !was_at_exact && exact.replace(events).is_some() {
            return Err(Fault(
                "the feed's revisions restart, and these occur twice in it; only `replstate` can tell where to resume"
                    .into(),
            ));
        }
        was_at_exact = is_at_exact;
    }
    Ok(match (exact, life_start) {
        (Some(events), _) => Start { events, life, revisions: BTreeMap::new() },
        (None, Some((_, events))) => Start { events, life, revisions },
        (None, None) => Start::default(),
    })
}
