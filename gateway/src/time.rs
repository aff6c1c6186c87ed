//! The one place where the gateway reads the real clock, and sleeps. Everything else is handed `now`.
#![allow(clippy::disallowed_methods)]

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct RealTime {
    /// What a test has skipped, in place of waiting.
    skipped_nanos: AtomicU64,
}

impl RealTime {
    #[inline]
    pub fn now(&self) -> Instant {
        Instant::now() + Duration::from_nanos(self.skipped_nanos.load(Ordering::Relaxed))
    }

    pub fn sleep_until(&self, instant: Instant) {
        std::thread::sleep(instant - self.now());
    }

    pub fn skip(&self, duration: Duration) {
        self.skipped_nanos.fetch_add(duration.as_nanos() as u64, Ordering::Relaxed);
    }
}
