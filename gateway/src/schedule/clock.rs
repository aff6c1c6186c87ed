//! The feeds' clock: which listener goes next, and how long it waits in real time.

use std::time::{Duration, Instant};

use super::due::{Delay, Due, UNDATED, earliest};

/// No step is due before this instant. With `None`, no step will become due by waiting.
#[derive(Debug, PartialEq)]
pub struct Idle(pub Option<Instant>);

/// A time in which no connection opens.
#[derive(Clone, Copy)]
pub struct Outage {
    /// The feeds' time at the end of the outage, if the feeds have a time.
    until: Option<i64>,
    ends: Instant,
}

/// How the feeds' time relates to the real time.
#[derive(Clone, Copy)]
pub enum Speed {
    /// As fast as possible.
    Full,
    Ratio(f64),
    /// The clock ignores real time, and moves only when a client moves it.
    /// The instant stands for the clock's start.
    Virtual(Instant),
}

pub struct Clock {
    pub(super) speed: Speed,
    /// The latest time that has been played.
    pub(super) time: Option<i64>,
    /// The first time that any stream has had. In virtual time it moves back while the clock is held.
    pub(super) origin: Option<i64>,
    /// How far the clock has come from its start.
    pub(super) elapsed: i64,
    /// A time in the feeds, and when it was played. Pacing counts from it.
    anchor: Option<(i64, Instant)>,
    /// For each log, the number of the entry that starts the last transaction played.
    played: Vec<u64>,
}

fn not_before(instant: Instant, now: Instant) -> Result<(), Idle> {
    if instant > now { Err(Idle(Some(instant))) } else { Ok(()) }
}

fn has_snapshot(dues: &[Due]) -> bool {
    dues.iter().any(|due| matches!(due, Due::Snapshot(_)))
}

impl Clock {
    pub fn new(speed: Speed, start: Option<i64>) -> Self {
        Self { speed, time: start, origin: start, elapsed: 0, anchor: None, played: Vec::new() }
    }

    #[inline]
    pub fn time(&self) -> Option<i64> {
        self.time
    }

    /// Whether a row has to wait for its time.
    #[inline]
    pub fn is_paced(&self) -> bool {
        !matches!(self.speed, Speed::Full)
    }

    #[inline]
    pub fn is_virtual(&self) -> bool {
        matches!(self.speed, Speed::Virtual(_))
    }

    fn ratio(&self) -> Option<f64> {
        if let Speed::Ratio(ratio) = self.speed { Some(ratio) } else { None }
    }

    /// The instant that the program sees as now: the real instant, or the virtual one in virtual time.
    pub fn instant(&self, real: Instant) -> Instant {
        match self.speed {
            Speed::Virtual(start) => start + Duration::from_nanos(self.elapsed as u64),
            Speed::Full | Speed::Ratio(_) => real,
        }
    }

    #[inline]
    pub fn origin(&self) -> i64 {
        self.origin.unwrap_or(0)
    }

    /// The feeds' time at which the step is due.
    #[inline]
    pub fn time_of(&self, due: &Due) -> i64 {
        due.rank(self.origin()).0
    }

    /// The market's time. When the feeds are paced, this time also advances between rows, and while nobody listens.
    pub fn present(&self, now: Instant) -> Option<i64> {
        let (Some(speed), Some((first, started))) = (self.ratio(), self.anchor) else { return self.time };
        self.time.max(Some(first.saturating_add(((now - started).as_nanos() as f64 * speed) as i64)))
    }

    /// How many of a log's entries are past, even if they are dated at the clock's own time.
    pub fn played(&self, log: usize) -> u64 {
        self.played.get(log).copied().unwrap_or(0)
    }

    #[inline]
    pub fn note_played(&mut self, log: usize, entries: u64) {
        if self.played.len() <= log {
            self.played.resize(log + 1, 0);
        }
        self.played[log] = self.played[log].max(entries);
    }

    /// Converts a reply's delay, counted from now, to the time at which the reply is due.
    pub fn after(&self, delay: Duration, now: Instant) -> Due {
        if delay.is_zero() {
            return Due::Now;
        }
        let real_delay = delay.div_f64(self.ratio().unwrap_or(1.0).max(1.0));
        Due::Reply(Delay { elapsed: self.elapsed.saturating_add(delay.as_nanos() as i64), latest: now + real_delay })
    }

    /// What is left of an outage that starts at this time of a feed. At full speed it takes no real time.
    pub fn outage(&self, start: i64, lasts: Duration, now: Instant) -> Option<Outage> {
        let start = if start == UNDATED { self.time } else { Some(start) };
        let until = start.map(|start| start.saturating_add(lasts.as_nanos() as i64));
        let left = match (until, self.time) {
            (Some(until), Some(time)) => lasts.min(Duration::from_nanos(until.saturating_sub(time).max(0) as u64)),
            _ => lasts,
        };
        let wait = match self.speed {
            Speed::Full => Duration::ZERO,
            Speed::Ratio(ratio) => Duration::from_secs_f64((left.as_secs_f64() / ratio).min(f64::from(u32::MAX))),
            Speed::Virtual(_) => left,
        };
        let ends = self.instant(now) + wait;
        (!left.is_zero()).then_some(Outage { until, ends })
    }

    /// Returns true if the outage is over. The clock then moves to the outage's end, except in virtual time.
    pub fn pass_outage(&mut self, outage: Outage, now: Instant) -> bool {
        if self.instant(now) < outage.ends {
            return false;
        }
        if let Some(until) = outage.until.filter(|&until| Some(until) > self.time && !self.is_virtual()) {
            self.elapsed = until.saturating_sub(*self.origin.get_or_insert(until));
            self.time = Some(until);
            self.anchor = self.ratio().map(|_| (until, outage.ends));
        }
        true
    }

    /// The first time that a stream shows is the clock's start.
    #[inline]
    pub fn observe(&mut self, due: &Due) {
        if self.origin.is_none()
            && let Due::Snapshot(time) | Due::Unmarked(time) | Due::At(time) | Due::Waiting(time) = *due
            && time != UNDATED
            && time != i64::MAX
        {
            self.origin = Some(time);
        }
    }

    /// The listener whose step is due.
    #[inline]
    pub fn choose(&mut self, dues: &[Due], now: Instant) -> Result<usize, Idle> {
        if self.is_virtual() {
            return self.due_in_virtual_time(dues).ok_or(Idle(None));
        }
        let at = earliest(dues, self.origin(), |_| true).ok_or(Idle(None))?;
        match dues[at] {
            Due::At(time) | Due::Unmarked(time) if self.is_paced() && Some(time) > self.time && !has_snapshot(dues) => {
                self.wait_for(time, now)?;
            }
            Due::Reply(delay) => {
                let can_jump = !self.is_paced() && dues.iter().any(|due| matches!(due, Due::At(_) | Due::Rewound(_)));
                if !can_jump && !has_snapshot(dues) {
                    not_before(delay.latest, now)?;
                }
            }
            Due::Waiting(time) => return self.choose_while_waiting(time, dues, now),
            Due::Never => return Err(Idle(None)),
            _ => {}
        }
        Ok(at)
    }

    /// Snapshots and replies still come, since the program may need them before it posts.
    #[cold]
    fn choose_while_waiting(&mut self, time: i64, dues: &[Due], now: Instant) -> Result<usize, Idle> {
        if self.wait_for(time, now).is_ok() {
            // What follows the wait is paced from its own time.
            self.anchor = None;
        }
        if let Some(at) = earliest(dues, self.origin(), |due| matches!(due, Due::Snapshot(_) | Due::Unmarked(_))) {
            return Ok(at);
        }
        let at = earliest(dues, self.origin(), |due| matches!(due, Due::Reply(_))).ok_or(Idle(None))?;
        if let Due::Reply(delay) = dues[at] {
            not_before(delay.latest, now)?;
        }
        Ok(at)
    }

    fn wait_for(&self, time: i64, now: Instant) -> Result<(), Idle> {
        let (Some(speed), Some((first, started))) = (self.ratio(), self.anchor) else { return Ok(()) };
        let seconds = time.saturating_sub(first).max(0) as f64 / 1e9 / speed;
        let instant = Duration::try_from_secs_f64(seconds).ok().and_then(|delay| started.checked_add(delay));
        not_before(instant.ok_or(Idle(None))?, now)
    }

    /// Moves to the step that was chosen.
    #[inline]
    pub fn advance(&mut self, due: &Due, dues: &[Due], now: Instant) {
        let time = self.time_of(due);
        let is_later = time != UNDATED && Some(time) >= self.time;
        let moves = match due {
            _ if self.is_virtual() => false,
            Due::Rewound(_) => true,
            Due::At(_) => is_later,
            Due::Snapshot(_) | Due::Unmarked(_) | Due::Reply(_) => {
                is_later && !dues.iter().any(|other| matches!(other, Due::Waiting(stop) if *stop < time))
            }
            Due::Now | Due::Waiting(_) | Due::Never => false,
        };
        if !moves {
            return;
        }
        self.elapsed = time.saturating_sub(self.origin());
        if self.origin.is_some() {
            self.time = Some(time);
        }
        if self.is_paced()
            && !matches!(due, Due::Reply(_))
            && (self.anchor.is_none()
                || matches!(due, Due::Rewound(_))
                || (has_snapshot(dues) && self.present(now) <= Some(time)))
        {
            self.anchor = Some((time, now));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::RealTime;

    const SECOND: i64 = 1_000_000_000;
    const NOON: i64 = 1_709_283_600 * SECOND;

    fn play(clock: &mut Clock, dues: &[Due], now: Instant) -> Result<usize, Idle> {
        for due in dues {
            clock.observe(due);
        }
        let at = clock.choose(dues, now)?;
        clock.advance(&dues[at], dues, now);
        Ok(at)
    }

    #[test]
    fn a_row_waits_for_its_share_of_real_time() {
        let start = RealTime::default().now();
        let mut clock = Clock::new(Speed::Ratio(2.0), None);
        assert_eq!(play(&mut clock, &[Due::At(NOON)], start), Ok(0));
        let next = [Due::At(NOON + 20 * SECOND), Due::Unmarked(NOON + 10 * SECOND)];
        let due_at = start + Duration::from_secs(5);
        assert_eq!(play(&mut clock, &next, start), Err(Idle(Some(due_at))));
        assert_eq!(play(&mut clock, &next, due_at), Ok(1));
        assert_eq!(clock.time(), Some(NOON + 10 * SECOND));
    }

    #[test]
    fn a_reply_takes_real_time_unless_a_stream_moves_the_clock() {
        let start = RealTime::default().now();
        let mut clock = Clock::new(Speed::Full, None);
        let reply = clock.after(Duration::from_secs(3), start);
        assert_eq!(play(&mut clock, &[reply], start), Err(Idle(Some(start + Duration::from_secs(3)))));
        assert_eq!(play(&mut clock, &[reply, Due::At(NOON)], start), Ok(1));
        assert_eq!(play(&mut clock, &[reply, Due::At(NOON + 4 * SECOND)], start), Ok(0));
        assert_eq!(clock.time(), Some(NOON + 3 * SECOND));
    }

    #[test]
    fn a_wait_stops_the_clock_but_not_a_snapshot() {
        let now = RealTime::default().now();
        let mut clock = Clock::new(Speed::Full, None);
        let later = NOON + SECOND;
        assert_eq!(play(&mut clock, &[Due::Waiting(NOON), Due::At(later)], now), Err(Idle(None)));
        assert_eq!(play(&mut clock, &[Due::Waiting(NOON), Due::Snapshot(later)], now), Ok(1));
        assert_eq!(clock.time(), None);
    }
}
