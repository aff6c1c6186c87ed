use core::fmt;
use core::str::FromStr;

use super::codec::Shape;
use super::{numeral, value};
use crate::{Decimal, FieldType, MAX_DECIMAL_DIGITS, ValueError};

/// A `dN.M` field as it lies in a record, in `LEN` bytes.
///
/// The bytes come from outside, so every conversion validates them. Nothing is ever rounded
/// unless you ask for it with [`Decimal::round`].
///
/// ```
/// use schemetool_runtime::{Bcd, ValueError};
///
/// let price: Bcd<16, 5, 11> = "-12.34567".parse()?;
/// assert_eq!(price.to_bytes(), [5, 16, 128, 0, 0, 0, 0, 12, 34, 56, 70]);
/// assert_eq!(price.mantissa()?, -1_234_567);
/// assert_eq!("0.000001".parse::<Bcd<16, 5, 11>>(), Err(ValueError::LostDigits));
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bcd<const N: u8, const M: u8, const LEN: usize>([u8; LEN]);

impl<const N: u8, const M: u8, const LEN: usize> Bcd<N, M, LEN> {
    const SHAPE: Shape = {
        assert!(0 < N && N <= MAX_DECIMAL_DIGITS && M <= N, "no such decimal type");
        assert!(LEN == FieldType::Decimal(N, M).size(), "LEN is not the size of dN.M");
        Shape { digits: N, scale: M }
    };

    /// Zero, with its header.
    pub const ZERO: Self = {
        let mut bytes = [0; LEN];
        (bytes[0], bytes[1]) = (Self::SHAPE.scale, Self::SHAPE.digits);
        Self(bytes)
    };

    /// Wraps wire bytes, which are validated when they are read.
    #[must_use]
    pub const fn from_bytes(bytes: [u8; LEN]) -> Self {
        Self(bytes)
    }

    /// The wire bytes.
    #[must_use]
    pub const fn to_bytes(self) -> [u8; LEN] {
        self.0
    }

    /// The number of digits after the point, `M`.
    #[must_use]
    pub const fn scale(self) -> u8 {
        M
    }

    /// The value times `10^M`.
    ///
    /// # Errors
    /// For bad bytes, or a value past 64 bits, which takes more than 18 digits.
    #[inline]
    pub fn mantissa(&self) -> Result<i64, ValueError> {
        Self::SHAPE.mantissa(&self.0)
    }

    /// The value times `10^M`.
    ///
    /// # Errors
    /// For bad bytes, or a value past 128 bits, which takes more than 38 digits.
    #[inline]
    pub fn mantissa_i128(&self) -> Result<i128, ValueError> {
        if N <= 18 { self.mantissa().map(i128::from) } else { Self::SHAPE.wide_mantissa(&self.0) }
    }

    /// The value, at scale `M`.
    ///
    /// # Errors
    /// As for [`mantissa_i128`](Self::mantissa_i128).
    #[inline]
    pub fn to_decimal(&self) -> Result<Decimal, ValueError> {
        Ok(Decimal::new(self.mantissa_i128()?, M))
    }

    /// The nearest `f64`.
    ///
    /// # Errors
    /// For bad bytes.
    pub fn to_f64(&self) -> Result<f64, ValueError> {
        match self.to_decimal() {
            Ok(decimal) => Ok(decimal.to_f64()),
            Err(_) => Self::SHAPE.to_text(&self.0)?.as_str().parse().map_err(|_| ValueError::Overflow),
        }
    }

    /// The number `mantissa × 10^-scale`.
    ///
    /// # Errors
    /// If it has too many digits before the point or after it.
    pub fn from_mantissa(mantissa: impl Into<i128>, scale: u8) -> Result<Self, ValueError> {
        let mut bytes = [0; LEN];
        Self::SHAPE.encode_mantissa(mantissa.into(), scale, &mut bytes)?;
        Ok(Self(bytes))
    }

    /// The shortest decimal that reads back as `value`.
    ///
    /// # Errors
    /// If that does not fit exactly, as `0.1 + 0.2` does not, or `value` is not finite.
    pub fn from_f64(value: f64) -> Result<Self, ValueError> {
        value::shortest_text(value)?.as_str().parse()
    }

    /// A sign and digits that order as the values do. Bad bytes come last and equal only themselves.
    fn sort_key(&self) -> Result<(bool, [u8; LEN]), [u8; LEN]> {
        Self::SHAPE.validate(&self.0).map_err(|_| self.0)?;
        let mut pairs = self.0.map(|pair| pair & 0x7f);
        pairs[..2].fill(0);
        let negative = self.0[2] & 0x80 != 0 && pairs != [0; LEN];
        Ok(if negative { (false, pairs.map(|pair| !pair)) } else { (true, pairs) })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn to_text(self) -> Result<numeral::ShortText, ValueError> {
        Self::SHAPE.to_text(&self.0)
    }
}

impl<const N: u8, const M: u8, const LEN: usize> Default for Bcd<N, M, LEN> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<const N: u8, const M: u8, const LEN: usize> FromStr for Bcd<N, M, LEN> {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let mut bytes = [0; LEN];
        Self::SHAPE.encode_text(text, &mut bytes)?;
        Ok(Self(bytes))
    }
}

impl<const N: u8, const M: u8, const LEN: usize> TryFrom<Decimal> for Bcd<N, M, LEN> {
    type Error = ValueError;

    fn try_from(value: Decimal) -> Result<Self, ValueError> {
        Self::from_mantissa(value.mantissa(), value.scale())
    }
}

impl<const N: u8, const M: u8, const LEN: usize> TryFrom<Bcd<N, M, LEN>> for Decimal {
    type Error = ValueError;

    fn try_from(field: Bcd<N, M, LEN>) -> Result<Self, ValueError> {
        field.to_decimal()
    }
}

/// Prints like [`Decimal`]. Bad bytes print as `<bad decimal […]>`, never as a number.
impl<const N: u8, const M: u8, const LEN: usize> fmt::Display for Bcd<N, M, LEN> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(_), Ok(decimal)) = (f.precision(), self.to_decimal()) {
            return fmt::Display::fmt(&decimal, f);
        }
        match Self::SHAPE.to_text(&self.0) {
            Ok(text) => numeral::pad(text.as_str(), f),
            Err(_) => write!(f, "<bad decimal {:?}>", self.0),
        }
    }
}

impl<const N: u8, const M: u8, const LEN: usize> fmt::Debug for Bcd<N, M, LEN> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

crate::compare_by!([const N: u8, const M: u8, const LEN: usize] Bcd<N, M, LEN>, sort_key);
