//! The client's subscriptions and timers. Each of their handlers ends in the engine.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};
use std::time::Duration;

use schemetool_client::internal::RowHandler;
use schemetool_client::{Handle, HandlerResult, Start, Subscription};
use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::{Binding, Record};
use schemetool_runtime::stream::Row;
use schemetool_runtime::{Layout, TableLayout};

use crate::engine::Engine;
use crate::error::{Error, ErrorKind};
use crate::interrupt::is_interrupted;
use crate::market::Phase;
use crate::state::{Books, Feed, FeedState, Table, WantedTable};

/// A handler returns it once, to end the client's loop when the trader starts to stop.
#[derive(Debug)]
pub struct StopSignal;

impl fmt::Display for StopSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the trader is stopping")
    }
}

impl std::error::Error for StopSignal {}

pub struct Wiring<S> {
    pub engine: RefCell<Engine<S>>,
    pub client: Handle<S>,
    /// It starts once the reference data has told which rows to keep.
    books: RefCell<Option<Subscription>>,
    has_retry_timer: Cell<bool>,
    has_signalled: Cell<bool>,
}

pub fn stream_of(feed: Feed, books: Books) -> Stream {
    match feed {
        Feed::OwnLog => Stream::Trade,
        Feed::Positions => Stream::Positions,
        Feed::Reference => Stream::Reference,
        Feed::Books => books.stream(),
    }
}

/// Changes the engine, and then lets it act. The client may outlive the trader.
#[inline]
pub fn update<S: 'static>(
    wiring: &Weak<Wiring<S>>,
    user: &mut S,
    change: impl FnOnce(&mut Engine<S>),
) -> HandlerResult {
    let Some(wiring) = wiring.upgrade() else { return Ok(()) };
    let mut engine = wiring.engine.borrow_mut();
    change(&mut engine);
    wiring.act(&mut engine, user)
}

impl<S: 'static> Wiring<S> {
    pub fn new(engine: Engine<S>, client: Handle<S>) -> Self {
        Self {
            engine: RefCell::new(engine),
            client,
            books: RefCell::new(None),
            has_retry_timer: Cell::new(false),
            has_signalled: Cell::new(false),
        }
    }

    pub fn start(self: &Rc<Self>) -> Result<(), Error> {
        for feed in [Feed::OwnLog, Feed::Positions, Feed::Reference] {
            self.subscribe(feed, &self.engine.borrow())?.detach();
        }
        let wiring = Rc::downgrade(self);
        self.client.every(Duration::from_secs(1), move |user| update(&wiring, user, Engine::tick)).detach();
        Ok(())
    }

    fn act(self: &Rc<Self>, engine: &mut Engine<S>, user: &mut S) -> HandlerResult {
        if is_interrupted() && engine.market.phase != Phase::Stopping {
            engine.market.stop();
        }
        engine.update(user);
        if !engine.market.state.has_books() && engine.market.state.knows_instruments() {
            self.follow_books(engine);
        }
        if let Some(delay) = engine.retry_after.take() {
            self.retry_after(delay);
        }
        if engine.market.phase == Phase::Stopping && !self.has_signalled.replace(true) {
            return Err(StopSignal.into());
        }
        Ok(())
    }

    fn commit(self: &Rc<Self>, feed: Feed, user: &mut S) -> HandlerResult {
        let mut engine = self.engine.borrow_mut();
        let state = &mut engine.market.state.feeds[feed as usize];
        match *state {
            FeedState::Changing => *state = FeedState::Online,
            // It had no row for the trader, as with each second's heartbeat. In a log, a clear changes nothing either.
            FeedState::Online if feed == Feed::OwnLog => return Ok(()),
            FeedState::Online | FeedState::Offline => {}
        }
        self.act(&mut engine, user)
    }

    #[cold]
    fn follow_books(self: &Rc<Self>, engine: &mut Engine<S>) {
        self.books.take();
        engine.market.state.reset_books();
        match self.subscribe(Feed::Books, engine) {
            Ok(subscription) => *self.books.borrow_mut() = Some(subscription),
            Err(error) => engine.fail(error),
        }
    }

    #[cold]
    fn retry_after(self: &Rc<Self>, delay: Duration) {
        if self.has_retry_timer.replace(true) {
            return;
        }
        let wiring = Rc::downgrade(self);
        let retry = move |user: &mut S| {
            if let Some(wiring) = wiring.upgrade() {
                wiring.has_retry_timer.set(false);
            }
            update(&wiring, user, |_| {})
        };
        self.client.after(delay, retry).detach();
    }

    fn subscribe(self: &Rc<Self>, feed: Feed, engine: &Engine<S>) -> Result<Subscription, Error> {
        let state = &engine.market.state;
        let stream = stream_of(feed, state.source);
        let subscription = match stream {
            Stream::OrderLog => self.client.order_book(&stream.name(), &Stream::OrderBook.name()),
            // The exchange advises taking these anew after a break.
            Stream::Positions | Stream::Levels(_) => self.client.subscribe(&stream.name()).start(Start::Anew),
            _ => self.client.subscribe(&stream.name()),
        };
        let enter = |to: FeedState| {
            let wiring = Rc::downgrade(self);
            move |user: &mut S| update(&wiring, user, |engine| engine.market.state.feeds[feed as usize] = to)
        };
        let [on_commit, on_reset, on_clear] = [(); 3].map(|()| Rc::downgrade(self));
        let wanted = state.tables_of(feed);
        let mut subscription = subscription
            .on_rows(Rows {
                wiring: Rc::downgrade(self),
                feed,
                stream,
                wanted: state.tables_of(feed),
                bound: Vec::new(),
            })
            .on_commit(move |user| on_commit.upgrade().map_or(Ok(()), |wiring| wiring.commit(feed, user)))
            .on_online(enter(FeedState::Online))
            .on_offline(enter(FeedState::Offline))
            .on_clear_deleted(move |_, clear| {
                if let Some((wiring, wanted)) =
                    on_clear.upgrade().zip(wanted.iter().find(|wanted| wanted.spec.name == clear.table()))
                {
                    wiring.engine.borrow_mut().market.state.on_clear(wanted.table, |revision| clear.removes(revision));
                }
                Ok(())
            });
        // Without this handler, the client takes no new snapshot of a log when only one table is sent again.
        if feed != Feed::OwnLog {
            subscription =
                subscription.on_reset(move |user| update(&on_reset, user, |engine| engine.market.state.on_reset(feed)));
        }
        subscription.open().map_err(Error::of_client)
    }
}

/// Binds a stream's tables by name at each opening.
struct Rows<S> {
    wiring: Weak<Wiring<S>>,
    feed: Feed,
    stream: Stream,
    wanted: Vec<WantedTable>,
    /// By the table's index in the stream.
    bound: Vec<Option<(Table, Binding)>>,
}

impl<S: 'static> RowHandler<S> for Rows<S> {
    fn bind(&mut self, layout: &Layout) -> Result<Vec<usize>, String> {
        self.bound = vec![None; layout.tables.len()];
        let mut places = Vec::new();
        let mut tables = Vec::new();
        for wanted in &self.wanted {
            match layout.tables.iter().position(|table| table.name == wanted.spec.name) {
                Some(at) => {
                    self.bound[at] =
                        Some((wanted.table, Binding::new(wanted.spec, &layout.tables[at], wanted.fields)?));
                    places.push(at);
                    tables.push(wanted.table);
                }
                None if wanted.is_required => return Err(format!("it has no table `{}`", wanted.spec.name)),
                None => {}
            }
        }
        if let Some(wiring) = self.wiring.upgrade() {
            wiring.engine.borrow_mut().market.state.on_open(&tables);
        }
        Ok(places)
    }

    fn handle(&mut self, user: &mut S, _: &TableLayout, row: &Row<'_>) -> HandlerResult {
        let (Some(wiring), Some((table, binding))) = (self.wiring.upgrade(), &self.bound[row.table]) else {
            return Ok(());
        };
        let mut engine = wiring.engine.borrow_mut();
        let taken = Record::new(binding, row.data, row.nulls)
            .and_then(|record| engine.market.state.on_row(self.feed, *table, row.rev, &record));
        let Err(cause) = taken else { return Ok(()) };
        engine.fail(Error::new(ErrorKind::Scheme, format!("{}, revision {}: {cause}", self.stream.name(), row.rev)));
        wiring.act(&mut engine, user)
    }
}
