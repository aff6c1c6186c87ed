use std::cell::{Cell, Ref};
use std::fmt;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::Duration;

use schemetool_client::{Client, Handle, HandlerResult};
use schemetool_market::log_books::MAX_BOOKS;

use crate::engine::Timed;
use crate::error::{Error, ErrorKind};
use crate::interrupt::{InterruptGuard, is_interrupted};
use crate::market::{Market, Phase};
use crate::views::{Event, Instrument};
use crate::wiring::{StopSignal, Wiring, stream_of, update};

/// Beyond a reply's timeout, so much is enough to settle a command in doubt and to cancel its order.
const TIME_TO_SETTLE: Duration = Duration::from_secs(20);

/// Why a run has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// A gateway in this process has played all of its history.
    EndOfHistory,
    /// Ctrl-C, or the system's request to end.
    Interrupted,
    /// The strategy has called [`Market::stop`].
    Stopped,
}

/// Runs a strategy. Name its [instruments](Self::instrument), give it [handlers](Self::on_change), and call [`run`](Self::run).
///
/// `S` is your own state, which each handler gets. Dropping a trader cancels nothing, like a crash.
pub struct Trader<S> {
    /// `None` once it has closed.
    pub(crate) client: Option<Client<S>>,
    pub(crate) wiring: Rc<Wiring<S>>,
    pub(crate) reply_timeout: Duration,
}

/// A stop signal is no error.
fn of_loop<T>(result: Result<T, schemetool_client::Error>) -> Result<(), Error> {
    match result {
        Err(error) if error.downcast_ref::<StopSignal>().is_none() => Err(Error::of_client(error)),
        _ => Ok(()),
    }
}

impl<S: 'static> Trader<S> {
    /// A future by its ticker, which is the exchange's field `isin`. One that the exchange lacks ends the run with an error.
    pub fn instrument(&mut self, ticker: &str) -> Instrument {
        let mut engine = self.wiring.engine.borrow_mut();
        let instrument = engine.market.state.watch(ticker);
        if instrument.0 >= MAX_BOOKS {
            engine.fail(Error::new(ErrorKind::Settings, format!("a trader is limited to {MAX_BOOKS} instruments")));
        }
        instrument
    }

    /// Runs when the instrument's book, orders, position or state may have changed.
    /// That is only while every stream has caught up, and only between transactions.
    pub fn on_change(
        &mut self,
        instrument: Instrument,
        handler: impl FnMut(&mut S, &mut Market) -> HandlerResult + 'static,
    ) {
        let handlers = &mut self.wiring.engine.borrow_mut().on_change;
        handlers.resize_with(handlers.len().max(instrument.0 + 1), Vec::new);
        handlers[instrument.0].push(Box::new(handler));
    }

    /// Runs at the end of each period, under the same conditions. A period that ends while the trader is not ready is left out.
    pub fn every(&mut self, period: Duration, handler: impl FnMut(&mut S, &mut Market) -> HandlerResult + 'static) {
        let timers = &mut self.wiring.engine.borrow_mut().timers;
        let at = timers.len();
        timers.push(Timed { handler: Box::new(handler), is_due: false });
        let wiring = Rc::downgrade(&self.wiring);
        self.wiring
            .client
            .every(period, move |user| update(&wiring, user, |engine| engine.timers[at].is_due = true))
            .detach();
    }

    /// Hears of fills, refusals and the other [events](Event), ahead of the handlers of changes. It also runs while the trader is not ready.
    pub fn on_event(&mut self, handler: impl FnMut(&mut S, &mut Market, &Event) -> HandlerResult + 'static) {
        self.wiring.engine.borrow_mut().on_event.push(Box::new(handler));
    }

    /// The client, for any other stream or service. Its handlers get your state, so they can leave news there for the strategy.
    pub fn client(&self) -> Handle<S> {
        self.wiring.client.clone()
    }

    /// The market as the trader last saw it, also after the run.
    pub fn market(&mut self) -> impl Deref<Target = Market> {
        Ref::map(self.wiring.engine.borrow(), |engine| &engine.market)
    }

    /// Trades until Ctrl-C, the end of the history, [`Market::stop`], or an error. In each case it then [closes](Self::close).
    ///
    /// A second Ctrl-C ends the program at once. If the program has set a handler with the crate `ctrlc`, that one stays.
    ///
    /// # Errors
    /// What a handler returned, or what stopped the trader. A lost connection is not an error.
    ///
    /// # Panics
    /// If a handler did, once the orders are cancelled.
    pub fn run(&mut self, state: &mut S) -> Result<Ending, Error> {
        let _guard = InterruptGuard::new();
        let is_stopping = self.wiring.engine.borrow().market.phase == Phase::Stopping;
        let client = self.client.as_mut().filter(|_| !is_stopping);
        let ran = catch_unwind(AssertUnwindSafe(|| client.map_or(Ok(()), |client| of_loop(client.run_to_end(state)))));
        let ending = self.ending();
        let closed = self.close(state);
        match (ran.unwrap_or_else(|panic| resume_unwind(panic)).and(ending), closed) {
            (Err(error), Err(later)) => Err(error.and(&later)),
            (ending, closed) => closed.and(ending),
        }
    }

    fn ending(&self) -> Result<Ending, Error> {
        let mut engine = self.wiring.engine.borrow_mut();
        let error = engine.error.take();
        let state = &engine.market.state;
        match (error, engine.market.phase) {
            (Some(error), _) => Err(error),
            (None, Phase::Stopping) => Ok(if is_interrupted() { Ending::Interrupted } else { Ending::Stopped }),
            (None, _) if engine.has_been_ready => Ok(Ending::EndOfHistory),
            (None, _) => {
                let cause = match state.awaited() {
                    _ if state.watched.is_empty() => "it has no instrument".into(),
                    _ if !state.knows_instruments() => "the reference data has no instruments".into(),
                    Some(feed) => {
                        format!("{} never caught up, or was never declared valid", stream_of(feed, state.source).name())
                    }
                    None => "the publisher never opened".into(),
                };
                Err(Error::new(
                    ErrorKind::NeverReady,
                    format!("the history ended before the trader was ready: {cause}"),
                ))
            }
        }
    }

    /// One turn of the loop, for a program that has its own. It returns once anything has happened, or after `wait`.
    /// It gives false once the strategy has stopped the trader. After that, or after an error, call [`close`](Self::close).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn poll(&mut self, state: &mut S, wait: Duration) -> Result<bool, Error> {
        let Some(client) = &mut self.client else { return Ok(false) };
        let polled = of_loop(client.poll(state, wait));
        let mut engine = self.wiring.engine.borrow_mut();
        if let Err(error) = polled {
            engine.fail(error);
        }
        engine.error.take().map_or(Ok(engine.market.phase != Phase::Stopping), Err)
    }

    /// Cancels this trader's orders, waits until the order log shows that they have ended, and closes the connection. The position stays.
    ///
    /// # Errors
    /// One of the kind [`OrdersLeft`](ErrorKind::OrdersLeft), if that has not happened 20 seconds after the reply timeout.
    pub fn close(&mut self, state: &mut S) -> Result<(), Error> {
        let Some(mut client) = self.client.take() else { return Ok(()) };
        self.wiring.engine.borrow_mut().market.stop();
        let live_orders = || self.wiring.engine.borrow().market.live_orders();
        let may_have_unseen_orders = || self.wiring.engine.borrow().may_have_unseen_orders;
        let wiring = Rc::downgrade(&self.wiring);
        let is_late = Rc::new(Cell::new(false));
        let mark_late = Rc::clone(&is_late);
        let _deadline = client.after(self.reply_timeout.saturating_add(TIME_TO_SETTLE), move |_| {
            mark_late.set(true);
            Ok(())
        });
        let _at_once = client.after(Duration::ZERO, move |user| update(&wiring, user, |_| {}));
        let mut outcome = Ok(());
        while (live_orders() > 0 || may_have_unseen_orders()) && !is_late.get() {
            // Whatever else fails, the cancels go on.
            let polled = catch_unwind(AssertUnwindSafe(|| of_loop(client.poll(state, Duration::from_secs(1)))));
            outcome =
                outcome.and(polled.unwrap_or_else(|_| Err(Error::new(ErrorKind::Strategy, "a handler has panicked"))));
        }
        let left = live_orders();
        outcome = outcome.and(of_loop(client.close(state)));
        let mut engine = self.wiring.engine.borrow_mut();
        outcome = outcome.and(engine.sender.with_journal(|journal| journal.tidy()));
        engine.sender.journal = None;
        if left > 0 {
            return Err(Error::new(
                ErrorKind::OrdersLeft,
                format!("{left} of the trader's orders may still be live; check them at the exchange"),
            ));
        } else if engine.may_have_unseen_orders {
            return Err(Error::new(
                ErrorKind::OrdersLeft,
                "the streams never caught up, so orders of an earlier run may still be live; check them at the exchange",
            ));
        }
        engine.error.take().map_or(outcome, Err)
    }
}

impl<S> fmt::Debug for Trader<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trader").field("is_open", &self.client.is_some()).finish_non_exhaustive()
    }
}
