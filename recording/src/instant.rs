//! Arrival times, which a recording has as nanoseconds since 1970 UTC.

use std::time::{Duration, SystemTime};

/// A time outside the years 1678 to 2262 becomes the nearest inside them.
pub fn to_nanos(time: SystemTime) -> i64 {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => after.as_nanos().try_into().unwrap_or(i64::MAX),
        Err(before) => before.duration().as_nanos().try_into().map_or(i64::MIN, i64::saturating_neg),
    }
}

/// The inverse.
pub fn from_nanos(nanos: i64) -> SystemTime {
    let distance = Duration::from_nanos(nanos.unsigned_abs());
    if nanos < 0 { SystemTime::UNIX_EPOCH - distance } else { SystemTime::UNIX_EPOCH + distance }
}
