//! How [`Decimal`](crate::Decimal) rounds a quotient, or a price to its step.
//!
//! The name is not in the crate's root, where a glob import could make it clash with a program's own.

use core::cmp::Ordering;

/// Which of its two neighbours a number becomes, when it lies between them.
///
/// | | 2.5 | -2.5 | 3.5 | 2.1 |
/// | --- | --: | --: | --: | --: |
/// | `Floor` | 2 | -3 | 3 | 2 |
/// | `Ceiling` | 3 | -2 | 4 | 3 |
/// | `TowardZero` | 2 | -2 | 3 | 2 |
/// | `AwayFromZero` | 3 | -3 | 4 | 3 |
/// | `HalfAwayFromZero` | 3 | -3 | 4 | 2 |
/// | `HalfEven` | 2 | -2 | 4 | 2 |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// The lower one.
    Floor,
    /// The higher one.
    Ceiling,
    /// The one that is nearer to zero.
    TowardZero,
    /// The one that is further from zero.
    AwayFromZero,
    /// The nearer one, and for a half the one that is further from zero.
    HalfAwayFromZero,
    /// The nearer one, and for a half the even one.
    HalfEven,
}

impl Rounding {
    /// Whether the magnitude `whole` grows by one. `fraction` is not zero, and is given by how it compares with a half.
    pub(crate) fn grows(self, whole: u128, fraction: Ordering, is_negative: bool) -> bool {
        match self {
            Self::Floor => is_negative,
            Self::Ceiling => !is_negative,
            Self::TowardZero => false,
            Self::AwayFromZero => true,
            Self::HalfAwayFromZero => fraction.is_ge(),
            Self::HalfEven => fraction.is_gt() || (fraction.is_eq() && whole % 2 == 1),
        }
    }
}
