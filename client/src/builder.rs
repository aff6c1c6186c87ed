use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use crate::client::Client;
use crate::clock::Clock;
use crate::error::Error;
use crate::event_loop::EventLoop;
use crate::ffi::Library;
use crate::session::login::Credentials;
use crate::session::settings::Settings;

/// How to reach the exchange. It may be sent to the thread that opens the client. `Debug` shows no secret.
#[must_use]
pub struct Builder<S> {
    settings: Settings,
    login: Option<Credentials>,
    state: PhantomData<fn(&mut S)>,
}

impl<S: 'static> Client<S> {
    /// Starts with no router.
    pub fn builder() -> Builder<S> {
        // A test's library with a typo in its path must not become the exchange's.
        let settings = Settings { may_fall_back: false, ..Settings::default() };
        Builder { settings, login: None, state: PhantomData }
    }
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

    #[doc(hidden)]
    pub fn clock(mut self, clock: Clock) -> Self {
        self.settings.clock = clock;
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
        if let Some(clock) = self.settings.library.clock() {
            self.settings.clock = clock;
        }
        EventLoop::open(self.settings, self.login).map(Client)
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
