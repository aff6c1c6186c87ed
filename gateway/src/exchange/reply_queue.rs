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

pub struct Letter {
    pub user_id: usize,
    /// `None` is a timeout.
    pub reply: Option<Reply>,
}

/// The publisher's state, as its listener cares.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sender {
    #[default]
    Closed,
    Open,
    Destroyed,
}

pub struct Mailbox {
    pub descriptors: Arc<Descriptors>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    sender: Sender,
    has_listener: bool,
    posts: u64,
    /// By when each is due, and then in the order of posting.
    letters: BTreeMap<(i64, u64), (Due, Letter)>,
    /// Requests that were unanswered when their publisher closed.
    cut_off: VecDeque<usize>,
}

impl Mailbox {
    pub fn new(scheme: &Scheme) -> Arc<Self> {
        Arc::new(Self { descriptors: Arc::new(Descriptors::new(scheme)), inner: Mutex::default() })
    }

    pub fn sender(&self) -> Sender {
        lock(&self.inner).sender
    }

    /// Unless it opens, its unanswered requests time out.
    pub fn set_sender(&self, sender: Sender) {
        let inner = &mut *lock(&self.inner);
        inner.sender = sender;
        if sender != Sender::Open {
            let mut unanswered = Vec::from_iter(std::mem::take(&mut inner.letters));
            unanswered.sort_by_key(|&((_, post), _)| post);
            inner.cut_off.extend(unanswered.into_iter().map(|(_, (_, letter))| letter.user_id));
        }
    }

    /// Letters are kept only while a listener is there to take them. It gives the requests that are cut off.
    pub fn set_listening(&self, is_listening: bool) -> Vec<usize> {
        let mut inner = lock(&self.inner);
        inner.has_listener = is_listening;
        inner.letters.clear();
        inner.cut_off.drain(..).collect()
    }

    pub fn put(&self, letter: Letter, due: Due) {
        let inner = &mut *lock(&self.inner);
        if inner.has_listener {
            inner.posts += 1;
            inner.letters.insert((due.rank().0, inner.posts), (due, letter));
        }
    }

    pub fn due(&self) -> Due {
        let inner = lock(&self.inner);
        if !inner.cut_off.is_empty() || inner.sender == Sender::Destroyed {
            return Due::Now;
        }
        inner.letters.first_key_value().map_or(Due::Never, |(_, &(due, _))| due)
    }

    pub fn take(&self) -> Option<Letter> {
        let mut inner = lock(&self.inner);
        let timeout = inner.cut_off.pop_front().map(|user_id| Letter { user_id, reply: None });
        timeout.or_else(|| inner.letters.pop_first().map(|(_, (_, letter))| letter))
    }
}
