//! What a subscription shares with its handle and its replicas, which may be on other threads.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use schemetool_runtime::cgate::url::Url;

#[repr(u8)]
enum SubscriptionState {
    Offline,
    Online,
    /// No state follows it.
    Ended,
}

/// Whether a subscription is online, or has ended.
#[derive(Debug)]
pub struct Status(AtomicU8);

impl Default for Status {
    fn default() -> Self {
        Self(AtomicU8::new(SubscriptionState::Offline as u8))
    }
}

impl Status {
    /// Whether it has not ended.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.0.load(Relaxed) != SubscriptionState::Ended as u8
    }

    /// Whether its stream has caught up.
    pub fn is_online(&self) -> bool {
        self.0.load(Relaxed) == SubscriptionState::Online as u8
    }

    pub(crate) fn go_online(&self) {
        self.change(SubscriptionState::Offline, SubscriptionState::Online);
    }

    /// Tells whether it was online.
    pub(crate) fn go_offline(&self) -> bool {
        self.change(SubscriptionState::Online, SubscriptionState::Offline)
    }

    pub(crate) fn end(&self) {
        self.0.store(SubscriptionState::Ended as u8, Relaxed);
    }

    fn change(&self, from: SubscriptionState, to: SubscriptionState) -> bool {
        self.0.compare_exchange(from as u8, to as u8, Relaxed, Relaxed).is_ok()
    }
}

type StatusHook = dyn Fn(&Arc<Status>);

struct NamedStatus {
    /// `None` for a request of a snapshot alone.
    stream: Option<String>,
    status: Arc<Status>,
    /// Whether it came to a stream that was online, and has not caught up since.
    is_joining: bool,
}

/// Those of all of a client's subscriptions, from the moment that each is asked for. A clone is the same list.
#[derive(Clone)]
pub(crate) struct Statuses {
    all: Rc<RefCell<Vec<NamedStatus>>>,
    /// Every stream that has ever had one.
    asked_for: Rc<RefCell<BTreeSet<String>>>,
    /// An offline gateway is told of each, so that it does not end a backtest too early.
    on_added: Rc<StatusHook>,
}

/// A stream's name, from itself or from a listener's URL.
fn stream_name(name_or_url: &str) -> &str {
    Url::parse(name_or_url).map_or(Url::address(name_or_url), |url| url.name)
}

impl Statuses {
    pub fn new(on_added: impl Fn(&Arc<Status>) + 'static) -> Self {
        Self { all: Rc::default(), asked_for: Rc::default(), on_added: Rc::new(on_added) }
    }

    pub fn add(&self, url: &str, is_snapshot: bool, status: &Arc<Status>) {
        let is_joining = self.is_online(url);
        let mut all = self.all.borrow_mut();
        all.retain(|known| known.status.is_active());
        all.push(NamedStatus {
            stream: (!is_snapshot).then(|| stream_name(url).into()),
            status: Arc::clone(status),
            is_joining,
        });
        if !is_snapshot {
            self.asked_for.borrow_mut().insert(stream_name(url).into());
        }
        (self.on_added)(status);
    }

    /// Whether the stream has a subscription, and each of them is online. One that joins it then does not count until it is online too.
    pub fn is_online(&self, stream: &str) -> bool {
        let stream = stream_name(stream);
        let mut has_any = false;
        for known in self.all.borrow_mut().iter_mut() {
            if !known.status.is_active() || known.stream.as_deref() != Some(stream) {
                continue;
            }
            if known.status.is_online() {
                known.is_joining = false;
                has_any = true;
            } else if !known.is_joining {
                return false;
            }
        }
        has_any
    }

    pub fn is_any_active(&self) -> bool {
        self.all.borrow().iter().any(|known| known.status.is_active())
    }

    /// Whether every subscription is active and online. One that has ended is forgotten.
    pub fn are_all_online(&self) -> bool {
        let mut all = self.all.borrow_mut();
        let is_so = all.iter().all(|known| known.status.is_online());
        if !is_so {
            all.retain(|known| known.status.is_active());
        }
        is_so
    }

    /// Whether any subscription waits for its stream to catch up.
    pub fn is_any_behind(&self) -> bool {
        self.all.borrow().iter().any(|known| known.status.is_active() && !known.status.is_online())
    }
}

/// Some of a client's streams, by name.
pub(crate) struct StreamSet {
    statuses: Statuses,
    names: Vec<String>,
}

impl StreamSet {
    pub fn new(statuses: Statuses) -> Self {
        Self { statuses, names: Vec::new() }
    }

    pub fn extend<T: AsRef<str>>(&mut self, streams: impl IntoIterator<Item = T>) {
        self.names.extend(streams.into_iter().map(|stream| stream.as_ref().to_owned()));
    }

    #[inline]
    pub fn are_online(&self) -> bool {
        self.first_offline().is_none()
    }

    #[inline]
    pub fn first_offline(&self) -> Option<&str> {
        self.names.iter().find(|name| !self.statuses.is_online(name)).map(|name| stream_name(name))
    }

    /// One that has never had a subscription, which may be a typo.
    pub fn first_unknown(&self) -> Option<String> {
        let asked_for = self.statuses.asked_for.borrow();
        self.names.iter().map(|name| stream_name(name)).find(|name| !asked_for.contains(*name)).map(String::from)
    }
}
