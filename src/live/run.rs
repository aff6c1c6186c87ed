//! Drives a session under a watch: within the timeout, and telling each stage and failure.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use schemetool_client::internal::{ListenerId, Observer, Session, SessionEvent};
use schemetool_client::{ErrorKind, LinkEvent};
use schemetool_runtime::cgate::url::Url;

use super::settings::Live;
use super::watch::{Stage, Watch};
use crate::{Diagnostic, Error};

const POLL: Duration = Duration::from_millis(20);

/// The library stays open until this is dropped.
pub(super) struct Run<'a> {
    session: Session,
    watch: &'a Watch,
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

impl<'a> Run<'a> {
    pub fn start(live: &Live, watch: &'a Watch) -> Result<Self, Error> {
        // A loaded library has one environment, so fetches with other keys wait for each other.
        static IN_USE: Mutex<()> = Mutex::new(());
        let mut settings = live.settings.clone();
        let turn = (!settings.library.is_embedded()).then(|| IN_USE.lock().unwrap_or_else(PoisonError::into_inner));
        // Each router gets its share of the timeout, so that a dead one leaves time for the others.
        settings.connect_timeout = live.timeout / u32::try_from(settings.routers.len()).unwrap_or(u32::MAX);
        let share = (settings.routers.len() > 1).then_some(settings.connect_timeout);
        watch.enter(Stage::Environment);
        Ok(Self { session: Session::open(settings).map_err(|error| fatal(&error))?, watch, share, _turn: turn })
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.session.warning.iter().map(Diagnostic::warning).collect()
    }

    /// Feeds the consumer from the listener at `url` until `is_done`, and closes that listener.
    pub fn listen<C: Observer>(
        &mut self,
        url: &str,
        consumer: &mut C,
        mut is_done: impl FnMut(&mut C) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let listener = self.session.listen(url);
        let stream = Stage::Stream(Url::address(url).into());
        let mut watched = Watched { consumer, watch: self.watch, stream, waiting_since: None, failure: None };
        let mut follow = || loop {
            self.session.set_deadline(self.watch.deadline());
            self.session.turn(Instant::now() + POLL, &mut watched).map_err(|error| fatal(&error))?;
            if let Some(error) = watched.failure.take() {
                return Err(error);
            }
            // Checked first, so that `is_done` sees a cancellation before it becomes an error.
            let in_time = self.watch.check();
            if is_done(watched.consumer)? {
                return Ok(());
            }
            in_time?;
            if watched.waiting_since.take_if(|since| self.share.is_some_and(|share| since.elapsed() > share)).is_some()
            {
                self.session.abandon("the stream did not open in this router's share of the time");
            }
        };
        let outcome = follow();
        self.session.remove(listener);
        _ = self.session.drain(&mut watched);
        outcome
    }
}

struct Watched<'a, C> {
    consumer: &'a mut C,
    watch: &'a Watch,
    stream: Stage,
    /// Since when the listener has been trying to open on this connection.
    waiting_since: Option<Instant>,
    failure: Option<Error>,
}

impl<C: Observer> Observer for Watched<'_, C> {
    fn open_settings(&mut self, listener: ListenerId) -> String {
        self.watch.enter(self.stream.clone());
        self.waiting_since.get_or_insert_with(Instant::now);
        self.consumer.open_settings(listener)
    }

    fn reopen_at(&mut self, listener: ListenerId, now: Instant) -> Option<Instant> {
        self.consumer.reopen_at(listener, now)
    }

    #[inline]
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        match &event {
            SessionEvent::Link(LinkEvent::Failed { router, cause } | LinkEvent::Lost { router, cause }) => {
                self.waiting_since = None;
                self.watch.enter(Stage::Connection(router.clone()));
                self.watch.note(cause);
            }
            SessionEvent::Link(LinkEvent::Connecting { router }) => self.watch.enter(Stage::Connection(router.clone())),
            SessionEvent::Opened(..) => self.waiting_since = None,
            SessionEvent::Down(_, cause) => self.watch.note(cause),
            SessionEvent::Stopped(_, error) => self.failure = Some(fatal(error)),
            _ => {}
        }
        self.consumer.on_event(event)
    }
}
