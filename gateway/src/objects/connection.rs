//! A connection's states, and its children.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemetool_market::spectra::messages::SERVICE;
use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Url;

use super::listener::Listener;
use super::publisher::Publisher;
use crate::abi::callback::{Callback, CloseMessage};
use crate::abi::handles::Handle;
use crate::abi::states::{CloseCause, ObjectState};
use crate::error::{Result, require_state};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::strict::rules;
use crate::strict::threads::OwnerThread;
use crate::{listeners, log, services};

/// How long the library lets a connection last with no `cg_conn_process`.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

pub struct Connection {
    pub handle: Handle,
    pub state: ObjectState,
    /// In the order of their making.
    pub listeners: Vec<Listener>,
    publishers: Vec<Publisher>,
    reply_queues: ReplyQueues,
    /// They wait while a callback runs, so that none is entered twice.
    pub close_messages: VecDeque<(Handle, Callback, CloseMessage)>,
    /// Whether its URL has the `app_name` that a router asks for, or names no real router.
    is_named: bool,
    pub owner: OwnerThread,
    pub last_processed: Instant,
    /// Whether another connection on its clock has given way to it, since it was last processed.
    /// None does so twice, since the market does not wait for a program that has stopped reading.
    pub has_had_its_turn: bool,
    /// Whether an outage has begun since it opened. It breaks when it is next processed.
    pub is_cut_off: bool,
}

impl Connection {
    pub const KINDS: [&str; 3] = ["p2tcp", "p2lrpcq", "p2sys"];

    pub fn new(handle: Handle, url: &Url<'_>, now: Instant) -> Self {
        let reply_queues = match url.kind {
            "p2sys" => ReplyQueues::System(services::login::reply_queue()),
            _ => ReplyQueues::ByPublisher(HashMap::new()),
        };
        Self {
            handle,
            state: ObjectState::Closed,
            listeners: Vec::new(),
            publishers: Vec::new(),
            reply_queues,
            close_messages: VecDeque::new(),
            is_named: url.settings.get("app_name").is_some() || url.name == "offline",
            owner: OwnerThread::default(),
            last_processed: now,
            has_had_its_turn: false,
            is_cut_off: false,
        }
    }

    pub fn is_active(&self) -> bool {
        self.state == ObjectState::Active
    }

    /// The router itself stays up.
    pub fn cut_off(&mut self) {
        self.is_cut_off = self.reply_queues.system().is_none();
    }

    pub fn has_children(&self) -> bool {
        !self.listeners.is_empty() || !self.publishers.is_empty()
    }

    /// Active at once, since many programs call `process` only on an active connection.
    pub fn open(&mut self, context: &mut Context<'_>) -> Result {
        require_state(self.state == ObjectState::Closed)?;
        if let (Some(outage), None) = (context.exchange.outage, self.reply_queues.system()) {
            if !context.clock.pass_outage(outage, context.now) {
                return Err(code::INTERNAL);
            }
            context.exchange.outage = None;
        }
        self.last_processed = context.now;
        self.is_cut_off = false;
        self.state = ObjectState::Active;
        Ok(())
    }

    pub fn close_if_neglected(&mut self, context: &mut Context<'_>) {
        if self.is_active() && !context.clock.is_virtual() && context.now - self.last_processed > IDLE_LIMIT {
            log::own(&format!("`cg_conn_process` was not called for {IDLE_LIMIT:?}, so the connection has closed"));
            self.close(CloseCause::Neglected, context);
        }
    }

    /// Its publishers and listeners end in the same state.
    pub fn close(&mut self, cause: CloseCause, context: &mut Context<'_>) {
        self.state = cause.end_state();
        for publisher in &mut self.publishers {
            publisher.close(cause);
        }
        for listener in &mut self.listeners {
            self.close_messages.extend(listener.close(cause, context));
        }
        context.exchange.save_recordings();
    }

    pub fn add_listener(&mut self, handle: Handle, url: &Url<'_>, callback: Callback, context: &Context<'_>) -> Result {
        let kind = listeners::kind_of(url, &self.reply_queues, context)?;
        let is_second =
            kind.publisher().is_some() && self.listeners.iter().any(|other| other.kind.publisher() == kind.publisher());
        context.strictness.forbid_if(is_second, "cg_lsn_new", rules::ONE_REPLY_LISTENER)?;
        self.listeners.push(Listener::new(handle, kind, callback));
        Ok(())
    }

    fn place_of_listener(&self, handle: Handle) -> Result<usize> {
        self.listeners.iter().position(|listener| listener.handle == handle).ok_or(code::INVALID_ARGUMENT)
    }

    pub fn listener(&self, handle: Handle) -> Result<&Listener> {
        Ok(&self.listeners[self.place_of_listener(handle)?])
    }

    pub fn open_listener(&mut self, handle: Handle, settings: &str, context: &mut Context<'_>) -> Result {
        require_state(self.is_active())?;
        let at = self.place_of_listener(handle)?;
        self.listeners[at].open(settings, &self.reply_queues, context)
    }

    pub fn close_listener(&mut self, handle: Handle, cause: CloseCause, context: &mut Context<'_>) -> Result {
        let at = self.place_of_listener(handle)?;
        self.close_messages.extend(self.listeners[at].close(cause, context));
        Ok(())
    }

    /// The program may now free what its callback uses, so messages that still wait are dropped.
    pub fn remove_listener(&mut self, handle: Handle) {
        self.close_messages.retain(|&(listener, ..)| listener != handle);
        self.listeners.retain(|listener| listener.handle != handle);
    }

    pub fn add_publisher(&mut self, handle: Handle, name: &str, url: &Url<'_>, context: &mut Context<'_>) -> Result {
        let service = services::service_of(url, &self.reply_queues, context)?;
        if let (ReplyQueues::ByPublisher(queues), Some(queue)) = (&mut self.reply_queues, service.reply_queue()) {
            queues.insert(name.into(), Arc::clone(queue));
        }
        if url.name == SERVICE {
            context.strictness.advise_if(
                url.settings.get("category").is_none(),
                "a publisher to FORTS_SRV needs `category=FORTS_MSG`",
            );
            context.strictness.advise_if(!self.is_named, "a connection's URL needs an `app_name`");
        }
        context.exchange.requests.extend(service.scheme().tables().map(|table| table.name().into()));
        self.publishers.push(Publisher::new(handle, name, service));
        Ok(())
    }

    pub fn publisher(&mut self, handle: Handle) -> Result<&mut Publisher> {
        self.publishers.iter_mut().find(|publisher| publisher.handle == handle).ok_or(code::INVALID_ARGUMENT)
    }

    pub fn remove_publisher(&mut self, handle: Handle) {
        for publisher in self.publishers.extract_if(.., |publisher| publisher.handle == handle) {
            if let ReplyQueues::ByPublisher(queues) = &mut self.reply_queues {
                queues.remove(&publisher.name);
            }
            publisher.destroy();
        }
    }
}
