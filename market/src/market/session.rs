//! States of trading, and the change from one session to the next.

use super::{Market, Session};
use crate::book::Book;
use crate::instrument::TradingState;
use crate::order::{Order, Owner};
use crate::step::{EventKind, SystemEvent};
use crate::time::start_of_day;

impl Market {
    /// That of one listing, or else the session's.
    pub fn set_state(&mut self, time: i64, listing: Option<usize>, state: TradingState) {
        self.start_step(time);
        *listing.map_or(&mut self.session.state, |at| &mut self.listings[at].state) = state;
        self.step.changes_session = true;
    }

    pub fn start_clearing(&mut self, time: i64) {
        self.set_state(time, None, TradingState::Ended);
        self.announce(EventKind::ClearingStarted);
    }

    /// The old session's orders go with no rows. Users' orders that have not expired come back under new ids.
    pub fn start_session(&mut self, time: i64, id: i32) {
        self.start_step(time);
        let mut carried = Vec::new();
        for (order_id, (at, owner)) in std::mem::take(&mut self.own) {
            let order = self.listings[at].book.get(order_id).filter(|_| owner.expiry >= Some(start_of_day(time)));
            carried.extend(order.map(|&order| (at, order, owner)));
        }
        for (at, listing) in self.listings.iter_mut().enumerate() {
            listing.book = Book::default();
            listing.taken.clear();
            listing.statistics = None;
            self.step.listings.push(at);
        }
        for (at, holding) in self.holdings.iter_mut().enumerate() {
            holding.position.start_session();
            self.step.positions.push(at);
        }
        let earlier_own_deals = self.counts.own_deals;
        self.session = Session { id, state: TradingState::Scheduled, begin: time, ready: None, earlier_own_deals };
        for (at, order, owner) in carried {
            let first_id = if owner.first_id == 0 { order.id } else { owner.first_id };
            self.place(at, Order { amount: order.rest, placed: time, ..order }, Owner { first_id, ..owner }, 0);
        }
        self.end_step();
        self.step.changes_session = true;
        self.announce(EventKind::SessionDataReady);
        self.session.ready = self.step.event;
    }

    fn announce(&mut self, kind: EventKind) {
        self.counts.events += 1;
        self.step.event =
            Some(SystemEvent { id: self.counts.events, kind, session: self.session.id, time: self.moment });
    }
}
