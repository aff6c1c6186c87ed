use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use schemetool_runtime::cgate::url::Url;

use crate::clock::Clock;
use crate::commands::{PublisherBuilder, PublisherDriver};
use crate::error::HandlerResult;
use crate::event::LinkEvent;
use crate::handlers::Hook;
use crate::handlers::all_online::AllOnlineHook;
use crate::handlers::queue::Queue;
use crate::handlers::timers::{Timer, TimerEntry};
use crate::status::{Statuses, StreamSet};
use crate::streams::{Subscriber, SubscriptionBuilder};

pub(crate) type LinkHook<S> = Box<dyn FnMut(&mut S, &LinkEvent) -> HandlerResult>;

pub(crate) enum Control<S> {
    Connect,
    Disconnect,
    OnLink(LinkHook<S>),
    OnAllOnline(AllOnlineHook<S>),
    SetTimer(TimerEntry<S>),
}

/// What can be asked of a [`Client`](crate::Client), also from inside a handler. A clone is cheap.
///
/// A request takes effect when `poll` next has control. Once the client is gone, none does.
pub struct Handle<S> {
    pub(crate) subscribers: Queue<Subscriber<S>>,
    pub(crate) publishers: Queue<PublisherDriver<S>>,
    pub(crate) controls: Queue<Control<S>>,
    pub(crate) is_connected: Rc<Cell<bool>>,
    pub(crate) statuses: Statuses,
    pub(crate) clock: Clock,
}

impl<S: 'static> Handle<S> {
    pub(crate) fn new(statuses: Statuses, clock: Clock) -> Self {
        Self {
            subscribers: Queue::default(),
            publishers: Queue::default(),
            controls: Queue::default(),
            is_connected: Rc::default(),
            statuses,
            clock,
        }
    }

    /// Starts a subscription to a stream, by its name or a listener's whole URL.
    pub fn subscribe(&self, stream: &str) -> SubscriptionBuilder<S> {
        SubscriptionBuilder::new(
            Url::complete("p2repl", stream),
            self.subscribers.clone(),
            self.statuses.clone(),
            self.clock.clone(),
        )
    }

    /// Starts a subscription to an order book: the orders of the stream `snapshot`, ONLINE, and then
    /// the stream `log`. It cannot resume, so its handlers are told to reset at each break.
    pub fn order_book(&self, log: &str, snapshot: &str) -> SubscriptionBuilder<S> {
        self.subscribe(&Url::complete("p2ordbook", log)).setting("snapshot", snapshot)
    }

    /// Starts a publisher to a service, by its name or its whole URL.
    pub fn publisher(&self, service: &str) -> PublisherBuilder<S> {
        PublisherBuilder::new(
            Url::complete("p2mq", service),
            self.publishers.clone(),
            self.statuses.clone(),
            self.clock.clone(),
        )
    }

    /// Hears of each attempt, connection and loss.
    pub fn on_link(&self, handler: impl FnMut(&mut S, &LinkEvent) -> HandlerResult + 'static) {
        _ = self.controls.push(Control::OnLink(Box::new(handler)));
    }

    /// Whether each of these streams has a subscription, and all of their subscriptions are online. An order book
    /// goes by the name of its log. A request for a snapshot alone does not count, nor does a subscription
    /// that is still joining a stream that was online.
    pub fn are_online<T: AsRef<str>>(&self, streams: impl IntoIterator<Item = T>) -> bool {
        streams.into_iter().all(|stream| self.statuses.is_online(stream.as_ref()))
    }

    /// Runs whenever these streams have become [all online](Self::are_online): at first, and after each break.
    /// That is after the last one's own `on_online`, and before its first live row.
    pub fn on_all_online<T: AsRef<str>>(
        &self,
        streams: impl IntoIterator<Item = T>,
        handler: impl FnMut(&mut S) -> HandlerResult + 'static,
    ) {
        let mut set = StreamSet::new(self.statuses.clone());
        set.extend(streams);
        _ = self.controls.push(Control::OnAllOnline(AllOnlineHook::new(set, Box::new(handler))));
    }

    /// Whether the connection is up.
    pub fn is_connected(&self) -> bool {
        self.is_connected.get()
    }

    /// Closes the connection until [`connect`](Self::connect). Subscriptions and publishers wait, as through a break.
    pub fn disconnect(&self) {
        _ = self.controls.push(Control::Disconnect);
    }

    /// Connects again, after [`disconnect`](Self::disconnect) or a refused login.
    pub fn connect(&self) {
        _ = self.controls.push(Control::Connect);
    }

    /// The time by the client's clock. That is the system's, or that of a gateway in virtual time.
    pub fn now(&self) -> SystemTime {
        self.clock.time()
    }

    /// Runs a handler once, after `delay`.
    pub fn after(&self, delay: Duration, handler: impl FnOnce(&mut S) -> HandlerResult + 'static) -> Timer {
        let mut handler = Some(handler);
        self.set(delay, None, Box::new(move |state| handler.take().map_or(Ok(()), |handler| handler(state))))
    }

    /// Runs a handler at the end of each `period`. One that `poll` was too late for is left out.
    pub fn every(&self, period: Duration, handler: impl FnMut(&mut S) -> HandlerResult + 'static) -> Timer {
        self.set(period, Some(self.clock.period(period)), Box::new(handler))
    }

    fn set(&self, delay: Duration, period: Option<Duration>, handler: Hook<S>) -> Timer {
        let (entry, timer) = TimerEntry::new(self.clock.after(delay), period, handler);
        _ = self.controls.push(Control::SetTimer(entry));
        timer
    }
}

impl<S> Clone for Handle<S> {
    fn clone(&self) -> Self {
        Self {
            subscribers: self.subscribers.clone(),
            publishers: self.publishers.clone(),
            controls: self.controls.clone(),
            is_connected: Rc::clone(&self.is_connected),
            statuses: self.statuses.clone(),
            clock: self.clock.clone(),
        }
    }
}

impl<S> fmt::Debug for Handle<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").field("is_connected", &self.is_connected.get()).finish_non_exhaustive()
    }
}
