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
            let earlier_months = match i64::from(time.month) {
                month @ ..=2 => 31 * (month - 1),
                month => 31 + i64::from(days_in_month(time.year, 2)) + (153 * (month - 3) + 2) / 5,
            };
            let days = days_to_year(time.year.into()) + earlier_months + i64::from(time.day) - 1;
            let seconds = i64::from(time.hour) * 3600 + i64::from(time.minute) * 60 + i64::from(time.second);
            days * MILLIS_PER_DAY + (seconds - i64::from(offset.seconds)) * 1000 + i64::from(time.millisecond)
        }))
    }

    /// What a clock at `offset` shows, `millis` after the start of 1970 UTC.
    ///
    /// # Errors
    /// If that is outside the years 1 to 9999.
    #[inline]
    pub fn from_unix_millis(millis: i64, offset: UtcOffset) -> Result<Self, ValueError> {
        let local = millis.saturating_add(i64::from(offset.seconds) * 1000);
        let days = local.div_euclid(MILLIS_PER_DAY);
        let of_day = local.rem_euclid(MILLIS_PER_DAY);
        if !(days_to_year(1)..days_to_year(10_000)).contains(&days) {
            return Err(ValueError::BadTime);
        }
        // With the year starting on 1 March, the leap day is its last, and each five months have 153 days.
        const MARCH_OF_YEAR_0_TO_1970: i64 = 719_468;
        let quarter_days = 4 * (days + MARCH_OF_YEAR_0_TO_1970) as u32 + 3;
        let century = quarter_days / 146_097;
        let of_century = (quarter_days % 146_097) | 3;
        let of_year = of_century % 1461 / 4;
        let from_march = (5 * of_year + 2) / 153;
        let is_next_year = from_march >= 10;
        let of_day = of_day as u32;
        Ok(Self {
            year: (100 * century + of_century / 1461 + u32::from(is_next_year)) as u16,
            month: if is_next_year { from_march - 9 } else { from_march + 3 } as u8,
            day: (of_year - (153 * from_march + 2) / 5 + 1) as u8,
            hour: (of_day / 3_600_000) as u8,
            minute: (of_day / 60_000 % 60) as u8,
            second: (of_day / 1000 % 60) as u8,
            millisecond: (of_day % 1000) as u16,
            ..Self::NONE
        })
    }
}

/// Days from 1 January 1970 to 1 January of `year`.
#[inline]
fn days_to_year(year: i64) -> i64 {
    const YEAR_1_TO_1970: i64 = 719_162;
    let before = year - 1;
    before * 365 + before / 4 - before / 100 + before / 400 - YEAR_1_TO_1970
}
