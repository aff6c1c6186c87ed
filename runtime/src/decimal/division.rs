//! The division of decimals, and the rounding to a price step that follows from it.

use core::cmp::Ordering;

use super::Decimal;
use super::codec::with_sign;
use crate::ValueError;
use crate::rounding::Rounding;

impl Decimal {
    /// The quotient with `scale` places. The exact quotient is rounded, once.
    ///
    /// ```
    /// use schemetool_runtime::{Decimal, rounding::Rounding};
    ///
    /// let average = Decimal::from(200).div_rounded(3.into(), 2, Rounding::HalfEven)?;
    /// assert_eq!(average.to_string(), "66.67");
    /// # Ok::<(), schemetool_runtime::ValueError>(())
    /// ```
    ///
    /// # Errors
    /// If `divisor` is zero, or the result overflows at that scale.
    pub fn div_rounded(self, divisor: Self, scale: u8, rounding: Rounding) -> Result<Self, ValueError> {
        if divisor.mantissa() == 0 {
            return Err(ValueError::DivisionByZero);
        }
        let is_negative = (self.mantissa() < 0) != (divisor.mantissa() < 0);
        let exponent = i32::from(scale) + i32::from(divisor.scale()) - i32::from(self.scale());
        let Quotient { whole, fraction } =
            Quotient::of(self.mantissa().unsigned_abs(), exponent, divisor.mantissa().unsigned_abs())
                .ok_or(ValueError::Overflow)?;
        let grows = fraction.is_some_and(|fraction| rounding.grows(whole, fraction, is_negative));
        let mantissa = whole.checked_add(grows.into()).and_then(|magnitude| with_sign(magnitude, is_negative));
        Ok(Self::new(mantissa.ok_or(ValueError::Overflow)?, scale))
    }

    /// The multiple of `step` that `rounding` chooses, at the scale of `step`.
    ///
    /// # Errors
    /// If `step` is not above zero, or the result overflows at its scale.
    pub fn round_to_step(self, step: Self, rounding: Rounding) -> Result<Self, ValueError> {
        if step.mantissa() <= 0 {
            return Err(ValueError::BadStep);
        }
        self.div_rounded(step, 0, rounding)?.checked_mul(step).ok_or(ValueError::Overflow)
    }

    /// The highest multiple of `step` that is not above this number, also where the number is negative.
    ///
    /// ```
    /// use schemetool_runtime::Decimal;
    ///
    /// let step = Decimal::new(5, 2);
    /// assert_eq!(Decimal::new(10_127, 2).floor_to_step(step)?.to_string(), "101.25");
    /// assert_eq!(Decimal::new(-3763, 2).floor_to_step(step)?.to_string(), "-37.65");
    /// # Ok::<(), schemetool_runtime::ValueError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`round_to_step`](Self::round_to_step).
    pub fn floor_to_step(self, step: Self) -> Result<Self, ValueError> {
        self.round_to_step(step, Rounding::Floor)
    }

    /// The lowest multiple of `step` that is not below this number, also where the number is negative.
    ///
    /// # Errors
    /// As for [`round_to_step`](Self::round_to_step).
    pub fn ceil_to_step(self, step: Self) -> Result<Self, ValueError> {
        self.round_to_step(step, Rounding::Ceiling)
    }
}

struct Quotient {
    whole: u128,
    /// How what is left compares with a half, unless nothing is left.
    fraction: Option<Ordering>,
}

impl Quotient {
    /// `dividend × 10^exponent / divisor`, unless that overflows. Neither operand is above 2^127.
    fn of(dividend: u128, exponent: i32, divisor: u128) -> Option<Self> {
        let scaled = |number: u128| number.checked_mul(10u128.checked_pow(exponent.unsigned_abs())?);
        if exponent < 0 {
            return Some(match scaled(divisor) {
                Some(divisor) => Self::new(dividend / divisor, dividend % divisor, divisor),
                // Such a divisor is more than twice any dividend.
                None => Self { whole: 0, fraction: (dividend != 0).then_some(Ordering::Less) },
            });
        }
        match scaled(dividend) {
            Some(dividend) => Some(Self::new(dividend / divisor, dividend % divisor, divisor)),
            None => Self::by_digits(dividend, exponent.unsigned_abs(), divisor),
        }
    }

    /// Long division, for a dividend that would overflow with its zeros.
    fn by_digits(dividend: u128, zeros: u32, divisor: u128) -> Option<Self> {
        let mut whole = dividend / divisor;
        let mut remainder = dividend % divisor;
        for _ in 0..zeros {
            whole = whole.checked_mul(10)?;
            // Ten times the remainder may overflow, but a sum of two remainders cannot.
            let term = core::mem::take(&mut remainder);
            for _ in 0..10 {
                remainder += term;
                if remainder >= divisor {
                    remainder -= divisor;
                    whole = whole.checked_add(1)?;
                }
            }
        }
        Some(Self::new(whole, remainder, divisor))
    }

    fn new(whole: u128, remainder: u128, divisor: u128) -> Self {
        Self { whole, fraction: (remainder != 0).then(|| remainder.cmp(&(divisor - remainder))) }
    }
}
