//! Orders, and the rows of an order log.

use std::fmt;

use schemetool_runtime::Text;

use crate::price::Price;
use crate::side::Side;

/// The most contracts in an order: a command has 32 bits for them.
pub const MAX_AMOUNT: i64 = i32::MAX as i64;

/// Users' orders are numbered from here, above any id of history. Real ids have 19 digits too.
pub const FIRST_OWN_ID: i64 = 9_000_000_000_000_000_001;

/// The bits of `xstatus`.
pub mod status {
    pub const DAY: i64 = 1;
    pub const IMMEDIATE_OR_CANCEL: i64 = 1 << 1;
    pub const OFF_BOOK: i64 = 1 << 2;
    pub const END_OF_STEP: i64 = 1 << 12;
    pub const SELF_TRADE_RESTING: i64 = 1 << 13;
    pub const FILL_OR_KILL: i64 = 1 << 19;
    pub const MOVED: i64 = 1 << 20;
    pub const CANCELLED: i64 = 1 << 21;
    pub const MASS_CANCELLED: i64 = 1 << 22;
    pub const SELF_TRADE_REST: i64 = 1 << 29;
    pub const DISCONNECTED: i64 = 1 << 32;
    pub const TAKER: i64 = 1 << 41;
    pub const MAKER: i64 = 1 << 42;
    pub const SYNTHETIC: i64 = 1 << 45;
    pub const BOOK_OR_CANCEL: i64 = 1 << 60;

    /// Those that tell of one row, and not of its order.
    pub const OF_A_ROW: i64 = END_OF_STEP | MOVED | TAKER | MAKER;
}

/// What happens to the part of an order that cannot trade at once. The numbers are those of `AddOrder.type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OrderKind {
    /// It rests until the session ends.
    Day = 1,
    /// It is cancelled.
    ImmediateOrCancel = 2,
    /// The order is refused, unless all of it can trade.
    FillOrKill = 3,
    /// It rests. The order is refused if any of it would trade at once.
    BookOrCancel = 4,
}

#[doc(hidden)]
impl OrderKind {
    pub const ALL: [Self; 4] = [Self::Day, Self::ImmediateOrCancel, Self::FillOrKill, Self::BookOrCancel];

    pub fn status(self) -> i64 {
        match self {
            Self::Day => status::DAY,
            Self::ImmediateOrCancel => status::IMMEDIATE_OR_CANCEL,
            Self::FillOrKill => status::IMMEDIATE_OR_CANCEL | status::FILL_OR_KILL,
            Self::BookOrCancel => status::BOOK_OR_CANCEL,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    pub id: i64,
    pub side: Side,
    pub price: Price,
    /// What it was placed with.
    pub amount: i64,
    pub rest: i64,
    pub status: i64,
    pub placed: i64,
}

impl Order {
    /// Whether it is a user's, and not history's.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.id >= FIRST_OWN_ID
    }

    #[inline]
    pub fn has(&self, bits: i64) -> bool {
        self.status & bits != 0
    }

    /// A row of no trade, with the order's remainder as its amount.
    #[inline]
    pub fn row(&self, action: Action, isin_id: i32, session: i32, time: i64) -> LogRow {
        LogRow {
            order_id: self.id,
            session,
            isin_id,
            side: self.side,
            action,
            price: self.price,
            amount: self.rest,
            rest: if action == Action::Cancel { 0 } else { self.rest },
            deal_id: 0,
            deal_price: Price::ZERO,
            status: self.status,
            time,
        }
    }
}

/// With the numbers of `public_action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Cancel = 0,
    Add = 1,
    Fill = 2,
}

/// A row of `orders_log`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogRow {
    pub order_id: i64,
    pub session: i32,
    pub isin_id: i32,
    pub side: Side,
    pub action: Action,
    pub price: Price,
    pub amount: i64,
    pub rest: i64,
    /// A fill with 0 here only tells what its order has left, as in a snapshot.
    pub deal_id: i64,
    pub deal_price: Price,
    pub status: i64,
    pub time: i64,
}

impl LogRow {
    #[inline]
    pub fn has(&self, bits: i64) -> bool {
        self.status & bits != 0
    }

    /// Whether it is one side of a trade in the book.
    #[inline]
    pub fn is_trade(&self) -> bool {
        self.action == Action::Fill && self.deal_id != 0 && !self.has(status::OFF_BOOK)
    }

    /// Its order, as the row leaves it.
    #[inline]
    pub fn order(&self) -> Order {
        Order {
            id: self.order_id,
            side: self.side,
            price: self.price,
            amount: if self.action == Action::Fill { self.amount + self.rest } else { self.amount },
            rest: self.rest,
            status: self.status & !status::OF_A_ROW,
            placed: self.time,
        }
    }
}

/// A broker's four characters, then a client's three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Account([u8; 7]);

impl Account {
    /// They are Latin letters and digits.
    pub fn new(broker: &[u8], client: &[u8]) -> Option<Self> {
        let [a, b, c, d] = broker.try_into().ok()?;
        let [e, f, g] = client.try_into().ok()?;
        let code = [a, b, c, d, e, f, g];
        code.iter().all(u8::is_ascii_alphanumeric).then_some(Self(code))
    }

    pub fn from_code(code: &[u8]) -> Option<Self> {
        code.split_at_checked(4).and_then(|(broker, client)| Self::new(broker, client))
    }

    pub fn code(&self) -> &[u8] {
        &self.0
    }

    pub fn broker(&self) -> &[u8] {
        &self.0[..4]
    }

    pub fn client(&self) -> &[u8] {
        &self.0[4..]
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

/// What only an order's owner sees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Owner {
    pub account: Account,
    pub ext_id: i32,
    pub comment: Text<21>,
    /// The start of the last day on which it is carried into a new session.
    pub expiry: Option<i64>,
    /// Its id in its first session, once it has been carried.
    pub first_id: i64,
}
