//! What one command, or one step of history, has done.

use crate::instrument::Money;
use crate::order::{LogRow, Owner};
use crate::price::Price;

/// One side of a deal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Party {
    pub order_id: i64,
    pub status: i64,
    /// A user's, with the fee.
    pub own: Option<(Owner, Money)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deal {
    pub id: i64,
    pub session: i32,
    pub isin_id: i32,
    pub price: Price,
    pub amount: i64,
    pub time: i64,
    pub is_off_book: bool,
    /// The buyer, then the seller.
    pub parties: [Party; 2],
}

impl Deal {
    pub fn is_own(&self) -> bool {
        self.parties.iter().any(|party| party.own.is_some())
    }
}

/// With the numbers of `sys_events.event_type`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    SessionDataReady = 1,
    ClearingStarted = 5,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SystemEvent {
    pub id: i64,
    pub kind: EventKind,
    pub session: i32,
    pub time: i64,
}

#[derive(Debug, Default)]
pub struct Step {
    pub time: i64,
    pub rows: Vec<LogRow>,
    /// The place of each row that is of a user's order.
    pub own_rows: Vec<(usize, Owner)>,
    pub deals: Vec<Deal>,
    /// The places of the instruments whose books or trades have changed, and of the positions that have.
    pub listings: Vec<usize>,
    pub positions: Vec<usize>,
    /// Whether the session, or any state of trading, has changed.
    pub changes_session: bool,
    pub event: Option<SystemEvent>,
}

impl Step {
    #[inline]
    pub(crate) fn start(&mut self, time: i64) {
        self.time = time;
        self.rows.clear();
        self.own_rows.clear();
        self.deals.clear();
        self.listings.clear();
        self.positions.clear();
        self.changes_session = false;
        self.event = None;
    }
}
