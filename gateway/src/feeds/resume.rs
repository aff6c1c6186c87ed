//! Where in a feed a listener's open settings start.

use std::collections::BTreeMap;

use schemetool_runtime::stream::{Position, Resume, Revisions};

use super::position::FeedPosition;
use super::stream_log::LogCursor;
use crate::error::OpenError;

#[derive(Default)]
pub struct Start {
    /// How many of the feed's entries the program has had.
    pub entries: u64,
    /// The life number that it knows.
    pub life: Option<u32>,
    /// Revisions that it has, where they do not mark one place in the feed.
    pub revisions: BTreeMap<String, i64>,
}

pub fn state(life: u32, entries: u64, revisions: &Revisions) -> String {
    revisions.iter().fold(format!("offline-{life}-{entries}"), |state, (table, rev)| format!("{state},{table}:{rev}"))
}

fn parse_state(state: &str) -> Option<Start> {
    let mut parts = state.strip_prefix("offline-")?.split(',');
    let (life, entries) = parts.next()?.split_once('-')?;
    let revision = |part: &str| part.split_once(':').and_then(|(table, rev)| Some((table.into(), rev.parse().ok()?)));
    Some(Start {
        entries: entries.parse().ok()?,
        life: Some(life.parse().ok()?),
        revisions: parts.map(revision).collect::<Option<_>>()?,
    })
}

/// `is_wanted` tells the tables that the program takes.
pub fn find(cursor: &mut LogCursor, resume: Resume, is_wanted: impl Fn(&str) -> bool) -> Result<Start, OpenError> {
    let refuse = |cause: &str| OpenError::Position(cause.into());
    match resume {
        Resume::Anew | Resume::Revisions(Some(0), _) => Ok(Start::default()),
        Resume::Revisions(life, revisions) => search(cursor, life, revisions, is_wanted),
        Resume::State(state) => {
            let start = parse_state(&state).ok_or_else(|| refuse("`replstate` is not one that this gateway gave"))?;
            let there = FeedPosition::seek(cursor, |position| position.entries >= start.entries, |_| ())?;
            if Some(there.life()) == start.life && there.entries >= start.entries && there.is_settled() {
                return Ok(start);
            }
            let other_life = search(cursor, start.life, BTreeMap::new(), is_wanted)?;
            let changed = "the feed has changed: `replstate` is no longer at one of its commits";
            if other_life.life.is_none() { Ok(other_life) } else { Err(refuse(changed)) }
        }
    }
}

/// The first commit that leaves exactly these revisions; or else the start of the life, with the
/// revisions as a filter; or else, for a life that the feed lacks, the start of a later one.
fn search(
    cursor: &mut LogCursor,
    life: Option<u32>,
    revisions: BTreeMap<String, i64>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Start, OpenError> {
    cursor.rewind()?;
    let mut position = FeedPosition::default();
    let mut committed = Position::default();
    let mut wanted_life = life;
    let mut life_start = None;
    let mut later_life_start = None;
    while let Some((_, entry)) = cursor.next_entry()? {
        entry.advance(&mut committed);
        position.pass(&entry);
        if !position.is_settled() {
            continue;
        }
        let wanted_life = *wanted_life.get_or_insert(position.life());
        if position.life() > wanted_life {
            later_life_start.get_or_insert(position.entries);
        } else if position.life() == wanted_life {
            life_start.get_or_insert(position.entries);
            if committed.revisions().are(&revisions, &is_wanted) {
                return Ok(Start { entries: position.entries, life, revisions: BTreeMap::new() });
            }
        }
    }
    let is_ahead = |(table, rev): (&String, &i64)| {
        *rev > committed.revisions().iter().find(|(name, _)| name == table).map_or(0, |(_, highest)| highest)
    };
    match (life_start, later_life_start, life) {
        // The rows that this run makes would be taken for those of the other, and left out.
        (Some(_), ..) if cursor.log.is_simulated() && revisions.iter().any(is_ahead) => Err(OpenError::Position(
            format!("the saved revisions of {} are from another run of the simulated exchange", cursor.log.name),
        )),
        (Some(entries), ..) => Ok(Start { entries, life, revisions }),
        (_, Some(entries), _) => Ok(Start { entries, ..Start::default() }),
        (.., Some(life)) => Err(OpenError::Position(format!("the saved life number {life} is above the stream's"))),
        _ => Ok(Start::default()),
    }
}
