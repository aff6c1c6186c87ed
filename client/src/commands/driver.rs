//! The client's side of a publisher: its signals, its heartbeat and its handlers.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{Settings, Url};

use super::failure::{Failure, MaybeExecuted, NotExecuted};
use super::publisher::Publisher;
use super::requests::{Kind, Stage};
use crate::clock;
use crate::error::{Error, ErrorKind, HandlerResult};
use crate::event::{ListenerId, Signal};
use crate::handlers::Context;
use crate::session::Session;

/// How often a queue is looked at.
const QUEUE_TICK: Duration = Duration::from_millis(1);

pub type ReadyHook<S> = Box<dyn FnMut(&mut S, &Publisher<S>) -> HandlerResult>;

pub struct Heartbeat {
    pub kind: Kind,
    pub data: Vec<u8>,
    pub period: Duration,
    pub due: Instant,
}

pub struct Service<S> {
    pub(super) url: String,
    pub(super) publisher: Publisher<S>,
    pub(super) heartbeat: Option<Heartbeat>,
    pub(super) on_ready: Vec<ReadyHook<S>>,
}

impl<S> Service<S> {
    fn stop(&mut self, kind: ErrorKind, cause: String, context: &mut Context<'_, S>) {
        context.fail(Error::new(kind, cause).at(format_args!("publisher {}", Url::address(&self.url))));
        self.publisher.0.borrow_mut().close();
    }

    pub fn signal(&mut self, signal: Signal<'_>, context: &mut Context<'_, S>) {
        let desk = &self.publisher.0;
        match signal {
            _ if desk.borrow().stage == Stage::Closed => {}
            Signal::Message(_, Message::Data(reply)) => {
                let failure = desk.borrow_mut().failure_in(&reply);
                let callback = desk.borrow_mut().take(reply.user_id);
                if let Some(callback) = callback {
                    context.run(|state| callback(state, failure.map_or(Ok((reply.id, reply.bytes)), Err)));
                }
            }
            Signal::Message(_, Message::Timeout(user_id)) => {
                let callback = desk.borrow_mut().take(user_id);
                desk.borrow_mut().settled.extend(callback.map(|callback| (callback, MaybeExecuted::Timeout.into())));
            }
            Signal::Opened(..) => self.opened(context),
            Signal::Message(_, Message::Close(_)) | Signal::Down(..) => desk.borrow_mut().go_down(),
            Signal::Stopped(_, error) => {
                context.fail(*error);
                desk.borrow_mut().close();
            }
            Signal::Message(..) | Signal::Failed(_) | Signal::Link(_) => {}
        }
        self.settle(context);
    }

    fn opened(&mut self, context: &mut Context<'_, S>) {
        let came_up = self.publisher.0.borrow_mut().come_up();
        if let Err(cause) = came_up {
            return self.stop(ErrorKind::Stream, cause, context);
        }
        self.heartbeat.iter_mut().for_each(|heartbeat| heartbeat.due = Instant::now());
        self.publisher.0.borrow_mut().flush();
        if self.publisher.is_ready() {
            self.on_ready.iter_mut().for_each(|hook| context.run(|state| hook(state, &self.publisher)));
        }
    }

    /// Gives the outcomes that wait now, and tells whether any did.
    fn settle(&mut self, context: &mut Context<'_, S>) -> bool {
        let settled = std::mem::take(&mut self.publisher.0.borrow_mut().settled);
        let has_any = !settled.is_empty();
        settled.into_iter().for_each(|(callback, failure)| context.run(|state| callback(state, Err(failure))));
        has_any
    }

    fn beat(&mut self, now: Instant, context: &mut Context<'_, S>) {
        let Some(heartbeat) = self.heartbeat.as_mut().filter(|heartbeat| now >= heartbeat.due) else { return };
        let sent = self.publisher.0.borrow_mut().transmit(heartbeat.kind, &heartbeat.data, None, true);
        let wait =
            if let Err(Failure::NotExecuted(NotExecuted::Throttled(left))) = sent { left } else { heartbeat.period };
        heartbeat.due = clock::after(now, wait);
        if let Err(Failure::NotExecuted(NotExecuted::Invalid(cause))) = sent {
            context.fail(Error::new(ErrorKind::Layout, format!("the heartbeat was not sent: {cause}")));
        }
    }

    fn is_needed(&self) -> bool {
        let desk = self.publisher.0.borrow();
        !desk.is_idle() || (desk.stage != Stage::Closed && Rc::strong_count(&self.publisher.0) > 1)
    }

    pub fn dismiss(&mut self, context: &mut Context<'_, S>) {
        self.publisher.0.borrow_mut().close();
        self.settle(context);
    }
}

/// A callback may hold a clone of its publisher, which would otherwise keep both alive.
impl<S> Drop for Service<S> {
    fn drop(&mut self) {
        self.publisher.0.borrow_mut().close();
        let unheard = std::mem::take(&mut self.publisher.0.borrow_mut().settled);
        drop(unheard);
    }
}

pub struct Services<S>(pub Vec<(ListenerId, Service<S>)>);

impl<S> Services<S> {
    pub fn get(&mut self, id: ListenerId) -> Option<&mut Service<S>> {
        self.0.iter_mut().find(|(own, _)| *own == id).map(|(_, service)| service)
    }

    pub fn has(&self, publisher: &Publisher<S>) -> bool {
        self.0.iter().any(|(_, service)| Rc::ptr_eq(&service.publisher.0, &publisher.0))
    }

    pub fn admit(&mut self, service: Service<S>, session: &mut Session) {
        // A name is unique in the process, across its clients.
        static NAMED: AtomicU64 = AtomicU64::new(0);
        let own_name = Settings(&service.url).get("name").map(String::from);
        let name = own_name.unwrap_or_else(|| format!("schemetool_{}", NAMED.fetch_add(1, Ordering::Relaxed)));
        let outlet = Rc::clone(&service.publisher.0.borrow().outlet);
        let id =
            session.publish(&Settings(&service.url).with("name", &name), &format!("p2mqreply://;ref={name}"), outlet);
        self.0.push((id, service));
    }

    /// Sends what is due, and closes what nobody needs. It tells whether any outcome was given.
    pub fn upkeep(&mut self, now: Instant, session: &mut Session, context: &mut Context<'_, S>) -> bool {
        let mut has_settled = false;
        self.0.retain_mut(|(id, service)| {
            service.beat(now, context);
            service.publisher.0.borrow_mut().flush();
            service.publisher.0.borrow_mut().give_up_on_overdue(now);
            has_settled |= service.settle(context);
            let is_needed = service.is_needed();
            if !is_needed {
                session.forget(*id);
            }
            is_needed
        });
        has_settled
    }

    /// When there is next something to send.
    pub fn next(&self, now: Instant) -> Option<Instant> {
        let queues =
            self.0.iter().filter(|(_, service)| service.publisher.0.borrow().has_queue()).map(|_| now + QUEUE_TICK);
        self.0.iter().filter_map(|(_, service)| Some(service.heartbeat.as_ref()?.due)).chain(queues).min()
    }
}
