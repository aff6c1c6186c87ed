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
