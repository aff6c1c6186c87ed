use std::sync::Arc;

use super::store::SharedStore;
use crate::status::Status;

/// Dropping it unsubscribes: none of its handlers runs after that, even for the row at hand.
/// Its store is closed at once.
#[derive(Debug)]
#[must_use = "dropping it unsubscribes; keep it, or call `detach`"]
pub struct Subscription {
    status: Arc<Status>,
    store: Option<SharedStore>,
    is_detached: bool,
}

impl Subscription {
    pub(super) fn new(status: Arc<Status>, store: Option<SharedStore>) -> Self {
        Self { status, store, is_detached: false }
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
            if let Some(store) = &self.store {
                store.close();
            }
        }
    }
}
