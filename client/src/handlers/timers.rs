use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Context, Hook};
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
        self.0.iter().for_each(|is_set| is_set.set(false));
    }
}

pub(crate) struct Alarm<S> {
    is_set: Rc<Cell<bool>>,
    due: Instant,
    period: Option<Duration>,
    handler: Hook<S>,
}

impl<S> Alarm<S> {
    pub fn new(delay: Duration, period: Option<Duration>, handler: Hook<S>) -> (Self, Timer) {
        let is_set = Rc::new(Cell::new(true));
        let timer = Timer(Some(Rc::clone(&is_set)));
        (Self { is_set, due: clock::after(Instant::now(), delay), period, handler }, timer)
    }
}

pub(crate) struct Alarms<S>(pub Vec<Alarm<S>>);

impl<S> Alarms<S> {
    pub fn next(&self) -> Option<Instant> {
        self.0.iter().map(|alarm| alarm.due).min()
    }

    /// Runs each that is due, the earliest first, and tells whether any was.
    pub fn ring(&mut self, now: Instant, context: &mut Context<'_, S>) -> bool {
        self.0.sort_by_key(|alarm| alarm.due);
        let mut has_rung = false;
        for alarm in self.0.iter_mut().take_while(|alarm| alarm.due <= now).filter(|alarm| alarm.is_set.get()) {
            has_rung = true;
            match alarm.period {
                // Ticks that were missed are not made up for.
                Some(period) => {
                    let in_step = clock::after(alarm.due, period);
                    alarm.due = if in_step > now { in_step } else { clock::after(now, period) };
                }
                None => alarm.is_set.set(false),
            }
            context.run(&mut alarm.handler);
        }
        self.0.retain(|alarm| alarm.is_set.get());
        has_rung
    }
}
