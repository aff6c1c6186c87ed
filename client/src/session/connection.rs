//! Keeps a connection open: try, wait, close on ERROR, pause, next router.

use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::url::{self, Url};
use schemetool_runtime::cgate::{code, state};

use super::settings::Settings;
use crate::error::{Error, ErrorKind};
use crate::event::{LinkEvent, SessionEvent};
use crate::ffi::{Environment, Inbox, RawConnection};

#[derive(Clone, Copy)]
pub(super) enum ConnectionState {
    PausedUntil(Instant),
    Announced,
    OpeningSince(Instant),
    Up,
    /// Until it is told to connect.
    Off,
}

pub(super) struct Connection {
    /// To `router`, in any state.
    raw: Option<Rc<RawConnection>>,
    environment: Rc<Environment>,
    inbox: Rc<Inbox>,
    pub settings: Settings,
    pub router: usize,
    /// Since it was last told to connect.
    pub has_failed: bool,
    pub state: ConnectionState,
    /// No call may block past this, and every router gets its first turn without a pause.
    pub deadline: Option<Instant>,
}

impl Connection {
    pub fn new(environment: Rc<Environment>, inbox: Rc<Inbox>, settings: Settings) -> Self {
        let state = ConnectionState::PausedUntil(settings.clock.now());
        Self { raw: None, environment, inbox, settings, router: 0, has_failed: false, state, deadline: None }
    }

    fn address(&self) -> String {
        Url::address(&self.settings.routers[self.router]).into()
    }

    /// The connection, unless it is closed.
    pub fn raw(&self) -> Option<&Rc<RawConnection>> {
        self.raw.as_ref().filter(|_| matches!(self.state, ConnectionState::OpeningSince(_) | ConnectionState::Up))
    }

    /// When the next attempt starts, or this one has had its time. A lone router has no limit.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        match self.state {
            ConnectionState::PausedUntil(end) => Some(end),
            ConnectionState::Announced => Some(now),
            ConnectionState::OpeningSince(since) if self.settings.routers.len() > 1 => {
                Some(since + self.settings.connect_timeout)
            }
            _ => None,
        }
    }

    /// Moves on as far as it can. It gives the cause if the connection has to be [closed](Self::fail).
    pub fn maintain(&mut self, now: Instant) -> Result<Option<String>, Error> {
        match self.state {
            // In a turn of its own, since the attempt may block.
            ConnectionState::PausedUntil(until) if now >= until => {
                self.state = ConnectionState::Announced;
                self.inbox.deliver(SessionEvent::Link(LinkEvent::Connecting { router: self.address() }));
            }
            ConnectionState::Announced => {
                if let Some(cause) = self.attempt(now)? {
                    return Ok(Some(cause));
                }
            }
            _ => {}
        }
        let Some(connection) = self.raw() else { return Ok(None) };
        let is_overdue = self.next_deadline(now).is_some_and(|deadline| now >= deadline);
        Ok(match (self.state, connection.0.state()) {
            (ConnectionState::Up, state::ACTIVE) => None,
            (ConnectionState::Up, _) => Some("the connection was lost".into()),
            (_, state::ACTIVE) => {
                self.state = ConnectionState::Up;
                self.inbox.deliver(SessionEvent::Link(LinkEvent::Connected { router: self.address() }));
                None
            }
            (_, state::OPENING) if !is_overdue => None,
            (_, state::OPENING) => Some("it did not open within the time allowed for this router".into()),
            _ => Some("it went into the ERROR state".into()),
        })
    }

    fn attempt(&mut self, now: Instant) -> Result<Option<String>, Error> {
        let place = format!("connection to {}", self.address());
        let fatal = |cause: &str, help: &str| Error::new(ErrorKind::Settings, cause).at(&place).with_help(help);
        self.state = ConnectionState::PausedUntil(now + self.settings.pause);
        let connection = match self.raw.take() {
            Some(connection) => connection,
            None => Rc::new(RawConnection::new(&self.environment, &self.url(now)).map_err(|failure| {
                fatal(&failure.description, "a router's URL looks like `p2tcp://127.0.0.1:4001;app_name=NAME`")
            })?),
        };
        let opened = connection.0.open("");
        if let Some(failure) = opened.as_ref().err().filter(|failure| failure.code == code::UNSUPPORTED) {
            return Err(fatal(
                &failure.description,
                "the library gives this error for a wrong key; check the key, or CGATE_KEY",
            ));
        }
        self.raw = Some(connection);
        self.state = ConnectionState::OpeningSince(now);
        Ok(opened.err().map(|failure| failure.description))
    }

    /// `cg_conn_open` blocks for as long as the URL's `timeout` lets it.
    fn url(&self, now: Instant) -> String {
        let url = url::Settings(&self.settings.routers[self.router]);
        let Some(deadline) = self.deadline else { return url.0.into() };
        let limit = self.settings.connect_timeout.min(deadline - now).as_millis().clamp(1, i32::MAX as u128);
        url.with("timeout", url.number("timeout").ok().flatten().map_or(limit, |own| limit.min(own)))
    }

    /// Closes the connection, whose children are gone, and leaves it so.
    pub fn switch_off(&mut self) {
        let was_in_use = self.raw().is_some();
        self.raw = None;
        self.state = ConnectionState::Off;
        if was_in_use {
            self.inbox.deliver(SessionEvent::Link(LinkEvent::Disconnected { router: self.address() }));
        }
    }

    /// Closes the connection, whose children are gone, and pauses before the next router.
    pub fn fail(&mut self, cause: String) {
        // The attempt may have blocked, so the turn's time will not do.
        let now = self.settings.clock.now();
        let router = self.address();
        let (event, took) = match self.state {
            ConnectionState::OpeningSince(since) => (LinkEvent::Failed { router, cause }, now - since),
            _ => (LinkEvent::Lost { router, cause }, Duration::ZERO),
        };
        if let Some(connection) = &self.raw {
            connection.0.close();
        }
        self.inbox.deliver(SessionEvent::Link(event));
        self.has_failed = true;
        self.router = (self.router + 1) % self.settings.routers.len();
        let skips_pause = self.deadline.is_some() && self.router > 0;
        let next_try = if skips_pause { now } else { now + self.settings.pause };
        self.state = ConnectionState::PausedUntil(next_try);
        // A lone router keeps its handle, unless its URL would let the next attempt block past the deadline.
        if self.settings.routers.len() > 1 || self.deadline.is_some_and(|deadline| next_try + took >= deadline) {
            self.raw = None;
        }
    }
}
