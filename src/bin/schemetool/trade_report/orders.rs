//! Counts orders, and those of them that traded.

use std::collections::BTreeSet;
use std::ops::AddAssign;

use schemetool_market::order::{Action, LogRow, status};

use super::seen::Seen;

#[derive(Clone, Copy, Default)]
pub struct OrderCounts {
    pub placed: u64,
    /// Those that a move placed.
    pub moves: u64,
    pub filled: u64,
}

impl AddAssign for OrderCounts {
    fn add_assign(&mut self, other: Self) {
        self.placed += other.placed;
        self.moves += other.moves;
        self.filled += other.filled;
    }
}

/// Of one account in one instrument.
#[derive(Default)]
pub struct OrderLog {
    added: Seen,
    session: i32,
    /// The working orders that have had no fill.
    unfilled: BTreeSet<i64>,
}

impl OrderLog {
    /// A row that comes again changes nothing.
    pub fn count(&mut self, row: &LogRow, counts: &mut OrderCounts) {
        if row.session > self.session {
            self.session = row.session;
            self.unfilled.clear();
        }
        if row.action == Action::Add {
            if self.added.is_new(row.session, row.order_id) {
                self.unfilled.insert(row.order_id);
                counts.placed += 1;
                counts.moves += u64::from(row.has(status::MOVED));
            }
        } else if self.unfilled.remove(&row.order_id) {
            counts.filled += u64::from(row.action == Action::Fill);
        }
    }
}
