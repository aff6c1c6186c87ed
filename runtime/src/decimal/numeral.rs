//! Decimal numbers as text, of any length.

use crate::ValueError;

const SYNTAX: ValueError = ValueError::Syntax { expected: "a decimal number such as -12.5" };

/// A number written as `[+-]digits[.digits][e[+-]digits]`.
pub(crate) struct Numeral<'a> {
    pub negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i16,
}

impl<'a> Numeral<'a> {
    pub fn parse(text: &'a str) -> Result<Self, ValueError> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse().map_err(|_| SYNTAX)?),
            None => (unsigned, 0),
        };
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut all = whole.bytes().chain(fraction.bytes());
        if whole.len() + fraction.len() == 0 || !all.all(|byte| byte.is_ascii_digit()) {
            return Err(SYNTAX);
        }
        Ok(Self { negative: text.starts_with('-'), whole: whole.as_bytes(), fraction: fraction.as_bytes(), exponent })
    }

    /// The number of places after the point, as written.
    pub fn scale(&self) -> isize {
        (self.fraction.len() as isize - self.exponent as isize).max(0)
    }

    /// Each digit other than zero, most significant first, with its power of ten.
    pub fn digits(&self) -> impl Iterator<Item = (u8, isize)> {
        let first_power = self.whole.len() as isize - 1 + self.exponent as isize;
        let digits = self.whole.iter().chain(self.fraction).zip(0..);
        digits.filter(|&(&digit, _)| digit != b'0').map(move |(digit, at)| (digit - b'0', first_power - at))
    }
}

/// Text built on the stack, long enough for any decimal field and for an `f64` in exponent form.
pub(crate) struct ShortText {
    bytes: [u8; 72],
    length: usize,
}

impl ShortText {
    pub const fn new() -> Self {
        Self { bytes: [0; 72], length: 0 }
    }

    pub fn of(arguments: core::fmt::Arguments<'_>) -> Result<Self, ValueError> {
        let mut text = Self::new();
        core::fmt::write(&mut text, arguments).map_err(|_| ValueError::Overflow)?;
        Ok(text)
    }

    /// `fill` gives the length of the ASCII that it has written.
    #[inline]
    pub fn filled_by(fill: impl FnOnce(&mut [u8]) -> usize) -> Self {
        let mut text = Self::new();
        text.length = fill(&mut text.bytes);
        text
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

impl core::fmt::Write for ShortText {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        let end = self.length + text.len();
        self.bytes.get_mut(self.length..end).ok_or(core::fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}

/// A number below 100 in ASCII. The top bit, where a decimal has its sign, is ignored.
#[inline(always)]
pub(crate) fn two_digits(pair: u8) -> [u8; 2] {
    const DIGITS: [[u8; 2]; 128] = {
        let mut all = [[0; 2]; 128];
        let mut pair = 0;
        while pair < 100 {
            all[pair as usize] = [b'0' + pair / 10, b'0' + pair % 10];
            pair += 1;
        }
        all
    };
    DIGITS[usize::from(pair & 0x7f)]
}

/// Prints a number with the formatter's width and sign. A precision is ignored: it would cut digits.
pub(crate) fn pad(text: &str, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
    f.pad_integral(!text.starts_with('-'), "", text.trim_start_matches('-'))
}
