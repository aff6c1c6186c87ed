//! The exact operators of [`Decimal`]. Each panics where its checked form gives `None`.

use core::iter::Sum;
use core::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Decimal;

macro_rules! operator {
    ($trait:ident::$method:ident, $assign:ident::$assign_method:ident, $checked:ident, $sign:literal) => {
        #[doc = concat!("Exact. It panics at overflow, in every build; [`Decimal::", stringify!($checked), "`] does not.")]
        impl $trait for Decimal {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $method(self, other: Self) -> Self {
                let Some(result) = self.$checked(other) else { panic!("{self} {} {other} overflows a Decimal", $sign) };
                result
            }
        }

        impl $assign for Decimal {
            #[inline]
            #[track_caller]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}
operator!(Add::add, AddAssign::add_assign, checked_add, "+");
operator!(Sub::sub, SubAssign::sub_assign, checked_sub, "-");
operator!(Mul::mul, MulAssign::mul_assign, checked_mul, "*");

/// It panics for the mantissa `i128::MIN`, in every build; [`Decimal::checked_neg`] does not.
impl Neg for Decimal {
    type Output = Self;

    #[inline]
    #[track_caller]
    fn neg(self) -> Self {
        let Some(result) = self.checked_neg() else { panic!("-({self}) overflows a Decimal") };
        result
    }
}

/// Exact. It panics at overflow, as `+` does.
impl Sum for Decimal {
    fn sum<I: Iterator<Item = Self>>(numbers: I) -> Self {
        numbers.fold(Self::ZERO, Add::add)
    }
}

impl<'a> Sum<&'a Self> for Decimal {
    fn sum<I: Iterator<Item = &'a Self>>(numbers: I) -> Self {
        numbers.copied().sum()
    }
}
