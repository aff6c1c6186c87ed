//! Where in a feed a listener's open settings start.

use std::collections::BTreeMap;

use schemetool_recording::file::{Position, Reader};

use crate::url::Settings;
use crate::{Result, invalid};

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

pub fn state(life: u32, events: u64, revisions: &BTreeMap<String, i64>) -> String {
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
pub fn find(reader: &mut Reader, settings: &Settings<'_>, is_wanted: impl Fn(&str) -> bool) -> Result<Start> {
    if let Some(state) = settings.get("replstate") {
        return parse_state(state).ok_or_else(|| invalid("`replstate` is not one that this gateway gave"));
    }
    let mut revisions = BTreeMap::new();
    for (key, table) in settings.pairs().filter_map(|(key, _)| Some((key, key.strip_prefix("rev.")?))) {
        revisions.extend(settings.number(key)?.map(|rev: i64| (table.to_owned(), rev)));
    }
    let life = settings.number("lifenum")?;
    if life.is_none() && revisions.is_empty() {
        return Ok(Start::default());
    }
    let start = search(reader, life, revisions, is_wanted)?;
    reader.rewind().map(|()| start).map_err(invalid)
}

/// The commit that leaves exactly these revisions; or else the start of the life, with the
/// revisions as a filter; or else, for a life that the feed never has, its very start.
fn search(
    reader: &mut Reader,
    life: Option<u32>,
    revisions: BTreeMap<String, i64>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Start> {
    let (mut position, mut events, mut life_start) = (Position::default(), 0, None);
    let (mut exact, mut is_at_exact) = (None, false);
    while let Some((_, event)) = reader.next_event().map_err(invalid)? {
        position.apply(&event);
        events += 1;
        let life = life.or(life_start.map(|(life, _)| life));
        let current = position.life.unwrap_or(FIRST_LIFE);
        if position.scheme.is_none() || position.in_transaction() || life.is_some_and(|life| life != current) {
            continue;
        }
        life_start.get_or_insert((current, events));
        let reached = position.revisions().into_iter().filter(|(table, _)| is_wanted(table));
        let was_at_exact = std::mem::replace(
            &mut is_at_exact,
            reached.eq(revisions.iter().map(|(table, &rev)| (table.as_str(), rev))),
        );
        if is_at_exact && !was_at_exact && exact.replace(events).is_some() {
            return Err(invalid(
                "the feed's revisions restart, and these occur twice in it; only `replstate` can tell where to resume",
            ));
        }
    }
    Ok(match (exact, life_start) {
        (Some(events), _) => Start { events, life, revisions: BTreeMap::new() },
        (None, Some((_, events))) => Start { events, life, revisions },
        (None, None) => Start::default(),
    })
}
