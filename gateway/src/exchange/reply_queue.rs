//! Replies on their way from a publisher to its listener.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use schemetool_model::Scheme;

use crate::abi::descriptors::Descriptors;
use crate::error::lock;
use crate::schedule::clock::Due;

pub struct Reply {
    /// In the listener's scheme; `usize::MAX` for a table that it lacks.
    pub table: usize,
    pub id: u32,
    pub data: Vec<u8>,
}

pub struct QueuedReply {
    pub user_id: usize,
    /// `None` is a timeout.
    pub reply: Option<Reply>,
}

/// The publisher's state, as its listener cares.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PublisherState {
    #[default]
    Closed,
    Open,
    Destroyed,
}

pub struct ReplyQueue {
    pub descriptors: Arc<Descriptors>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    publisher_state: PublisherState,
    has_listener: bool,
    posts: u64,
    /// By when each is due, and then in the order of posting.
    waiting: BTreeMap<(i64, u64), (Due, QueuedReply)>,
    /// Requests that were unanswered when their publisher closed.
    cut_off: VecDeque<usize>,
}

impl ReplyQueue {
    pub fn new(scheme: &Scheme) -> Arc<Self> {
        Arc::new(Self { descriptors: Arc::new(Descriptors::new(scheme)), inner: Mutex::default() })
    }

    pub fn publisher_state(&self) -> PublisherState {
        lock(&self.inner).publisher_state
    }

    /// Unless it opens, its unanswered requests time out.
    pub fn set_publisher_state(&self, publisher_state: PublisherState) {
        let inner = &mut *lock(&self.inner);
        inner.publisher_state = publisher_state;
        if publisher_state != PublisherState::Open {
            let mut unanswered = Vec::from_iter(std::mem::take(&mut inner.waiting));
            unanswered.sort_by_key(|&((_, post), _)| post);
            inner.cut_off.extend(unanswered.into_iter().map(|(_, (_, queued))| queued.user_id));
        }
    }

    /// Letters are kept only while a listener is there to take them. It gives the requests that are cut off.
    pub fn set_listening(&self, is_listening: bool) -> Vec<usize> {
        let mut inner = lock(&self.inner);
        inner.has_listener = is_listening;
        inner.waiting.clear();
        inner.cut_off.drain(..).collect()
    }

    pub fn put(&self, queued: QueuedReply, due: Due) {
        let inner = &mut *lock(&self.inner);
        if inner.has_listener {
            inner.posts += 1;
            inner.waiting.insert((due.rank().0, inner.posts), (due, queued));
        }
    }

    pub fn due(&self) -> Due {
        let inner = lock(&self.inner);
        if !inner.cut_off.is_empty() || inner.publisher_state == PublisherState::Destroyed {
            return Due::Now;
        }
        inner.waiting.first_key_value().map_or(Due::Never, |(_, &(due, _))| due)
    }

    pub fn take(&self) -> Option<QueuedReply> {
        let mut inner = lock(&self.inner);
        let timeout = inner.cut_off.pop_front().map(|user_id| QueuedReply { user_id, reply: None });
        timeout.or_else(|| inner.waiting.pop_first().map(|(_, (_, queued))| queued))
    }
}
