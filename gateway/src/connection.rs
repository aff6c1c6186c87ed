use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::{code, reason, state};

use crate::environment::Environment;
use crate::listener::Listener;
use crate::message::Message;
use crate::publisher::Publisher;
use crate::registry::Handle;
use crate::url::Url;
use crate::{Result, lock, require_state};

/// How soon a waiting `process` notices what another thread has posted.
const LONGEST_SLEEP: Duration = Duration::from_millis(5);

/// Its listeners and publishers refer back to it; destroying them breaks the cycle.
pub struct Connection {
    pub handle: Handle,
    pub environment: Arc<Environment>,
    pub listeners: Mutex<Vec<Arc<Listener>>>,
    pub publishers: Mutex<Vec<Arc<Publisher>>>,
    state: AtomicU32,
}

impl Connection {
    pub fn create(url: &str) -> Result<Handle> {
        let environment = Environment::current()?;
        Url::parse(url, &["p2tcp", "p2lrpcq"])?;
        let new = |handle| Self {
            handle,
            environment,
            listeners: Mutex::default(),
            publishers: Mutex::default(),
            state: state::CLOSED.into(),
        };
        Ok(Handle::register(new).handle)
    }

    pub fn state(&self) -> u32 {
        self.state.load(Ordering::Relaxed)
    }

    pub fn is_active(&self) -> bool {
        self.state() == state::ACTIVE
    }

    /// Active at once, since many programs call `process` only on an active connection.
    pub fn open(&self) -> Result {
        require_state(
            self.state.compare_exchange(state::CLOSED, state::ACTIVE, Ordering::Relaxed, Ordering::Relaxed).is_ok(),
        )
    }

    pub fn publisher(&self, name: &str) -> Option<Arc<Publisher>> {
        lock(&self.publishers).iter().find(|publisher| publisher.name.as_deref() == Some(name)).cloned()
    }

    pub fn process(&self, timeout: Duration) -> Result {
        let (deadline, mut message) = (Instant::now() + timeout, Message::default());
        loop {
            require_state(self.is_active())?;
            let (listeners, mut wake, mut has_delivered) = (lock(&self.listeners).clone(), deadline, false);
            for listener in listeners {
                match listener.pump(&mut message) {
                    Ok(()) => has_delivered = true,
                    Err(due) => wake = wake.min(due.unwrap_or(wake)),
                }
            }
            match Instant::now() {
                _ if has_delivered => return Ok(()),
                now if now >= deadline => return Err(code::TIMEOUT),
                now => std::thread::sleep(wake.saturating_duration_since(now).min(LONGEST_SLEEP)),
            }
        }
    }

    /// Its publishers and listeners end in the same state.
    pub fn shut(&self, why: u32, end_state: u32) {
        self.state.store(end_state, Ordering::Relaxed);
        lock(&self.publishers).iter().for_each(|publisher| publisher.shut(end_state));
        let listeners = lock(&self.listeners).clone();
        listeners.iter().for_each(|listener| listener.shut(why, end_state));
    }

    pub fn destroy(&self) -> Result {
        require_state(lock(&self.listeners).is_empty() && lock(&self.publishers).is_empty())?;
        self.shut(reason::USER, state::CLOSED);
        self.handle.unregister();
        Ok(())
    }
}
