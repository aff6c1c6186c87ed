//! The one place where the client reads the real clock, and sleeps. `clippy.toml` keeps it so.
#![allow(clippy::disallowed_methods)]

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

/// A clock that moves only when it is told to. An `Instant` of it means nothing to another clock.
pub trait TimeSource: Send + Sync + RefUnwindSafe {
    /// It never goes back.
    fn now(&self) -> Instant;

    /// The date and time that it stands for.
    fn time(&self) -> SystemTime;

    /// Whether the run has come to its stop, if it has one.
    fn has_reached_stop(&self) -> Option<bool> {
        None
    }

    /// The client has nothing to do before `deadline`. The clock moves there, or to the library's
    /// next event if that is earlier. True if it stays, since another client on this clock is to be polled first.
    fn advance_until(&self, deadline: Instant) -> bool;
}

/// The real clock by default. A clone is the same clock.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<dyn TimeSource>>);

impl Clock {
    /// With it, the client never sleeps, and never lets the library wait.
    pub fn virtual_time(source: Arc<dyn TimeSource>) -> Self {
        Self(Some(source))
    }

    pub(crate) fn is_real(&self) -> bool {
        self.0.is_none()
    }

    /// The time.
    #[inline]
    pub fn now(&self) -> Instant {
        match &self.0 {
            None => Instant::now(),
            Some(source) => source.now(),
        }
    }

    /// The date and time.
    pub fn time(&self) -> SystemTime {
        match &self.0 {
            None => SystemTime::now(),
            Some(source) => source.time(),
        }
    }

    pub(crate) fn has_reached_stop(&self) -> Option<bool> {
        self.0.as_ref()?.has_reached_stop()
    }

    /// A period of zero would keep virtual time from ever moving, so there it is a millisecond.
    pub(crate) fn period(&self, period: Duration) -> Duration {
        if period.is_zero() && !self.is_real() { Duration::from_millis(1) } else { period }
    }

    /// The time after `delay`.
    pub(crate) fn after(&self, delay: Duration) -> Instant {
        after(self.now(), delay)
    }

    /// It may return early. True if that is to give another client its turn.
    pub(crate) fn wait_until(&self, deadline: Instant) -> bool {
        match &self.0 {
            None => {
                std::thread::sleep(deadline - Instant::now());
                false
            }
            Some(source) => source.advance_until(deadline),
        }
    }
}

/// Any duration will do: one of a century never ends, and cannot overflow the clock.
pub fn after(start: Instant, delay: Duration) -> Instant {
    start + delay.min(Duration::from_secs(100 * 365 * 86_400))
}

/// The earliest of the deadlines that are set.
pub fn earliest<const N: usize>(deadlines: [Option<Instant>; N]) -> Option<Instant> {
    deadlines.into_iter().flatten().min()
}
