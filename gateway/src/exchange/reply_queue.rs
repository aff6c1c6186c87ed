//! Replies on their way from a publisher to its listener.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use schemetool_model::Scheme;

use crate::abi::descriptors::Descriptors;
use crate::error::lock;
use crate::schedule::Due;

pub struct Reply {
    /// The index in the listener's scheme, if that has the table.
    pub table: Option<usize>,
    pub id: u32,
    pub data: Vec<u8>,
}

pub struct QueuedReply {
    pub user_id: usize,
    /// `None` is a timeout.
    pub reply: Option<Reply>,
}

/// Names what was put in a queue.
pub struct Ticket((i64, u64));

/// The publisher's state, as its listener cares.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum PublisherState {
    #[default]
    Closed,
    Open,
    Destroyed,
}

/// Where a connection's listeners find their replies.
pub enum ReplyQueues {
    /// By the name of their publisher.
    ByPublisher(HashMap<String, Arc<ReplyQueue>>),
    /// On a `p2sys` connection, what the router says.
    System(Arc<ReplyQueue>),
}

impl ReplyQueues {
    pub fn of(&self, publisher: &str) -> Option<&Arc<ReplyQueue>> {
        match self {
            Self::ByPublisher(queues) => queues.get(publisher),
            Self::System(_) => None,
        }
    }

    pub fn system(&self) -> Option<&Arc<ReplyQueue>> {
        match self {
            Self::ByPublisher(_) => None,
            Self::System(queue) => Some(queue),
        }
    }
}

/// A publisher and its listener share it, and either may outlive the other.
pub struct ReplyQueue {
    pub descriptors: Arc<Descriptors>,
    content: Mutex<Content>,
    /// Whether nothing was due at the last look, and nothing has changed since. It is asked after every step of a market.
    is_idle: AtomicBool,
}

#[derive(Default)]
struct Content {
    publisher: PublisherState,
    has_listener: bool,
    posts: u64,
    /// By when each is due, and then in the order of posting.
    replies: BTreeMap<(i64, u64), (Due, QueuedReply)>,
    /// Requests that were unanswered when their publisher closed.
    cut_off: VecDeque<usize>,
}

impl ReplyQueue {
    pub fn new(scheme: &Scheme) -> Arc<Self> {
        Arc::new(Self {
            descriptors: Arc::new(Descriptors::new(scheme)),
            content: Mutex::default(),
            is_idle: AtomicBool::new(false),
        })
    }

    fn change(&self) -> MutexGuard<'_, Content> {
        let content = lock(&self.content);
        self.is_idle.store(false, Relaxed);
        content
    }

    pub fn publisher_state(&self) -> PublisherState {
        lock(&self.content).publisher
    }

    /// Unless it opens, its unanswered requests time out.
    pub fn set_publisher_state(&self, state: PublisherState) {
        let content = &mut *self.change();
        content.publisher = state;
        if state != PublisherState::Open {
            let mut unanswered = Vec::from_iter(std::mem::take(&mut content.replies));
            unanswered.sort_by_key(|&((_, post), _)| post);
            content.cut_off.extend(unanswered.into_iter().map(|(_, (_, queued))| queued.user_id));
        }
    }

    /// Replies are kept only while a listener is there to take them. It gives the requests that are cut off.
    pub fn set_listening(&self, is_listening: bool) -> Vec<usize> {
        let mut content = lock(&self.content);
        content.has_listener = is_listening;
        content.replies.clear();
        content.cut_off.drain(..).collect()
    }

    pub fn put(&self, reply: QueuedReply, due: Due) -> Ticket {
        let content = &mut *self.change();
        content.posts += 1;
        let key = (due.rank(0).0, content.posts);
        if content.has_listener {
            content.replies.insert(key, (due, reply));
        }
        Ticket(key)
    }

    /// Puts a reply in the place of a timeout, unless that has come or would come first.
    pub fn replace(&self, Ticket(key @ (timeout, post)): Ticket, reply: Reply, due: Due) {
        let content = &mut *self.change();
        if due.rank(0).0 <= timeout
            && let Some((_, queued)) = content.replies.remove(&key)
        {
            content.replies.insert((due.rank(0).0, post), (due, QueuedReply { reply: Some(reply), ..queued }));
        }
    }

    pub fn due(&self) -> Due {
        if self.is_idle.load(Relaxed) {
            return Due::Never;
        }
        let content = lock(&self.content);
        if !content.cut_off.is_empty() || content.publisher == PublisherState::Destroyed {
            return Due::Now;
        }
        self.is_idle.store(content.replies.is_empty(), Relaxed);
        content.replies.first_key_value().map_or(Due::Never, |(_, &(due, _))| due)
    }

    pub fn take(&self) -> Option<QueuedReply> {
        let mut content = lock(&self.content);
        match content.cut_off.pop_front() {
            Some(user_id) => Some(QueuedReply { user_id, reply: None }),
            None => content.replies.pop_first().map(|(_, (_, queued))| queued),
        }
    }
}
