//! What a client in this process asks beyond the library's interface: to move virtual time, and whether the feeds are over.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use schemetool_client::internal::{FeedProgress, TimeSource};
use schemetool_recording::instant::from_nanos;

use super::environment::Environment;
use crate::abi::handles::Handle;
use crate::exchange::trading::Trading;
use crate::schedule::{Clock, Due};

pub struct VirtualTime {
    environment: Arc<Environment>,
    /// Stands in for the real time, which nothing depends on here.
    start: Instant,
}

impl VirtualTime {
    pub fn of(environment: &Arc<Environment>) -> Option<Self> {
        environment.lock().virtual_clock()?;
        Some(Self { environment: Arc::clone(environment), start: environment.real_time.now() })
    }
}

impl TimeSource for VirtualTime {
    fn now(&self) -> Instant {
        self.environment.lock().virtual_clock().map_or(self.start, |clock| clock.instant(self.start))
    }

    fn time(&self) -> SystemTime {
        from_nanos(self.environment.lock().time().unwrap_or(0))
    }

    fn has_reached_stop(&self) -> Option<bool> {
        let state = self.environment.lock();
        state.exchange.stop.map(|stop| state.time() >= Some(stop))
    }

    fn advance_until(&self, deadline: Instant) -> bool {
        let mut state = self.environment.lock_to_change();
        let mut listeners = Vec::new();
        for at in 0..state.connections.len() {
            let (connection, mut context) = state.connection_at(at, self.start);
            for listener in &mut connection.listeners {
                listeners.push((at, listener.due(&mut context)));
            }
        }
        if !state.exchange.hold.is_empty() {
            listeners.push((usize::MAX, Due::HOLD));
        }
        let mut dues: Vec<_> = listeners.iter().map(|&(_, due)| due).collect();
        // The caller has taken its own steps, so one that is due is another connection's. That gets one turn.
        while let Some(overdue) = state.virtual_clock().and_then(|clock| clock.due_in_virtual_time(&dues)) {
            let connection = &mut state.connections[listeners[overdue].0];
            if !std::mem::replace(&mut connection.has_had_its_turn, true) {
                return true;
            }
            dues[overdue] = Due::Never;
        }
        dues.extend(state.exchange.stop.filter(|&stop| state.time() < Some(stop)).map(Due::At));
        if let Some((trading, clock)) = state.market()
            && let Some(news) = run_market(trading, clock, clock.next_time(deadline, &dues), self.start)
        {
            // A reply may now be on its way, which these dues do not have.
            if clock.is_stopped(&dues) {
                return false;
            }
            dues.push(Due::At(news));
        }
        if let Some(clock) = state.virtual_clock() {
            clock.run_until(deadline, &dues);
        }
        state.start_outage(self.start);
        false
    }
}

/// Runs the market as far as the clock is about to go: to the limit, or to the first time at which a program
/// hears of it. It gives that time. No command can then come too late for the market.
fn run_market(trading: &mut Trading, clock: &Clock, limit: i64, now: Instant) -> Option<i64> {
    let mut news = None;
    while trading.simulation.next_time().is_some_and(|time| time <= news.map_or(limit, |news: i64| news.min(limit))) {
        news = news.into_iter().chain(trading.advance(clock, now)).min();
    }
    news
}

/// How the feeds of a connection's listeners stand. Replies do not count.
pub fn progress(environment: &Environment, handle: Handle) -> FeedProgress {
    let now = environment.real_time.now();
    let mut state = environment.lock();
    let shares_clock = state.shares_clock();
    let mut stop = None;
    let mut next_row = None;
    let mut is_over = true;
    let mut has_simulated_rows = false;
    for at in 0..state.connections.len() {
        let (connection, mut context) = state.connection_at(at, now);
        let is_own = connection.handle == handle;
        if !is_own && !shares_clock {
            continue;
        }
        for (place, listener) in connection.listeners.iter_mut().enumerate() {
            let due = listener.due(&mut context);
            match due {
                Due::Reply(_) | Due::Never => continue,
                // Until the clock gets there, a timer may still post the command.
                Due::Waiting(time)
                    if context.clock.is_virtual() && Some(time) > context.clock.time() && time != i64::MAX => {}
                Due::Waiting(time) => stop = Some(stop.unwrap_or((time, at, place)).min((time, at, place))),
                _ if !is_own => {}
                Due::At(time) if listener.is_simulated() => {
                    next_row = Some(next_row.unwrap_or(time).min(time));
                    has_simulated_rows = true;
                    continue;
                }
                Due::At(time) | Due::Rewound(time) => next_row = Some(next_row.unwrap_or(time).min(time)),
                Due::Now | Due::Snapshot(_) | Due::Unmarked(_) => return FeedProgress::Running,
            }
            is_over &= !is_own;
        }
    }
    let mut is_ending = has_simulated_rows;
    if let Some(trading) = state.exchange.trading.as_ref().filter(|trading| trading.simulation.has_streams())
        && (trading.simulation.has_more_to_play() || trading.has_commands())
    {
        is_over &= !trading.simulation.has_more_history();
        is_ending = true;
        next_row = next_row.into_iter().chain(trading.simulation.next_time()).min();
    }
    if is_over && is_ending && state.exchange.hold.is_empty() {
        return FeedProgress::Ending;
    }
    is_over &= !is_ending;
    if is_over {
        state.exchange.save_recordings();
    }
    match (stop, &state.exchange.hold[..]) {
        _ if is_over => FeedProgress::Over,
        (_, [stream, ..]) => FeedProgress::Waiting(format!("the clock is held until the stream {stream} is online")),
        (Some((time, at, place)), _) if next_row.is_none_or(|next_row| next_row > time) => {
            FeedProgress::Waiting(state.connections[at].listeners[place].describe_wait().unwrap_or_default())
        }
        _ => FeedProgress::Running,
    }
}
