//! A listener that outlives its handles.

use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::url::Url;

use super::retry::Retry;
use crate::error::{Error, ErrorKind};
use crate::ffi::{Connection, Inbox, Listener};
use crate::signal::{LinkEvent, ListenerId, Signal};

pub(super) struct Listening {
    pub id: ListenerId,
    url: String,
    handle: Option<Listener>,
    pub retry: Retry,
    inbox: Rc<Inbox>,
}

impl Listening {
    pub fn new(id: ListenerId, url: &str, inbox: Rc<Inbox>) -> Self {
        Self { id, url: url.into(), handle: None, retry: Retry::default(), inbox }
    }

    pub fn upkeep(
        &mut self,
        connection: &Rc<Connection>,
        now: Instant,
        pause: Duration,
        settings: impl FnOnce() -> String,
    ) {
        if self.retry.is_due(now) && self.handle.is_none() {
            self.retry.next_try = Some(now + pause);
            match Listener::new(connection, &self.url, self.id, &self.inbox) {
                Ok(handle) => self.handle = Some(handle),
                Err(failure) => {
                    return self.stop(
                        Error::new(ErrorKind::Settings, failure.description)
                            .with_help("a listener's URL looks like `p2repl://STREAM`"),
                    );
                }
            }
            self.retry.next_try = None;
        }
        let Some(Listener { object, .. }) = &self.handle else { return };
        let opened = if self.retry.is_due(now) { self.retry.open(object, &settings(), pause) } else { Ok(()) };
        if let Err(cause) = opened.and_then(|()| self.retry.check(object, pause)) {
            match object.fault() {
                Some(fault) => self.stop(Error::new(ErrorKind::Stream, fault)),
                None => {
                    self.inbox.deliver(Signal::Down(self.id, cause.clone()));
                    self.inbox.deliver(Signal::Link(LinkEvent::Unavailable {
                        address: Url::address(&self.url).into(),
                        cause,
                    }));
                }
            }
        }
    }

    /// Closes it, to be opened again after the pause.
    pub fn restart(&mut self, pause: Duration) {
        if let Some(Listener { object, .. }) = self.handle.as_ref().filter(|_| self.retry.is_open) {
            self.retry.close(object, pause);
            self.inbox.deliver(Signal::Down(self.id, "it is being reopened".into()));
        }
    }

    fn stop(&self, error: Error) {
        self.inbox
            .deliver(Signal::Stopped(self.id, error.at(format_args!("stream {}", Url::address(&self.url))).into()));
    }

    /// Gives up the handle, since the connection is about to close.
    pub fn release(&mut self, cause: &str) {
        self.handle = None;
        if std::mem::take(&mut self.retry).is_open {
            self.inbox.deliver(Signal::Down(self.id, cause.into()));
        }
    }
}
