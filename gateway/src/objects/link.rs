//! The part of a connection that its listeners and publishers see.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::state;

use crate::abi::callback::{Callback, CloseMessage};
use crate::abi::handles::Handle;
use crate::error::{Result, lock};
use crate::exchange::reply_queue::ReplyQueue;
use crate::objects::environment::Environment;
use crate::schedule::clock::Clock;
use crate::strict::rules;
use crate::strict::threads::{ActiveThread, CallContext, CallGuard, OwnerThread};

pub struct Link {
    pub handle: Handle,
    pub environment: Arc<Environment>,
    pub clock: Clock,
    /// By the name of their publisher.
    pub reply_queues: Mutex<HashMap<String, Arc<ReplyQueue>>>,
    /// What the router says, on a `p2sys` connection.
    pub system: Option<Arc<ReplyQueue>>,
    pub owner: OwnerThread,
    active_thread: ActiveThread,
    state: AtomicU32,
    changes: AtomicU64,
    /// They wait while a callback runs, so that none is entered twice.
    close_messages: Mutex<VecDeque<(Handle, Callback, CloseMessage)>>,
}

impl Link {
    pub fn new(handle: Handle, environment: Arc<Environment>, system: Option<Arc<ReplyQueue>>) -> Self {
        Self {
            handle,
            clock: Clock::new(environment.speed),
            environment,
            reply_queues: Mutex::default(),
            system,
            owner: OwnerThread::default(),
            active_thread: ActiveThread::default(),
            state: state::CLOSED.into(),
            changes: 0.into(),
            close_messages: Mutex::default(),
        }
    }

    pub fn state(&self) -> u32 {
        self.state.load(Ordering::Relaxed)
    }

    pub fn set_state(&self, state: u32) {
        self.state.store(state, Ordering::Relaxed);
    }

    pub fn is_active(&self) -> bool {
        self.state() == state::ACTIVE
    }

    /// Grows whenever a listener's next step may have become another.
    #[inline]
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    pub fn note_change(&self) {
        self.changes.fetch_add(1, Ordering::Release);
    }

    /// Starts a call on the connection.
    pub fn enter(&self, function: &str) -> Result<CallGuard<'_>> {
        self.environment.enter(&self.active_thread, function)
    }

    /// Starts a call on one of its listeners.
    pub fn enter_listener(&self, function: &str) -> Result<CallGuard<'_>> {
        self.environment.forbid_if(self.owner.is_elsewhere(), function, rules::LISTENERS_THREAD)?;
        self.enter(function)
    }

    pub fn add_close_messages(
        &self,
        listener: Handle,
        callback: Callback,
        close_messages: impl Iterator<Item = CloseMessage>,
    ) {
        lock(&self.close_messages).extend(close_messages.map(|close_message| (listener, callback, close_message)));
    }

    /// Gives how many there were.
    pub fn deliver_close_messages(&self) -> usize {
        let say = |(listener, callback, close_message): (Handle, Callback, CloseMessage)| {
            callback.call(self.handle, listener, &close_message.message(), None)
        };
        CallContext::Callback
            .run(|| std::iter::from_fn(|| lock(&self.close_messages).pop_front()).map(say).fold(0, |said, _| said + 1))
    }

    /// Ends a call that closed something.
    pub fn finish_closing(&self) {
        if CallContext::current() == CallContext::Program {
            self.deliver_close_messages();
        }
    }
}
