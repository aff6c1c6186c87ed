//! The part of a connection that its listeners and publishers see.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::state;

use crate::environment::Environment;
use crate::mailbox::Mailbox;
use crate::registry::Handle;

pub struct Link {
    pub handle: Handle,
    pub environment: Arc<Environment>,
    /// By the name of their publisher.
    pub mailboxes: Mutex<HashMap<String, Arc<Mailbox>>>,
    state: AtomicU32,
}

impl Link {
    pub fn new(handle: Handle, environment: Arc<Environment>) -> Self {
        Self { handle, environment, mailboxes: Mutex::default(), state: state::CLOSED.into() }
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
}
