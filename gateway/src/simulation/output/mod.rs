//! One stream of the simulated exchange, in one scheme: which steps make a transaction, and when that arrives.

mod content;
mod logs;
mod positions;
mod prices;
mod reference;
mod snapshots;
mod transaction;

use schemetool_market::market::Market;
use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::tables::{HEARTBEAT, SYS_EVENTS};
use schemetool_market::spectra::write;
use schemetool_market::step::SystemEvent;
use schemetool_market::time::SECOND;
use schemetool_model::Scheme;

use self::content::Content;
use self::snapshots::{Snapshot, Whose};
pub use self::transaction::Sink;
use self::transaction::{Change, Transaction};
use super::settings::Settings;
use crate::error::FeedError;

/// Heartbeats stop so long after the last step. Otherwise a clock that runs free would never get past them.
const LONGEST_QUIET: i64 = 3600 * SECOND;

/// In nanoseconds.
#[derive(Clone, Copy)]
pub struct Pace {
    /// From the end of a transaction to a program.
    pub latency: i64,
    /// The steps within so long of a transaction's first are part of it.
    pub window: i64,
    /// Whether a run is not over until the transaction has been published.
    pub is_awaited: bool,
}

impl Pace {
    /// For what is in a snapshot.
    const AT_ONCE: Self = Self { latency: 0, window: 0, is_awaited: true };
}

pub struct Output {
    content: Box<dyn Content>,
    out: Transaction,
    pace: Pace,
    /// When the open transaction is published.
    closes: Option<i64>,
    /// `None` until it is online, and if it has no such table.
    next_heartbeat: Option<i64>,
    /// That of the market's last step.
    last_step: i64,
}

/// Whether a late listener gets all of the day, and not only the present state.
pub fn is_log(stream: Stream) -> bool {
    matches!(stream, Stream::Trade | Stream::OrderLog | Stream::Deals)
}

fn next_second(time: i64) -> i64 {
    (time - time.rem_euclid(SECOND)).saturating_add(SECOND)
}

impl Output {
    pub fn new(
        stream: Stream,
        name: &str,
        scheme: &Scheme,
        sink: Sink,
        market: &Market,
        settings: &Settings,
    ) -> Result<Self, FeedError> {
        let content: Box<dyn Content> = match stream {
            Stream::Trade => Box::new(logs::OwnLog),
            Stream::OrderLog => Box::new(logs::OrderLog),
            Stream::Deals => Box::new(logs::Deals),
            Stream::Levels(depth) => Box::new(prices::Levels::new(market, depth)),
            Stream::Common => Box::new(prices::Common::new(market)),
            Stream::Positions => Box::new(positions::Positions::new(market)),
            Stream::OrderBook => Box::new(Snapshot::new(Whose::Everyones)),
            Stream::OwnOrderBook => Box::new(Snapshot::new(Whose::Users)),
            Stream::Reference | Stream::SessionState | Stream::InstrumentState => {
                Box::new(reference::Reference::new(market, settings.end))
            }
        };
        let out = Transaction::new(stream, name, scheme, sink)?;
        Ok(Self { content, out, pace: Pace::AT_ONCE, closes: None, next_heartbeat: None, last_step: i64::MIN })
    }

    /// The snapshot of a stream that is no log.
    pub fn publish_state(&mut self, market: &Market, time: i64) -> Result<(), FeedError> {
        self.out.date = time;
        self.content.publish(market, time, &mut self.out)?;
        self.write_event(market.session().ready)?;
        self.out.commit().map(drop)
    }

    pub fn go_online(&mut self, time: i64, pace: Pace) -> Result<(), FeedError> {
        self.pace = pace;
        self.last_step = time;
        self.next_heartbeat = self.out.has_table(&HEARTBEAT).then(|| next_second(time));
        self.out.go_online(time)
    }

    #[inline]
    fn heartbeat(&self) -> Option<i64> {
        self.next_heartbeat.filter(|&time| time.saturating_sub(self.last_step) <= LONGEST_QUIET)
    }

    /// When it next has something to do between two steps.
    #[inline]
    pub fn timer(&self) -> Option<i64> {
        match (self.closes, self.heartbeat()) {
            (Some(closes), Some(heartbeat)) => Some(closes.min(heartbeat)),
            (closes, heartbeat) => closes.or(heartbeat),
        }
    }

    #[inline]
    pub fn is_awaited(&self) -> bool {
        self.pace.is_awaited && self.closes.is_some()
    }

    /// This and the next give the time at which a listener gets a transaction, if they have ended one.
    pub fn on_timer(&mut self, market: &Market, time: i64) -> Result<Option<i64>, FeedError> {
        if self.closes == Some(time) {
            return self.close(market, time);
        }
        self.set_date(time);
        self.next_heartbeat = Some(next_second(time));
        self.out.write(&HEARTBEAT, Change::Append, |writer| write::heartbeat(writer, time))?;
        self.close_in_time(market, time)
    }

    #[inline]
    pub fn after_step(&mut self, market: &Market) -> Result<Option<i64>, FeedError> {
        let step = market.step();
        self.last_step = step.time;
        if self.next_heartbeat.is_some_and(|time| time <= step.time) {
            self.next_heartbeat = Some(next_second(step.time));
        }
        self.set_date(step.time);
        let has_state = self.content.note(market, &mut self.out)?;
        // An event follows the data that it announces.
        if step.event.is_some() {
            self.content.publish(market, step.time, &mut self.out)?;
            self.write_event(step.event)?;
        }
        if has_state || self.out.has_rows() { self.close_in_time(market, step.time) } else { Ok(None) }
    }

    fn write_event(&mut self, event: Option<SystemEvent>) -> Result<(), FeedError> {
        let Some(event) = event else { return Ok(()) };
        self.out.write(&SYS_EVENTS, Change::Append, |writer| write::event(writer, &event))
    }

    #[inline]
    fn set_date(&mut self, time: i64) {
        if self.closes.is_none() {
            self.out.date = time.saturating_add(self.pace.window + self.pace.latency);
        }
    }

    #[inline]
    fn close_in_time(&mut self, market: &Market, time: i64) -> Result<Option<i64>, FeedError> {
        if self.pace.window == 0 {
            return self.close(market, time);
        }
        self.closes.get_or_insert(time.saturating_add(self.pace.window));
        Ok(None)
    }

    #[inline]
    fn close(&mut self, market: &Market, time: i64) -> Result<Option<i64>, FeedError> {
        self.closes = None;
        self.content.publish(market, time, &mut self.out)?;
        Ok((self.out.commit()? && matches!(self.out.sink, Sink::Log(..))).then_some(self.out.date))
    }

    /// A recording gets all that there is so far.
    pub fn save(&mut self, market: &Market, time: i64) -> Result<(), FeedError> {
        if self.closes.is_some() && matches!(self.out.sink, Sink::File(_)) {
            self.close(market, time)?;
        }
        if let Sink::File(writer) = &mut self.out.sink {
            writer.flush()?;
        }
        Ok(())
    }
}
