use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a subscription shares with its handle and its replicas.
#[derive(Debug, Default)]
pub(crate) struct Status {
    has_ended: AtomicBool,
    is_online: AtomicBool,
}

impl Status {
    #[inline]
    pub fn is_active(&self) -> bool {
        !self.has_ended.load(Ordering::Relaxed)
    }

    pub fn is_online(&self) -> bool {
        self.is_active() && self.is_online.load(Ordering::Relaxed)
    }

    /// Gives what it was.
    pub fn set_online(&self, is_online: bool) -> bool {
        self.is_online.swap(is_online, Ordering::Relaxed)
    }

    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }
}

/// Dropping it unsubscribes: none of its handlers runs after that, even for the row at hand.
#[derive(Debug)]
#[must_use = "dropping it unsubscribes; keep it, or call `detach`"]
pub struct Subscription {
    status: Arc<Status>,
    is_detached: bool,
}

impl Subscription {
    pub(super) fn new(status: Arc<Status>) -> Self {
        Self { status, is_detached: false }
    }

    /// Lets it run for as long as the client does.
    pub fn detach(mut self) {
        self.is_detached = true;
    }

    /// False once an error has stopped it, its snapshot request is over, or the client is gone.
    pub fn is_active(&self) -> bool {
        self.status.is_active()
    }

    /// Whether its stream is open, and past the snapshot.
    pub fn is_online(&self) -> bool {
        self.status.is_online()
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if !self.is_detached {
            self.status.end();
        }
    }
}
