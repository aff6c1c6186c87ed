//! Turns the loop until the feeds are over and every command has its outcome.

use std::time::{Duration, Instant};

use super::dispatch::Dispatch;
use super::{EventLoop, Timers};
use crate::clock;
use crate::error::{Error, ErrorKind};
use crate::ffi::FeedProgress;
use crate::handlers::HandlerRunner;

/// A timer may yet post what a script waits for. But one that never does would keep the run going for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// What the feeds wait for, and when the client gives up.
struct Stall {
    cause: String,
    deadline: Instant,
}

impl<S: 'static> EventLoop<S> {
    pub fn run_to_end(&mut self, state: &mut S) -> Result<(), Error> {
        let mut timers = Timers::Running;
        let mut stall: Option<Stall> = None;
        self.pending.raise_any()?;
        loop {
            let now = self.handle.clock.now();
            let has_happened = self.turn_with(timers, state, now, now);
            self.pending.raise_any()?;
            // Real time never stands still, so a busy timer could keep every turn from being quiet.
            if has_happened && !self.handle.clock.is_real() {
                continue;
            }
            if !self.handle.clock.is_real() && self.progress() == FeedProgress::Running {
                let has_moved = self.run_free(state);
                self.pending.raise_any()?;
                if has_moved {
                    timers = Timers::Running;
                    stall = None;
                    continue;
                }
            }
            let progress = self.progress();
            // A timer that posts would always leave a command open.
            timers = if matches!(progress, FeedProgress::Ending | FeedProgress::Over) {
                Timers::Paused
            } else {
                Timers::Running
            };
            match progress {
                FeedProgress::Over if self.is_idle() => return self.check_awaited_streams(),
                FeedProgress::Over | FeedProgress::Ending | FeedProgress::Running => stall = None,
                FeedProgress::Waiting(cause) => {
                    stall.take_if(|stall| stall.cause != cause);
                    let stall = stall.get_or_insert(Stall { cause, deadline: clock::after(now, LONGEST_WAIT) });
                    if now >= stall.deadline {
                        return Err(stalled(&stall.cause, "that has not happened in an hour"));
                    } else if !has_happened && !self.has_anything_to_do(state, now) {
                        return Err(stalled(&stall.cause, "the program has nothing left to do"));
                    }
                }
            }
            if !has_happened {
                let deadline = stall.as_ref().map_or(clock::after(now, Duration::MAX), |stall| stall.deadline);
                self.turn_with(timers, state, now, deadline);
                self.pending.raise_any()?;
            }
        }
    }

    /// How the streams that were asked for stand.
    fn progress(&self) -> FeedProgress {
        let statuses = &self.handle.statuses;
        let has_reached_stop = self.handle.clock.has_reached_stop();
        if !statuses.is_any_active() || has_reached_stop == Some(true) {
            return FeedProgress::Over;
        }
        let is_logging_in = self.login.as_ref().is_some_and(|login| login.is_under_way(&self.session));
        match self.session.progress() {
            _ if !self.session.is_drained() || !self.handle.controls.is_empty() => FeedProgress::Running,
            _ if !self.session.is_connecting() && !is_logging_in => {
                FeedProgress::Waiting("the streams wait for `connect`".into())
            }
            Some(FeedProgress::Ending | FeedProgress::Over)
                if statuses.is_any_behind() || has_reached_stop == Some(false) =>
            {
                FeedProgress::Running
            }
            Some(progress) => progress,
            None => FeedProgress::Running,
        }
    }

    /// A typo in the name of a stream would otherwise pass for a day with no trade.
    fn check_awaited_streams(&self) -> Result<(), Error> {
        let of_handlers = self.receivers.on_all_online.iter().find_map(|hook| hook.streams.first_unknown());
        let Some(stream) = of_handlers.or_else(|| self.receivers.publishers.first_unknown_stream()) else {
            return Ok(());
        };
        Err(Error::new(
            ErrorKind::Stalled,
            format!("the run has waited for the stream {stream}, but nothing has subscribed to it"),
        ))
    }

    fn is_idle(&self) -> bool {
        self.handle.publishers.is_empty() && self.receivers.publishers.is_idle()
    }

    fn has_anything_to_do(&mut self, state: &mut S, now: Instant) -> bool {
        let runner = HandlerRunner { state, pending: &mut self.pending };
        let mut dispatch = Dispatch { receivers: &mut self.receivers, is_connected: &self.handle.is_connected, runner };
        self.session.next_deadline(now, &mut dispatch).is_some() || self.next_deadline(Timers::Running, now).is_some()
    }
}

fn stalled(cause: &str, reason: &str) -> Error {
    Error::new(ErrorKind::Stalled, format!("the run cannot go on: {cause}, and {reason}"))
}
