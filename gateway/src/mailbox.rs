//! Replies on their way from a publisher to its listener.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::descriptors::Descriptors;
use crate::outcome::lock;

#[derive(Clone)]
pub struct Reply {
    /// In the publisher's scheme; `usize::MAX` for a table that it lacks.
    pub table: usize,
    pub id: u32,
    pub data: Vec<u8>,
}

pub struct Letter {
    pub user_id: usize,
    /// `None` is a timeout.
    pub reply: Option<Reply>,
}

pub struct Mailbox {
    pub descriptors: Arc<Descriptors>,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    has_listener: bool,
    posts: u64,
    /// By when each is due.
    letters: BTreeMap<(Instant, u64), Letter>,
}

impl Mailbox {
    pub fn new(descriptors: Descriptors) -> Self {
        Self { descriptors: Arc::new(descriptors), inner: Mutex::default() }
    }

    /// Letters are kept only while a listener is there to take them.
    pub fn set_listening(&self, is_listening: bool) {
        let mut inner = lock(&self.inner);
        inner.has_listener = is_listening;
        inner.letters.clear();
    }

    pub fn clear(&self) {
        lock(&self.inner).letters.clear();
    }

    pub fn put(&self, letter: Letter, delay: Duration) {
        let inner = &mut *lock(&self.inner);
        if inner.has_listener {
            inner.posts += 1;
            inner.letters.insert((Instant::now() + delay, inner.posts), letter);
        }
    }

    /// The error is when a letter will be due.
    pub fn take(&self) -> Result<Letter, Option<Instant>> {
        match lock(&self.inner).letters.first_entry() {
            Some(first) if first.key().0 <= Instant::now() => Ok(first.remove()),
            later => Err(later.map(|first| first.key().0)),
        }
    }
}
