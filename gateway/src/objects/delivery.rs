//! One call of `cg_conn_process`: the listeners' messages, in the clock's order.

use std::sync::Arc;
use std::time::Instant;

use crate::abi::descriptors::Descriptors;
use crate::listeners::kind::Buffers;
use crate::objects::link::Link;
use crate::objects::listener::{Listener, Played};
use crate::schedule::clock::{Due, Idle};

/// The most messages in one call, so that the program's own loop gets its turn.
const BATCH: usize = 256;

/// It also gets one whenever the feeds' time moves so far, so that it acts before the future comes, at any speed.
const MOMENT_NANOS: i64 = 1_000_000;

pub enum Outcome {
    Delivered,
    /// Nothing is due before this, or ever.
    Idle(Option<Instant>),
    /// The connection is to break.
    Break,
}

#[derive(Default)]
struct Schedule {
    /// The link's count of changes when this was made.
    changes: Option<u64>,
    listeners: Vec<(Arc<Listener>, Option<Arc<Descriptors>>)>,
    dues: Vec<Due>,
}

/// Delivers what is due. Every call of the library meanwhile comes from a callback.
pub fn deliver(link: &Link, listeners: impl Fn() -> Vec<Arc<Listener>>) -> Outcome {
    let mut schedule = Schedule::default();
    let mut buffers = Buffers::default();
    let mut delivered = 0;
    let mut moment = link.clock.now();
    loop {
        while schedule.changes != Some(link.changes()) {
            delivered += link.deliver_close_messages();
            schedule.changes = Some(link.changes());
            schedule.listeners = listeners().into_iter().map(|listener| (listener, None)).collect();
            schedule.dues = schedule.listeners.iter().map(|(listener, _)| listener.due()).collect();
        }
        let at = match link.clock.choose(&schedule.dues) {
            Err(Idle(until)) if delivered == 0 => return Outcome::Idle(until),
            Ok(at) if delivered < BATCH => at,
            _ => return Outcome::Delivered,
        };
        let due = &schedule.dues[at];
        match *due {
            Due::Now => {}
            Due::Snapshot(time) => moment = moment.max(time),
            Due::Unmarked(time) if moment == i64::MIN => moment = time,
            _ if delivered == 0 => moment = due.rank().0,
            Due::At(time) | Due::Unmarked(time) | Due::Reply(time, _)
                if time.saturating_sub(moment.max(0)) < MOMENT_NANOS => {}
            _ => return Outcome::Delivered,
        }
        link.clock.pass(due, &schedule.dues);
        let (listener, descriptors) = &mut schedule.listeners[at];
        match listener.play(&mut buffers, descriptors, &mut schedule.dues[at]) {
            Played::Nothing => {}
            Played::Message => delivered += 1,
            Played::Break => return Outcome::Break,
        }
    }
}
