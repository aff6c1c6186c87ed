//! The clock in virtual time. Only a client moves it, and never past a step that is due.
//!
//! While a script waits, the feeds' time stands still, but the client's timers and the delays of replies go on.
//! Otherwise a command that a timer posts could never end the wait.

use std::time::Instant;

use super::clock::{Clock, Speed};
use super::due::{Due, earliest};

/// The feeds' time at which a wait or a hold stops the clock.
fn first_stop(dues: &[Due]) -> i64 {
    let stops = dues.iter().filter_map(|due| if let Due::Waiting(time) = due { Some(*time) } else { None });
    stops.min().unwrap_or(i64::MAX)
}

impl Clock {
    /// The listener whose step has come.
    #[inline]
    pub fn due_in_virtual_time(&self, dues: &[Due]) -> Option<usize> {
        let present = self.time.unwrap_or(0);
        let stop = first_stop(dues);
        earliest(dues, self.origin(), |due| match *due {
            Due::Now => true,
            Due::Reply(delay) => delay.elapsed <= self.elapsed,
            // The program may need a snapshot before it can end the wait.
            Due::Snapshot(time) | Due::Unmarked(time) => time <= present || stop <= present,
            Due::At(time) | Due::Rewound(time) => time <= present.min(stop),
            Due::Waiting(_) | Due::Never => false,
        })
    }

    /// Whether a wait or a hold keeps the feeds' time where it is.
    pub fn is_stopped(&self, dues: &[Due]) -> bool {
        first_stop(dues) <= self.time.unwrap_or(0)
    }

    /// From the clock's start to the deadline, or to the next step or stop if that is earlier.
    fn next_elapsed(&self, deadline: Instant, dues: &[Due]) -> i64 {
        let Speed::Virtual(start) = self.speed else { return self.elapsed };
        let is_stopped = self.is_stopped(dues);
        let mut until = i64::try_from((deadline - start).as_nanos()).unwrap_or(i64::MAX);
        for due in dues {
            match due {
                Due::Reply(delay) => until = until.min(delay.elapsed),
                Due::Never => {}
                _ if is_stopped => {}
                _ => until = until.min(self.time_of(due).saturating_sub(self.origin())),
            }
        }
        until.max(self.elapsed)
    }

    /// The feeds' time to which [`run_until`](Self::run_until) would go.
    pub fn next_time(&self, deadline: Instant, dues: &[Due]) -> i64 {
        if self.is_stopped(dues) {
            self.time.unwrap_or(0)
        } else {
            self.origin().saturating_add(self.next_elapsed(deadline, dues))
        }
    }

    /// For a caller that knows that nothing is due earlier, and that nothing stops the clock.
    #[inline]
    pub fn jump_to(&mut self, time: i64) {
        if Some(time) > self.time {
            self.time = Some(time);
            self.elapsed = time.saturating_sub(self.origin());
        }
    }

    /// Moves to the deadline, or to the next step or stop if that is earlier. No step may be due already.
    pub fn run_until(&mut self, deadline: Instant, dues: &[Due]) {
        let present = self.time.unwrap_or(0);
        let is_stopped = self.is_stopped(dues);
        self.elapsed = self.next_elapsed(deadline, dues);
        if is_stopped {
            self.origin = Some(present.saturating_sub(self.elapsed));
        } else {
            self.time = Some(self.origin().saturating_add(self.elapsed));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::time::RealTime;

    const SECOND: i64 = 1_000_000_000;
    const NOON: i64 = 1_709_283_600 * SECOND;

    #[test]
    fn a_wait_stops_the_feeds_time_while_the_programs_goes_on() {
        let start = RealTime::default().now();
        let after = |seconds| start + Duration::from_secs(seconds);
        let mut clock = Clock::new(Speed::Virtual(start), Some(NOON));
        let row = Due::At(NOON + 5 * SECOND);
        let waiting = [row, Due::Waiting(NOON + 2 * SECOND)];
        clock.run_until(after(60), &waiting);
        assert_eq!((clock.instant(start), clock.time()), (after(2), Some(NOON + 2 * SECOND)));
        clock.run_until(after(60), &waiting);
        assert_eq!((clock.instant(start), clock.time()), (after(60), Some(NOON + 2 * SECOND)));

        let dues = [row, clock.after(Duration::from_secs(1), start)];
        assert_eq!(clock.due_in_virtual_time(&dues), None);
        clock.run_until(after(99), &dues);
        assert_eq!((clock.instant(start), clock.due_in_virtual_time(&dues)), (after(61), Some(1)));
        clock.run_until(after(99), &[row]);
        assert_eq!((clock.instant(start), clock.due_in_virtual_time(&[row])), (after(63), Some(0)));
    }
}
