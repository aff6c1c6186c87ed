use crate::instrument::{Money, Valuation};
use crate::price::{Price, divide_rounded};
use crate::side::Side;

/// One account's trades in one instrument, since the session began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    /// What the session began with.
    pub opening: i64,
    pub bought: i64,
    pub sold: i64,
    /// The value of what was sold, less that of what was bought.
    pub cash: Money,
    /// The average price at which the contracts that are held were got.
    pub average_price: Price,
    pub last_deal_id: i64,
}

impl Position {
    #[inline]
    pub fn contracts(&self) -> i64 {
        self.opening + self.bought - self.sold
    }

    pub fn trade(&mut self, deal_id: i64, side: Side, price: Price, amount: i64, valuation: Valuation) {
        let held = self.contracts() * side.sign();
        if held >= 0 {
            let cost = |price: Price, amount| i128::from(price.mantissa()) * i128::from(amount);
            let average = divide_rounded(cost(self.average_price, held) + cost(price, amount), (held + amount).into());
            self.average_price = Price::from_mantissa(average as i64);
        } else if held + amount >= 0 {
            self.average_price = if held + amount == 0 { Price::ZERO } else { price };
        }
        *(if side == Side::Buy { &mut self.bought } else { &mut self.sold }) += amount;
        self.cash -= valuation.value(price) * i128::from(side.sign() * amount);
        self.last_deal_id = deal_id;
    }

    pub fn start_session(&mut self) {
        *self = Self { opening: self.contracts(), bought: 0, sold: 0, cash: 0, ..*self };
    }
}

#[test]
fn two_contracts_earn_what_the_specification_says() {
    let valuation = Valuation::new(10.into(), "18.5".parse().unwrap()).unwrap();
    let mut position = Position::default();
    position.trade(1, Side::Buy, 110_000.into(), 2, valuation);
    assert_eq!(position.cash + 2 * valuation.value(110_250.into()), 92_500);
    position.trade(2, Side::Buy, 110_030.into(), 1, valuation);
    assert_eq!(position.average_price, 110_010.into());
    position.trade(3, Side::Sell, 110_100.into(), 4, valuation);
    assert_eq!((position.contracts(), position.average_price), (-1, 110_100.into()));
}
