//! Position, cash and fees. A fill comes in `orders_log` and in `user_deal`, and again when a stream is resent. It counts once.

use crate::id_map::IdMap;
use crate::instrument::{Money, Valuation};
use crate::position::Position;
use crate::price::Price;
use crate::side::Side;

#[derive(Clone, Copy, Debug)]
pub struct OwnFill {
    pub deal_id: i64,
    pub order_id: i64,
    pub session: i32,
    pub side: Side,
    pub price: Price,
    pub amount: i64,
    pub time: i64,
    /// Only `user_deal` has it.
    pub fee: Option<Money>,
}

#[derive(Clone, Copy, PartialEq)]
enum Counted {
    Contracts,
    AlsoFee,
}

enum State {
    /// It keeps the fills until it knows which session they count from.
    Waiting(Vec<OwnFill>),
    Counting {
        first_session: i32,
        valuation: Valuation,
    },
}

pub struct Ledger {
    state: State,
    /// For each side, by deal.
    counted: [IdMap<Counted>; 2],
    /// The contracts bought less those sold, by price, with the opening position. The cash is their value.
    by_price: IdMap<i64>,
    /// Its cash includes the cost of the opening position.
    pub position: Position,
    pub fees: Money,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            state: State::Waiting(Vec::new()),
            counted: Default::default(),
            by_price: IdMap::default(),
            position: Position::default(),
            fees: 0,
        }
    }
}

impl Ledger {
    #[inline]
    pub fn valuation(&self) -> Option<Valuation> {
        if let State::Counting { valuation, .. } = self.state { Some(valuation) } else { None }
    }

    /// The first call starts the count, with the `opening` contracts at `price`. A later one values everything anew.
    pub fn start(&mut self, session: i32, opening: i64, price: Price, valuation: Valuation) {
        let fills = match &mut self.state {
            State::Counting { valuation: old, .. } => {
                *old = valuation;
                return self.value_cash(valuation);
            }
            State::Waiting(fills) => std::mem::take(fills),
        };
        self.state = State::Counting { first_session: session, valuation };
        self.set_opening(session, opening, price);
        for fill in &fills {
            self.add(fill);
        }
    }

    /// The exchange may carry the position into the first session only after the count has started.
    /// That is before any fill of that session, so a later call does nothing.
    pub fn set_opening(&mut self, session: i32, opening: i64, price: Price) {
        let State::Counting { first_session, valuation } = self.state else { return };
        if session == first_session && self.counted.iter().all(|deals| deals.is_empty()) {
            let average_price = if opening == 0 { Price::ZERO } else { price };
            self.position = Position { opening, average_price, ..Position::default() };
            self.by_price = IdMap::from_iter([(price.mantissa(), opening)]);
            self.value_cash(valuation);
        }
    }

    /// Cash at one value of the step and contracts at another would show a profit that no price has made.
    fn value_cash(&mut self, valuation: Valuation) {
        let cost = |(&price, &contracts)| valuation.value(Price::from_mantissa(price)) * i128::from(contracts);
        self.position.cash = -self.by_price.iter().map(cost).sum::<Money>();
    }

    /// Tells whether the position has changed.
    pub fn add(&mut self, fill: &OwnFill) -> bool {
        let valuation = match &mut self.state {
            State::Waiting(fills) => {
                fills.push(*fill);
                return false;
            }
            State::Counting { first_session, .. } if (1..*first_session).contains(&fill.session) => return false,
            State::Counting { valuation, .. } => *valuation,
        };
        let counted = &mut self.counted[fill.side as usize];
        let earlier = counted.get(&fill.deal_id).copied();
        if earlier.is_none() {
            self.position.trade(fill.deal_id, fill.side, fill.price, fill.amount, valuation);
            *self.by_price.entry(fill.price.mantissa()).or_default() += fill.side.sign() * fill.amount;
        }
        if earlier != Some(Counted::AlsoFee) {
            self.fees += fill.fee.unwrap_or(0);
            counted.insert(fill.deal_id, if fill.fee.is_some() { Counted::AlsoFee } else { Counted::Contracts });
        }
        earlier.is_none()
    }
}
