//! The library's life cycle: open, poll, close on ERROR, pause, and try again or try the next router.

use std::cell::RefCell;
use std::thread::sleep;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::{code, state};

use super::client::{Connection, Environment, Failure, Inbox, Library};
use super::event::Consumer;
use super::settings::{address, c_string, with_timeout_at_most};
use super::watch::Watch;
use super::{Live, Stage, locate};
use crate::{Diagnostic, Error};

const POLL: Duration = Duration::from_millis(20);
const RETRY_PAUSE: Duration = Duration::from_millis(300);
const OLDEST_VERSION: [i32; 3] = [5, 1, 0];

/// Runs `work` with the library open, and closes it whatever happens. Also gives the warnings.
pub(super) fn with_session(
    live: &Live,
    watch: &Watch,
    work: impl FnOnce(&mut Session<'_>) -> Result<(), Error>,
) -> Result<Vec<Diagnostic>, Error> {
    let settings = live.environment_settings()?;
    let (library, warning) = locate::load(live.library.as_deref())?;
    watch.enter(Stage::Environment);
    let environment =
        library.open_environment(&settings).map_err(|failure| watch.fatal(&live.redact(&failure.description), None))?;
    if let Some([major, minor, patch]) = environment.version().filter(|version| *version < OLDEST_VERSION) {
        watch.enter(Stage::Library);
        let failure = format!("version {major}.{minor}.{patch} is too old");
        return Err(watch
            .fatal(&failure, Some("its scheme descriptors differ from those of 5.1 and later; install a newer one")));
    }
    work(&mut Session { live, watch, library: &library, environment: &environment, connection: None, router: 0 })?;
    Ok(Vec::from_iter(warning))
}

pub(super) struct Session<'a> {
    live: &'a Live,
    watch: &'a Watch,
    library: &'a Library,
    environment: &'a Environment<'a>,
    /// To `router`, in any state.
    connection: Option<Connection<'a>>,
    router: usize,
}

impl<'a> Session<'a> {
    /// Feeds the consumer from the listener at `url` until it is done.
    pub fn listen(&mut self, url: &str, consumer: &RefCell<dyn Consumer + '_>) -> Result<(), Error> {
        let inbox = Inbox { library: self.library, consumer, error: RefCell::new(None) };
        loop {
            let connection = match self.connection.take() {
                Some(connection) => connection,
                None => self.new_connection()?,
            };
            let started = Instant::now();
            let outcome =
                self.connect(&connection).and_then(|is_up| Ok(is_up && self.follow(&connection, url, &inbox)?));
            // The consumer's own error is the cause of whatever followed it.
            if inbox.error.take().map_or(outcome, Err)? {
                self.connection = Some(connection);
                return Ok(());
            }
            connection.close();
            self.router = (self.router + 1) % self.live.routers.len();
            // A lone router keeps its handle, unless its URL would let the next attempt block past the deadline.
            if self.live.routers.len() == 1 && started.elapsed() + RETRY_PAUSE < self.watch.time_left() {
                self.connection = Some(connection);
            }
            if self.router == 0 {
                sleep(RETRY_PAUSE.min(self.watch.time_left()));
            }
            self.watch.check()?;
        }
    }

    /// Each router gets its share of the timeout, so that a dead one leaves time for the others.
    fn share(&self) -> Duration {
        self.live.timeout / u32::try_from(self.live.routers.len()).unwrap_or(u32::MAX)
    }

    fn has_used_share(&self, since: Instant) -> bool {
        self.live.routers.len() > 1 && since.elapsed() > self.share()
    }

    fn describe(&self, failure: &Failure) -> String {
        self.live.redact(&failure.description)
    }

    fn enter_connection(&self) {
        self.watch.enter(Stage::Connection(address(&self.live.routers[self.router]).into()));
    }

    fn new_connection(&self) -> Result<Connection<'a>, Error> {
        self.enter_connection();
        let url =
            c_string(with_timeout_at_most(&self.live.routers[self.router], self.share().min(self.watch.time_left())))?;
        let help = "a router's URL looks like `p2tcp://127.0.0.1:4001;app_name=NAME`";
        self.environment.new_connection(&url).map_err(|failure| self.watch.fatal(&self.describe(&failure), Some(help)))
    }

    /// Whether the connection became active.
    fn connect(&self, connection: &Connection<'_>) -> Result<bool, Error> {
        self.enter_connection();
        let started = Instant::now();
        match (connection.state() == state::CLOSED).then(|| connection.open()) {
            Some(Err(failure)) if failure.code == code::UNSUPPORTED => {
                return Err(self.watch.fatal(
                    &self.describe(&failure),
                    Some("the library answers so to a wrong key; check --key or CGATE_KEY"),
                ));
            }
            Some(Err(failure)) => return Ok(self.failed(self.describe(&failure))),
            _ => {}
        }
        loop {
            match connection.state() {
                state::ACTIVE => return Ok(true),
                state::OPENING if !self.has_used_share(started) => self.process(connection),
                state::OPENING => return Ok(self.failed("it did not open in its share of the time")),
                _ => return Ok(self.failed("it went into the ERROR state")),
            }
            self.watch.check()?;
        }
    }

    fn failed(&self, failure: impl Into<String>) -> bool {
        self.watch.note(failure);
        false
    }

    fn process(&self, connection: &Connection<'_>) {
        if let Err(failure) = connection.process(POLL) {
            sleep(POLL);
            self.watch.note(self.describe(&failure));
        }
    }

    /// Whether the consumer is done; if not, this connection is of no more use.
    fn follow(&self, connection: &Connection<'_>, url: &str, inbox: &Inbox<'_>) -> Result<bool, Error> {
        self.watch.enter(Stage::Stream(address(url).into()));
        let help = "a listener's URL looks like `p2repl://STREAM`";
        let listener = connection.new_listener(&c_string(url.into())?, inbox);
        let listener = listener.map_err(|failure| self.watch.fatal(&self.describe(&failure), Some(help)))?;
        let (mut waiting_since, mut next_try) = (Instant::now(), Instant::now());
        while connection.state() == state::ACTIVE {
            match listener.state() {
                state::ACTIVE => waiting_since = Instant::now(),
                _ if self.has_used_share(waiting_since) => return Ok(false),
                state::CLOSED if Instant::now() >= next_try => {
                    let settings = c_string(inbox.consumer.borrow_mut().open_settings()?)?;
                    if let Err(failure) = listener.open(&settings) {
                        self.watch.note(self.describe(&failure));
                        listener.close();
                    }
                    next_try = Instant::now() + RETRY_PAUSE;
                }
                state::ERROR => {
                    self.watch.note("the listener went into the ERROR state");
                    listener.close();
                    next_try = Instant::now() + RETRY_PAUSE;
                }
                _ => {}
            }
            self.process(connection);
            if inbox.error.borrow().is_some() || inbox.consumer.borrow_mut().poll()? {
                return Ok(true);
            }
            self.watch.check()?;
        }
        Ok(self.failed("the connection was lost"))
    }
}
