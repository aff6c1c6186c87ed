use super::{Time, days_in_month};
use crate::ValueError;

const MILLIS_PER_DAY: i64 = 86_400_000;

/// How far a clock is ahead of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UtcOffset {
    seconds: i32,
}

impl UtcOffset {
    /// UTC itself.
    pub const UTC: Self = Self::from_seconds(0);

    /// UTC+3, Moscow's offset since 26 October 2014. Earlier times may need UTC+4.
    pub const MOSCOW: Self = Self::from_seconds(3 * 3600);

    /// An offset of so many seconds east of Greenwich.
    #[must_use]
    pub const fn from_seconds(seconds: i32) -> Self {
        Self { seconds }
    }

    /// Seconds east of Greenwich.
    #[must_use]
    pub const fn seconds(self) -> i32 {
        self.seconds
    }
}

impl Time {
    /// Milliseconds since 1970 UTC, for a clock at `offset`; `None` for the all-zero time.
    ///
    /// # Errors
    /// If no such time exists.
    pub fn to_unix_millis(self, offset: UtcOffset) -> Result<Option<i64>, ValueError> {
        Ok(self.validate()?.map(|time| {
            let earlier_months = (1..time.month).map(|month| i64::from(days_in_month(time.year, month)));
            let days = days_to_year(time.year.into()) + earlier_months.sum::<i64>() + i64::from(time.day) - 1;
            let seconds = i64::from(time.hour) * 3600 + i64::from(time.minute) * 60 + i64::from(time.second);
            days * MILLIS_PER_DAY + (seconds - i64::from(offset.seconds)) * 1000 + i64::from(time.millisecond)
        }))
    }

    /// What a clock at `offset` shows, `millis` after the start of 1970 UTC.
    ///
    /// # Errors
    /// If that is outside the years 1 to 9999.
    pub fn from_unix_millis(millis: i64, offset: UtcOffset) -> Result<Self, ValueError> {
        let local = millis.saturating_add(i64::from(offset.seconds) * 1000);
        let days = local.div_euclid(MILLIS_PER_DAY);
        let of_day = local.rem_euclid(MILLIS_PER_DAY);
        if !(days_to_year(1)..days_to_year(10_000)).contains(&days) {
            return Err(ValueError::BadTime);
        }
        // 400 years have 146,097 days; the estimate is never too low.
        let mut year = 1971 + (days * 400).div_euclid(146_097);
        while days_to_year(year) > days {
            year -= 1;
        }
        let mut month = 1;
        let mut day = days - days_to_year(year);
        while day >= days_in_month(year as u16, month).into() {
            day -= i64::from(days_in_month(year as u16, month));
            month += 1;
        }
        let [hour, minute, second] =
            [of_day / 3_600_000, of_day / 60_000 % 60, of_day / 1000 % 60].map(|part| part as u8);
        Self::new(year as u16, month, day as u8 + 1, hour, minute, second, (of_day % 1000) as u16)
    }
}

/// Days from 1 January 1970 to 1 January of `year`.
fn days_to_year(year: i64) -> i64 {
    const YEAR_1_TO_1970: i64 = 719_162;
    let before = year - 1;
    before * 365 + before / 4 - before / 100 + before / 400 - YEAR_1_TO_1970
}
