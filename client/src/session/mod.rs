//! A session keeps a connection, its listeners and its publishers open, and reports what they send.

mod connection;
mod listener;
pub mod login;
mod publisher;
mod reporter;
mod retry;
pub mod settings;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{self, Url};
use schemetool_runtime::stream::Event;

use self::connection::{Connection, ConnectionState};
use self::listener::ListenerSlot;
use self::publisher::PublisherSlot;
pub(crate) use self::publisher::SharedPublisher;
use self::reporter::Reporter;
use self::settings::Settings;
use crate::clock::{self, Clock};
use crate::error::{Error, ErrorKind};
use crate::event::{ListenerId, SessionEvent};
use crate::ffi::{Environment, FeedProgress, FreeRunEnd, Inbox};

/// The longest that a turn waits in real time, since the library does not call back when an object changes its state.
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// Takes what a session reports.
pub trait Observer {
    /// The settings with which to open the listener now. Every earlier event has been given.
    fn open_settings(&mut self, listener: ListenerId) -> String;

    /// When to close a listener that is open, and open it again.
    fn reopen_at(&mut self, _: ListenerId, _now: Instant) -> Option<Instant> {
        None
    }

    /// It may break to end the turn. What is still to come is kept for the next one.
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()>;
}

/// The fields drop in the order in which the library wants things closed.
pub struct Session {
    publishers: Vec<PublisherSlot>,
    listeners: Vec<ListenerSlot>,
    connection: Connection,
    inbox: Rc<Inbox>,
    listeners_made: u64,
    /// If the library is not the one that was asked for.
    pub warning: Option<String>,
}

impl Session {
    /// Loads and opens the library. Connecting goes on in [`turn`](Self::turn).
    pub fn open(settings: Settings) -> Result<Self, Error> {
        if settings.routers.is_empty() {
            return Err(Error::new(ErrorKind::Settings, "no router is given"));
        }
        let environment = Environment::open(&settings.library, settings.may_fall_back, &settings.for_environment()?)?;
        let warning = environment.warning.clone();
        let inbox = Rc::<Inbox>::default();
        let connection = Connection::new(Rc::new(environment), Rc::clone(&inbox), settings);
        Ok(Self { publishers: Vec::new(), listeners: Vec::new(), connection, inbox, listeners_made: 0, warning })
    }

    /// No attempt to connect blocks past this, and each router gets its turn without a pause.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.connection.deadline = deadline;
    }

    fn clock(&self) -> &Clock {
        &self.connection.settings.clock
    }

    fn reporter(&mut self, noun: &'static str, url: &str) -> Reporter {
        self.listeners_made += 1;
        Reporter {
            id: ListenerId(self.listeners_made),
            noun,
            address: Url::address(url).into(),
            inbox: Rc::clone(&self.inbox),
        }
    }

    /// Keeps a listener open from now on.
    pub fn listen(&mut self, url: &str) -> ListenerId {
        let reporter = self.reporter("stream", url);
        let id = reporter.id;
        let is_second = self.listeners.iter().any(|listener| listener.url == url);
        // The library wants each name once, and a late joiner has a second listener with the same URL.
        let own_url = match url::Settings(url).get("name") {
            Some(name) if is_second => url::Settings(url).with("name", format_args!("{name}_{}", id.0)),
            _ => url.into(),
        };
        self.listeners.push(ListenerSlot::new(&own_url, reporter));
        id
    }

    /// Keeps a publisher and its listener open from now on. The listener's events stand for both.
    pub(crate) fn publish(&mut self, url: &str, listener_url: &str, raw: SharedPublisher) -> ListenerId {
        let reporter = self.reporter("publisher", url);
        let id = reporter.id;
        self.publishers.push(PublisherSlot::new(url, raw, ListenerSlot::new(listener_url, reporter)));
        id
    }

    /// Closes a listener for good, with its publisher if it has one. Its last events are still to come.
    pub fn remove(&mut self, id: ListenerId) {
        self.publishers.retain(|publisher| publisher.replies.reporter.id != id);
        self.listeners.retain(|listener| listener.reporter.id != id);
    }

    /// Closes the connection, and goes on to the next router.
    pub fn abandon(&mut self, cause: &str) {
        self.release(cause);
        if self.connection.raw().is_some() {
            self.connection.fail(cause.into());
        }
    }

    /// Closes the connection until [`connect`](Self::connect).
    pub fn disconnect(&mut self) {
        self.release("the client disconnected");
        self.connection.switch_off();
    }

    /// Ends a disconnection.
    pub fn connect(&mut self) {
        self.connect_to(self.connection.router);
    }

    /// The same, starting from the router with this index.
    pub(crate) fn connect_to(&mut self, router: usize) {
        if !self.is_connecting() {
            self.connection.router = router;
            self.connection.has_failed = false;
            self.connection.state = ConnectionState::PausedUntil(self.clock().now());
        }
    }

    /// False after [`disconnect`](Self::disconnect).
    pub(crate) fn is_connecting(&self) -> bool {
        !matches!(self.connection.state, ConnectionState::Off)
    }

    pub(crate) fn router(&self) -> usize {
        self.connection.router
    }

    /// Whether an attempt has failed or a connection was lost, since it was told to connect.
    pub(crate) fn has_failed(&self) -> bool {
        self.connection.has_failed
    }

    fn release(&mut self, cause: &str) {
        for publisher in &mut self.publishers {
            publisher.release(cause);
        }
        for listener in &mut self.listeners {
            listener.release(cause);
        }
    }

    /// How its feeds stand, if it is connected to an offline gateway in this process.
    pub(crate) fn progress(&self) -> Option<FeedProgress> {
        self.connection.raw()?.progress()
    }

    pub(crate) fn is_drained(&self) -> bool {
        self.inbox.is_empty()
    }

    /// Gives the observer the events that wait, until it breaks.
    pub fn drain(&self, observer: &mut impl Observer) -> ControlFlow<()> {
        self.inbox.drain(&mut |event| observer.on_event(event))
    }

    /// Opens and closes what has to be, and delivers what comes before the deadline. It tells whether
    /// anything did. It returns early once anything has, and whenever it has something of its own to do.
    pub fn turn(&mut self, deadline: Instant, observer: &mut impl Observer) -> Result<bool, Error> {
        let now = self.clock().now();
        if self.maintain_and_drain(now, observer)? {
            return Ok(true);
        }
        if deadline <= now {
            return Ok(self.process(Duration::ZERO, observer));
        }
        if !self.clock().is_real() {
            return self.wait_in_virtual_time(now, deadline, observer);
        }
        let until = self.wake_at(now, deadline.min(now + LONGEST_WAIT), observer);
        if self.connection.raw().is_none() {
            self.clock().wait_until(until);
        }
        Ok(self.process(until - now, observer))
    }

    /// Time moves only once the library has nothing more to say. It looks twice, since a call that
    /// delivers nothing may still change an object's state.
    fn wait_in_virtual_time(
        &mut self,
        now: Instant,
        deadline: Instant,
        observer: &mut impl Observer,
    ) -> Result<bool, Error> {
        if self.process(Duration::ZERO, observer)
            || self.maintain_and_drain(now, observer)?
            || self.process(Duration::ZERO, observer)
        {
            return Ok(true);
        }
        let until = self.wake_at(now, deadline, observer);
        Ok(self.clock().wait_until(until))
    }

    fn wake_at(&self, now: Instant, latest: Instant, observer: &mut impl Observer) -> Instant {
        self.next_deadline(now, observer).map_or(latest, |own| own.min(latest))
    }

    /// When a turn next has something to do, whatever the library sends.
    pub(crate) fn next_deadline(&self, now: Instant, observer: &mut impl Observer) -> Option<Instant> {
        if !self.inbox.is_empty() {
            return Some(now);
        }
        let of_publishers = self.publishers.iter().filter_map(|publisher| publisher.next_deadline(now));
        let of_listeners = self.listeners.iter().filter_map(|listener| match listener.retry {
            open if open.is_open() => observer.reopen_at(listener.reporter.id, now),
            closed => closed.next_deadline(now),
        });
        clock::earliest([self.connection.next_deadline(now), of_publishers.min(), of_listeners.min()])
    }

    /// Tells whether anything came. With no connection it returns at once.
    fn process(&mut self, wait: Duration, observer: &mut impl Observer) -> bool {
        let Some(connection) = self.connection.raw() else { return false };
        let processed = self.inbox.lend(&mut |event| observer.on_event(event), || connection.process(wait));
        processed.unwrap_or_else(|failure| {
            self.abandon(&failure.description);
            true
        })
    }

    /// Lets a gateway in virtual time run to the deadline. It ends early at any event but a row, a transaction or a reply.
    pub(crate) fn run_free(
        &mut self,
        deadline: Instant,
        wants_turn: impl Fn() -> bool,
        observer: &mut impl Observer,
    ) -> FreeRunEnd {
        let Some(connection) = self.connection.raw() else { return FreeRunEnd::Unusual };
        let is_usual = Cell::new(true);
        let mut receive = |event: SessionEvent<'_>| {
            use Event::{Begin, Commit, Row};
            if !matches!(event, SessionEvent::Message(_, Message::Stream(Begin | Row(_) | Commit) | Message::Data(_))) {
                is_usual.set(false);
            }
            observer.on_event(event)
        };
        let wants_turn = || !is_usual.get() || !self.inbox.is_lent() || wants_turn();
        match self.inbox.lend(&mut receive, || connection.run_free(deadline, &wants_turn)) {
            Ok(end) if is_usual.get() => return end,
            Ok(_) => {}
            Err(failure) => self.abandon(&failure.description),
        }
        FreeRunEnd::Unusual
    }

    /// Tells whether there was anything to deliver.
    fn maintain_and_drain(&mut self, now: Instant, observer: &mut impl Observer) -> Result<bool, Error> {
        if self.inbox.is_empty() {
            self.maintain(now, observer)?;
        }
        if self.inbox.is_empty() {
            return Ok(false);
        }
        _ = self.drain(observer);
        Ok(true)
    }

    fn maintain(&mut self, now: Instant, observer: &mut impl Observer) -> Result<(), Error> {
        if let Some(cause) = self.connection.maintain(now)? {
            self.abandon(&cause);
        }
        let is_up = matches!(self.connection.state, ConnectionState::Up) && self.inbox.is_empty();
        let Some(connection) = self.connection.raw().filter(|_| is_up) else { return Ok(()) };
        let pause = self.connection.settings.pause;
        for publisher in &mut self.publishers {
            publisher.maintain(connection, now, pause);
        }
        let may_open = !self.publishers.iter().any(|publisher| publisher.holds_up_streams(now));
        for listener in &mut self.listeners {
            let id = listener.reporter.id;
            let is_open = listener.retry.is_open();
            if is_open && observer.reopen_at(id, now).is_some_and(|due| now >= due) {
                listener.restart(now + pause);
            } else if is_open || may_open {
                listener.maintain(connection, now, pause, || observer.open_settings(id));
            }
        }
        Ok(())
    }
}
