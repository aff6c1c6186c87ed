//! The exchange's limit on a login's commands.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// Over which a rate is counted.
pub const WINDOW: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct FloodControl {
    /// When each command of the last second came, also in the feeds' time.
    recent: VecDeque<(Instant, i64)>,
}

impl FloodControl {
    /// Counts a command. If that is above the rate, it gives how many came in the last second.
    /// Refused ones count too, so a sender that stays above its rate gets nothing through.
    pub fn count(&mut self, rate: NonZeroU32, now: Instant, feed_time: i64) -> Option<usize> {
        let is_old = |&mut (instant, time): &mut (Instant, i64)| {
            now - instant >= WINDOW || u128::from(feed_time.abs_diff(time)) >= WINDOW.as_nanos()
        };
        while self.recent.pop_front_if(is_old).is_some() {}
        self.recent.push_back((now, feed_time));
        Some(self.recent.len()).filter(|&count| count > rate.get() as usize)
    }
}

#[test]
fn a_second_is_over_by_either_clock() {
    let start = crate::time::RealTime::default().now();
    let mut control = FloodControl::default();
    let mut count = |real_millis, feed_millis: i64| {
        control.count(NonZeroU32::MIN, start + Duration::from_millis(real_millis), feed_millis * 1_000_000)
    };
    assert_eq!([count(0, 0), count(999, 0), count(1998, 999)], [None, Some(2), Some(2)]);
    assert_eq!([count(2998, 999), count(2998, 1999), count(2998, 1999)], [None, None, Some(2)]);
}
