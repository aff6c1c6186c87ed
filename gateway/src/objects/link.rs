//! The part of a connection that its listeners and publishers see.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::state;

use crate::abi::callback::{Callback, Farewell};
use crate::abi::handles::Handle;
use crate::error::{Result, lock};
use crate::exchange::reply_queue::Mailbox;
use crate::objects::environment::Environment;
use crate::schedule::clock::Clock;
use crate::strict::rules;
use crate::strict::threads::{Context, Home, Occupant, Visit};

pub struct Link {
    pub handle: Handle,
    pub environment: Arc<Environment>,
    pub clock: Clock,
    /// By the name of their publisher.
    pub mailboxes: Mutex<HashMap<String, Arc<Mailbox>>>,
    /// What the router says, on a `p2sys` connection.
    pub system: Option<Arc<Mailbox>>,
    pub home: Home,
    occupant: Occupant,
    state: AtomicU32,
    changes: AtomicU64,
    /// They wait while a callback runs, so that none is entered twice.
    farewells: Mutex<VecDeque<(Handle, Callback, Farewell)>>,
}

impl Link {
    pub fn new(handle: Handle, environment: Arc<Environment>, system: Option<Arc<Mailbox>>) -> Self {
        Self {
            handle,
            clock: Clock::new(environment.speed),
            environment,
            mailboxes: Mutex::default(),
            system,
            home: Home::default(),
            occupant: Occupant::default(),
            state: state::CLOSED.into(),
            changes: 0.into(),
            farewells: Mutex::default(),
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
    pub fn visit(&self, function: &str) -> Result<Visit<'_>> {
        self.environment.visit(&self.occupant, function)
    }

    /// Starts a call on one of its listeners.
    pub fn visit_listener(&self, function: &str) -> Result<Visit<'_>> {
        self.environment.forbid_if(self.home.is_elsewhere(), function, rules::LISTENERS_THREAD)?;
        self.visit(function)
    }

    pub fn add_farewells(&self, listener: Handle, callback: Callback, farewells: impl Iterator<Item = Farewell>) {
        lock(&self.farewells).extend(farewells.map(|farewell| (listener, callback, farewell)));
    }

    /// Gives how many there were.
    pub fn say_farewells(&self) -> usize {
        let say = |(listener, callback, farewell): (Handle, Callback, Farewell)| {
            callback.call(self.handle, listener, &farewell.message(), None)
        };
        Context::Callback
            .run(|| std::iter::from_fn(|| lock(&self.farewells).pop_front()).map(say).fold(0, |said, _| said + 1))
    }

    /// Ends a call that closed something.
    pub fn finish_closing(&self) {
        if Context::current() == Context::Program {
            self.say_farewells();
        }
    }
}
