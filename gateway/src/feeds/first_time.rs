//! Where virtual time starts.

use schemetool_recording::file::Entry;
use schemetool_runtime::stream::Event;

use super::catalog::Catalog;
use crate::error::FeedError;
use crate::schedule::UNDATED;

enum FeedStart {
    /// It has rows to play from this time on.
    Live(i64),
    /// It has only a snapshot, which is whole at this time.
    Snapshot(i64),
    Undated,
}

/// The earliest time at which a feed goes online. With only snapshots it is the time of the last, and with no time at all 1970.
/// A feed that cannot be read does not count, and is reported when it is opened.
pub fn of(catalog: &mut Catalog) -> i64 {
    let mut live = Vec::new();
    let mut snapshots = Vec::new();
    for name in catalog.stream_names() {
        match feed_start(catalog, &name) {
            Ok(FeedStart::Live(time)) => live.push(time),
            Ok(FeedStart::Snapshot(time)) => snapshots.push(time),
            Ok(FeedStart::Undated) | Err(_) => {}
        }
    }
    live.into_iter().min().or(snapshots.into_iter().max()).unwrap_or(UNDATED)
}

fn feed_start(catalog: &mut Catalog, name: &str) -> Result<FeedStart, FeedError> {
    let log = catalog.stream(name)?;
    let mut cursor = log.cursor()?;
    let mut first = None;
    // The time of its ONLINE, once that has come.
    let mut online = None;
    while let Some((time, entry)) = cursor.next_entry()? {
        match (online, entry) {
            (None, Entry::Event(Event::Online)) => online = Some(time),
            (_, Entry::Scheme(_) | Entry::Event(Event::State(_))) => {}
            _ if time == UNDATED => {}
            (None, _) => first = first.or(Some(time)),
            (Some(UNDATED), _) => return Ok(FeedStart::Live(time)),
            (Some(online), _) => return Ok(FeedStart::Live(online)),
        }
    }
    Ok(match (online, first) {
        (Some(UNDATED), _) | (None, None) => FeedStart::Undated,
        (Some(online), _) if log.script().is_empty() => FeedStart::Snapshot(online),
        (Some(time), _) | (None, Some(time)) => FeedStart::Live(time),
    })
}
