//! Where in a feed a listener's open settings start.

use std::collections::BTreeMap;

use schemetool::gateway_support::{Event, Position, Reader};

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

pub fn state(life: u32, events: u64) -> String {
    format!("offline-{life}-{events}")
}

/// Leaves the reader at its first event. `is_wanted` tells the tables that the program takes.
pub fn find(reader: &mut Reader, settings: &Settings<'_>, is_wanted: impl Fn(&str) -> bool) -> Result<Start> {
    if let Some(state) = settings.get("replstate") {
        let parts = state.strip_prefix("offline-").and_then(|rest| rest.split_once('-'));
        let start = parts.and_then(|(life, events)| {
            Some(Start { events: events.parse().ok()?, life: Some(life.parse().ok()?), ..Start::default() })
        });
        return start.ok_or_else(|| invalid("`replstate` is not one that this gateway gave"));
    }
    let mut revisions = BTreeMap::new();
    for (key, table) in settings.pairs().filter_map(|(key, _)| Some((key, key.strip_prefix("rev.")?))) {
        revisions.extend(settings.number(key)?.map(|rev: i64| (table.to_owned(), rev)));
    }
    let life = settings.number("lifenum")?;
    if life.is_none() && revisions.is_empty() {
        return Ok(Start::default());
    }
    let start = search(reader, life, revisions, is_wanted).map_err(invalid)?;
    reader.rewind().map(|()| start).map_err(invalid)
}

/// The first commit that leaves exactly these revisions; or else the start of the life, with the
/// revisions as a filter; or else, for a life that the feed never has, its very start.
fn search(
    reader: &mut Reader,
    life: Option<u32>,
    revisions: BTreeMap<String, i64>,
    is_wanted: impl Fn(&str) -> bool,
) -> std::result::Result<Start, schemetool::Error> {
    let (mut position, mut events, mut life_start) = (Position::default(), 0, None);
    while let Some((_, event)) = reader.next_event()? {
        position.apply(&event);
        events += 1;
        let is_in_life =
            position.scheme.is_some() && life.is_none_or(|life| life == position.life.unwrap_or(FIRST_LIFE));
        if is_in_life && !position.in_transaction() && !matches!(event, Event::Online | Event::State(_)) {
            life_start.get_or_insert(events);
            let reached = position.revisions().into_iter().filter(|(table, _)| is_wanted(table));
            if reached.eq(revisions.iter().map(|(table, &rev)| (table.as_str(), rev))) {
                return Ok(Start { events, life, revisions: BTreeMap::new() });
            }
        }
    }
    Ok(life_start.map_or_else(Start::default, |events| Start { events, life, revisions }))
}
