//! When a publisher may send.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct RateLimiter {
    /// The most commands in any second.
    pub limit: Option<usize>,
    /// When the last so many were sent.
    recent: VecDeque<Instant>,
    penalty_ends: Option<Instant>,
}

impl RateLimiter {
    pub fn penalise(&mut self, penalty: Duration) {
        self.penalty_ends = self.penalty_ends.max(Some(Instant::now() + penalty));
    }

    /// How much longer the exchange's penalty holds.
    #[inline]
    pub fn penalty(&mut self) -> Option<Duration> {
        let left = self.penalty_ends?.checked_duration_since(Instant::now());
        self.penalty_ends = self.penalty_ends.filter(|_| left.is_some());
        left
    }

    /// How much longer that or the limit holds.
    #[inline]
    pub fn blocked_for(&mut self) -> Option<Duration> {
        let oldest = self.recent.front().filter(|_| Some(self.recent.len()) == self.limit);
        let by_limit = oldest.and_then(|&oldest| (oldest + SECOND).checked_duration_since(Instant::now()));
        self.penalty().max(by_limit)
    }

    pub fn count(&mut self, now: Instant) {
        let Some(limit) = self.limit else { return };
        self.recent.push_back(now);
        self.recent.drain(..self.recent.len().saturating_sub(limit));
    }
}
