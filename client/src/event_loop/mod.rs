//! One turn of a client: requests, timers, and then the session.

mod dispatch;

use std::time::{Duration, Instant};

use self::dispatch::{Dispatch, Receivers};
use crate::commands::{Publisher, PublisherDrivers};
use crate::error::{Error, ErrorKind};
use crate::ffi::{self, DeferredDrop};
use crate::handle::{Control, Handle};
use crate::handlers::timers::TimerQueue;
use crate::handlers::{HandlerRunner, PendingErrors};
use crate::session::Session;
use crate::session::login::{Credentials, Login};
use crate::session::settings::Settings;
use crate::streams::Streams;

/// How often a login is looked at while it is under way.
const LOGIN_TICK: Duration = Duration::from_millis(2);

pub struct EventLoop<S> {
    session: DeferredDrop<Session>,
    login: Option<DeferredDrop<Login>>,
    receivers: Receivers<S>,
    timers: TimerQueue<S>,
    pub handle: Handle<S>,
    pub pending: PendingErrors,
}

fn nested() -> Error {
    Error::new(ErrorKind::Handler, "a client cannot run inside a handler of another")
        .with_help("give each its own thread")
}

impl<S: 'static> EventLoop<S> {
    pub fn open(settings: Settings, credentials: Option<Credentials>) -> Result<Self, Error> {
        let mut session = DeferredDrop::new(Session::open(settings.clone())?);
        let login =
            credentials.map(|credentials| Login::open(&settings, credentials)).transpose()?.map(DeferredDrop::new);
        if login.is_some() {
            session.disconnect();
        }
        Ok(Self {
            session,
            login,
            receivers: Receivers {
                streams: Streams(Vec::new()),
                publishers: PublisherDrivers(Vec::new()),
                on_link: Vec::new(),
            },
            timers: TimerQueue(Vec::new()),
            handle: Handle::new(),
            pending: PendingErrors::default(),
        })
    }

    /// Whether anything happened before the deadline. It may return early with false.
    pub fn turn(&mut self, state: &mut S, now: Instant, deadline: Instant) -> bool {
        let Self { session, login, receivers, timers, handle, pending } = self;
        let mut runner = HandlerRunner { state, pending };
        if ffi::is_in_callback() {
            runner.fail(nested());
            return true;
        }
        for control in handle.controls.take() {
            match control {
                Control::Connect => login.as_deref_mut().map_or_else(|| session.connect(), Login::connect),
                Control::Disconnect => {
                    session.disconnect();
                    login.iter_mut().for_each(|login| login.disconnect());
                }
                Control::OnLink(hook) => receivers.on_link.push(hook),
                Control::SetTimer(entry) => timers.0.push(entry),
            }
        }
        receivers.streams.maintain(now, session, &mut runner);
        handle
            .subscribers
            .take()
            .into_iter()
            .for_each(|subscriber| receivers.streams.add(subscriber, session, &mut runner));
        handle.publishers.take().into_iter().for_each(|publisher| receivers.publishers.add(publisher, session));
        let has_run = receivers.publishers.maintain(now, session, &mut runner) | timers.run_due(now, &mut runner);
        let mut dispatch = Dispatch { receivers, is_connected: &handle.is_connected, runner };
        // What the client's own connection has to say came first.
        match login.as_mut().filter(|_| session.is_drained()).map(|login| login.turn(session)) {
            Some(Ok(events)) => events.iter().for_each(|event| dispatch.link_event(event)),
            Some(Err(error)) => dispatch.runner.fail(error),
            None => {}
        }
        if !dispatch.runner.pending.is_empty() {
            return true;
        }
        let for_login = login.as_ref().is_some_and(|login| login.is_under_way()).then(|| now + LOGIN_TICK);
        let next = [timers.next(), dispatch.receivers.publishers.next(now), for_login, has_run.then_some(now)];
        let until = next.into_iter().flatten().fold(deadline, Instant::min);
        let has_delivered = session.turn(until - now, &mut dispatch).unwrap_or_else(|error| {
            dispatch.runner.fail(error);
            true
        });
        if !has_delivered {
            receivers.streams.merge();
        }
        has_delivered || has_run
    }

    /// Whether turning this loop would bring the publisher's outcomes.
    pub fn serves(&mut self, publisher: &Publisher<S>) -> bool {
        self.handle
            .publishers
            .take()
            .into_iter()
            .for_each(|driver| self.receivers.publishers.add(driver, &mut self.session));
        self.receivers.publishers.has(publisher) && !ffi::is_in_callback()
    }

    pub fn close(&mut self, state: &mut S) {
        let Self { session, receivers, handle, pending, .. } = self;
        if ffi::is_in_callback() {
            return pending.errors.push_back(nested());
        }
        let unstarted = handle.subscribers.close();
        handle.publishers.close().into_iter().for_each(|publisher| receivers.publishers.add(publisher, session));
        session.disconnect();
        let mut dispatch =
            Dispatch { receivers, is_connected: &handle.is_connected, runner: HandlerRunner { state, pending } };
        while session.drain(&mut dispatch).is_break() {}
        dispatch.receivers.publishers.0.iter_mut().for_each(|(_, publisher)| publisher.close(&mut dispatch.runner));
        dispatch.receivers.streams.close(&mut dispatch.runner);
        unstarted.into_iter().for_each(|mut subscriber| subscriber.close(&mut dispatch.runner));
    }
}

/// Requests may hold handles, which would otherwise keep each other alive.
impl<S> Drop for EventLoop<S> {
    fn drop(&mut self) {
        self.handle.is_connected.set(false);
        self.handle.subscribers.close();
        self.handle.publishers.close();
        self.handle.controls.close();
    }
}
