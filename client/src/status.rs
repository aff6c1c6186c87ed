//! What a subscription shares with its handle and its replicas, which may be on other threads.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

#[repr(u8)]
enum SubscriptionState {
    Offline,
    Online,
    /// No state follows it.
    Ended,
}

#[derive(Debug)]
pub(crate) struct Status(AtomicU8);

impl Default for Status {
    fn default() -> Self {
        Self(AtomicU8::new(SubscriptionState::Offline as u8))
    }
}

impl Status {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.0.load(Relaxed) != SubscriptionState::Ended as u8
    }

    pub fn is_online(&self) -> bool {
        self.0.load(Relaxed) == SubscriptionState::Online as u8
    }

    pub fn go_online(&self) {
        self.change(SubscriptionState::Offline, SubscriptionState::Online);
    }

    /// Tells whether it was online.
    pub fn go_offline(&self) -> bool {
        self.change(SubscriptionState::Online, SubscriptionState::Offline)
    }

    pub fn end(&self) {
        self.0.store(SubscriptionState::Ended as u8, Relaxed);
    }

    fn change(&self, from: SubscriptionState, to: SubscriptionState) -> bool {
        self.0.compare_exchange(from as u8, to as u8, Relaxed, Relaxed).is_ok()
    }
}
