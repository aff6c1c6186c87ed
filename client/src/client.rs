use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::Request;

use crate::commands::{Failure, NotExecuted, Publisher};
use crate::deadline;
use crate::engine::Engine;
use crate::error::Error;
use crate::ffi::Library;
use crate::handle::Handle;
use crate::login::Credentials;
use crate::settings::Settings;

/// A connection that stays open, with its subscriptions, publishers and timers.
///
/// It lends your state `S` to each handler, from inside [`poll`](Self::poll). Subscribe and the rest
/// are methods of its [`Handle`]. It stays on the thread that opened it:
///
/// ```compile_fail,E0277
/// let client = schemetool_client::Client::<()>::builder().open().unwrap();
/// std::thread::spawn(move || drop(client));
/// ```
pub struct Client<S>(Engine<S>);

impl<S: 'static> Client<S> {
    /// Starts with no router.
    pub fn builder() -> Builder<S> {
        // A test's library with a typo in its path must not become the exchange's.
        let settings = Settings { may_fall_back: false, ..Settings::default() };
        Builder { settings, login: None, state: PhantomData }
    }

    /// For handlers that subscribe, set timers or disconnect.
    pub fn handle(&self) -> Handle<S> {
        self.0.handle.clone()
    }

    /// Connects, reopens and runs handlers. It returns once anything has happened, or after `wait`.
    /// Call it at least every 10 seconds. A handler cannot:
    ///
    /// ```compile_fail,E0382
    /// let mut client = schemetool_client::Client::<()>::builder().open().unwrap();
    /// client.subscribe("QUOTES").on_online(move |state| Ok(client.poll(state, Default::default())?)).open();
    /// client.poll(&mut (), Default::default());
    /// ```
    ///
    /// # Errors
    /// What a handler returned, what stopped a subscription or publisher, or settings that the
    /// library refuses. A lost connection is none. Polling may go on: no row is lost or repeated.
    ///
    /// # Panics
    /// If a handler did, once the library has returned.
    pub fn poll(&mut self, state: &mut S, wait: Duration) -> Result<(), Error> {
        self.0.mishaps.raise()?;
        let mut now = Instant::now();
        let deadline = deadline::after(now, wait);
        while !self.0.turn(state, now, deadline) {
            now = Instant::now();
            if now >= deadline {
                break;
            }
        }
        self.0.mishaps.raise()
    }

    /// Polls until `is_done`, and tells whether that came within `timeout`.
    ///
    /// # Errors
    /// As for [`poll`](Self::poll).
    pub fn poll_until(
        &mut self,
        state: &mut S,
        timeout: Duration,
        mut is_done: impl FnMut(&S) -> bool,
    ) -> Result<bool, Error> {
        let deadline = deadline::after(Instant::now(), timeout);
        while !is_done(state) {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return Ok(false) };
            self.poll(state, left.min(Duration::from_millis(50)))?;
        }
        Ok(true)
    }

    /// Posts a request and waits for its outcome, while streams and timers go on. A publisher that
    /// has never been ready first gets its timeout to become so.
    ///
    /// Errors of handlers meanwhile are kept for the next [`poll`](Self::poll), so that the outcome is not lost.
    ///
    /// # Errors
    /// As for [`Publisher::post`] and its outcome. A publisher of another client counts as closed.
    pub fn call<R: Request>(
        &mut self,
        state: &mut S,
        publisher: &Publisher<S>,
        request: &R,
    ) -> Result<R::Reply, Failure> {
        if !self.0.serves(publisher) {
            return Err(NotExecuted::Closed.into());
        }
        let started_by = deadline::after(Instant::now(), publisher.time_to_start().unwrap_or_default());
        self.turn_until(state, || (publisher.time_to_start().is_none() || Instant::now() >= started_by).then_some(()));
        let outcome = Rc::new(Cell::new(None));
        let slot = Rc::clone(&outcome);
        publisher.post(request, move |_, outcome| {
            slot.set(Some(outcome));
            Ok(())
        })?;
        self.turn_until(state, || outcome.take())
    }

    fn turn_until<T>(&mut self, state: &mut S, mut result: impl FnMut() -> Option<T>) -> T {
        let mut errors = std::mem::take(&mut self.0.mishaps.errors);
        loop {
            if let Some(result) = result() {
                self.0.mishaps.errors = errors;
                return result;
            }
            let now = Instant::now();
            self.0.turn(state, now, now + Duration::from_millis(10));
            self.0.mishaps.resume_panic();
            errors.append(&mut self.0.mishaps.errors);
        }
    }

    /// Closes the connection, and gives each open command and snapshot request its outcome. Dropping
    /// the client closes it too, but runs no handler.
    ///
    /// # Errors
    /// The first that `poll` would have returned.
    pub fn close(mut self, state: &mut S) -> Result<(), Error> {
        self.0.close(state);
        self.0.mishaps.raise()
    }
}

impl<S> Deref for Client<S> {
    type Target = Handle<S>;

    fn deref(&self) -> &Handle<S> {
        &self.0.handle
    }
}

impl<S> fmt::Debug for Client<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.0.handle).finish()
    }
}

/// How to reach the exchange. It may be sent to the thread that opens the client. `Debug` shows no secret.
#[must_use]
pub struct Builder<S> {
    settings: Settings,
    login: Option<Credentials>,
    state: PhantomData<fn(&mut S)>,
}

impl<S: 'static> Builder<S> {
    /// Adds a router, such as `p2tcp://127.0.0.1:4001;app_name=robot`. They are tried in turn.
    pub fn router(mut self, url: impl Into<String>) -> Self {
        self.settings.routers.push(url.into());
        self
    }

    /// The application key. Without it, `CGATE_KEY` is read.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.settings.key = Some(key.into());
        self
    }

    /// Logs each router in through `p2sys` before connecting to it, unless it is logged in already.
    /// A refusal is an error from `poll`, and is not tried again until [`connect`](Handle::connect).
    pub fn login(mut self, user: impl Into<String>, password: impl Into<String>) -> Self {
        self.login = Some(Credentials { user: user.into(), password: password.into() });
        self
    }

    /// Adds `key=value;…` settings for `cg_env_open`. The library's log is off unless they have `log` or `ini`.
    pub fn environment(mut self, settings: impl Into<String>) -> Self {
        self.settings.environment.push(settings.into());
        self
    }

    /// The library's file or folder, or an offline gateway in this process, which needs no router.
    pub fn library(mut self, library: impl Into<Library>) -> Self {
        self.settings.library = library.into();
        self
    }

    /// The time between two attempts to open anything. It is a second, as the exchange asks; a test may want none.
    pub fn retry_pause(mut self, pause: Duration) -> Self {
        self.settings.pause = pause.min(Duration::from_secs(86_400));
        self
    }

    /// Loads the library. Connecting goes on in [`Client::poll`].
    ///
    /// # Errors
    /// If the library that was asked for does not load or refuses the key, or no router is given.
    pub fn open(mut self) -> Result<Client<S>, Error> {
        if self.settings.library.is_embedded() && self.settings.routers.is_empty() {
            self.settings.routers.push("p2tcp://offline".into());
        }
        Engine::open(self.settings, self.login).map(Client)
    }
}

impl<S> Clone for Builder<S> {
    fn clone(&self) -> Self {
        Self { settings: self.settings.clone(), login: self.login.clone(), state: PhantomData }
    }
}

impl<S> fmt::Debug for Builder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Builder").field(&self.settings).field(&self.login).finish()
    }
}
