use core::fmt;
use core::str::FromStr;

use super::{Time, UtcOffset};
use crate::ValueError;
use crate::decimal::numeral::{ShortText, two_digits};

const NONE: &str = "none";
const SYNTAX: ValueError = ValueError::Syntax { expected: "a time with no zone, such as 2024-03-01T10:00:00.250" };

impl Time {
    /// Parses like [`FromStr`], but also takes a zone (`Z`, `+03:00`), and then gives what a
    /// clock at `offset` shows at that instant.
    ///
    /// # Errors
    /// If `text` is not such a time.
    pub fn parse_at(text: &str, offset: UtcOffset) -> Result<Self, ValueError> {
        let clock_start = text.find(['T', ' ']).unwrap_or(text.len());
        let Some(zone_start) = text[clock_start..].find(['Z', '+', '-']) else { return text.parse() };
        let (local, zone) = text.split_at(clock_start + zone_start);
        let zone = parse_zone(zone).ok_or(ValueError::Syntax { expected: "a zone such as Z or +03:00" })?;
        Self::from_unix_millis(local.parse::<Self>()?.to_unix_millis(zone)?.ok_or(SYNTAX)?, offset)
    }

    pub(crate) fn to_text(self) -> Result<ShortText, ValueError> {
        if self.validate()?.is_none() {
            return ShortText::of(format_args!("{NONE}"));
        }
        Ok(ShortText::filled_by(|room| self.spell(room)))
    }

    /// Puts a time that exists at the start of `room`, and gives its length.
    #[inline(always)]
    pub(crate) fn spell(self, room: &mut [u8]) -> usize {
        const FORM: &[u8] = b"0000-00-00T00:00:00.000";
        let text = &mut room[..FORM.len()];
        text.copy_from_slice(FORM);
        let century = (self.year / 100) as u8;
        let year = (self.year % 100) as u8;
        let pairs =
            [century, year, self.month, self.day, self.hour, self.minute, self.second, (self.millisecond / 10) as u8];
        for (pair, at) in pairs.into_iter().zip([0, 2, 5, 8, 11, 14, 17, 20]) {
            text[at..at + 2].copy_from_slice(&two_digits(pair));
        }
        text[22] += (self.millisecond % 10) as u8;
        FORM.len()
    }
}

/// Takes `2024-03-01`, then optionally `T` or a space and `10:00[:00[.250]]`; or `none`.
/// The date may have slashes, as the exchange's library prints it.
impl FromStr for Time {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        if text == NONE {
            return Ok(Self::NONE);
        }
        let (date, clock) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
        let (year, rest) = date.split_once(['-', '/']).ok_or(SYNTAX)?;
        let (month, day) = rest.split_once(['-', '/']).ok_or(SYNTAX)?;
        let (hour, rest) = clock.split_once(':').ok_or(SYNTAX)?;
        let (minute, rest) = rest.split_once(':').unwrap_or((rest, "00"));
        let (second, fraction) = rest.split_once(['.', ',']).unwrap_or((rest, "0"));
        let time = Self {
            year: number(year, 4)?,
            month: number(month, 2)?,
            day: number(day, 2)?,
            hour: number(hour, 2)?,
            minute: number(minute, 2)?,
            second: number(second, 2)?,
            millisecond: milliseconds(fraction)?,
            ..Self::NONE
        };
        time.validate().map(|_| time)
    }
}

fn parse_zone(zone: &str) -> Option<UtcOffset> {
    if zone == "Z" {
        return Some(UtcOffset::UTC);
    }
    let (hours, rest) = zone.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = if rest.is_empty() { "00" } else { rest.strip_prefix(':').unwrap_or(rest) };
    let below = |digits, limit| number::<i32>(digits, 2).ok().filter(|&value| value < limit);
    let seconds = below(hours, 24)? * 3600 + below(minutes, 60)? * 60;
    Some(UtcOffset::from_seconds(if zone.starts_with('-') { -seconds } else { seconds }))
}

fn number<T: FromStr>(digits: &str, width: usize) -> Result<T, ValueError> {
    let well_formed = digits.len() == width && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| well_formed).ok_or(SYNTAX)
}

fn milliseconds(fraction: &str) -> Result<u16, ValueError> {
    if fraction.is_empty() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(SYNTAX);
    }
    if fraction.trim_end_matches('0').len() > 3 {
        return Err(ValueError::LostDigits);
    }
    Ok(fraction.bytes().zip([100, 10, 1]).map(|(digit, unit)| u16::from(digit - b'0') * unit).sum())
}

/// Prints ISO 8601 with milliseconds, `none`, or `<bad time …>`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day, hour, minute, second, millisecond, .. } = self;
        match self.to_text() {
            Ok(text) => f.pad(text.as_str()),
            Err(_) => write!(f, "<bad time {year}-{month}-{day} {hour}:{minute}:{second}.{millisecond:03}>"),
        }
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
