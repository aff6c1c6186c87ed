//! What a user asks of the market, and what it answers.

use schemetool_runtime::Text;

use crate::order::{Account, OrderKind, Owner};
use crate::price::Price;
use crate::side::Side;

/// The commands of 2020 name an instrument by its ticker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InstrumentName {
    Id(i32),
    Ticker(Text<26>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NewOrder {
    pub instrument: InstrumentName,
    pub side: Side,
    pub kind: OrderKind,
    pub price: Price,
    pub amount: i64,
    pub owner: Owner,
}

/// The orders that a command may touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    pub accounts: Accounts,
    /// `None` is any.
    pub instrument: Option<InstrumentName>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accounts {
    One(Account),
    /// Every client of this account's broker.
    OfBroker(Account),
}

impl Accounts {
    pub fn has(&self, account: Account) -> bool {
        match self {
            Self::One(only) => *only == account,
            Self::OfBroker(any) => any.broker() == account.broker(),
        }
    }
}

/// The size that a moved order gets, with the numbers of `MoveOrder.regime`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Regime {
    WhatIsLeft = 0,
    AmountSent = 1,
    /// If an amount that was sent is not what its order has left, the orders are only cancelled.
    Unchanged = 2,
    LessWhatTraded = 3,
}

impl Regime {
    pub const ALL: [Self; 4] = [Self::WhatIsLeft, Self::AmountSent, Self::Unchanged, Self::LessWhatTraded];
}

/// One order of a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    pub order_id: i64,
    pub price: Price,
    pub amount: i64,
    pub ext_id: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Filter {
    pub scope: Scope,
    /// `None` is both.
    pub side: Option<Side>,
    /// False if it asks only for kinds of order that the market does not have.
    pub takes_book_orders: bool,
    pub takes_futures: bool,
    pub base_contract: Option<Text<26>>,
    /// If it is not 0, only the account and the kind of instrument count beside it.
    pub ext_id: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Add(NewOrder),
    Cancel { scope: Scope, order_id: i64 },
    Move { scope: Scope, regime: Regime, first: Leg, second: Option<Leg> },
    CancelAll(Filter),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Done {
    Added(i64),
    /// With what the order had left.
    Cancelled(i64),
    /// With the new ids, or 0 where no order was placed.
    Moved([i64; 2]),
    /// With how many orders there were.
    CancelledAll(i64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    NotRunning,
    Suspended,
    NoOrderToCancel,
    SelfTrade,
    BeyondLimits,
    BadAccount,
    /// With words that name it.
    BadParameter(&'static str),
    OffTheStep,
    NoOrderToMove,
    BadAmount,
    WouldTrade,
    UnknownInstrument,
    NotFilled,
    UnknownMessage,
}

impl Refusal {
    /// The exchange's code, and our words.
    pub const fn parts(self) -> (i64, &'static str) {
        match self {
            Self::NotRunning => (3, "the session is not running"),
            Self::Suspended => (4, "trading is suspended"),
            Self::NoOrderToCancel => (14, "there is no such order to cancel"),
            Self::SelfTrade => (31, "the order would trade with an order of the same account"),
            Self::BeyondLimits => (32, "the price is beyond the instrument's limits"),
            Self::BadAccount => (34, "a broker's code is 4 Latin letters or digits, and a client's code is 3"),
            Self::BadParameter(words) => (35, words),
            Self::OffTheStep => (39, "the price is not a multiple of the price step"),
            Self::NoOrderToMove => (50, "there is no such order to move"),
            Self::BadAmount => (53, "the amount must be above zero"),
            Self::WouldTrade => (82, "the book-or-cancel order would trade"),
            Self::UnknownInstrument => (4098, "the instrument is not in this session"),
            Self::NotFilled => (4103, "the fill-or-kill order cannot be filled"),
            Self::UnknownMessage => {
                (10001, "the simulated exchange does not answer this message, and has not executed it")
            }
        }
    }

    pub const fn code(self) -> i64 {
        self.parts().0
    }
}

pub type Outcome = Result<Done, Refusal>;
