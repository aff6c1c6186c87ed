//! A backtest's inner loop. In virtual time, one call moves the clock, runs the market and delivers, until the client's next deadline.
//!
//! A turn of the client for each moment would cost many times more than its rows. Anything unusual ends the call, and the
//! client's ordinary turns then deal with it.

use std::time::Instant;

use schemetool_client::internal::FreeRunEnd;

use super::delivery::{Delivered, break_connection, deliver_step};
use super::environment::{Environment, State};
use super::next_steps::Workspace;
use crate::abi::handles::Handle;
use crate::error::Result;
use crate::schedule::Due;
use crate::strict::threads::CallContext;

/// `wants_turn` is asked before the clock moves, if a callback has run since it was last asked.
pub fn run(
    environment: &Environment,
    handle: Handle,
    deadline: Instant,
    wants_turn: &dyn Fn() -> bool,
) -> Result<FreeRunEnd> {
    // Nothing depends on the real time here, so any instant will do for it.
    let now = deadline;
    let deliver_and_pause = |work: &mut Workspace| {
        let end = deliver(environment, handle, deadline, wants_turn, work);
        if end == Ok(Some(FreeRunEnd::Turn)) {
            work.next_steps.pause(handle);
        }
        end
    };
    match CallContext::Callback.run(|| Workspace::lend(deliver_and_pause))? {
        Some(end) => Ok(end),
        None => Err(break_connection(environment, handle, now)),
    }
}

/// What the listeners have next.
struct Earliest {
    at: usize,
    time: i64,
    /// Whether any has a row to come, and not only a reply.
    has_rows: bool,
}

/// `None` if a script waits.
#[inline(always)]
fn earliest(dues: &[Due], origin: i64) -> Option<Earliest> {
    let mut found = Earliest { at: 0, time: i64::MAX, has_rows: false };
    let mut lowest = Due::Never.rank(origin);
    for (at, due) in dues.iter().enumerate() {
        match due {
            Due::Never => continue,
            Due::Waiting(_) => return None,
            Due::Reply(_) | Due::Now => {}
            _ => found.has_rows = true,
        }
        let rank = due.rank(origin);
        if rank < lowest {
            lowest = rank;
            found = Earliest { at, time: rank.0, ..found };
        }
    }
    Some(found)
}

/// `None` if the connection is to break.
fn deliver(
    environment: &Environment,
    handle: Handle,
    deadline: Instant,
    wants_turn: &dyn Fn() -> bool,
    work: &mut Workspace,
) -> Result<Option<FreeRunEnd>> {
    let now = deadline;
    let unusual = Ok(Some(FreeRunEnd::Unusual));
    let mut state = environment.lock();
    let Some(deadline) = state.virtual_clock().map(|clock| clock.next_time(deadline, &[])) else { return unusual };
    work.next_steps.resume(&mut state, handle);
    let mut has_called_back = false;
    loop {
        let next_steps = &mut work.next_steps;
        if next_steps.update(&mut state, handle, now) {
            let connection = state.find(handle)?;
            if !connection.is_active()
                || connection.is_cut_off
                || !connection.close_messages.is_empty()
                || !next_steps.is_alone()
                || state.connections.len() > 1
            {
                return unusual;
            }
        }
        let at = match next_steps.same_again {
            Some(at) => at,
            None => {
                let Some(clock) = state.virtual_clock() else { return unusual };
                let Some(next) = earliest(&next_steps.dues, clock.origin()) else { return unusual };
                if Some(next.time) > clock.time() {
                    if std::mem::take(&mut has_called_back) && wants_turn() {
                        return Ok(Some(FreeRunEnd::Turn));
                    }
                    match move_on(&mut state, &next, deadline, now) {
                        Moved::ToListener => {}
                        Moved::MarketHasNews => {
                            next_steps.after_market(&mut state, handle, now);
                            continue;
                        }
                        Moved::ToDeadline { market_has_news } => {
                            if market_has_news {
                                next_steps.after_market(&mut state, handle, now);
                            }
                            return Ok(Some(FreeRunEnd::Turn));
                        }
                        Moved::Unusual => return unusual,
                    }
                }
                next.at
            }
        };
        let delivered;
        (state, delivered) = deliver_step(environment, state, handle, at, work, now)?;
        if let Delivered::Break = delivered {
            return Ok(None);
        }
        has_called_back = true;
    }
}

enum Moved {
    ToListener,
    MarketHasNews,
    ToDeadline { market_has_news: bool },
    Unusual,
}

/// Moves the clock to the listener's step or the deadline, unless the market publishes something before that.
#[inline(always)]
fn move_on(state: &mut State, next: &Earliest, deadline: i64, now: Instant) -> Moved {
    let limit = next.time.min(deadline);
    let stop = state.exchange.stop.unwrap_or(i64::MAX);
    let mut goes_on = next.has_rows;
    let mut market_has_news = false;
    if let Some((trading, clock)) = state.market() {
        loop {
            goes_on = trading.simulation.has_streams() && trading.simulation.has_more_history();
            let Some(time) = trading.simulation.next_time().filter(|&time| goes_on && time <= limit && time < stop)
            else {
                break;
            };
            clock.jump_to(time);
            market_has_news |= trading.advance(clock, now).is_some();
            if trading.outage.is_some() {
                state.start_outage(now);
                return Moved::Unusual;
            } else if market_has_news && time < deadline {
                return Moved::MarketHasNews;
            }
        }
    }
    // The end of the run has rules of its own.
    let Some(clock) = state.virtual_clock().filter(|_| goes_on && limit < stop) else {
        return Moved::Unusual;
    };
    clock.jump_to(limit);
    // A timer runs before a row of the same time.
    if deadline <= next.time { Moved::ToDeadline { market_has_news } } else { Moved::ToListener }
}
