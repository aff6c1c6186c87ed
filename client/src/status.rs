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
