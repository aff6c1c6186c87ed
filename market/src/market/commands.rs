//! Users' commands. One that is refused changes nothing, and has no rows.

use super::Market;
use super::matching::{Gone, Stop};
use crate::book::Queueing;
use crate::command::{Command, Done, Filter, InstrumentName, Leg, NewOrder, Outcome, Refusal, Regime, Scope};
use crate::instrument::TradingState;
use crate::order::{Action, MAX_AMOUNT, Order, Owner, status};
use crate::price::Price;
use crate::time::{DAY, start_of_day};

/// An order that a move names.
#[derive(Clone, Copy)]
struct Moving {
    listing: usize,
    old: Order,
    owner: Owner,
    /// With no id yet. With nothing left, the old order is only cancelled.
    new: Order,
}

impl Market {
    pub fn execute(&mut self, time: i64, command: &Command) -> Outcome {
        self.start_step(time);
        let outcome = match command {
            Command::Add(order) => self.add(order),
            Command::Cancel { scope, order_id } => self.cancel(scope, *order_id),
            Command::Move { scope, regime, first, second } => self.move_orders(scope, *regime, [Some(*first), *second]),
            Command::CancelAll(filter) => self.cancel_all(filter),
        };
        self.end_step();
        outcome
    }

    /// Cancels users' orders, except for those that have a date of expiry.
    pub fn cancel_on_disconnect(&mut self, time: i64) {
        self.start_step(time);
        self.cancel_where(status::DISCONNECTED, |_, _, _, owner| owner.expiry.is_none());
        self.end_step();
    }

    fn find(&self, name: InstrumentName) -> Result<usize, Refusal> {
        let place = match name {
            InstrumentName::Id(isin_id) => self.place_of(isin_id),
            InstrumentName::Ticker(ticker) => {
                self.listings.iter().position(|listing| listing.instrument.ticker == ticker)
            }
        };
        place.ok_or(Refusal::UnknownInstrument)
    }

    fn check_can_place(&self, at: usize) -> Result<(), Refusal> {
        for state in [self.session.state, self.listings[at].state] {
            match state {
                TradingState::Running => {}
                TradingState::Suspended => return Err(Refusal::Suspended),
                TradingState::Scheduled | TradingState::Ended => return Err(Refusal::NotRunning),
            }
        }
        Ok(())
    }

    fn can_cancel(&self, at: usize) -> bool {
        self.session.state != TradingState::Ended && self.listings[at].state != TradingState::Ended
    }

    fn check_price(&self, at: usize, price: Price) -> Result<(), Refusal> {
        let instrument = &self.listings[at].instrument;
        let (lowest, highest) = instrument.band();
        if price.mantissa() % instrument.min_step.mantissa() != 0 {
            return Err(Refusal::OffTheStep);
        } else if lowest.is_some_and(|lowest| price < lowest) || highest.is_some_and(|highest| price > highest) {
            return Err(Refusal::BeyondLimits);
        }
        Ok(())
    }

    /// An immediate-or-cancel order keeps the fills that come before its owner's order. Any other is undone whole.
    fn check_matching(&self, at: usize, order: &Order, owner: &Owner, gone: Gone<'_>) -> Result<(), Refusal> {
        let preview = self.preview(at, order, Some(owner.account), gone);
        let keeps_fills = order.has(status::IMMEDIATE_OR_CANCEL) && !order.has(status::FILL_OR_KILL);
        if order.has(status::BOOK_OR_CANCEL) && (preview.fills > 0 || preview.meets_own_order) {
            Err(Refusal::WouldTrade)
        } else if preview.meets_own_order && !keeps_fills {
            Err(Refusal::SelfTrade)
        } else if order.has(status::FILL_OR_KILL) && preview.fills < order.rest {
            Err(Refusal::NotFilled)
        } else {
            Ok(())
        }
    }

    /// Gives the order its id, trades it, and rests or cancels what is left.
    pub(super) fn place(&mut self, at: usize, mut order: Order, owner: Owner, bits: i64) -> i64 {
        order.id = self.next_own_id;
        self.next_own_id += 1;
        self.own.insert(order.id, (at, owner));
        self.listings[at].has_had_users = true;
        self.publish_order(at, &order, Action::Add, bits);
        match self.trade(at, &mut order, 0, &[]) {
            _ if order.rest == 0 => {}
            Stop::OwnOrder => self.publish_order(at, &order, Action::Cancel, status::SELF_TRADE_REST),
            Stop::Done if order.has(status::IMMEDIATE_OR_CANCEL) => self.publish_order(at, &order, Action::Cancel, 0),
            Stop::Done => self.listings[at].book.insert(order, Queueing::Back),
        }
        order.id
    }

    fn add(&mut self, &NewOrder { instrument, side, kind, price, amount, owner }: &NewOrder) -> Outcome {
        let at = self.find(instrument)?;
        self.check_can_place(at)?;
        if !(1..=MAX_AMOUNT).contains(&amount) {
            return Err(Refusal::BadAmount);
        }
        self.check_price(at, price)?;
        let today = start_of_day(self.moment);
        if owner.expiry.is_some_and(|expiry| expiry < today || expiry > today.saturating_add(366 * DAY)) {
            return Err(Refusal::BadParameter("`date_exp` must be from today to a year ahead"));
        }
        let order = Order { id: 0, side, price, amount, rest: amount, status: kind.status(), placed: self.moment };
        self.check_matching(at, &order, &owner, Gone::default())?;
        Ok(Done::Added(self.place(at, order, owner, 0)))
    }

    /// `None` if the scope has no such order.
    fn find_order(&self, scope: &Scope, id: i64) -> Result<Option<(usize, Order, Owner)>, Refusal> {
        let wanted = scope.instrument.map(|name| self.find(name)).transpose()?;
        let Some(&(at, owner)) = self.own.get(&id) else { return Ok(None) };
        let is_in_scope = scope.accounts.has(owner.account) && wanted.is_none_or(|wanted| wanted == at);
        Ok(self.listings[at].book.get(id).filter(|_| is_in_scope).map(|&order| (at, order, owner)))
    }

    fn cancel(&mut self, scope: &Scope, id: i64) -> Outcome {
        let (at, order, _) = self.find_order(scope, id)?.ok_or(Refusal::NoOrderToCancel)?;
        if !self.can_cancel(at) {
            return Err(Refusal::NotRunning);
        }
        self.listings[at].book.remove(id);
        self.publish_order(at, &order, Action::Cancel, status::CANCELLED);
        Ok(Done::Cancelled(order.rest))
    }

    fn cancel_all(&mut self, filter: &Filter) -> Outcome {
        let wanted = filter.scope.instrument.map(|name| self.find(name)).transpose()?;
        if self.session.state == TradingState::Ended {
            return Err(Refusal::NotRunning);
        }
        let count = self.cancel_where(status::MASS_CANCELLED, |market, at, order, owner| {
            let is_chosen = match filter.ext_id {
                0 => {
                    filter.takes_book_orders
                        && filter.side.is_none_or(|side| side == order.side)
                        && wanted.is_none_or(|wanted| wanted == at)
                        && filter.base_contract.is_none_or(|base| base == market.listings[at].instrument.base_contract)
                }
                ext_id => ext_id == owner.ext_id,
            };
            is_chosen && filter.takes_futures && filter.scope.accounts.has(owner.account) && market.can_cancel(at)
        });
        Ok(Done::CancelledAll(count))
    }

    /// Gives how many there were.
    fn cancel_where(&mut self, bits: i64, is_wanted: impl Fn(&Self, usize, &Order, &Owner) -> bool) -> i64 {
        let mut chosen = Vec::new();
        for (&id, (at, owner)) in &self.own {
            let order = self.listings[*at].book.get(id);
            chosen.extend(order.filter(|order| is_wanted(self, *at, order, owner)).map(|&order| (*at, order)));
        }
        for (at, order) in &chosen {
            self.listings[*at].book.remove(order.id);
            self.publish_order(*at, order, Action::Cancel, bits);
        }
        chosen.len() as i64
    }

    fn move_orders(&mut self, scope: &Scope, regime: Regime, legs: [Option<Leg>; 2]) -> Outcome {
        let mut moving = self.plan_move(scope, regime, legs)?;
        // A leg that would trade where it may not stays where it was. The other is then checked against it.
        let mut refusal = None;
        for at in [0, 1, 0] {
            let leaving = moving.map(|leg| leg.map_or(0, |leg| leg.old.id));
            let Some(Moving { listing, new, owner, .. }) = moving[at] else { continue };
            let mut gone = Gone { orders: &leaving, contracts: 0 };
            // The first leg trades first, and what it takes no longer shields the account's order from the second.
            if let (1, Some(first)) = (at, moving[0])
                && (first.listing, first.new.side) == (listing, new.side)
            {
                gone.contracts = self.preview(listing, &first.new, None, gone).fills;
            }
            if let Err(cause) = self.check_matching(listing, &new, &owner, gone) {
                refusal.get_or_insert(cause);
                moving[at] = None;
            }
        }
        if let (Some(refusal), [None, None]) = (refusal, moving) {
            return Err(refusal);
        }
        // Both go first, or the new price of one could meet the old price of the other.
        for leg in moving.iter().flatten() {
            self.listings[leg.listing].book.remove(leg.old.id);
        }
        let mut new_ids = [0; 2];
        for (new_id, leg) in new_ids.iter_mut().zip(moving) {
            let Some(Moving { listing, old, owner, new }) = leg else { continue };
            self.publish_order(listing, &old, Action::Cancel, status::MOVED);
            if new.rest > 0 {
                *new_id = self.place(listing, new, owner, status::MOVED);
            }
        }
        Ok(Done::Moved(new_ids))
    }

    /// Checks all that makes a pair fail as a whole.
    fn plan_move(&self, scope: &Scope, regime: Regime, legs: [Option<Leg>; 2]) -> Result<[Option<Moving>; 2], Refusal> {
        let mut moving = [None; 2];
        let mut only_cancels = false;
        for (planned, leg) in moving.iter_mut().zip(legs) {
            let Some(leg) = leg else { continue };
            let (listing, old, owner) = self.find_order(scope, leg.order_id)?.ok_or(Refusal::NoOrderToMove)?;
            self.check_can_place(listing)?;
            if regime != Regime::WhatIsLeft && !(1..=MAX_AMOUNT).contains(&leg.amount) {
                return Err(Refusal::BadAmount);
            }
            self.check_price(listing, leg.price)?;
            let amount = match regime {
                Regime::WhatIsLeft | Regime::Unchanged => old.rest,
                Regime::AmountSent => leg.amount,
                Regime::LessWhatTraded => leg.amount - (old.amount - old.rest),
            };
            only_cancels |= amount < 0 || (regime == Regime::Unchanged && leg.amount != old.rest);
            let new = Order { id: 0, price: leg.price, amount, rest: amount, placed: self.moment, ..old };
            *planned = Some(Moving { listing, old, owner: Owner { ext_id: leg.ext_id, ..owner }, new });
        }
        if let [Some(first), Some(second)] = moving {
            if first.old.id == second.old.id {
                return Err(Refusal::BadParameter("the two orders of a move must differ"));
            } else if first.listing == second.listing
                && first.new.side != second.new.side
                && first.new.side.reaches(first.new.price, second.new.price)
            {
                return Err(Refusal::SelfTrade);
            }
        }
        if only_cancels {
            for leg in moving.iter_mut().flatten() {
                leg.new.rest = 0;
            }
        }
        Ok(moving)
    }
}
