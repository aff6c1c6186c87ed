//! What a service has been sent, through any publisher.

use std::collections::{HashMap, VecDeque};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// Over which a rate is counted.
pub const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct FloodControl {
    answered: HashMap<String, usize>,
    /// When each command of the last second came, also in the feeds' time.
    recent: VecDeque<(Instant, i64)>,
}

impl FloodControl {
    /// How many answers the request has had before this one.
    pub fn next_answer(&mut self, request: &str) -> usize {
        let count = self.answered.entry(request.into()).or_default();
        std::mem::replace(count, *count + 1)
    }

    /// Counts a command. If that is above the rate, it gives how many came in the last second.
    /// Refused ones count too, so a sender that stays above its rate gets nothing through.
    pub fn flood(&mut self, rate: NonZeroU32, feed_time: i64) -> Option<usize> {
        let now = Instant::now();
        let feed_time = feed_time.max(0);
        let is_old = |&mut (instant, time): &mut (Instant, i64)| {
            now - instant >= WINDOW || u128::from(feed_time.abs_diff(time)) >= WINDOW.as_nanos()
        };
        while self.recent.pop_front_if(is_old).is_some() {}
        self.recent.push_back((now, feed_time));
        Some(self.recent.len()).filter(|&count| count > rate.get() as usize)
    }
}
