//! One turn of a client: requests, timers, and then the session.

mod dispatch;
mod free_run;
mod to_end;

use std::time::Instant;

use self::dispatch::{Dispatch, Receivers};
use crate::clock;
use crate::commands::{Publisher, PublisherDrivers};
use crate::error::{Error, ErrorKind};
use crate::ffi::{self, DeferredDrop};
use crate::handle::{Control, Handle};
use crate::handlers::timers::TimerQueue;
use crate::handlers::{HandlerRunner, PendingErrors};
use crate::session::Session;
use crate::session::login::{Credentials, Login};
use crate::session::settings::Settings;
use crate::status::Statuses;
use crate::streams::Streams;

pub struct EventLoop<S> {
    session: DeferredDrop<Session>,
    login: Option<DeferredDrop<Login>>,
    receivers: Receivers<S>,
    timers: TimerQueue<S>,
    pub handle: Handle<S>,
    pub pending: PendingErrors,
}

#[derive(Clone, Copy, PartialEq)]
enum Timers {
    Running,
    Paused,
}

fn nested() -> Error {
    Error::new(ErrorKind::Handler, "a client cannot run inside a handler of another client")
        .with_help("give each client its own thread")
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
                on_all_online: Vec::new(),
            },
            timers: TimerQueue(Vec::new()),
            handle: Handle::new(Statuses::new(move |status| settings.library.await_stream(status)), settings.clock),
            pending: PendingErrors::default(),
        })
    }

    /// Whether anything happened before the deadline. It may return early with false.
    pub fn turn(&mut self, state: &mut S, now: Instant, deadline: Instant) -> bool {
        self.turn_with(Timers::Running, state, now, deadline)
    }

    fn turn_with(&mut self, timers: Timers, state: &mut S, now: Instant, deadline: Instant) -> bool {
        if ffi::is_in_callback() {
            self.pending.errors.push_back(nested());
            return true;
        }
        self.apply_controls();
        let has_run = self.run_due(timers, state, now) | self.turn_login(state, now);
        if !self.pending.is_empty() {
            // The session still gets its turn, or a timer that always fails would keep it from connecting.
            let mut earlier = std::mem::take(&mut self.pending);
            self.wait(state, now);
            earlier.append(std::mem::take(&mut self.pending));
            self.pending = earlier;
            return true;
        }
        // What has run may have changed the state, or asked for something, so there is no wait after it.
        let until = if has_run || deadline <= now {
            now
        } else {
            self.next_deadline(timers, now).map_or(deadline, |next| next.min(deadline))
        };
        self.wait(state, until) || has_run
    }

    fn apply_controls(&mut self) {
        for control in self.handle.controls.take() {
            match (control, &mut self.login) {
                (Control::Connect, Some(login)) => login.connect(),
                (Control::Connect, None) => self.session.connect(),
                (Control::Disconnect, login) => {
                    self.session.disconnect();
                    if let Some(login) = login {
                        login.disconnect();
                    }
                }
                (Control::OnLink(hook), _) => self.receivers.on_link.push(hook),
                (Control::OnAllOnline(hook), _) => self.receivers.on_all_online.push(hook),
                (Control::SetTimer(entry), _) => self.timers.0.push(entry),
            }
        }
    }

    fn add_publishers(&mut self) {
        for driver in self.handle.publishers.take() {
            self.receivers.publishers.add(driver, &mut self.session);
        }
    }

    /// Adds subscriptions and publishers, and does what is due. It tells whether the user's state may have changed.
    fn run_due(&mut self, timers: Timers, state: &mut S, now: Instant) -> bool {
        let mut runner = HandlerRunner { state, pending: &mut self.pending };
        let mut has_run = self.receivers.streams.maintain(now, &mut self.session, &mut runner);
        for subscriber in self.handle.subscribers.take() {
            has_run |= subscriber.has_store();
            self.receivers.streams.add(subscriber, &mut self.session, &mut runner);
        }
        self.add_publishers();
        let mut runner = HandlerRunner { state, pending: &mut self.pending };
        has_run |= self.receivers.note_online_streams(&mut runner);
        has_run | self.run_timed(timers, state, now)
    }

    /// The part of [`run_due`](Self::run_due) that only the time brings about, while every stream is online.
    fn run_timed(&mut self, timers: Timers, state: &mut S, now: Instant) -> bool {
        let mut runner = HandlerRunner { state, pending: &mut self.pending };
        let has_run = self.receivers.publishers.maintain(now, &mut self.session, &mut runner);
        has_run | (timers == Timers::Running && self.timers.run_due(now, &mut runner))
    }

    /// Tells whether the login had anything to report.
    fn turn_login(&mut self, state: &mut S, now: Instant) -> bool {
        // What the client's own connection has to say came first.
        let Some(login) = self.login.as_mut().filter(|_| self.session.is_drained()) else { return false };
        let runner = HandlerRunner { state, pending: &mut self.pending };
        let mut dispatch = Dispatch { receivers: &mut self.receivers, is_connected: &self.handle.is_connected, runner };
        match login.turn(now, &mut self.session) {
            Ok(events) => {
                for event in &events {
                    dispatch.link_event(event);
                }
                !events.is_empty()
            }
            Err(error) => {
                dispatch.runner.fail(error);
                true
            }
        }
    }

    /// The next deadline of any part. The session adds its own.
    fn next_deadline(&mut self, timers: Timers, now: Instant) -> Option<Instant> {
        clock::earliest([
            self.timers.next_deadline().filter(|_| timers == Timers::Running),
            self.receivers.streams.next_deadline(),
            self.receivers.publishers.next_deadline(now),
            self.login.as_mut().and_then(|login| login.next_deadline(now)),
        ])
    }

    /// Waits for the library, and tells whether anything came for the handlers.
    fn wait(&mut self, state: &mut S, until: Instant) -> bool {
        let runner = HandlerRunner { state, pending: &mut self.pending };
        let mut dispatch = Dispatch { receivers: &mut self.receivers, is_connected: &self.handle.is_connected, runner };
        let delivered = match &mut self.login {
            Some(login) if login.is_under_way(&self.session) && self.session.is_drained() => {
                login.wait(until).map(|()| false)
            }
            _ => self.session.turn(until, &mut dispatch),
        };
        match delivered {
            Ok(true) => {}
            Ok(false) => {
                self.receivers.streams.merge();
                return false;
            }
            Err(error) => self.pending.errors.push_back(error),
        }
        true
    }

    /// Whether turning this loop would bring the publisher's outcomes.
    pub fn serves(&mut self, publisher: &Publisher<S>) -> bool {
        self.add_publishers();
        self.receivers.publishers.has(publisher) && !ffi::is_in_callback()
    }

    pub fn close(&mut self, state: &mut S) {
        let Self { session, receivers, handle, pending, .. } = self;
        if ffi::is_in_callback() {
            return pending.errors.push_back(nested());
        }
        let unstarted = handle.subscribers.close();
        for driver in handle.publishers.close() {
            receivers.publishers.add(driver, session);
        }
        session.disconnect();
        let mut dispatch =
            Dispatch { receivers, is_connected: &handle.is_connected, runner: HandlerRunner { state, pending } };
        while session.drain(&mut dispatch).is_break() {}
        for (_, driver) in &mut dispatch.receivers.publishers.0 {
            driver.close(&mut dispatch.runner);
        }
        dispatch.receivers.streams.close(&mut dispatch.runner);
        for mut subscriber in unstarted {
            subscriber.close(&mut dispatch.runner);
        }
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
