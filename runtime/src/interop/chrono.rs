use chrono::{DateTime, NaiveDateTime};

use crate::{FromField, Time, UtcOffset, ValueError};

/// Fails for the all-zero time and for one that does not exist.
impl TryFrom<Time> for NaiveDateTime {
    type Error = ValueError;

    fn try_from(time: Time) -> Result<Self, ValueError> {
        let millis = time.to_unix_millis(UtcOffset::UTC)?.ok_or(ValueError::Absent)?;
        Ok(DateTime::from_timestamp_millis(millis).ok_or(ValueError::BadTime)?.naive_utc())
    }
}

/// Drops what is finer than a millisecond. Fails outside the years 1 to 9999.
impl TryFrom<NaiveDateTime> for Time {
    type Error = ValueError;

    fn try_from(time: NaiveDateTime) -> Result<Self, ValueError> {
        Self::from_unix_millis(time.and_utc().timestamp_millis(), UtcOffset::UTC)
    }
}

impl FromField<Time> for NaiveDateTime {
    fn from_field(wire: Time) -> Result<Self, ValueError> {
        wire.try_into()
    }
}
