use crate::instrument::{Money, Valuation};
use crate::price::{Price, divide_rounded};

/// An instrument's trades in the book, since the session began. There has been at least one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    pub first_price: Price,
    pub lowest: Price,
    pub highest: Price,
    pub last_price: Price,
    pub last_amount: i64,
    pub last_time: i64,
    pub deals: i64,
    pub contracts: i64,
    pub turnover: Money,
    /// The sum of each price's mantissa times its amount.
    weighted_prices: i128,
}

impl Statistics {
    pub fn add(known: &mut Option<Self>, price: Price, amount: i64, time: i64, valuation: Valuation) {
        let this = known.get_or_insert(Self {
            first_price: price,
            lowest: price,
            highest: price,
            last_price: price,
            last_amount: 0,
            last_time: 0,
            deals: 0,
            contracts: 0,
            turnover: 0,
            weighted_prices: 0,
        });
        this.lowest = this.lowest.min(price);
        this.highest = this.highest.max(price);
        this.last_price = price;
        this.last_amount = amount;
        this.last_time = time;
        this.deals += 1;
        this.contracts += amount;
        this.turnover += valuation.value(price).abs() * i128::from(amount);
        this.weighted_prices += i128::from(price.mantissa()) * i128::from(amount);
    }

    pub fn average_price(&self) -> Price {
        Price::from_mantissa(divide_rounded(self.weighted_prices, self.contracts.into()) as i64)
    }
}
