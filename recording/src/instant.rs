//! Arrival times, which a recording has as nanoseconds since 1970 UTC.

use std::time::SystemTime;

/// A time outside the years 1678 to 2262 becomes the nearest inside them.
pub fn to_nanos(time: SystemTime) -> i64 {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => after.as_nanos().try_into().unwrap_or(i64::MAX),
        Err(before) => before.duration().as_nanos().try_into().map_or(i64::MIN, i64::saturating_neg),
    }
}
