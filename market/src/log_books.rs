//! Books from the anonymous order log. Read them only at the end of a step: inside one, a book is crossed.

use std::collections::hash_map::Entry;

use crate::depth::Depth;
use crate::id_map::IdMap;
use crate::order::{Action, LogRow, status};
use crate::price::Price;
use crate::side::Side;

struct Live {
    price: Price,
    /// No amount has more bits.
    rest: i32,
    book: u16,
    side: Side,
}

/// The most books that one reader keeps.
pub const MAX_BOOKS: usize = 1 << 16;

#[derive(Default)]
pub struct LogReader {
    orders: IdMap<Live>,
    session: i32,
}

impl LogReader {
    pub fn clear(&mut self, books: &mut [Depth]) {
        *self = Self::default();
        for book in books {
            book.clear();
        }
    }

    /// A session's orders end with it, and get no rows. Tells whether this one is new.
    #[inline]
    pub fn note_session(&mut self, session: i32, books: &mut [Depth]) -> bool {
        let is_new = session > self.session;
        if is_new {
            self.clear(books);
            self.session = session;
        }
        is_new
    }

    /// A row of a snapshot counts as an add of what it has left. A cancel of an unknown order is passed over.
    #[inline]
    pub fn apply(&mut self, row: &LogRow, book: usize, books: &mut [Depth]) {
        if row.has(status::OFF_BOOK) || row.session < self.session {
            return;
        }
        let rest = if row.action == Action::Cancel { 0 } else { row.rest };
        let new = Live { price: row.price, rest: rest as i32, book: book as u16, side: row.side };
        match self.orders.entry(row.order_id) {
            Entry::Occupied(known) if rest == 0 => {
                let old = known.remove();
                books[usize::from(old.book)].change(old.side, old.price, -i64::from(old.rest));
            }
            Entry::Occupied(mut known) => {
                let old = known.insert(new);
                books[book].change(row.side, row.price, rest);
                books[usize::from(old.book)].change(old.side, old.price, -i64::from(old.rest));
            }
            Entry::Vacant(_) if rest == 0 => {}
            Entry::Vacant(free) => {
                free.insert(new);
                books[book].change(row.side, row.price, rest);
            }
        }
    }
}
