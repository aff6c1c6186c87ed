//! The matcher: the best price first, and then the oldest order. Users' orders and history's take the same way.

use super::{Holding, Market};
use crate::order::{Account, Action, LogRow, Order, status};
use crate::position::Position;
use crate::side::Side;
use crate::statistics::Statistics;
use crate::step::{Deal, Party};

/// What an order would meet.
pub(super) struct Preview {
    pub fills: i64,
    pub meets_own_order: bool,
}

/// What will have left the book by the time that an order meets it.
#[derive(Clone, Copy, Default)]
pub(super) struct Gone<'a> {
    pub orders: &'a [i64],
    /// So many of the other orders' best.
    pub contracts: i64,
}

/// Why matching ended.
#[derive(PartialEq)]
pub(super) enum Stop {
    Done,
    OwnOrder,
}

impl Market {
    fn account_of(&self, order: &Order) -> Option<Account> {
        order.is_own().then(|| self.own.get(&order.id))?.map(|(_, owner)| owner.account)
    }

    pub(super) fn preview(&self, at: usize, taker: &Order, account: Option<Account>, gone: Gone<'_>) -> Preview {
        let mut preview = Preview { fills: 0, meets_own_order: false };
        let mut taken = gone.contracts;
        for maker in self.listings[at].book.orders(taker.side.opposite()) {
            if preview.fills == taker.rest || !taker.side.reaches(taker.price, maker.price) {
                break;
            } else if gone.orders.contains(&maker.id) {
                continue;
            } else if maker.rest <= taken {
                taken -= maker.rest;
                continue;
            } else if account.is_some() && self.account_of(maker) == account {
                preview.meets_own_order = true;
                break;
            }
            preview.fills = taker.rest.min(preview.fills + maker.rest - std::mem::take(&mut taken));
        }
        preview
    }

    /// Trades the taker down to `keep` contracts, or as far as its price reaches. Its own entry in the book, if any, is not changed.
    ///
    /// `historical` are the fill rows that history has for it. They give ids and flags, and decide no trade.
    #[inline]
    pub(super) fn trade(&mut self, at: usize, taker: &mut Order, keep: i64, historical: &[LogRow]) -> Stop {
        let mut pairs = historical.as_chunks().0.iter();
        while taker.rest > keep
            && let Some(&maker) = self.listings[at].book.first(taker.side.opposite())
            && taker.side.reaches(taker.price, maker.price)
        {
            if taker.is_own() && self.account_of(taker) == self.account_of(&maker) {
                return Stop::OwnOrder;
            }
            self.fill(at, taker, maker, maker.rest.min(taker.rest - keep), pairs.next());
        }
        Stop::Done
    }

    fn fill(&mut self, at: usize, taker: &mut Order, mut maker: Order, amount: i64, historical: Option<&[LogRow; 2]>) {
        taker.rest -= amount;
        maker.rest -= amount;
        let listing = &mut self.listings[at];
        listing.book.set_rest(maker.id, maker.rest);
        for order in [&*taker, &maker] {
            if order.rest == 0 && !order.is_own() {
                listing.taken.insert(order.id);
            }
        }
        Statistics::add(&mut listing.statistics, maker.price, amount, self.moment, listing.instrument.valuation);
        let deal_id = self.deal_ids.next(historical.map(|pair| pair[0].deal_id));
        let row = |order| LogRow { amount, deal_id, deal_price: maker.price, ..self.row_of(at, order, Action::Fill) };
        let mut rows = [row(taker), row(&maker)];
        if historical.is_none_or(|pair| !copy_flags(pair, &mut rows)) {
            // Logs from before 2019 do not mark the sides, and stay as they were until a user comes.
            if self.listings[at].has_had_users {
                rows[0].status |= status::TAKER;
                rows[1].status |= status::MAKER;
            } else {
                self.first_disagreement.get_or_insert(self.moment);
            }
        }
        self.publish_deal(at, rows, taker.id);
        for row in rows {
            self.publish(at, row);
        }
    }

    /// The rows are of its two sides.
    pub(super) fn publish_deal(&mut self, at: usize, mut rows: [LogRow; 2], taker_id: i64) {
        rows.sort_by_key(|row| row.side == Side::Sell);
        let [buy, _] = rows;
        let deal = Deal {
            id: buy.deal_id,
            session: self.session.id,
            isin_id: buy.isin_id,
            price: buy.deal_price,
            amount: buy.amount,
            time: self.moment,
            is_off_book: buy.has(status::OFF_BOOK),
            parties: rows.map(|row| self.settle(at, &row, row.order_id == taker_id)),
        };
        self.counts.own_deals += i64::from(deal.is_own());
        self.step.deals.push(deal);
    }

    /// If the fill is a user's, it changes a position and has a fee.
    fn settle(&mut self, at: usize, fill: &LogRow, is_taker: bool) -> Party {
        let mut party = Party { order_id: fill.order_id, status: fill.status & !status::END_OF_STEP, own: None };
        let Some(&(_, owner)) = self.own.get(&fill.order_id) else { return party };
        let place = *self.holding_places.entry((owner.account, at)).or_insert(self.holdings.len());
        if place == self.holdings.len() {
            self.holdings.push(Holding { account: owner.account, listing: at, position: Position::default() });
        }
        if !self.step.positions.contains(&place) {
            self.step.positions.push(place);
        }
        let instrument = &self.listings[at].instrument;
        self.holdings[place].position.trade(
            fill.deal_id,
            fill.side,
            fill.deal_price,
            fill.amount,
            instrument.valuation,
        );
        let fee = if is_taker { instrument.taker_fee } else { instrument.maker_fee };
        party.own = Some((owner, fee.of(instrument.valuation.value(fill.deal_price) * i128::from(fill.amount))));
        party
    }
}

/// If history has the very trade that the matcher made, the rows take its flags and its order.
fn copy_flags(historical: &[LogRow; 2], rows: &mut [LogRow; 2]) -> bool {
    let key = |row: &LogRow| (row.order_id, row.amount, row.deal_price);
    let [first, second] = historical.each_ref().map(key);
    let made = rows.each_ref().map(key);
    if made == [second, first] {
        rows.swap(0, 1);
    } else if made != [first, second] {
        return false;
    }
    rows[0].status = historical[0].status;
    rows[1].status = historical[1].status;
    true
}
