//! Keeps a connection open: try, wait, close on ERROR, pause, next router.

use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::url::{self, Url};
use schemetool_runtime::cgate::{code, state};

use super::settings::Settings;
use crate::error::{Error, ErrorKind};
use crate::event::{LinkEvent, Signal};
use crate::ffi::{Connection, Environment, Inbox};

#[derive(Clone, Copy)]
pub(super) enum Phase {
    RestingUntil(Instant),
    Announced,
    OpeningSince(Instant),
    Up,
    /// Until it is told to connect.
    Off,
}

pub(super) struct Link {
    /// To `router`, in any state.
    connection: Option<Rc<Connection>>,
    environment: Rc<Environment>,
    inbox: Rc<Inbox>,
    pub settings: Settings,
    pub router: usize,
    /// Since it was last told to connect.
    pub has_failed: bool,
    pub phase: Phase,
    /// No call may block past this, and every router gets its first turn without a pause.
    pub deadline: Option<Instant>,
}

impl Link {
    pub fn new(environment: Rc<Environment>, inbox: Rc<Inbox>, settings: Settings) -> Self {
        let phase = Phase::RestingUntil(Instant::now());
        Self { connection: None, environment, inbox, settings, router: 0, has_failed: false, phase, deadline: None }
    }

    fn address(&self) -> String {
        Url::address(&self.settings.routers[self.router]).into()
    }

    /// The connection, unless it is closed.
    pub fn connection(&self) -> Option<&Rc<Connection>> {
        self.connection.as_ref().filter(|_| matches!(self.phase, Phase::OpeningSince(_) | Phase::Up))
    }

    /// How long it is until the next attempt.
    pub fn rest(&self) -> Option<Duration> {
        if let Phase::RestingUntil(until) = self.phase { Some(until - Instant::now()) } else { None }
    }

    /// Moves on as far as it can. It gives the cause if the connection has to be [closed](Self::fail).
    pub fn upkeep(&mut self, now: Instant) -> Result<Option<String>, Error> {
        match self.phase {
            // In a turn of its own, since the attempt may block.
            Phase::RestingUntil(until) if now >= until => {
                self.phase = Phase::Announced;
                self.inbox.deliver(Signal::Link(LinkEvent::Connecting { router: self.address() }));
            }
            Phase::Announced => {
                if let Some(cause) = self.attempt(now)? {
                    return Ok(Some(cause));
                }
            }
            _ => {}
        }
        let Some(connection) = self.connection() else { return Ok(None) };
        let is_overdue = |since| self.settings.routers.len() > 1 && now > since + self.settings.patience;
        Ok(match (self.phase, connection.0.state()) {
            (Phase::Up, state::ACTIVE) => None,
            (Phase::Up, _) => Some("the connection was lost".into()),
            (_, state::ACTIVE) => {
                self.phase = Phase::Up;
                self.inbox.deliver(Signal::Link(LinkEvent::Connected { router: self.address() }));
                None
            }
            (Phase::OpeningSince(since), state::OPENING) if !is_overdue(since) => None,
            (_, state::OPENING) => Some("it did not open in its share of the time".into()),
            _ => Some("it went into the ERROR state".into()),
        })
    }

    fn attempt(&mut self, now: Instant) -> Result<Option<String>, Error> {
        let place = format!("connection to {}", self.address());
        let fatal = |cause: &str, help: &str| Error::new(ErrorKind::Settings, cause).at(&place).with_help(help);
        self.phase = Phase::RestingUntil(now + self.settings.pause);
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => Rc::new(Connection::new(&self.environment, &self.url(now)).map_err(|failure| {
                fatal(&failure.description, "a router's URL looks like `p2tcp://127.0.0.1:4001;app_name=NAME`")
            })?),
        };
        let opened = connection.0.open("");
        if let Some(failure) = opened.as_ref().err().filter(|failure| failure.code == code::UNSUPPORTED) {
            return Err(fatal(&failure.description, "the library answers so to a wrong key; check it, or CGATE_KEY"));
        }
        self.connection = Some(connection);
        self.phase = Phase::OpeningSince(now);
        Ok(opened.err().map(|failure| failure.description))
    }

    /// `cg_conn_open` blocks for as long as the URL's `timeout` lets it.
    fn url(&self, now: Instant) -> String {
        let url = url::Settings(&self.settings.routers[self.router]);
        let Some(deadline) = self.deadline else { return url.0.into() };
        let limit = self.settings.patience.min(deadline - now).as_millis().clamp(1, i32::MAX as u128);
        url.with("timeout", url.number("timeout").ok().flatten().map_or(limit, |own| limit.min(own)))
    }

    /// Closes the connection, whose children are gone, and leaves it so.
    pub fn switch_off(&mut self) {
        let was_in_use = self.connection().is_some();
        self.connection = None;
        self.phase = Phase::Off;
        if was_in_use {
            self.inbox.deliver(Signal::Link(LinkEvent::Disconnected { router: self.address() }));
        }
    }

    /// Closes the connection, whose children are gone, and rests before the next router.
    pub fn fail(&mut self, cause: String) {
        let now = Instant::now();
        let router = self.address();
        let (event, took) = match self.phase {
            Phase::OpeningSince(since) => (LinkEvent::Failed { router, cause }, now - since),
            _ => (LinkEvent::Lost { router, cause }, Duration::ZERO),
        };
        self.connection.iter().for_each(|connection| connection.0.close());
        self.inbox.deliver(Signal::Link(event));
        self.has_failed = true;
        self.router = (self.router + 1) % self.settings.routers.len();
        let is_in_a_hurry = self.deadline.is_some() && self.router > 0;
        let next_try = if is_in_a_hurry { now } else { now + self.settings.pause };
        self.phase = Phase::RestingUntil(next_try);
        // A lone router keeps its handle, unless its URL would let the next attempt block past the deadline.
        if self.settings.routers.len() > 1 || self.deadline.is_some_and(|deadline| next_try + took >= deadline) {
            self.connection = None;
        }
    }
}
