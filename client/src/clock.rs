use std::time::{Duration, Instant};

/// Any duration will do: one of a century never ends, and cannot overflow the clock.
pub fn after(start: Instant, delay: Duration) -> Instant {
    start + delay.min(Duration::from_secs(100 * 365 * 86_400))
}
