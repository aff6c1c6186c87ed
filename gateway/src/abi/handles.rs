//! Handles are numbers that are never reused, so a stale or made-up one is an error, not a crash.

use std::any::Any;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use schemetool_runtime::cgate::code;

use crate::error::{Result, lock};

/// A pointer to the program, which must not look behind it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(usize);

static OBJECTS: Mutex<BTreeMap<Handle, Arc<dyn Any + Send + Sync>>> = Mutex::new(BTreeMap::new());

impl Handle {
    pub fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        Self(NEXT.fetch_add(16, Ordering::Relaxed))
    }

    pub fn from_pointer(pointer: *mut c_void) -> Self {
        Self(pointer.addr())
    }

    pub fn to_pointer(self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.0)
    }

    pub fn register<T: Any + Send + Sync>(self, object: T) {
        lock(&OBJECTS).insert(self, Arc::new(object));
    }

    pub fn get<T: Any + Send + Sync>(self) -> Result<Arc<T>> {
        lock(&OBJECTS).get(&self).cloned().and_then(|object| object.downcast().ok()).ok_or(code::INVALID_ARGUMENT)
    }

    pub fn unregister(self) {
        lock(&OBJECTS).remove(&self);
    }
}
