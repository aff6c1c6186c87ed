use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::str::FromStr;

use super::codec::with_sign;
use super::numeral::{self, Numeral, ShortText};
use crate::{Text, ValueError};

/// An exact number, `mantissa × 10^-scale`. It holds any value of up to 38 digits.
///
/// Values compare by what they are worth, whatever their scales.
///
/// `+`, `-` and `*` are exact. At overflow they panic, in every build, and their `checked_` forms give `None`.
/// There is no `/`, since a quotient needs a scale and a rounding: see [`div_rounded`](Self::div_rounded).
///
/// ```
/// use schemetool_runtime::{Decimal, ValueError};
///
/// let price: Decimal = "101.250".parse()?;
/// assert_eq!((price.mantissa(), price.scale()), (101_250, 3));
/// assert_eq!(price, Decimal::new(10_125, 2));
/// assert_eq!(price.rescale(1), Err(ValueError::LostDigits));
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Decimal {
    mantissa: i128,
    scale: u8,
}

impl Decimal {
    /// Zero, at scale 0.
    pub const ZERO: Self = Self::new(0, 0);

    /// The number `mantissa × 10^-scale`.
    #[must_use]
    pub const fn new(mantissa: i128, scale: u8) -> Self {
        Self { mantissa, scale }
    }

    /// The digits as one integer.
    #[must_use]
    pub const fn mantissa(self) -> i128 {
        self.mantissa
    }

    /// The number of digits after the point.
    #[must_use]
    pub const fn scale(self) -> u8 {
        self.scale
    }

    /// The same number at another scale.
    ///
    /// # Errors
    /// If digits would be lost, or the mantissa would overflow.
    pub fn rescale(self, scale: u8) -> Result<Self, ValueError> {
        let factor = 10i128.checked_pow(scale.abs_diff(self.scale).into());
        let mantissa = if self.mantissa == 0 {
            0
        } else if scale >= self.scale {
            factor.and_then(|factor| self.mantissa.checked_mul(factor)).ok_or(ValueError::Overflow)?
        } else {
            self.mantissa / factor.filter(|factor| self.mantissa % factor == 0).ok_or(ValueError::LostDigits)?
        };
        Ok(Self::new(mantissa, scale))
    }

    /// The number rounded to at most `scale` places, halves away from zero.
    #[must_use]
    pub fn round(self, scale: u8) -> Self {
        if scale >= self.scale {
            return self;
        }
        let mantissa = 10i128.checked_pow((self.scale - scale).into()).map_or(0, |factor| {
            let rounds_up = (self.mantissa % factor).abs() >= factor / 2;
            self.mantissa / factor + self.mantissa.signum() * i128::from(rounds_up)
        });
        Self::new(mantissa, scale)
    }

    /// The same number without trailing zeros after the point.
    #[must_use]
    pub const fn normalize(mut self) -> Self {
        while self.scale > 0 && self.mantissa % 10 == 0 {
            self = Self::new(self.mantissa / 10, self.scale - 1);
        }
        self
    }

    /// The exact sum, at the finer of the two scales; `None` if it or an operand overflows there.
    #[must_use]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.combine(other, i128::checked_add)
    }

    /// The exact difference, at the finer of the two scales; `None` if it or an operand overflows there.
    #[must_use]
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.combine(other, i128::checked_sub)
    }

    /// The exact product, at the sum of the two scales; `None` if that overflows.
    #[must_use]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        Some(Self::new(self.mantissa.checked_mul(other.mantissa)?, self.scale.checked_add(other.scale)?))
    }

    /// The number with the other sign; `None` for the mantissa `i128::MIN`.
    #[must_use]
    pub fn checked_neg(self) -> Option<Self> {
        Some(Self::new(self.mantissa.checked_neg()?, self.scale))
    }

    fn combine(self, other: Self, operation: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        Some(Self::new(operation(self.rescale(scale).ok()?.mantissa, other.rescale(scale).ok()?.mantissa)?, scale))
    }

    /// The number as a command's text price, with no zeros at the end of its fraction. It does not allocate.
    ///
    /// ```
    /// use schemetool_runtime::{Decimal, Text};
    ///
    /// let price: Text<18> = Decimal::new(10_125_000, 5).to_text()?;
    /// assert_eq!(price.as_ascii(), Some("101.25"));
    /// # Ok::<(), schemetool_runtime::ValueError>(())
    /// ```
    ///
    /// # Errors
    /// If it does not fit; it is never rounded.
    pub fn to_text<const LEN: usize>(self) -> Result<Text<LEN>, ValueError> {
        let Self { mantissa, scale } = self.normalize();
        let digits = ShortText::of(format_args!("{:01$}", mantissa.unsigned_abs(), usize::from(scale) + 1))?;
        let (whole, fraction) = digits.as_str().split_at(digits.as_str().len() - usize::from(scale));
        let sign = if mantissa < 0 { "-" } else { "" };
        let point = if scale > 0 { "." } else { "" };
        Text::new(ShortText::of(format_args!("{sign}{whole}{point}{fraction}"))?.as_str())
    }

    /// The nearest `f64`.
    #[must_use]
    pub fn to_f64(self) -> f64 {
        // Where both operands are exact, one division rounds correctly.
        if self.mantissa.unsigned_abs() < 1 << 53 && self.scale <= 19 {
            return self.mantissa as i64 as f64 / 10u64.pow(self.scale.into()) as f64;
        }
        let text = ShortText::of(format_args!("{}e-{}", self.mantissa, self.scale));
        text.ok().and_then(|text| text.as_str().parse().ok()).unwrap_or(f64::NAN)
    }

    /// The shortest decimal that reads back as `value`: `0.1` gives 0.1. See also [`round`](Self::round).
    ///
    /// # Errors
    /// If `value` is not finite, or is out of range.
    pub fn from_f64(value: f64) -> Result<Self, ValueError> {
        shortest_text(value)?.as_str().parse()
    }
}

pub(super) fn shortest_text(value: f64) -> Result<ShortText, ValueError> {
    if value.is_finite() { ShortText::of(format_args!("{value:e}")) } else { Err(ValueError::Overflow) }
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self::new(whole.into(), 0)
    }
}

impl FromStr for Decimal {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let numeral = Numeral::parse(text)?;
        let scale = u8::try_from(numeral.scale()).map_err(|_| ValueError::LostDigits)?;
        let magnitude = numeral.digits().try_fold(0u128, |sum, (digit, power)| {
            let unit = 10u128.checked_pow((power + isize::from(scale)).try_into().ok()?)?;
            sum.checked_add(unit.checked_mul(digit.into())?)
        });
        let mantissa = magnitude.and_then(|magnitude| with_sign(magnitude, numeral.negative));
        Ok(Self::new(mantissa.ok_or(ValueError::Overflow)?, scale))
    }
}

/// Prints every place of the scale. With a precision, as in `{:.2}`, it rounds or adds zeros.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = f.precision().unwrap_or(self.scale.into());
        let Self { mantissa, scale } = self.round(places.try_into().unwrap_or(u8::MAX));
        let scale = usize::from(scale);
        let digits = alloc::format!("{:0width$}", mantissa.unsigned_abs(), width = scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if mantissa < 0 { "-" } else { "" };
        let point = if places > 0 { "." } else { "" };
        numeral::pad(&alloc::format!("{sign}{whole}{point}{fraction:0<places$}"), f)
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.scale > other.scale {
            return other.cmp(self).reverse();
        }
        // What overflows at the finer scale is further from zero than anything held at that scale.
        self.rescale(other.scale).map_or(self.mantissa.cmp(&0), |finer| finer.mantissa.cmp(&other.mantissa))
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { mantissa, scale } = self.normalize();
        (mantissa, scale).hash(state);
    }
}
