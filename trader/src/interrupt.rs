//! Ctrl-C, and the system's request to end.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED_STATUS: i32 = 130;

/// While one lives, the first Ctrl-C only asks traders to stop. Any other ends the program.
pub struct InterruptGuard(());

impl InterruptGuard {
    pub fn new() -> Self {
        static INSTALLED: Once = Once::new();
        RUNNING.fetch_add(1, Relaxed);
        INSTALLED.call_once(|| {
            // It fails if the program has a handler of its own, which then stays.
            _ = ctrlc::set_handler(|| {
                if IS_INTERRUPTED.swap(true, Relaxed) || RUNNING.load(Relaxed) == 0 {
                    std::process::exit(INTERRUPTED_STATUS);
                }
            });
        });
        Self(())
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Relaxed);
    }
}

#[inline]
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Relaxed)
}
