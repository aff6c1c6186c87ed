//! One turn of a client: requests, timers, and then the session.

mod dispatch;

use std::time::{Duration, Instant};

use self::dispatch::{Dispatch, Receivers};
use crate::commands::{Publisher, Services};
use crate::error::{Error, ErrorKind};
use crate::ffi::{self, Guarded};
use crate::handle::{Command, Handle};
use crate::handlers::timers::Alarms;
use crate::handlers::{Context, Mishaps};
use crate::session::Session;
use crate::session::login::{Credentials, Login};
use crate::session::settings::Settings;
use crate::streams::Streams;

/// How often a login is looked at while it is under way.
const LOGIN_TICK: Duration = Duration::from_millis(2);

pub struct Engine<S> {
    session: Guarded<Session>,
    login: Option<Guarded<Login>>,
    receivers: Receivers<S>,
    alarms: Alarms<S>,
    pub handle: Handle<S>,
    pub mishaps: Mishaps,
}

fn nested() -> Error {
    Error::new(ErrorKind::Handler, "a client cannot run inside a handler of another")
        .with_help("give each its own thread")
}

impl<S: 'static> Engine<S> {
    pub fn open(settings: Settings, credentials: Option<Credentials>) -> Result<Self, Error> {
        let mut session = Guarded::new(Session::open(settings.clone())?);
        let login = credentials.map(|credentials| Login::open(&settings, credentials)).transpose()?.map(Guarded::new);
        if login.is_some() {
            session.disconnect();
        }
        Ok(Self {
            session,
            login,
            receivers: Receivers { streams: Streams(Vec::new()), services: Services(Vec::new()), on_link: Vec::new() },
            alarms: Alarms(Vec::new()),
            handle: Handle::new(),
            mishaps: Mishaps::default(),
        })
    }

    /// Whether anything happened before the deadline. It may return early with false.
    pub fn turn(&mut self, state: &mut S, now: Instant, deadline: Instant) -> bool {
        let Self { session, login, receivers, alarms, handle, mishaps } = self;
        let mut context = Context { state, mishaps };
        if ffi::is_in_callback() {
            context.fail(nested());
            return true;
        }
        for command in handle.commands.take() {
            match command {
                Command::Connect => login.as_deref_mut().map_or_else(|| session.connect(), Login::connect),
                Command::Disconnect => {
                    session.disconnect();
                    login.iter_mut().for_each(|login| login.disconnect());
                }
                Command::OnLink(hook) => receivers.on_link.push(hook),
                Command::Set(alarm) => alarms.0.push(alarm),
            }
        }
        receivers.streams.upkeep(now, session, &mut context);
        handle
            .subscribers
            .take()
            .into_iter()
            .for_each(|subscriber| receivers.streams.admit(subscriber, session, &mut context));
        handle.services.take().into_iter().for_each(|service| receivers.services.admit(service, session));
        let has_run = receivers.services.upkeep(now, session, &mut context) | alarms.ring(now, &mut context);
        let mut dispatch = Dispatch { receivers, is_connected: &handle.is_connected, context };
        // What the client's own connection has to say came first.
        match login.as_mut().filter(|_| session.is_drained()).map(|login| login.turn(session)) {
            Some(Ok(events)) => events.iter().for_each(|event| dispatch.link_event(event)),
            Some(Err(error)) => dispatch.context.fail(error),
            None => {}
        }
        if !dispatch.context.mishaps.is_empty() {
            return true;
        }
        let for_login = login.as_ref().is_some_and(|login| login.is_under_way()).then(|| now + LOGIN_TICK);
        let next = [alarms.next(), dispatch.receivers.services.next(now), for_login, has_run.then_some(now)];
        let until = next.into_iter().flatten().fold(deadline, Instant::min);
        let has_delivered = session.turn(until - now, &mut dispatch).unwrap_or_else(|error| {
            dispatch.context.fail(error);
            true
        });
        if !has_delivered {
            receivers.streams.merge();
        }
        has_delivered || has_run
    }

    /// Whether turning this engine would bring the publisher's outcomes.
    pub fn serves(&mut self, publisher: &Publisher<S>) -> bool {
        self.handle
            .services
            .take()
            .into_iter()
            .for_each(|service| self.receivers.services.admit(service, &mut self.session));
        self.receivers.services.has(publisher) && !ffi::is_in_callback()
    }

    pub fn close(&mut self, state: &mut S) {
        let Self { session, receivers, handle, mishaps, .. } = self;
        if ffi::is_in_callback() {
            return mishaps.errors.push_back(nested());
        }
        let newcomers = handle.subscribers.close();
        handle.services.close().into_iter().for_each(|service| receivers.services.admit(service, session));
        session.disconnect();
        let mut dispatch =
            Dispatch { receivers, is_connected: &handle.is_connected, context: Context { state, mishaps } };
        while session.drain(&mut dispatch).is_break() {}
        dispatch.receivers.services.0.iter_mut().for_each(|(_, service)| service.dismiss(&mut dispatch.context));
        dispatch.receivers.streams.dismiss(&mut dispatch.context);
        newcomers.into_iter().for_each(|mut subscriber| subscriber.dismiss(&mut dispatch.context));
    }
}

/// Requests may hold handles, which would otherwise keep each other alive.
impl<S> Drop for Engine<S> {
    fn drop(&mut self) {
        self.handle.is_connected.set(false);
        self.handle.subscribers.close();
        self.handle.services.close();
        self.handle.commands.close();
    }
}
