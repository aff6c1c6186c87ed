//! The client's side of a publisher: its events, its heartbeat and its handlers.

use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{Settings, Url};

use super::failure::{Failure, MaybeExecuted, NotExecuted};
use super::publisher::Publisher;
use super::requests::{CommandType, PublisherState};
use crate::clock;
use crate::error::{Error, ErrorKind, HandlerResult};
use crate::event::{FirstOpening, ListenerId, SessionEvent, refusal};
use crate::handlers::HandlerRunner;
use crate::session::Session;

pub type PublisherHook<S> = Box<dyn FnMut(&mut S, &Publisher<S>) -> HandlerResult>;

pub struct Heartbeat {
    pub kind: CommandType,
    pub data: Vec<u8>,
    pub period: Duration,
    /// `None` until the publisher has been ready.
    pub due: Option<Instant>,
}

pub struct PublisherDriver<S> {
    pub(super) url: String,
    pub(super) publisher: Publisher<S>,
    pub(super) heartbeat: Option<Heartbeat>,
    pub(super) on_ready: Vec<PublisherHook<S>>,
    pub(super) on_penalty_end: Vec<PublisherHook<S>>,
    first_opening: FirstOpening,
    /// As of the last look.
    was_ready: bool,
}

impl<S> PublisherDriver<S> {
    pub(super) fn new(url: String, publisher: Publisher<S>) -> Self {
        Self {
            url,
            publisher,
            heartbeat: None,
            on_ready: Vec::new(),
            on_penalty_end: Vec::new(),
            first_opening: FirstOpening::Awaited { failures: 0 },
            was_ready: false,
        }
    }

    fn stop(&mut self, kind: ErrorKind, cause: String, runner: &mut HandlerRunner<'_, S>) {
        runner.fail(Error::new(kind, cause).at(format_args!("publisher {}", Url::address(&self.url))));
        self.publisher.0.borrow_mut().close();
    }

    pub fn on_event(&mut self, event: SessionEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        let tracker = &self.publisher.0;
        match event {
            _ if tracker.borrow().state == PublisherState::Closed => {}
            SessionEvent::Message(_, Message::Data(reply)) => {
                let failure = tracker.borrow_mut().failure_in(&reply);
                let callback = tracker.borrow_mut().take(reply.user_id);
                if let Some(callback) = callback {
                    runner.run(|state| callback.call(state, failure.map_or(Ok((reply.id, reply.bytes)), Err)));
                }
            }
            SessionEvent::Message(_, Message::Timeout(user_id)) => {
                let callback = tracker.borrow_mut().take(user_id);
                if let Some(callback) = callback {
                    tracker.borrow_mut().outcomes.push_back((callback, MaybeExecuted::Timeout.into()));
                }
            }
            SessionEvent::Opened(..) => self.opened(runner),
            SessionEvent::Message(_, Message::Close(_)) | SessionEvent::Down(..) => tracker.borrow_mut().on_close(),
            SessionEvent::Stopped(_, error) => {
                runner.fail(*error);
                tracker.borrow_mut().close();
            }
            SessionEvent::Failed(_) => self.count_refusal(runner),
            SessionEvent::Message(..) | SessionEvent::Link(_) => {}
        }
        self.announce_if_ready(runner);
        self.deliver_outcomes(runner);
    }

    fn count_refusal(&mut self, runner: &mut HandlerRunner<'_, S>) {
        if self.first_opening.count_failure() {
            runner.fail(refusal().at(format_args!("publisher {}", Url::address(&self.url))));
        }
    }

    fn opened(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.first_opening = FirstOpening::Done;
        let opened = self.publisher.0.borrow_mut().on_open();
        if let Err(cause) = opened {
            return self.stop(ErrorKind::Stream, cause, runner);
        }
        if let Some(heartbeat) = &mut self.heartbeat {
            heartbeat.due = Some(self.publisher.0.borrow().clock.now());
        }
    }

    /// If it has just become ready, it sends its queue, runs `on_ready`, and returns true.
    pub fn announce_if_ready(&mut self, runner: &mut HandlerRunner<'_, S>) -> bool {
        let is_ready = self.publisher.is_ready();
        if std::mem::replace(&mut self.was_ready, is_ready) || !is_ready {
            return false;
        }
        self.publisher.0.borrow_mut().has_been_ready = true;
        self.publisher.0.borrow_mut().flush();
        for hook in &mut self.on_ready {
            runner.run(|state| hook(state, &self.publisher));
        }
        true
    }

    /// Gives the outcomes that wait now, and tells whether any did.
    fn deliver_outcomes(&mut self, runner: &mut HandlerRunner<'_, S>) -> bool {
        let outcomes = std::mem::take(&mut self.publisher.0.borrow_mut().outcomes);
        let has_any = !outcomes.is_empty();
        for (callback, failure) in outcomes {
            runner.run(|state| callback.call(state, Err(failure)));
        }
        has_any
    }

    fn send_heartbeat(&mut self, now: Instant, runner: &mut HandlerRunner<'_, S>) {
        let Some(heartbeat) = self.heartbeat.as_mut().filter(|heartbeat| heartbeat.due.is_some_and(|due| now >= due))
        else {
            return;
        };
        let sent = self.publisher.0.borrow_mut().transmit(heartbeat.kind, &heartbeat.data, None, true);
        let wait =
            if let Err(Failure::NotExecuted(NotExecuted::Throttled(left))) = sent { left } else { heartbeat.period };
        heartbeat.due = Some(clock::after(now, wait));
        if let Err(Failure::NotExecuted(NotExecuted::Invalid(cause))) = sent {
            runner.fail(Error::new(ErrorKind::Layout, format!("the heartbeat was not sent: {cause}")));
        }
    }

    /// Tells whether a handler ran.
    fn announce_end_of_penalty(&mut self, now: Instant, runner: &mut HandlerRunner<'_, S>) -> bool {
        if self.on_penalty_end.is_empty() || !self.publisher.0.borrow_mut().limiter.take_ended_penalty(now) {
            return false;
        }
        for hook in &mut self.on_penalty_end {
            runner.run(|state| hook(state, &self.publisher));
        }
        true
    }

    fn is_idle(&self) -> bool {
        self.publisher.0.borrow().is_idle()
    }

    fn is_needed(&self) -> bool {
        let tracker = self.publisher.0.borrow();
        !tracker.is_idle() || (tracker.state != PublisherState::Closed && Rc::strong_count(&self.publisher.0) > 1)
    }

    pub fn close(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.publisher.0.borrow_mut().close();
        self.deliver_outcomes(runner);
    }
}

/// A callback may hold a clone of its publisher, which would otherwise keep both alive.
impl<S> Drop for PublisherDriver<S> {
    fn drop(&mut self) {
        self.publisher.0.borrow_mut().close();
        let undelivered = std::mem::take(&mut self.publisher.0.borrow_mut().outcomes);
        drop(undelivered);
    }
}

pub struct PublisherDrivers<S>(pub Vec<(ListenerId, PublisherDriver<S>)>);

impl<S> PublisherDrivers<S> {
    pub fn get(&mut self, id: ListenerId) -> Option<&mut PublisherDriver<S>> {
        self.0.iter_mut().find(|(own, _)| *own == id).map(|(_, driver)| driver)
    }

    pub fn has(&self, publisher: &Publisher<S>) -> bool {
        self.0.iter().any(|(_, driver)| Rc::ptr_eq(&driver.publisher.0, &publisher.0))
    }

    pub fn add(&mut self, driver: PublisherDriver<S>, session: &mut Session) {
        // A name is unique in the process, across its clients.
        static NAMED: AtomicU64 = AtomicU64::new(0);
        let own_name = Settings(&driver.url).get("name").map(String::from);
        let name = own_name.unwrap_or_else(|| format!("schemetool_{}", NAMED.fetch_add(1, Ordering::Relaxed)));
        let raw = Rc::clone(&driver.publisher.0.borrow().raw);
        let id = session.publish(&Settings(&driver.url).with("name", &name), &format!("p2mqreply://;ref={name}"), raw);
        self.0.push((id, driver));
    }

    /// Sends what is due, and closes what nobody needs. It tells whether any handler ran.
    pub fn maintain(&mut self, now: Instant, session: &mut Session, runner: &mut HandlerRunner<'_, S>) -> bool {
        let mut has_run = false;
        self.0.retain_mut(|(id, driver)| {
            driver.send_heartbeat(now, runner);
            driver.publisher.0.borrow_mut().flush();
            driver.publisher.0.borrow_mut().give_up_on_overdue(now);
            has_run |= driver.deliver_outcomes(runner) | driver.announce_end_of_penalty(now, runner);
            let is_needed = driver.is_needed();
            if !is_needed {
                session.remove(*id);
            }
            is_needed
        });
        has_run
    }

    /// A stream that a publisher waits for, and that has never had a subscription.
    pub fn first_unknown_stream(&self) -> Option<String> {
        self.0.iter().find_map(|(_, driver)| driver.publisher.0.borrow().awaited.first_unknown())
    }

    /// Gives a test of whether a handler has since given any publisher something to do between two times. It keeps none open.
    pub fn watch(&self) -> impl Fn(Instant, Instant) -> bool + use<S> {
        let trackers = Vec::from_iter(self.0.iter().map(|(_, driver)| Rc::downgrade(&driver.publisher.0)));
        move |start, deadline| {
            trackers.iter().filter_map(Weak::upgrade).any(|tracker| tracker.borrow().needs_turn_within(start, deadline))
        }
    }

    /// Whether every command has had its outcome.
    pub fn is_idle(&self) -> bool {
        self.0.iter().all(|(_, driver)| driver.is_idle())
    }

    /// When `maintain` next has something to do.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let deadline_of = |driver: &PublisherDriver<S>| {
            let heartbeat = driver.heartbeat.as_ref().and_then(|heartbeat| heartbeat.due);
            let tracker = driver.publisher.0.borrow();
            let penalty = tracker.limiter.penalty_ends.filter(|_| !driver.on_penalty_end.is_empty());
            clock::earliest([heartbeat, penalty, tracker.next_deadline(now)])
        };
        self.0.iter().filter_map(|(_, driver)| deadline_of(driver)).min()
    }
}
