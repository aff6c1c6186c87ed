//! What keeps a subscription's stream across a restart. The crate `schemetool-recording` has the file.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemetool_runtime::Layout;
use schemetool_runtime::stream::{Event, Position};

use super::resume::Change;
use super::resume::duplicates::StoredTail;
use crate::clock::Clock;
use crate::error::StoreError;

/// Where a subscription is stored. `schemetool_recording::Store` converts into it.
pub struct Backing(pub(crate) Box<dyn StreamStore>);

impl Backing {
    #[doc(hidden)]
    pub fn new(store: impl StreamStore + 'static) -> Self {
        Self(Box::new(store))
    }
}

impl fmt::Debug for Backing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Backing").finish_non_exhaustive()
    }
}

/// A store that its subscription's handle can close, from any thread. A clone is the same store.
#[derive(Clone)]
pub(super) struct SharedStore(Arc<Mutex<Option<Box<dyn StreamStore>>>>);

impl SharedStore {
    pub fn new(backing: Backing) -> Self {
        Self(Arc::new(Mutex::new(Some(backing.0))))
    }

    /// `None` once it is closed. No handler may run meanwhile, since one may drop the subscription.
    pub fn lock(&self) -> MutexGuard<'_, Option<Box<dyn StreamStore>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the file at its last commit, and unlocks it.
    pub fn close(&self) {
        *self.lock() = None;
    }
}

impl fmt::Debug for SharedStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SharedStore").finish_non_exhaustive()
    }
}

/// What a store has kept.
pub enum StoredEntry<'a> {
    /// The scheme of what follows.
    Scheme(Layout),
    /// A committed event.
    Event(Event<'a>),
    /// Anything may have happened here. A store that has one starts anew.
    Gap,
}

/// A stream's changes on disk.
pub trait StreamStore: Send {
    /// The clock by which it dates what arrives. It is given before `restore`.
    fn set_clock(&mut self, clock: Clock);

    /// Shows what it has of the listener at `url`, and gives where that ends.
    fn restore(&mut self, url: &str, show: &mut dyn FnMut(StoredEntry<'_>)) -> Result<Position, StoreError>;

    /// What it has after the first place with this life and these revisions. A failure comes from the next `apply`.
    fn stored_after(&mut self, life: Option<u32>, revisions: &BTreeMap<String, i64>) -> Option<StoredTail>;

    /// Once it returns from a commit, the transaction outlasts the process.
    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError>;
}
