//! Writes the rows of an order log, from books that no user touches.

use crate::book::{Book, Queueing};
use crate::order::{Action, LogRow, Order, status};
use crate::price::Price;
use crate::side::Side;

#[derive(Debug, Default)]
pub struct HistoryStep {
    pub time: i64,
    pub rows: Vec<LogRow>,
    pub queueing: Queueing,
}

pub(super) struct LogBuilder {
    /// Each with its `isin_id`.
    pub books: Vec<(i32, Book)>,
    pub session: i32,
    last_order_id: i64,
    /// The next deal gets the id after it.
    pub last_deal_id: i64,
}

impl LogBuilder {
    pub fn new(isin_ids: impl Iterator<Item = i32>) -> Self {
        let books = isin_ids.map(|isin_id| (isin_id, Book::default())).collect();
        Self { books, session: 0, last_order_id: 0, last_deal_id: 0 }
    }

    fn row(&self, at: usize, order: &Order, action: Action, time: i64) -> LogRow {
        order.row(action, self.books[at].0, self.session, time)
    }

    /// The order trades at once, as far as its price reaches. Gives its id.
    pub fn add(&mut self, at: usize, side: Side, price: Price, amount: i64, bits: i64, step: &mut HistoryStep) -> i64 {
        self.last_order_id += 1;
        let status = bits & !status::OF_A_ROW;
        let mut taker = Order { id: self.last_order_id, side, price, amount, rest: amount, status, placed: step.time };
        step.rows.push(LogRow { status: bits, ..self.row(at, &taker, Action::Add, step.time) });
        while taker.rest > 0
            && let Some(mut maker) = self.books[at].1.first(side.opposite()).copied()
            && side.reaches(price, maker.price)
        {
            let amount = maker.rest.min(taker.rest);
            taker.rest -= amount;
            maker.rest -= amount;
            self.books[at].1.set_rest(maker.id, maker.rest);
            self.last_deal_id = self.last_deal_id.saturating_add(1);
            for (order, role) in [(&taker, status::TAKER), (&maker, status::MAKER)] {
                let row = self.row(at, order, Action::Fill, step.time);
                let status = row.status | role;
                step.rows.push(LogRow { amount, deal_id: self.last_deal_id, deal_price: maker.price, status, ..row });
            }
        }
        if taker.rest > 0 && taker.has(status::IMMEDIATE_OR_CANCEL) {
            step.rows.push(self.row(at, &taker, Action::Cancel, step.time));
        } else if taker.rest > 0 {
            self.books[at].1.insert(taker, Queueing::Back);
        }
        taker.id
    }

    pub fn cancel(&mut self, at: usize, id: i64, bits: i64, step: &mut HistoryStep) -> Option<Order> {
        let order = self.books[at].1.remove(id)?;
        step.rows.push(LogRow { status: order.status | bits, ..self.row(at, &order, Action::Cancel, step.time) });
        Some(order)
    }

    /// Takes contracts off the back of a price's queue, until it has no more than `volume`.
    pub fn cut_to(&mut self, at: usize, side: Side, price: Price, volume: i64, step: &mut HistoryStep) {
        while let excess @ 1.. = self.books[at].1.volume_at(side, price) - volume
            && let Some(&last) = self.books[at].1.last_at(side, price)
        {
            if last.rest <= excess {
                self.cancel(at, last.id, status::CANCELLED, step);
            } else {
                let rest = last.rest - excess;
                self.books[at].1.set_rest(last.id, rest);
                // A fill of nothing only limits what the order has left.
                step.rows.push(LogRow { amount: 0, rest, ..self.row(at, &last, Action::Fill, step.time) });
            }
        }
    }
}
