use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{HandlerRunner, Hook};
use crate::clock;

/// A handler that waits for its time. Dropping this cancels it.
#[derive(Debug)]
#[must_use = "dropping it cancels the timer; keep it, or call `detach`"]
pub struct Timer(Option<Rc<Cell<bool>>>);

impl Timer {
    /// Lets it run for as long as the client does.
    pub fn detach(mut self) {
        self.0 = None;
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(is_set) = &self.0 {
            is_set.set(false);
        }
    }
}

pub(crate) struct TimerEntry<S> {
    is_set: Rc<Cell<bool>>,
    due: Instant,
    period: Option<Duration>,
    handler: Hook<S>,
}

impl<S> TimerEntry<S> {
    pub fn new(due: Instant, period: Option<Duration>, handler: Hook<S>) -> (Self, Timer) {
        let is_set = Rc::new(Cell::new(true));
        let timer = Timer(Some(Rc::clone(&is_set)));
        (Self { is_set, due, period, handler }, timer)
    }
}

pub(crate) struct TimerQueue<S>(pub Vec<TimerEntry<S>>);

impl<S> TimerQueue<S> {
    pub fn next_deadline(&self) -> Option<Instant> {
        self.0.iter().map(|entry| entry.due).min()
    }

    /// Runs each that is due, the earliest first, and tells whether any was.
    pub fn run_due(&mut self, now: Instant, runner: &mut HandlerRunner<'_, S>) -> bool {
        self.0.sort_by_key(|entry| entry.due);
        let mut has_run = false;
        for entry in self.0.iter_mut().take_while(|entry| entry.due <= now).filter(|entry| entry.is_set.get()) {
            has_run = true;
            match entry.period {
                // Ticks that were missed are not made up for.
                Some(period) => {
                    let in_step = clock::after(entry.due, period);
                    entry.due = if in_step > now { in_step } else { clock::after(now, period) };
                }
                None => entry.is_set.set(false),
            }
            runner.run(&mut entry.handler);
        }
        self.0.retain(|entry| entry.is_set.get());
        has_run
    }
}
