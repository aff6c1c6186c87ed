//! The times of arrival.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use schemetool_client::internal::Clock;

use crate::instant::to_nanos;

/// In nanoseconds. On Windows a `SystemTime` is no finer, so a reader there would see closer times as equal.
const LEAST_STEP: i64 = 100;

/// By default it gives the system's time as it is. A clone is the same clock.
#[derive(Clone, Default)]
pub struct ArrivalClock {
    /// The last time that a rising clock has given. One thread uses it at a time.
    last: Option<Arc<AtomicI64>>,
    source: Clock,
}

impl ArrivalClock {
    /// A clock that gives no time twice and never steps back, since only their times order the events of several files.
    pub fn rising() -> Self {
        Self { last: Some(Arc::new(AtomicI64::new(i64::MIN))), source: Clock::default() }
    }

    /// The time of a client, which may be virtual.
    pub(crate) fn of_client(source: Clock) -> Self {
        Self { last: None, source }
    }

    /// A rising clock gives only later times from now on.
    pub(crate) fn pass(&self, time: i64) {
        if let Some(last) = &self.last {
            last.fetch_max(time, Ordering::Relaxed);
        }
    }

    #[inline]
    pub(crate) fn now(&self) -> i64 {
        self.at(to_nanos(self.source.time()))
    }

    #[inline]
    fn at(&self, system_time: i64) -> i64 {
        let Some(last) = &self.last else { return system_time };
        let time = system_time.max(last.load(Ordering::Relaxed).saturating_add(LEAST_STEP));
        last.store(time, Ordering::Relaxed);
        time
    }
}
