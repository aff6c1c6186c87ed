//! Which thread calls, and whether from inside a callback.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::error::lock;

#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Program,
    Callback,
    /// The callback of a listener that has not had its OPEN.
    BeforeOpen,
}

thread_local! {
    static CONTEXT: Cell<Context> = const { Cell::new(Context::Program) };
    /// It ends with its thread.
    static ALIVE: Arc<()> = Arc::new(());
}

impl Context {
    pub fn current() -> Self {
        CONTEXT.get()
    }

    /// The earlier context comes back even if a C++ callback throws.
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        struct Restore(Context);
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
pub struct Occupant(AtomicUsize);

/// Lasts for a call. It is empty for one inside another.
#[derive(Default)]
pub struct Visit<'a>(Option<&'a Occupant>);

impl Occupant {
    /// `None` while another thread is inside.
    pub fn enter(&self) -> Option<Visit<'_>> {
        let this_thread = CONTEXT.with(|own| std::ptr::from_ref(own).addr());
        match self.0.compare_exchange(0, this_thread, Ordering::Acquire, Ordering::Relaxed) {
            Ok(_) => Some(Visit(Some(self))),
            Err(occupant) => (occupant == this_thread).then(Visit::default),
        }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.0.iter().for_each(|occupant| occupant.0.store(0, Ordering::Release));
    }
}

/// The thread that last processed a connection.
#[derive(Default)]
pub struct Home(Mutex<Weak<()>>);

fn this_thread() -> Weak<()> {
    ALIVE.try_with(Arc::downgrade).unwrap_or_default()
}

impl Home {
    pub fn move_here(&self) {
        *lock(&self.0) = this_thread();
    }

    /// Whether it is another thread that still runs.
    pub fn is_elsewhere(&self) -> bool {
        let home = lock(&self.0);
        home.strong_count() > 0 && !home.ptr_eq(&this_thread())
    }
}
