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
    /// It stays until it is [taken](Self::take_ended_penalty).
    pub penalty_ends: Option<Instant>,
}

impl RateLimiter {
    pub fn penalise(&mut self, until: Instant) {
        self.penalty_ends = self.penalty_ends.max(Some(until));
    }

    /// True once, for a penalty that is over.
    pub fn take_ended_penalty(&mut self, now: Instant) -> bool {
        self.penalty_ends.take_if(|end| now >= *end).is_some()
    }

    /// Whether a command may be sent at any time, so that the clock need not be read.
    #[inline]
    pub fn cannot_block(&self) -> bool {
        self.penalty_ends.is_none() && Some(self.recent.len()) != self.limit
    }

    /// When the exchange's penalty ends, if it holds now.
    #[inline]
    pub fn penalised_until(&self, now: Instant) -> Option<Instant> {
        self.penalty_ends.filter(|&end| now < end)
    }

    /// When a command may be sent, if the penalty or the limit forbids one now.
    #[inline]
    pub fn blocked_until(&self, now: Instant) -> Option<Instant> {
        let oldest = self.recent.front().filter(|_| Some(self.recent.len()) == self.limit);
        let by_limit = oldest.map(|&oldest| oldest + SECOND).filter(|&end| now < end);
        self.penalised_until(now).max(by_limit)
    }

    pub fn count(&mut self, now: Instant) {
        let Some(limit) = self.limit else { return };
        self.recent.push_back(now);
        self.recent.drain(..self.recent.len().saturating_sub(limit));
    }
}
