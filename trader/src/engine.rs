//! After each transaction, reply or second: the strategy's handlers, and then its commands.

use std::time::{Duration, SystemTime};

use schemetool_client::HandlerResult;
use schemetool_client::internal::RawOutcome;
use schemetool_market::own::{Answer, Notice};

use crate::error::Error;
use crate::market::{Market, Phase};
use crate::sender::{Blocked, Sender};
use crate::state::Feed;
use crate::views::{Event, Instrument, OrderId, TradingState};

pub type Handler<S> = Box<dyn FnMut(&mut S, &mut Market) -> HandlerResult>;
pub type EventHandler<S> = Box<dyn FnMut(&mut S, &mut Market, &Event) -> HandlerResult>;

/// A timer's handler waits for the end of a transaction.
pub struct Timed<S> {
    pub handler: Handler<S>,
    pub is_due: bool,
}

pub struct Engine<S> {
    pub market: Market,
    pub sender: Sender<S>,
    /// By instrument.
    pub on_change: Vec<Vec<Handler<S>>>,
    pub on_event: Vec<EventHandler<S>>,
    pub timers: Vec<Timed<S>>,
    pub has_been_ready: bool,
    /// Whether an earlier run may have left orders, which the streams have yet to show.
    pub may_have_unseen_orders: bool,
    /// What has stopped it.
    pub error: Option<Error>,
    /// After how long the rate limit or a penalty lets the next command go.
    pub retry_after: Option<Duration>,
}

impl<S> Engine<S> {
    pub fn new(market: Market, sender: Sender<S>) -> Self {
        Self {
            may_have_unseen_orders: sender.journal.as_ref().is_some_and(|journal| journal.last_ext_id.is_some()),
            market,
            sender,
            on_change: Vec::new(),
            on_event: Vec::new(),
            timers: Vec::new(),
            has_been_ready: false,
            error: None,
            retry_after: None,
        }
    }

    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
        self.market.stop();
    }

    #[inline]
    pub fn update(&mut self, user: &mut S) {
        let is_consistent = self.market.state.is_consistent();
        if is_consistent && let Err(error) = self.run_strategy(user) {
            self.fail(error);
        }
        if self.market.phase == Phase::Stopping {
            // A stream that stalls within a step holds no cancel back, and the log may have shown more orders.
            self.market.stop();
        } else if !is_consistent {
            return;
        }
        if !self.market.state.busy.is_empty()
            && let Err(error) = self.send()
        {
            self.fail(error);
        }
    }

    #[inline]
    fn run_strategy(&mut self, user: &mut S) -> Result<(), Error> {
        let Market { state, clock, .. } = &mut self.market;
        self.may_have_unseen_orders &= !(state.is_online(Feed::OwnLog) && state.is_online(Feed::Reference));
        state.follow_reference()?;
        state.check_books_caught_up(|| {
            clock().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |time| time.as_nanos() as i64)
        });
        state.show_own_orders();
        self.follow_readiness();
        if self.market.phase == Phase::Ready {
            self.market.state.follow_positions();
        }
        if !self.market.state.busy.is_empty() {
            self.take_notices();
        }
        while let Some(event) = self.market.state.events.pop_front() {
            self.tell(user, &event)?;
        }
        for at in 0..self.market.state.changed.len() {
            let instrument = self.market.state.changed[at];
            self.market.state.watched[instrument].has_changed = false;
            self.market.state.remember_book_price(instrument);
            for handler in self.on_change.get_mut(instrument).into_iter().flatten() {
                if self.market.phase == Phase::Ready {
                    handler(user, &mut self.market).map_err(Error::of_strategy)?;
                }
            }
        }
        self.market.state.changed.clear();
        for timer in &mut self.timers {
            if std::mem::take(&mut timer.is_due) && self.market.phase == Phase::Ready {
                (timer.handler)(user, &mut self.market).map_err(Error::of_strategy)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn follow_readiness(&mut self) {
        let Market { state, phase, .. } = &mut self.market;
        match (*phase, state.awaited().is_none() && self.sender.is_ready()) {
            (Phase::Waiting, true) => {
                *phase = Phase::Ready;
                self.has_been_ready = true;
                state.on_ready();
                state.events.push_back(Event::Ready);
            }
            (Phase::Ready, false) => {
                *phase = Phase::Waiting;
                for place in 0..state.holdings.len() {
                    state.holdings[place].orders.drop_wishes();
                    state.note_busy(place);
                }
                state.events.push_back(Event::Paused);
            }
            _ => {}
        }
    }

    fn take_notices(&mut self) {
        let state = &mut self.market.state;
        for &place in &state.busy {
            let holding = &mut state.holdings[place];
            let id = |key| holding.instrument.map(|instrument| OrderId { instrument, key });
            for notice in holding.orders.notices.drain(..) {
                match (notice, &mut self.sender.journal) {
                    (Notice::Settled(ext_id), Some(journal)) => journal.settle(ext_id),
                    (Notice::Settled(_), None) => {}
                    (Notice::InDoubt(key), _) => state.events.extend(id(key).map(Event::InDoubt)),
                    (Notice::Dropped(key), _) => state.events.extend(id(key).map(Event::Dropped)),
                }
            }
        }
    }

    /// What must not pass unseen also goes to standard error.
    #[cold]
    fn tell(&mut self, user: &mut S, event: &Event) -> Result<(), Error> {
        let ticker = |Instrument(at)| &self.market.state.watched[at].ticker;
        match event {
            Event::PositionDiffers { instrument, own, exchange } => {
                eprintln!(
                    "schemetool trader: the fills of {} add up to {own}, but the exchange's position is {exchange}",
                    ticker(*instrument)
                );
            }
            Event::Refused { order, code, message } if self.on_event.is_empty() => {
                eprintln!(
                    "schemetool trader: a command for {} was refused with the code {code}: {message}",
                    ticker(order.instrument)
                );
            }
            _ => {}
        }
        for handler in &mut self.on_event {
            handler(user, &mut self.market, event).map_err(Error::of_strategy)?;
        }
        Ok(())
    }

    /// The cancels of every instrument go first. A holding that has had its turn goes last, so none is starved.
    #[inline]
    fn send(&mut self) -> Result<(), Error> {
        let Market { state, phase, .. } = &mut self.market;
        // While the log is catching up, it shows orders that have ended since.
        if !(state.is_online(Feed::OwnLog) || (*phase == Phase::Stopping && self.has_been_ready)) {
            return Ok(());
        }
        let is_alone = state.busy.len() == 1;
        for sends_orders in [false, true].into_iter().skip(is_alone.into()) {
            for at in 0..state.busy.len() {
                let place = state.busy[at];
                loop {
                    let holding = &state.holdings[place];
                    let instrument = holding.instrument;
                    let state_of_trading =
                        instrument.and_then(|instrument| state.found(instrument)).map(|found| found.0.state);
                    let may_place = *phase == Phase::Ready && state_of_trading == Some(TradingState::Running);
                    let plan = holding.orders.plan(holding.room(state.limits.position), may_place);
                    let Some(plan) = plan.filter(|plan| sends_orders || !plan.places()) else { break };
                    if plan
                        .target()
                        .zip(instrument)
                        .is_some_and(|(target, instrument)| state.check(instrument, target).is_err())
                    {
                        state.holdings[place].orders.on_abandoned(&plan);
                    } else if let Some(blocked) = self.sender.send(&plan, place, state)? {
                        if let Blocked::For(left) = blocked {
                            self.retry_after = Some(left);
                        }
                        state.busy.rotate_left(at);
                        return Ok(());
                    }
                }
            }
        }
        state.busy.retain(|&place| !state.holdings[place].orders.notices.is_empty());
        Ok(())
    }

    pub fn on_outcome(&mut self, number: u64, outcome: &RawOutcome<'_>) {
        let (answer, message) = self.sender.read(outcome);
        let place = (number >> 32) as usize;
        let state = &mut self.market.state;
        let Some(key) = state.holdings[place].orders.on_answer(number as u32, answer) else { return };
        // An order that has traded just before its cancel or move is no fault.
        if let (Answer::Refused(code), Some(instrument), false) =
            (answer, state.holdings[place].instrument, answer.is_order_gone())
        {
            state.events.push_back(Event::Refused { order: OrderId { instrument, key }, code, message });
        }
        // A reply that only says "done" changes nothing until its rows come.
        if matches!(answer, Answer::Done(_)) { state.note_busy(place) } else { state.note_holding(place) }
    }

    /// Each second.
    pub fn tick(&mut self) {
        let Market { state, phase, .. } = &mut self.market;
        let is_online = state.is_online(Feed::OwnLog);
        for place in 0..state.holdings.len() {
            let holding = &mut state.holdings[place];
            if let Some(instrument) = holding.instrument.filter(|_| *phase == Phase::Ready)
                && holding.compare_positions()
            {
                let own = holding.ledger.position.contracts();
                state.events.push_back(Event::PositionDiffers {
                    instrument,
                    own,
                    exchange: holding.exchange.contracts,
                });
                state.note_busy(place);
            }
            if state.holdings[place].orders.tick(is_online) {
                state.note_holding(place);
            }
        }
        self.sender.keep_alive();
        if let Err(error) = self.sender.with_journal(|journal| journal.tidy()) {
            self.fail(error);
        }
    }
}
