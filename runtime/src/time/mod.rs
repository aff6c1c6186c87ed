//! The `t` field.

mod iso;
mod unix;

pub use unix::UtcOffset;

use crate::{Padding, ValueError};

/// A `t` field: a date and time of day with no zone. The exchange keeps Moscow time.
///
/// All zeros means "none". The bytes come from outside, so conversions validate them.
///
/// ```
/// use schemetool_runtime::{Time, UtcOffset, ValueError};
///
/// let moment: Time = "2024-03-01T10:00:00.250".parse()?;
/// assert_eq!(moment.month(), 3);
/// assert_eq!(moment.to_unix_millis(UtcOffset::MOSCOW)?, Some(1_709_276_400_250));
/// assert_eq!(Time::NONE.to_unix_millis(UtcOffset::MOSCOW)?, None);
/// assert_eq!("2023-02-29".parse::<Time>(), Err(ValueError::BadTime));
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Time {
    year: u16,
    month: u8,
    day: u8,
    hour: u8,
    minute: u8,
    second: u8,
    padding: Padding<1>,
    millisecond: u16,
}

macro_rules! getters {
    ($($(#[$doc:meta])* $part:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub const fn $part(self) -> $type {
            self.$part
        }
    )*};
}

impl Time {
    /// As a record has it.
    #[doc(hidden)]
    #[must_use]
    pub fn as_bytes(&self) -> &[u8] {
        crate::plain::bytes_of(self)
    }

    /// The all-zero time, which stands for no time.
    pub const NONE: Self =
        Self { year: 0, month: 0, day: 0, hour: 0, minute: 0, second: 0, padding: Padding([0]), millisecond: 0 };

    /// A time from its parts. Months and days count from 1.
    ///
    /// # Errors
    /// If no such time exists in the years 1 to 9999.
    pub fn new(
        year: u16,
        month: u8,
        day: u8,
        hour: u8,
        minute: u8,
        second: u8,
        millisecond: u16,
    ) -> Result<Self, ValueError> {
        let time = Self { year, month, day, hour, minute, second, millisecond, ..Self::NONE };
        time.validate()?.ok_or(ValueError::BadTime)
    }

    getters! {
        /// The year, in full.
        year: u16,
        /// The month, 1 to 12.
        month: u8,
        /// The day of the month, from 1.
        day: u8,
        /// The hour, 0 to 23.
        hour: u8,
        /// The minute, 0 to 59.
        minute: u8,
        /// The second, 0 to 59.
        second: u8,
        /// The millisecond, 0 to 999.
        millisecond: u16,
    }

    /// Whether this is the all-zero time.
    #[must_use]
    #[inline]
    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    /// The time if it is a real one, or `None` for the all-zero time.
    ///
    /// # Errors
    /// If it is neither.
    #[inline]
    pub fn validate(self) -> Result<Option<Self>, ValueError> {
        let exists = (1..=9999).contains(&self.year)
            && (1..=days_in_month(self.year, self.month)).contains(&self.day)
            && self.hour < 24
            && self.minute < 60
            && self.second < 60
            && self.millisecond < 1000;
        match exists {
            true => Ok(Some(self)),
            false if self.is_none() => Ok(None),
            false => Err(ValueError::BadTime),
        }
    }
}

/// Zero for a month that does not exist.
fn days_in_month(year: u16, month: u8) -> u8 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u8::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    }
}
