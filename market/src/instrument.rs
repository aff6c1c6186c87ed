use schemetool_runtime::Text;

use crate::price::{Price, divide_rounded};

/// In kopecks.
pub type Money = i128;

/// The most roubles that one unit of a price may be worth. It keeps every sum of money within 128 bits.
pub const MAX_UNIT_VALUE: i64 = 1_000_000;

/// What a price is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Valuation {
    /// Roubles for one unit of a price, to five places.
    factor: i128,
}

impl Valuation {
    /// `None` unless both are above zero, and a unit is worth at most [`MAX_UNIT_VALUE`].
    pub fn new(min_step: Price, step_price: Price) -> Option<Self> {
        let [min_step, step_price] = [min_step, step_price].map(|price| i128::from(price.mantissa()));
        let is_valid = min_step > 0 && step_price > 0 && step_price <= min_step * i128::from(MAX_UNIT_VALUE);
        is_valid.then(|| Self { factor: divide_rounded(step_price * 100_000, min_step) })
    }

    /// Of one contract. The contracts' specifications round it to a kopeck.
    #[inline]
    pub fn value(self, price: Price) -> Money {
        divide_rounded(i128::from(price.mantissa()) * self.factor, 100_000_000)
    }
}

/// A share of a trade's value, in percent with [`Fee::SCALE`] places.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fee(pub i32);

impl Fee {
    pub const SCALE: u8 = 8;

    pub fn of(self, value: Money) -> Money {
        divide_rounded(value.abs() * i128::from(self.0), 100 * 10i128.pow(Self::SCALE.into()))
    }
}

#[derive(Clone, Debug)]
pub struct Instrument {
    pub isin_id: i32,
    pub ticker: Text<26>,
    pub base_contract: Text<26>,
    pub min_step: Price,
    pub step_price: Price,
    pub valuation: Valuation,
    pub settlement_price: Option<Price>,
    /// Distances from the settlement price.
    pub limit_up: Option<Price>,
    pub limit_down: Option<Price>,
    pub taker_fee: Fee,
    pub maker_fee: Fee,
}

impl Instrument {
    /// The lowest and the highest price of an order.
    pub fn band(&self) -> (Option<Price>, Option<Price>) {
        let from = |distance: Option<Price>, sign| Some(self.settlement_price? + distance? * sign);
        (from(self.limit_down, -1), from(self.limit_up, 1))
    }
}

/// Of a session or an instrument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TradingState {
    Scheduled,
    Running,
    Suspended,
    Ended,
}
