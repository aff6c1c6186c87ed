//! Which thread calls, and whether from inside a callback.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, PartialEq)]
pub enum CallContext {
    Program,
    Callback,
    /// The callback of a listener that has not had its OPEN.
    BeforeOpen,
}

thread_local! {
    static CONTEXT: Cell<CallContext> = const { Cell::new(CallContext::Program) };
    /// It ends with its thread.
    static ALIVE: Arc<()> = Arc::new(());
}

impl CallContext {
    pub fn current() -> Self {
        CONTEXT.get()
    }

    /// The earlier context comes back even if a C++ callback throws.
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        struct Restore(CallContext);
        impl Drop for Restore {
            fn drop(&mut self) {
                CONTEXT.set(self.0);
            }
        }
        let _restore = Restore(CONTEXT.replace(self));
        body()
    }
}

/// Which thread is inside a call on an object.
#[derive(Default)]
pub struct ActiveThread(AtomicUsize);

/// Lasts for a call. It is empty for one inside another.
#[derive(Default)]
pub struct CallGuard<'a>(Option<&'a ActiveThread>);

impl ActiveThread {
    /// `None` while another thread is inside.
    pub fn enter(&self) -> Option<CallGuard<'_>> {
        let this_thread = CONTEXT.with(|own| std::ptr::from_ref(own).addr());
        match self.0.compare_exchange(0, this_thread, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => Some(CallGuard(Some(self))),
            Err(active_thread) => (active_thread == this_thread).then(CallGuard::default),
        }
    }
}

impl Drop for CallGuard<'_> {
    fn drop(&mut self) {
        if let Some(active_thread) = self.0 {
            active_thread.0.store(0, Ordering::Release);
        }
    }
}

/// The thread that last processed a connection.
#[derive(Default)]
pub struct OwnerThread(Weak<()>);

impl OwnerThread {
    pub fn this() -> Self {
        Self(ALIVE.try_with(Arc::downgrade).unwrap_or_default())
    }

    /// Whether it is another thread that still runs.
    pub fn is_elsewhere(&self) -> bool {
        self.0.strong_count() > 0 && !self.0.ptr_eq(&Self::this().0)
    }
}
