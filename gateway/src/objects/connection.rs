use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::{code, reason, state};

use crate::abi::callback::Callback;
use crate::abi::handles::Handle;
use crate::error::{Result, lock, require_state};
use crate::listeners;
use crate::log;
use crate::objects::delivery::{Outcome, deliver};
use crate::objects::environment::Environment;
use crate::objects::link::Link;
use crate::objects::listener::Listener;
use crate::objects::publisher::Publisher;
use crate::schedule::clock::Due;
use crate::services;
use crate::strict::rules;
use crate::strict::threads::CallContext;
use crate::url;

/// How soon a waiting `process` notices what another thread has posted.
const LONGEST_SLEEP: Duration = Duration::from_millis(5);

pub struct Connection {
    link: Arc<Link>,
    listeners: Children<Listener>,
    publishers: Children<Publisher>,
    last_processed: Mutex<Instant>,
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
    pub fn create(environment: &Arc<Environment>, url: &str) -> Result<Handle> {
        let url = url::parse(url, &["p2tcp", "p2lrpcq", "p2sys"])?;
        environment.create(url.settings, |handle, _| {
            let system = (url.kind == "p2sys").then(services::login::queue);
            handle.register(Self {
                link: Arc::new(Link::new(handle, Arc::clone(environment), system)),
                listeners: Children(Mutex::default()),
                publishers: Children(Mutex::default()),
                last_processed: Mutex::new(Instant::now()),
            });
            Ok(())
        })
    }

    pub fn add_listener(&self, url: &str, callback: Callback) -> Result<Handle> {
        let _call = self.link.enter_listener("cg_lsn_new")?;
        let url = url::parse(url, &listeners::ALL)?;
        self.link.environment.create(url.settings, |handle, _| {
            let source = listeners::source(&url, &self.link, handle)?;
            self.listeners.add(&handle.register(Listener::new(handle, Arc::clone(&self.link), source, callback)));
            Ok(())
        })
    }

    pub fn add_publisher(&self, url: &str) -> Result<Handle> {
        let url = url::parse(url, &services::ALL)?;
        self.link.environment.create(url.settings, |handle, name| {
            let service = services::service(&url, &self.link)?;
            self.publishers.add(&handle.register(Publisher::new(handle, name, Arc::clone(&self.link), service)));
            Ok(())
        })
    }

    /// Whether every listener is open, and has nothing more to come.
    pub fn is_played_out(&self) -> bool {
        self.listeners
            .all()
            .iter()
            .all(|listener| listener.state() == state::ACTIVE && matches!(listener.due(), Due::Never))
    }

    /// The latest time that has been played.
    pub fn time(&self) -> Option<i64> {
        Some(self.link.clock.now()).filter(|&time| time != i64::MIN)
    }

    pub fn state(&self) -> u32 {
        self.close_if_neglected(Instant::now());
        self.link.state()
    }

    fn close_if_neglected(&self, now: Instant) {
        let limit = self.link.environment.idle_limit;
        if self.link.is_active() && now - *lock(&self.last_processed) > limit {
            log::own(&format!("`cg_conn_process` was not called for {limit:?}, so the connection has closed"));
            self.shut(reason::ERROR, state::CLOSED);
        }
    }

    /// Active at once, since many programs call `process` only on an active connection.
    pub fn open(&self) -> Result {
        let _call = self.link.enter("cg_conn_open")?;
        require_state(self.link.state() == state::CLOSED)?;
        *lock(&self.last_processed) = Instant::now();
        self.link.clock.restart();
        self.link.set_state(state::ACTIVE);
        Ok(())
    }

    pub fn process(&self, timeout: Duration) -> Result {
        let _call = self.link.enter("cg_conn_process")?;
        self.link.environment.forbid_in_callback("cg_conn_process")?;
        self.link.owner.move_here();
        let mut now = Instant::now();
        let deadline = now + timeout;
        self.close_if_neglected(now);
        while self.link.is_active() {
            *lock(&self.last_processed) = now;
            match CallContext::Callback.run(|| deliver(&self.link, || self.listeners.all())) {
                Outcome::Delivered => return Ok(()),
                Outcome::Idle(_) if now >= deadline => return Err(code::TIMEOUT),
                Outcome::Idle(until) => {
                    std::thread::sleep((until.unwrap_or(deadline).min(deadline) - Instant::now()).min(LONGEST_SLEEP));
                    now = Instant::now();
                }
                Outcome::Break => {
                    self.shut(reason::ERROR, state::ERROR);
                    self.link.finish_closing();
                    return Err(code::INTERNAL);
                }
            }
        }
        self.link.finish_closing();
        Err(code::INCORRECT_STATE)
    }

    /// Its publishers and listeners end in the same state.
    fn shut(&self, why: u32, end_state: u32) {
        self.link.set_state(end_state);
        self.publishers.all().iter().for_each(|publisher| publisher.shut(end_state));
        self.listeners.all().iter().for_each(|listener| listener.shut(why, end_state));
    }

    pub fn close(&self) -> Result {
        let _call = self.link.enter("cg_conn_close")?;
        require_state(self.link.state() != state::CLOSED)?;
        self.link.environment.forbid_before_open("cg_conn_close")?;
        self.shut(reason::USER, state::CLOSED);
        self.link.finish_closing();
        Ok(())
    }

    pub fn destroy(&self) -> Result {
        let _call = self.link.enter("cg_conn_destroy")?;
        let environment = &self.link.environment;
        environment.forbid_in_callback("cg_conn_destroy")?;
        let has_children = !self.listeners.all().is_empty() || !self.publishers.all().is_empty();
        environment.forbid_if(has_children, "cg_conn_destroy", rules::CHILDREN_FIRST)?;
        self.shut(reason::USER, state::CLOSED);
        self.link.finish_closing();
        environment.forget(self.link.handle);
        Ok(())
    }
}
