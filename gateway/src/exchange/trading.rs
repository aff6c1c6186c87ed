//! The simulated exchange on the gateway's clock: when its next step is due, and when each reply comes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use schemetool_market::command::Outcome;
use schemetool_market::spectra::Writer;
use schemetool_market::spectra::commands::write_reply;
use schemetool_market::spectra::messages::SERVICE;

use super::reply_queue::{Reply, ReplyQueue, Ticket};
use super::variation::{Random, Variation};
use crate::error::{FeedError, lock};
use crate::schedule::{Clock, Due};
use crate::simulation::{Happened, ReaderId, Simulation};

/// What a seed may add to a reply's way, in milliseconds.
const REPLY_LAGS: [u64; 4] = [0, 0, 2, 15];

/// A reply's message, as one publisher gets it.
pub struct ReplyForm {
    pub table: Option<usize>,
    pub id: u32,
    pub writer: Mutex<Writer>,
}

impl ReplyForm {
    pub fn fill(&self, outcome: &Outcome) -> Result<Reply, FeedError> {
        let mut writer = lock(&self.writer);
        writer.start();
        write_reply(&mut writer, outcome);
        let (data, _) = writer.finish().map_err(|cause| FeedError(format!("{SERVICE}: {cause}")))?;
        Ok(Reply { table: self.table, id: self.id, data: data.into() })
    }
}

/// Until the market has answered, its timeout stands in the queue.
pub struct AwaitedReply {
    pub queue: Arc<ReplyQueue>,
    pub timeout: Ticket,
    pub form: Arc<ReplyForm>,
    /// Beyond the usual latency.
    pub delay: Duration,
}

pub struct Trading {
    pub simulation: Simulation,
    /// One for each command on its way to the matcher.
    in_flight: VecDeque<Option<AwaitedReply>>,
    reply_lags: Option<Random>,
    /// The real time of the last step. At full speed, a market with nothing to play goes on from it in real time.
    last_step: Option<Instant>,
    /// One that the timetable has started, with its start, until the connections are told.
    pub outage: Option<(i64, Duration)>,
}

/// From the clock's time to a later one.
fn until(time: i64, clock: &Clock) -> Duration {
    Duration::from_nanos(time.saturating_sub(clock.time().unwrap_or(time)).max(0) as u64)
}

impl Trading {
    pub fn new(simulation: Simulation, variation: Option<&Variation>) -> Self {
        let reply_lags = variation.map(|variation| variation.for_run(SERVICE));
        Self { simulation, in_flight: VecDeque::new(), reply_lags, last_step: None, outage: None }
    }

    pub fn has_commands(&self) -> bool {
        !self.in_flight.is_empty() && self.simulation.next_time().is_some()
    }

    /// With no command, it is only a sign of life.
    pub fn post(
        &mut self,
        command: Option<(ReaderId, &[u8])>,
        reply: Option<AwaitedReply>,
        clock: &Clock,
        now: Instant,
    ) {
        if command.is_some() {
            self.in_flight.push_back(reply);
        }
        self.simulation.post(clock.present(now).unwrap_or(i64::MIN), command);
    }

    /// For a clock that is not virtual. The market waits for a program's first stream or command.
    pub fn due(&mut self, clock: &Clock, now: Instant) -> Due {
        match self.simulation.next_time() {
            Some(_) if !self.simulation.has_streams() && !self.has_commands() => Due::Never,
            Some(time) if clock.is_paced() || self.simulation.has_more_to_play() || self.has_commands() => {
                Due::At(time)
            }
            Some(time) => clock.after(until(time, clock), *self.last_step.get_or_insert(now)),
            None => Due::Never,
        }
    }

    /// Takes the next step. Gives the earliest time at which a program hears of it.
    #[inline]
    pub fn advance(&mut self, clock: &Clock, now: Instant) -> Option<i64> {
        self.last_step = Some(now);
        let (happened, news) = self.simulation.advance();
        let own_news = match happened {
            Happened::Nothing => None,
            // With no reply, the program may still wait for it to be over.
            Happened::Command(outcome) => self.answer(&outcome, clock, now).or(Some(self.simulation.time())),
            Happened::Outage(lasts) => Some(self.outage.insert((self.simulation.time(), lasts)).0),
        };
        news.into_iter().chain(own_news).min()
    }

    fn answer(&mut self, outcome: &Outcome, clock: &Clock, now: Instant) -> Option<i64> {
        let AwaitedReply { queue, timeout, form, delay } = self.in_flight.pop_front()??;
        let reply = form.fill(outcome).map_err(|fault| self.simulation.fail(fault)).ok()?;
        let lag = Duration::from_millis(self.reply_lags.as_mut().map_or(0, |random| random.choose(&REPLY_LAGS)));
        let latency = self.simulation.settings().feed_latency + (delay + lag).as_nanos() as i64;
        let time = self.simulation.time().saturating_add(latency);
        queue.replace(timeout, reply, clock.after(until(time, clock), now));
        Some(time)
    }

    /// The market goes on while nobody listens.
    pub fn catch_up(&mut self, clock: &Clock, now: Instant) {
        let Some(present) = clock.present(now) else { return };
        while self.simulation.next_time().is_some_and(|time| time < present) {
            self.advance(clock, now);
        }
        self.simulation.note_opening(present);
    }
}
