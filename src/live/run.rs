//! Drives a session under a supervisor: within the timeout, and telling each stage and failure.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schemetool_client::ErrorKind;
use schemetool_client::internal::{Observer, Session};
use schemetool_runtime::cgate::url::Url;

use super::listeners::{Listener, Listeners};
use super::settings::Live;
use super::supervisor::{Stage, Supervisor};
use crate::{Diagnostic, Error};

const POLL: Duration = Duration::from_millis(20);

/// The library stays open until this is dropped.
pub(super) struct Run<'a, C> {
    session: Session,
    listeners: Listeners<'a, C>,
    /// How long a stream may fail on one router, when there is another to try.
    share: Option<Duration>,
    _turn: Option<MutexGuard<'static, ()>>,
}

fn fatal(error: &schemetool_client::Error) -> Error {
    let (message, help) = error.parts();
    let help = help.map(|help| match error.kind() {
        ErrorKind::Library => help.replace("give its path", "pass --cgate-lib PATH"),
        _ => help.into(),
    });
    Diagnostic::error(message).with_help(help).into()
}

impl<'a, C: Observer> Run<'a, C> {
    pub fn start(live: &Live, supervisor: &'a Supervisor) -> Result<Self, Error> {
        // A loaded library has one environment, so fetches with other keys wait for each other.
        static IN_USE: Mutex<()> = Mutex::new(());
        let mut settings = live.settings.clone();
        let turn = (!settings.library.is_embedded()).then(|| IN_USE.lock().unwrap_or_else(PoisonError::into_inner));
        // Each router gets its share of the timeout, so that a dead one leaves time for the others.
        settings.connect_timeout = live.timeout / u32::try_from(settings.routers.len()).unwrap_or(u32::MAX);
        let share = (settings.routers.len() > 1).then_some(settings.connect_timeout);
        supervisor.enter(Stage::Environment);
        let session = Session::open(settings).map_err(|error| fatal(&error))?;
        Ok(Self { session, listeners: Listeners { supervisor, all: Vec::new() }, share, _turn: turn })
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.session.warning.iter().map(Diagnostic::warning).collect()
    }

    /// From now on the consumer is fed from the listener at `url`.
    pub fn listen(&mut self, url: &str, consumer: C) {
        let id = self.session.listen(url);
        let address = Url::address(url).into();
        self.listeners.all.push(Listener { id, address, consumer, waiting_since: None, refusal: None });
    }

    /// Those of the listeners that have not been closed, in order.
    #[cfg(feature = "recording")]
    pub fn consumers(&self) -> impl ExactSizeIterator<Item = &C> {
        self.listeners.all.iter().map(|listener| &listener.consumer)
    }

    /// The consumer at this place, or why its listener cannot go on.
    pub fn consumer(&mut self, at: usize) -> Result<&mut C, Error> {
        let listener = &mut self.listeners.all[at];
        match &listener.refusal {
            Some(refusal) => Err(fatal(refusal)),
            None => Ok(&mut listener.consumer),
        }
    }

    /// Delivers what comes in a moment.
    pub fn turn(&mut self) -> Result<(), Error> {
        let deadline = self.listeners.supervisor.deadline();
        let is_late = |listener: &Listener<C>| {
            listener.waiting_since.zip(self.share).is_some_and(|(since, share)| since.elapsed() > share)
        };
        // Once all have opened, one stream that is down must not break the connection under the others.
        let mut all = self.listeners.all.iter();
        let tries_next_router = if deadline.is_some() { all.any(is_late) } else { all.all(is_late) };
        if tries_next_router {
            for listener in &mut self.listeners.all {
                listener.waiting_since = None;
            }
            self.session.abandon("the stream did not open in this router's share of the time");
        }
        self.session.set_deadline(deadline);
        self.session.turn(Instant::now() + POLL, &mut self.listeners).map(drop).map_err(|error| fatal(&error))
    }

    /// Closes the listener at this place, and gives its consumer, which has had the last events.
    pub fn close(&mut self, at: usize) -> C {
        self.session.remove(self.listeners.all[at].id);
        _ = self.session.drain(&mut self.listeners);
        self.listeners.all.remove(at).consumer
    }
}
