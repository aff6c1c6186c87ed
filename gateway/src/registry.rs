//! Handles are numbers that are never reused, so a stale or made-up one is an error, not a crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::code;

use crate::{Result, lock};

/// A pointer to the program, which must not look behind it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(usize);

static OBJECTS: Mutex<BTreeMap<Handle, Arc<dyn Any + Send + Sync>>> = Mutex::new(BTreeMap::new());

impl Handle {
    pub fn register<T: Any + Send + Sync>(make: impl FnOnce(Self) -> T) -> Arc<T> {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = Self(NEXT.fetch_add(16, Ordering::Relaxed));
        let object = Arc::new(make(handle));
        lock(&OBJECTS).insert(handle, object.clone());
        object
    }

    pub fn get<T: Any + Send + Sync>(self) -> Result<Arc<T>> {
        lock(&OBJECTS).get(&self).cloned().and_then(|object| object.downcast().ok()).ok_or(code::INVALID_ARGUMENT)
    }

    pub fn unregister(self) {
        lock(&OBJECTS).remove(&self);
    }
}
