//! Where in a log a listener gets its ONLINE.

use std::ops::ControlFlow;

use schemetool_recording::file::Entry;
use schemetool_runtime::stream::Event;

use super::script::ScriptCursor;
use crate::error::FeedError;
use crate::exchange::Context;
use crate::feeds::position::FeedPosition;
use crate::feeds::stream_log::LogCursor;
use crate::schedule::UNDATED;

/// Whether this life has an ONLINE of its own ahead of the cursor.
#[cold]
pub fn is_marked(cursor: &mut LogCursor, life: u32) -> Result<bool, FeedError> {
    let mut is_found = false;
    cursor.look_ahead(|_, entry| {
        is_found = matches!(entry, Entry::Event(Event::Online));
        let is_new_life = matches!(entry, Entry::Event(Event::Life(other, _)) if *other != life);
        if is_found || is_new_life { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(is_found)
}

/// How many of the log's entries are in the past for a listener that opens now. What follows a wait that holds is not.
pub fn past_entries(
    cursor: &mut LogCursor,
    position: &FeedPosition,
    script: &ScriptCursor,
    context: &Context<'_>,
) -> Result<u64, FeedError> {
    let mut past = position.entries;
    let Some(present) = context.clock.present(context.now) else { return Ok(past) };
    let played = context.clock.played(cursor.log.id);
    let next_wait = script.next_wait(&cursor.log, context.exchange).unwrap_or(u64::MAX);
    let mut ahead = position.clone();
    let mut is_past = false;
    cursor.look_ahead(|time, entry| {
        // A transaction goes by its first entry.
        if !ahead.in_transaction {
            is_past = time != UNDATED && (time < present || ahead.entries < played);
            if ahead.entries >= next_wait || (time != UNDATED && !is_past) {
                return ControlFlow::Break(());
            }
        }
        ahead.pass(entry);
        if is_past && !ahead.in_transaction {
            past = ahead.entries;
        }
        ControlFlow::Continue(())
    })?;
    Ok(past)
}

/// If the recorder lost its stream at the next entry: how many of the log's entries it had when it had caught up again.
///
/// A close leaves a replication state. A kill leaves nothing, but the next opening brings CLEARDELETED. That may also
/// come at any other time, so only the last ones ahead of an ONLINE count.
#[cold]
pub fn end_of_recorded_break(cursor: &mut LogCursor, position: &FeedPosition) -> Result<Option<u64>, FeedError> {
    let mut ahead = position.clone();
    let mut starts_with_state = false;
    let mut has_had_rows = false;
    let mut end = None;
    cursor.look_ahead(|_, entry| {
        let is_first = ahead.entries == position.entries;
        let is_between_transactions = !ahead.in_transaction;
        ahead.pass(entry);
        match entry {
            Entry::Event(Event::State(_)) if is_first => starts_with_state = true,
            Entry::Event(Event::Online) => {
                end = Some(ahead.entries);
                return ControlFlow::Break(());
            }
            _ if starts_with_state => {}
            Entry::Event(Event::State(_) | Event::Life(..)) => return ControlFlow::Break(()),
            Entry::Event(Event::ClearDeleted(..)) if has_had_rows && is_between_transactions => {
                return ControlFlow::Break(());
            }
            Entry::Event(Event::Row(_)) => has_had_rows = true,
            _ => {}
        }
        ControlFlow::Continue(())
    })?;
    Ok(end)
}
