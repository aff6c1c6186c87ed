use std::fmt;
use std::ops::{Add, Mul, Sub};
use std::str::FromStr;

use schemetool_runtime::{Decimal, ValueError};

/// An exact price with five places after the point, as the exchange has it.
///
/// `+`, `-` and `*` are exact. At overflow they panic, in every build.
///
/// ```
/// use schemetool_market::Price;
///
/// let step: Price = "0.25".parse()?;
/// assert_eq!((Price::from(100) + step * 2).to_string(), "100.5");
/// # Ok::<(), schemetool_runtime::ValueError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Price(i64);

impl Price {
    /// Zero.
    pub const ZERO: Self = Self(0);

    /// The number of places after the point.
    pub const SCALE: u8 = 5;

    /// The highest that a `d16.5` field holds.
    pub(crate) const MAX: Self = Self(10i64.pow(16) - 1);

    /// A sign, 19 digits and a point.
    #[doc(hidden)]
    pub const LONGEST_TEXT: usize = 21;

    /// The price `mantissa / 100,000`.
    #[must_use]
    pub const fn from_mantissa(mantissa: i64) -> Self {
        Self(mantissa)
    }

    /// The price times 100,000.
    #[must_use]
    pub const fn mantissa(self) -> i64 {
        self.0
    }

    /// The same number, for other arithmetic.
    #[must_use]
    pub const fn to_decimal(self) -> Decimal {
        Decimal::new(self.0 as i128, Self::SCALE)
    }

    /// What it prints as, at the end of `room`. The way from a row to an order has no time for a formatter.
    #[doc(hidden)]
    #[inline]
    pub fn spell(self, room: &mut [u8; Self::LONGEST_TEXT]) -> &[u8] {
        const UNIT: u64 = 10u64.pow(Price::SCALE as u32);
        let mut start = room.len();
        let mut put = |byte| {
            start -= 1;
            room[start] = byte;
        };
        let mut whole = self.0.unsigned_abs() / UNIT;
        let mut fraction = self.0.unsigned_abs() % UNIT;
        if fraction != 0 {
            let mut is_significant = false;
            for _ in 0..Self::SCALE {
                is_significant |= !fraction.is_multiple_of(10);
                if is_significant {
                    put(b'0' + (fraction % 10) as u8);
                }
                fraction /= 10;
            }
            put(b'.');
        }
        loop {
            put(b'0' + (whole % 10) as u8);
            whole /= 10;
            if whole == 0 {
                break;
            }
        }
        if self.0 < 0 {
            put(b'-');
        }
        &room[start..]
    }

    /// The nearest `f64`.
    #[must_use]
    pub fn to_f64(self) -> f64 {
        self.to_decimal().to_f64()
    }
}

impl From<i32> for Price {
    fn from(whole: i32) -> Self {
        Self(i64::from(whole) * 10i64.pow(Self::SCALE.into()))
    }
}

/// It fails for more than five places after the point, or eleven before it. Nothing is rounded.
impl TryFrom<Decimal> for Price {
    type Error = ValueError;

    fn try_from(number: Decimal) -> Result<Self, ValueError> {
        let mantissa = number.rescale(Self::SCALE)?.mantissa();
        if mantissa.unsigned_abs() > Self::MAX.0 as u128 {
            Err(ValueError::Overflow)
        } else {
            Ok(Self(mantissa as i64))
        }
    }
}

impl FromStr for Price {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        text.parse::<Decimal>()?.try_into()
    }
}

const OVERFLOW: &str = "a price has overflowed";

impl Add for Price {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.checked_add(other.0).expect(OVERFLOW))
    }
}

impl Sub for Price {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.checked_sub(other.0).expect(OVERFLOW))
    }
}

impl Mul<i64> for Price {
    type Output = Self;

    #[inline]
    fn mul(self, times: i64) -> Self {
        Self(self.0.checked_mul(times).expect(OVERFLOW))
    }
}

/// Prints no zeros at the end of the fraction.
impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_decimal().normalize().fmt(f)
    }
}

impl fmt::Debug for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The quotient, with halves rounded away from zero. The divisor is above zero.
pub(crate) fn divide_rounded(dividend: i128, divisor: i128) -> i128 {
    (dividend + dividend.signum() * (divisor / 2)) / divisor
}

#[test]
fn the_quick_spelling_is_the_formatters() {
    let mut random = crate::random::Random::new(1);
    let some = (0..2000).map(|_| random.next_u64().cast_signed() >> random.below(64));
    for mantissa in some.chain([0, 1, -10, 100_000, -150_000, 1_005_000, i64::MIN, i64::MAX]) {
        assert_eq!(Price(mantissa).spell(&mut [0; Price::LONGEST_TEXT]), Price(mantissa).to_string().as_bytes());
    }
}
