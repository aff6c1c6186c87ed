//! The library forbids destroying anything in a callback, and a handler may drop another client.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

thread_local! {
    static IS_PROCESSING: Cell<bool> = const { Cell::new(false) };
    static HAS_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Whether this thread is inside `cg_conn_process`.
pub fn is_in_callback() -> bool {
    IS_PROCESSING.get()
}

/// Runs a call that calls back, and then drops what its callbacks could not.
pub(super) fn calling_back<T>(call: impl FnOnce() -> T) -> T {
    let _scope = CallbackScope { was_processing: IS_PROCESSING.replace(true) };
    call()
}

/// It also ends when an in-process library panics.
struct CallbackScope {
    was_processing: bool,
}

impl Drop for CallbackScope {
    fn drop(&mut self) {
        IS_PROCESSING.set(self.was_processing);
        if !self.was_processing && HAS_POSTPONED.take() {
            _ = POSTPONED.try_with(RefCell::take);
        }
    }
}

/// A value that is never dropped inside a callback.
pub struct DeferredDrop<T: 'static>(Option<Box<T>>);

impl<T> DeferredDrop<T> {
    pub fn new(value: T) -> Self {
        Self(Some(Box::new(value)))
    }
}

impl<T> Deref for DeferredDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl<T> DerefMut for DeferredDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only `drop` takes it")
    }
}

impl<T> Drop for DeferredDrop<T> {
    fn drop(&mut self) {
        if is_in_callback() {
            HAS_POSTPONED.set(true);
            let mut value = self.0.take();
            _ = POSTPONED
                .try_with(|postponed| postponed.borrow_mut().extend(value.take().map(|value| value as Box<dyn Any>)));
            // Only while the thread ends is there nowhere to keep it.
            std::mem::forget(value);
        }
    }
}

#[test]
fn a_panic_in_the_library_ends_the_callback() {
    let value = std::sync::Arc::new(());
    let outcome = std::panic::catch_unwind(|| {
        calling_back(|| {
            drop(DeferredDrop::new(value.clone()));
            std::panic::resume_unwind(Box::new(std::sync::Arc::strong_count(&value)))
        })
    });
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&2usize));
    assert_eq!((is_in_callback(), std::sync::Arc::strong_count(&value)), (false, 1));
}
