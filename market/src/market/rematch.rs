//! History is matched again: its adds and cancels are commands to the matcher.
//!
//! Its fills make no trade. They only limit what each order may have left, so the book returns to its history.

use super::Market;
use super::matching::Gone;
use crate::book::Queueing;
use crate::order::{Action, LogRow, Order, status};

/// The two sides of one trade, if the rows start with them.
fn trade_at(rows: &[LogRow]) -> Option<&[LogRow; 2]> {
    rows.first_chunk().filter(|[first, second]| {
        first.is_trade() && second.is_trade() && first.deal_id == second.deal_id && first.side != second.side
    })
}

fn is_added(rows: &[LogRow], order_id: i64) -> bool {
    rows.iter().any(|row| row.action == Action::Add && row.order_id == order_id)
}

/// The cancel of the second order of a moved pair, if this add is the first and has passed it. The two never trade.
#[inline]
fn other_leg<'a>(add: &LogRow, later: &'a [LogRow]) -> Option<&'a LogRow> {
    if !add.has(status::MOVED) {
        return None;
    }
    let at = later.iter().position(|row| row.has(status::MOVED))?;
    let next = Some(&later[at]).filter(|next| later[..at].iter().all(|row| row.order_id != next.order_id))?;
    let is_passed = next.isin_id == add.isin_id && next.side != add.side && add.side.reaches(add.price, next.price);
    (next.action == Action::Cancel && is_passed).then_some(next)
}

/// Whether each add traded at once, as far as its price reached. A self-trade, an iceberg's refill or an
/// order that a spread implies interrupts that, for reasons that the anonymous log does not show.
#[inline]
fn is_uninterrupted(rows: &[LogRow]) -> bool {
    let mut taker = None;
    let mut at = 0;
    while let Some(row) = rows.get(at) {
        if row.has(status::SELF_TRADE_REST | status::SELF_TRADE_RESTING | status::SYNTHETIC) {
            return false;
        } else if row.is_trade() {
            let (Some(pair), Some(add)) = (trade_at(&rows[at..]), taker) else { return false };
            let LogRow { order_id, .. } = rows[add];
            let Some(own) = pair.iter().position(|fill| fill.order_id == order_id) else { return false };
            if is_added(&rows[..add], pair[1 - own].order_id) {
                return false;
            }
            at += 2;
        } else {
            taker = (row.action == Action::Add).then_some(at);
            at += 1;
        }
    }
    true
}

impl Market {
    /// Takes the rows of one step of history. Those of other instruments are left out.
    ///
    /// Their ids are below users', an add has something left, and no amount is negative or above the limit.
    pub fn rematch(&mut self, time: i64, rows: &[LogRow], queueing: Queueing) {
        self.start_step(time);
        if is_uninterrupted(rows) {
            self.rematch_adds(rows, queueing);
        } else {
            self.rematch_trade_by_trade(rows);
        }
        self.cancel_excess();
        self.cancel_immediate_orders(rows);
        let is_marked = rows.last().is_none_or(|last| last.has(status::END_OF_STEP));
        if is_marked || !self.has_lost_its_end(rows) {
            self.end_step();
        }
        self.history_marks_steps |= is_marked;
    }

    /// For a step with no mark. Its last row was another instrument's, or one that a snapshot leaves out.
    #[cold]
    fn has_lost_its_end(&self, rows: &[LogRow]) -> bool {
        let key = |row: &LogRow| (row.order_id, row.action);
        let is_as_in_history = self.history_marks_steps && self.step.rows.iter().map(key).eq(rows.iter().map(key));
        is_as_in_history
            || self.step.rows.last().is_some_and(|last| last.has(status::MASS_CANCELLED | status::OFF_BOOK))
    }

    fn rematch_adds(&mut self, rows: &[LogRow], queueing: Queueing) {
        for (index, row) in rows.iter().enumerate() {
            let Some(at) = self.place_of(row.isin_id) else { continue };
            self.moment = row.time;
            if row.action == Action::Add && !row.has(status::OFF_BOOK) {
                let later = &rows[index + 1..];
                let fills = &later[..later.iter().take_while(|row| row.is_trade()).count()];
                self.cancel_excess();
                for fill in fills.iter().filter(|fill| fill.order_id != row.order_id) {
                    if let Some(order) = self.restore(at, fill) {
                        self.trade_and_rest(at, order, Queueing::ById, &[]);
                    }
                }
                if self.admit(at, row) {
                    let other_leg = other_leg(row, later).and_then(|leg| self.listings[at].book.remove(leg.order_id));
                    self.trade_and_rest(at, row.order(), queueing, fills);
                    if let Some(order) = other_leg {
                        self.listings[at].book.insert(order, Queueing::Back);
                    }
                }
            } else if let Some(order) = self.follow(at, &rows[..=index]) {
                self.trade_and_rest(at, order, Queueing::ById, &[]);
            }
        }
    }

    /// Each add waits in the book, and trades as much as history says, when history says so. The matcher chooses with whom.
    #[cold]
    fn rematch_trade_by_trade(&mut self, rows: &[LogRow]) {
        let mut entered = Vec::new();
        // The second order of a pair is out of the book until its cancel.
        let mut set_aside: Option<Order> = None;
        for (index, row) in rows.iter().enumerate() {
            let Some(at) = self.place_of(row.isin_id) else { continue };
            self.moment = row.time;
            if let Some(order) = set_aside.take_if(|order| order.id == row.order_id) {
                self.listings[at].book.insert(order, Queueing::Back);
            }
            let mut enter = |market: &mut Self, order: Order, queueing| {
                market.listings[at].book.insert(order, queueing);
                entered.push((at, order.id));
            };
            if let Some(pair @ [first, second]) = trade_at(&rows[index..]) {
                for fill in pair {
                    if let Some(order) = self.restore(at, fill) {
                        enter(self, order, Queueing::ById);
                    }
                }
                let is_second = second.has(status::TAKER)
                    || (!first.has(status::TAKER)
                        && !is_added(rows, first.order_id)
                        && is_added(rows, second.order_id));
                self.trade_from_book(at, pair[usize::from(is_second)].order_id, first.amount, pair);
            }
            if row.action == Action::Add && !row.has(status::OFF_BOOK) {
                if self.admit(at, row) {
                    enter(self, row.order(), Queueing::Back);
                    if let Some(leg) = other_leg(row, &rows[index + 1..]) {
                        set_aside = self.listings[at].book.remove(leg.order_id);
                    }
                }
            } else if let Some(order) = self.follow(at, &rows[..=index]) {
                enter(self, order, Queueing::ById);
            }
        }
        self.cancel_excess();
        // What history leaves in the book may still reach a user's order.
        for (at, id) in entered.into_iter().rev() {
            self.trade_from_book(at, id, i64::MAX, &[]);
        }
    }

    fn trade_from_book(&mut self, at: usize, id: i64, most: i64, historical: &[LogRow]) {
        let Some(mut taker) = self.listings[at].book.get(id).copied() else { return };
        let keep = (taker.rest - most).max(0);
        self.trade(at, &mut taker, keep, historical);
        self.listings[at].book.set_rest(id, taker.rest);
    }

    #[inline]
    fn trade_and_rest(&mut self, at: usize, mut order: Order, queueing: Queueing, historical: &[LogRow]) {
        self.trade(at, &mut order, 0, historical);
        if order.rest > 0 {
            self.listings[at].book.insert(order, queueing);
        }
    }

    /// Publishes an add, unless users have made it one that the exchange would refuse.
    #[inline]
    fn admit(&mut self, at: usize, add: &LogRow) -> bool {
        if let Some(namesake) = self.listings[at].book.remove(add.order_id) {
            self.publish_order(at, &namesake, Action::Cancel, status::CANCELLED);
        }
        if add.has(status::FILL_OR_KILL | status::BOOK_OR_CANCEL) && self.listings[at].has_had_users {
            let needed = if add.has(status::FILL_OR_KILL) { add.rest } else { 0 };
            if self.preview(at, &add.order(), None, Gone::default()).fills != needed {
                self.listings[at].taken.insert(add.order_id);
                return false;
            }
        }
        self.publish(at, *add);
        true
    }

    fn is_known(&self, at: usize, id: i64) -> bool {
        self.listings[at].book.get(id).is_some() || self.listings[at].taken.contains(&id)
    }

    /// A history that starts in the middle of a day has fills of orders that it never added. This adds one.
    fn restore(&mut self, at: usize, fill: &LogRow) -> Option<Order> {
        if self.is_known(at, fill.order_id) {
            return None;
        }
        let order = Order { rest: fill.rest + fill.amount, ..fill.order() };
        self.publish_order(at, &order, Action::Add, 0);
        Some(order)
    }

    /// Takes the last of these rows, which is no add to the book. Gives the order that a snapshot's row brings.
    #[inline]
    fn follow(&mut self, at: usize, rows: &[LogRow]) -> Option<Order> {
        let (row, earlier) = rows.split_last()?;
        if row.has(status::OFF_BOOK) {
            self.pass_off_book(at, row, earlier.last());
        } else if row.action == Action::Cancel {
            match self.listings[at].book.remove(row.order_id) {
                Some(order) => {
                    self.publish(at, LogRow { status: row.status, ..self.row_of(at, &order, Action::Cancel) })
                }
                None => _ = self.listings[at].taken.remove(&row.order_id),
            }
        } else if !row.is_trade()
            && row.amount > 0
            && !self.listings[at].has_had_users
            && self.listings[at].book.get(row.order_id).is_some_and(|order| order.rest >= row.rest)
        {
            // A snapshot may have an order's add, and then a fill whose other side is long gone.
            self.listings[at].book.set_rest(row.order_id, row.rest);
            self.publish(at, *row);
        } else if row.is_trade() || self.is_known(at, row.order_id) {
            // The last word on an order counts, and a taker has one for each of its trades.
            if let Some(outdated) = self.limits.iter().rposition(|limit| (limit.0, limit.1) == (at, row.order_id)) {
                self.limits.remove(outdated);
            }
            self.limits.push((at, row.order_id, row.rest));
        } else if row.rest > 0 {
            self.publish(at, *row);
            return Some(row.order());
        }
        None
    }

    /// Negotiated and clearing rows never meet the book.
    #[cold]
    fn pass_off_book(&mut self, at: usize, row: &LogRow, previous: Option<&LogRow>) {
        let mut row = *row;
        if row.deal_id != 0 {
            let is_second = previous.is_some_and(|other| {
                (other.deal_id, other.isin_id, other.side) == (row.deal_id, row.isin_id, row.side.opposite())
            });
            match self.step.rows.last().copied().filter(|_| is_second) {
                Some(first) => {
                    row.deal_id = first.deal_id;
                    self.publish_deal(at, [first, row], 0);
                }
                None => row.deal_id = self.deal_ids.next(Some(row.deal_id)),
            }
        }
        self.publish(at, row);
    }

    /// None rests, even where history has no row for its remainder.
    #[inline]
    fn cancel_immediate_orders(&mut self, rows: &[LogRow]) {
        for add in rows.iter().filter(|row| row.action == Action::Add && row.has(status::IMMEDIATE_OR_CANCEL)) {
            let Some(at) = self.place_of(add.isin_id) else { continue };
            if let Some(order) = self.listings[at].book.remove(add.order_id) {
                self.publish_order(at, &order, Action::Cancel, 0);
            }
        }
    }

    /// An order that has more than history says loses the excess. A log has no row for that, so one that
    /// keeps a part is cancelled and added again under its id. It keeps its place.
    #[inline]
    fn cancel_excess(&mut self) {
        for index in 0..self.limits.len() {
            let (at, id, rest) = self.limits[index];
            let listing = &mut self.listings[at];
            if rest == 0 {
                listing.taken.remove(&id);
            }
            let Some(&order) = listing.book.get(id).filter(|order| order.rest > rest) else { continue };
            listing.book.set_rest(id, rest);
            let bits = if order.has(status::IMMEDIATE_OR_CANCEL) { 0 } else { status::CANCELLED };
            self.publish_order(at, &order, Action::Cancel, bits);
            if rest > 0 {
                self.publish_order(at, &Order { rest, ..order }, Action::Add, 0);
            }
        }
        self.limits.clear();
    }
}
