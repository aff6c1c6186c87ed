use std::fmt;
use std::time::SystemTime;

use schemetool_market::own::{Role, Target, Tracked, Want, Wish};
use schemetool_market::{OrderKind, Price, Side};

use crate::book::Book;
use crate::error::Rejection;
use crate::state::State;
use crate::views::{Instrument, Order, OrderId, Position, Specification, TradingState};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Waiting,
    Ready,
    /// Only cancels are sent, and only events are told.
    Stopping,
}

/// What a strategy sees, and what it asks for. Its commands leave when the handler returns.
///
/// An [`Instrument`] or an [`OrderId`] means something only to the trader that gave it.
pub struct Market {
    pub(crate) state: State,
    pub(crate) phase: Phase,
    pub(crate) clock: Box<dyn Fn() -> SystemTime>,
}

impl Market {
    /// The time by the client's clock. In a backtest that is the history's time.
    pub fn now(&self) -> SystemTime {
        (self.clock)()
    }

    /// Whether every stream has caught up, so that orders may be placed.
    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Ready
    }

    /// The instrument's step, limits and state. It is there whenever the trader is ready.
    pub fn specification(&self, instrument: Instrument) -> Option<Specification> {
        self.state.found(instrument).map(|&(specification, _)| specification)
    }

    /// The instrument's book.
    #[inline]
    pub fn book(&self, instrument: Instrument) -> Book<'_> {
        self.state.book(instrument)
    }

    /// The account's position. It is `None` until the trader has first been ready.
    pub fn position(&self, instrument: Instrument) -> Option<Position> {
        let ledger = &self.state.holdings[self.state.found(instrument)?.1].ledger;
        ledger.valuation().map(|_| Position::new(ledger, self.state.mark_price(instrument)))
    }

    /// The account's live orders in the instrument, also those that someone else has placed.
    pub fn orders(&self, instrument: Instrument) -> impl Iterator<Item = Order> {
        self.tracked(instrument).iter().map(move |tracked| Order::new(instrument, tracked))
    }

    fn tracked(&self, instrument: Instrument) -> &[Tracked] {
        self.state.found(instrument).map_or(&[], |&(_, place)| self.state.holdings[place].orders.all())
    }

    /// `None` once the order has ended.
    pub fn order(&self, id: OrderId) -> Option<Order> {
        self.orders(id.instrument).find(|order| order.id == id)
    }

    /// Gives the place of the instrument's holding.
    #[inline]
    fn check(&self, instrument: Instrument, target: Target) -> Result<usize, Rejection> {
        let &(_, place) = self.state.found(instrument).filter(|_| self.is_ready()).ok_or(Rejection::NotReady)?;
        self.state.check(instrument, target).map(|()| place)
    }

    /// Keeps one order of this side at this price and size. It adds, moves or leaves the order, and places it again after a fill.
    ///
    /// The size is cut to what the position limit allows, and a size of 0 withdraws the quote. While a command for it is in
    /// flight, or the instrument is not trading, the latest wish waits.
    ///
    /// # Errors
    /// If the trader is not ready, or the price or the size breaks a limit. A quote that breaks a limit is withdrawn.
    #[inline]
    pub fn quote(&mut self, instrument: Instrument, side: Side, price: Price, size: i64) -> Result<(), Rejection> {
        let target = Target { price, size };
        let checked =
            if size == 0 { Ok(Want::Nothing) } else { self.check(instrument, target).map(|_| Want::At(target)) };
        if checked != Err(Rejection::NotReady) {
            self.want(instrument, side, checked.unwrap_or(Want::Nothing));
        }
        checked.map(drop)
    }

    /// Cancels the quote of this side, if there is one.
    #[inline]
    pub fn withdraw(&mut self, instrument: Instrument, side: Side) {
        self.want(instrument, side, Want::Nothing);
    }

    #[inline]
    fn want(&mut self, instrument: Instrument, side: Side, want: Want) {
        let Some(&(_, place)) = self.state.found(instrument) else { return };
        if self.state.holdings[place].orders.quote(side, want) {
            self.state.note_busy(place);
        }
    }

    /// `added` is how many contracts it may add to those that can trade already.
    fn check_order(&self, instrument: Instrument, side: Side, target: Target, added: i64) -> Result<usize, Rejection> {
        let place = self.check(instrument, target)?;
        let holding = &self.state.holdings[place];
        let room = holding.orders.free_room(side, holding.room(self.state.limits.position)).max(0);
        if self.specification(instrument).is_none_or(|specification| specification.state != TradingState::Running) {
            return Err(Rejection::NotTrading);
        }
        if added > room { Err(Rejection::Position(room)) } else { Ok(place) }
    }

    /// Places one order, once. If it cannot leave within two seconds, as under a penalty, it is [dropped](crate::Event::Dropped).
    ///
    /// # Errors
    /// If the trader is not ready, the instrument is not trading, or the order breaks a limit.
    pub fn place(
        &mut self,
        instrument: Instrument,
        side: Side,
        price: Price,
        size: i64,
        kind: OrderKind,
    ) -> Result<OrderId, Rejection> {
        let target = Target { price, size };
        let place = self.check_order(instrument, side, target, size)?;
        self.state.note_busy(place);
        Ok(OrderId { instrument, key: self.state.holdings[place].orders.place(side, Wish::Place(target, kind)) })
    }

    /// Moves an order that [`place`](Self::place) has made. It goes to the back of the queue.
    ///
    /// With its present size, it keeps whatever it has left when the move arrives. With another, it gets that size, whatever has traded meanwhile.
    ///
    /// # Errors
    /// As for `place`, and if the order has ended.
    pub fn move_order(&mut self, id: OrderId, price: Price, size: i64) -> Result<(), Rejection> {
        let order =
            self.order(id).filter(|order| !order.is_quote && !order.is_foreign).ok_or(Rejection::NoSuchOrder)?;
        let target = Target { price, size };
        let keeps_size = self.tracked(id.instrument).iter().any(|order| order.key == id.key && order.has_size(size));
        let (wish, added) = if keeps_size { (Wish::Move(target), 0) } else { (Wish::Resize(target), size) };
        let place = self.check_order(id.instrument, order.side, target, added)?;
        self.state.note_busy(place);
        self.state.holdings[place].orders.wish(id.key, wish);
        Ok(())
    }

    /// Cancels any order of the account, as soon as that is possible. For a quote's order, it withdraws the quote.
    pub fn cancel(&mut self, id: OrderId) {
        let (Some(order), Some(&(_, place))) = (self.order(id), self.state.found(id.instrument)) else { return };
        if order.is_quote {
            self.withdraw(id.instrument, order.side);
        }
        self.state.note_busy(place);
        self.state.holdings[place].orders.wish(id.key, Wish::Cancel);
    }

    /// Withdraws the instrument's quotes, and cancels this trader's orders in it. Other people's stay.
    pub fn cancel_all(&mut self, instrument: Instrument) {
        if let Some(&(_, place)) = self.state.found(instrument) {
            self.state.note_busy(place);
            self.state.holdings[place].orders.cancel_all();
        }
    }

    /// Ends the run. The trader cancels its orders. From then on, only the handlers of events run.
    pub fn stop(&mut self) {
        self.phase = Phase::Stopping;
        for at in 0..self.state.watched.len() {
            self.cancel_all(Instrument(at));
        }
    }

    /// How many of this trader's orders may still trade.
    pub(crate) fn live_orders(&self) -> usize {
        let holdings = self.state.holdings.iter().filter(|holding| holding.instrument.is_some());
        holdings.flat_map(|holding| holding.orders.all()).filter(|order| order.role != Role::Foreign).count()
    }
}

impl fmt::Debug for Market {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Market").field("is_ready", &self.is_ready()).finish_non_exhaustive()
    }
}
