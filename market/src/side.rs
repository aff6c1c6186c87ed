use crate::price::Price;

/// The side of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// A bid.
    Buy,
    /// An ask.
    Sell,
}

impl Side {
    /// Buy, then sell.
    pub const BOTH: [Self; 2] = [Self::Buy, Self::Sell];

    /// The other side.
    #[must_use]
    #[inline]
    pub const fn opposite(self) -> Self {
        match self {
            Self::Buy => Self::Sell,
            Self::Sell => Self::Buy,
        }
    }

    /// What one contract adds to a position: 1 for a buy, and -1 for a sell.
    #[must_use]
    #[inline]
    pub const fn sign(self) -> i64 {
        match self {
            Self::Buy => 1,
            Self::Sell => -1,
        }
    }

    /// A number that is higher for a better price on this side.
    #[doc(hidden)]
    #[inline]
    pub const fn rank(self, price: Price) -> i64 {
        self.sign().wrapping_mul(price.mantissa())
    }

    /// Whether an order of this side, with this limit, trades with one that rests at `price`.
    #[doc(hidden)]
    #[inline]
    pub const fn reaches(self, limit: Price, price: Price) -> bool {
        self.rank(limit) >= self.rank(price)
    }
}
