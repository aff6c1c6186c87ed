//! A listener's states, whichever kind it is.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use schemetool_runtime::cgate::{SchemeDesc, code, kind, reason, state};

use crate::connection::Connection;
use crate::descriptors::Descriptors;
use crate::ffi::Callback;
use crate::message::{Message, Step};
use crate::publisher::Publisher;
use crate::registry::Handle;
use crate::replay::{Mode, Replay};
use crate::subscription::Subscription;
use crate::url::{Settings, Url};
use crate::{Result, invalid, lock, require_state};

/// The most messages that one listener gets in one `cg_conn_process`, so that the others, and the
/// program's own loop, get their turn.
const BATCH: usize = 256;

enum Source {
    Stream(Arc<Subscription>),
    /// The replies to the publisher of this name.
    Replies(String),
}

enum Opening {
    Stream(Box<Replay>),
    Replies(Arc<Publisher>),
}

#[derive(Default)]
struct Inner {
    state: u32,
    opening: Option<Opening>,
    /// Kept past a close, in case the program still looks at them.
    descriptors: Option<Arc<Descriptors>>,
}

pub struct Listener {
    handle: Handle,
    connection: Arc<Connection>,
    source: Source,
    callback: Callback,
    inner: Mutex<Inner>,
}

impl Listener {
    pub fn create(connection: Arc<Connection>, url: &str, callback: Callback) -> Result<Handle> {
        let url = Url::parse(url, &["p2repl", "p2mqreply"])?;
        let source = match url.kind {
            "p2repl" => Source::Stream(Arc::new(Subscription::new(&url)?)),
            _ => Source::Replies(
                url.settings.get("ref").ok_or_else(|| invalid("`p2mqreply` needs `ref=PUBLISHER_NAME`"))?.into(),
            ),
        };
        let listener =
            Handle::register(|handle| Self { handle, connection, source, callback, inner: Mutex::default() });
        lock(&listener.connection.listeners).push(Arc::clone(&listener));
        Ok(listener.handle)
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn scheme(&self) -> Result<*const SchemeDesc> {
        let inner = lock(&self.inner);
        inner
            .descriptors
            .as_ref()
            .filter(|_| inner.state == state::ACTIVE)
            .map(|descriptors| descriptors.root)
            .ok_or(code::INCORRECT_STATE)
    }

    /// A feed that cannot be played shows as the ERROR state, as a stream that is not served does.
    pub fn open(&self, settings: &str) -> Result {
        let (mut inner, settings) = (lock(&self.inner), Settings(settings));
        require_state(inner.state == state::CLOSED && self.connection.is_active())?;
        inner.opening = match &self.source {
            Source::Stream(subscription) => {
                Mode::of(&settings)?;
                Replay::open(subscription, &self.connection.environment, &settings)
                    .ok()
                    .map(|replay| Opening::Stream(Box::new(replay)))
            }
            Source::Replies(name) => {
                let publisher = self
                    .connection
                    .publisher(name)
                    .ok_or_else(|| invalid(format_args!("this connection has no publisher named `{name}`")))?;
                publisher.set_listening(true);
                Some(Opening::Replies(publisher))
            }
        };
        inner.state = if inner.opening.is_some() { state::OPENING } else { state::ERROR };
        Ok(())
    }

    #[inline]
    fn step(&self, message: &mut Message) -> Step {
        let inner = &mut *lock(&self.inner);
        let (step, descriptors) = match &mut inner.opening {
            None => return Step::Wait(None),
            Some(Opening::Stream(replay)) => (replay.step(message), &replay.descriptors),
            Some(Opening::Replies(publisher)) if inner.state == state::OPENING => {
                (message.set(kind::OPEN, &[]), &publisher.descriptors)
            }
            Some(Opening::Replies(publisher)) => (publisher.next_reply(message), &publisher.descriptors),
        };
        if inner.state == state::OPENING && message.kind == kind::OPEN {
            (inner.state, inner.descriptors) = (state::ACTIVE, Some(Arc::clone(descriptors)));
        }
        step
    }

    /// Delivers what is due. If nothing was, the error is when something will be.
    pub fn pump(&self, message: &mut Message) -> std::result::Result<(), Option<Instant>> {
        for delivered in 0..BATCH {
            match self.step(message) {
                Step::Wait(due) if delivered == 0 => return Err(due),
                Step::Wait(_) => break,
                Step::Close(why) => self.shut(why, if why == reason::ERROR { state::ERROR } else { state::CLOSED }),
                Step::Deliver => {
                    if self.callback.call(self.connection.handle, self.handle, message) != code::OK {
                        self.shut(reason::ERROR, state::CLOSED);
                    } else if message.kind == kind::STREAM_DATA && self.connection.environment.is_last_before_drop() {
                        self.connection.shut(reason::ERROR, state::ERROR);
                    }
                }
            }
        }
        Ok(())
    }

    /// One that was active gets REPLSTATE and CLOSE before this returns, and nothing after.
    pub fn shut(&self, why: u32, end_state: u32) {
        let (was, opening) = {
            let mut inner = lock(&self.inner);
            let was = inner.state;
            inner.state = if was == state::CLOSED { was } else { end_state };
            (was, inner.opening.take())
        };
        let mut message = Message::default();
        let mut tell = |kind, parts: &[&[u8]]| {
            // The callback may have destroyed the listener, and freed its own data with it.
            if was == state::ACTIVE && self.handle.get::<Self>().is_ok() {
                message.set(kind, parts);
                self.callback.call(self.connection.handle, self.handle, &mut message);
            }
        };
        match opening {
            Some(Opening::Stream(replay)) => tell(kind::REPLSTATE, &[replay.state().as_bytes(), b"\0"]),
            Some(Opening::Replies(publisher)) => publisher.set_listening(false),
            None => {}
        }
        tell(kind::CLOSE, &[&why.to_le_bytes()]);
    }

    pub fn destroy(&self) {
        self.shut(reason::USER, state::CLOSED);
        lock(&self.connection.listeners).retain(|other| other.handle != self.handle);
        self.handle.unregister();
    }
}
