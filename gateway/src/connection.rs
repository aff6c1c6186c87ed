use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::{code, reason, state};

use crate::callback::Callback;
use crate::environment::Environment;
use crate::link::Link;
use crate::listener::{Listener, Turn};
use crate::outcome::{Result, lock, require_state};
use crate::publisher::Publisher;
use crate::registry::Handle;
use crate::source::Buffers;
use crate::{kinds, url};

/// How soon a waiting `process` notices what another thread has posted.
const LONGEST_SLEEP: Duration = Duration::from_millis(5);

pub struct Connection {
    pub link: Arc<Link>,
    listeners: Children<Listener>,
    publishers: Children<Publisher>,
}

/// In the order of their making. The registry owns them, so one that is destroyed drops out.
struct Children<T>(Mutex<Vec<Weak<T>>>);

impl<T> Children<T> {
    fn add(&self, child: &Arc<T>) {
        let mut children = lock(&self.0);
        children.retain(|known| known.strong_count() > 0);
        children.push(Arc::downgrade(child));
    }

    fn all(&self) -> Vec<Arc<T>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }
}

impl Connection {
    pub fn create(environment: Arc<Environment>, url: &str) -> Result<Handle> {
        url::parse(url, &["p2tcp", "p2lrpcq"])?;
        let handle = Handle::new();
        let link = Arc::new(Link::new(handle, environment));
        handle.register(Self { link, listeners: Children(Mutex::default()), publishers: Children(Mutex::default()) });
        Ok(handle)
    }

    pub fn add_listener(&self, url: &str, callback: Callback) -> Result<Handle> {
        let handle = Handle::new();
        self.listeners.add(&handle.register(Listener::new(
            handle,
            Arc::clone(&self.link),
            kinds::source(url)?,
            callback,
        )));
        Ok(handle)
    }

    pub fn add_publisher(&self, url: &str) -> Result<Handle> {
        let handle = Handle::new();
        self.publishers.add(&handle.register(Publisher::new(handle, Arc::clone(&self.link), url)?));
        Ok(handle)
    }

    /// Active at once, since many programs call `process` only on an active connection.
    pub fn open(&self) -> Result {
        require_state(self.link.state() == state::CLOSED).map(|()| self.link.set_state(state::ACTIVE))
    }

    pub fn process(&self, timeout: Duration) -> Result {
        let deadline = Instant::now() + timeout;
        let mut buffers = Buffers::default();
        loop {
            require_state(self.link.is_active())?;
            let mut wake = deadline;
            let mut has_delivered = false;
            for listener in self.listeners.all() {
                match listener.pump(&mut buffers) {
                    Turn::Idle(due) => wake = wake.min(due.unwrap_or(wake)),
                    Turn::Delivered => has_delivered = true,
                    Turn::Break => {
                        self.shut(reason::ERROR, state::ERROR);
                        return Ok(());
                    }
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
        self.link.set_state(end_state);
        self.publishers.all().iter().for_each(|publisher| publisher.shut(end_state));
        self.listeners.all().iter().for_each(|listener| listener.shut(why, end_state));
    }

    pub fn destroy(&self) -> Result {
        require_state(self.listeners.all().is_empty() && self.publishers.all().is_empty())?;
        self.shut(reason::USER, state::CLOSED);
        self.link.handle.unregister();
        Ok(())
    }
}
