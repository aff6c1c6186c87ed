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
    /// Where on the stack that context was entered.
    static ENTERED_AT: Cell<usize> = const { Cell::new(0) };
    /// It ends with its thread.
    static ALIVE: Arc<()> = Arc::new(());
}

#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

impl CallContext {
    /// Starts a call of the library. `longjmp`, by which Free Pascal raises exceptions, leaves a callback
    /// and restores nothing. That shows, since the stack grows down and a call from a callback is further down.
    #[inline(always)]
    pub fn notice_jump() {
        if CONTEXT.get() != Self::Program && stack_position() >= ENTERED_AT.get() {
            CONTEXT.set(Self::Program);
        }
    }

    pub fn current() -> Self {
        CONTEXT.get()
    }

    /// The earlier context comes back even if a C++ callback throws.
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        struct Restore(CallContext, usize);
        impl Drop for Restore {
            fn drop(&mut self) {
                CONTEXT.set(self.0);
                ENTERED_AT.set(self.1);
            }
        }
        let _restore = Restore(CONTEXT.replace(self), ENTERED_AT.replace(stack_position()));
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
            Err(other) if other != this_thread => None,
            // A jump out of a callback has left it entered.
            Err(_) if CallContext::current() == CallContext::Program => Some(CallGuard(Some(self))),
            Err(_) => Some(CallGuard::default()),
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
