//! Times are nanoseconds since 1970 UTC. The exchange's days are Moscow's.

use schemetool_runtime::{Time, UtcOffset};

pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1000 * MILLISECOND;
pub const DAY: i64 = 86_400 * SECOND;

/// The midnight that starts its day.
pub fn start_of_day(time: i64) -> i64 {
    let offset = i64::from(UtcOffset::MOSCOW.seconds()) * SECOND;
    time.saturating_sub(time.saturating_add(offset).rem_euclid(DAY))
}

#[inline]
pub fn to_moscow(time: i64) -> Time {
    // 64 bits of nanoseconds reach only from 1678 to 2262.
    Time::from_unix_millis(time.div_euclid(MILLISECOND), UtcOffset::MOSCOW).unwrap_or(Time::NONE)
}

/// `None` for the all-zero time, and for one that is out of range.
pub fn from_moscow(time: Time) -> Option<i64> {
    time.to_unix_millis(UtcOffset::MOSCOW).ok()??.checked_mul(MILLISECOND)
}
