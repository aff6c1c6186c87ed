//! A publisher and the listener for its replies, which outlive their handles.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::listener::ListenerSlot;
use super::retry::Retry;
use crate::clock;
use crate::event::LASTING_FAILURES;
use crate::ffi::{RawConnection, RawPublisher};

/// How long streams wait for a publisher, so that their first rows find it ready.
const HEAD_START: Duration = Duration::from_secs(1);

/// Where handlers find the publisher's handle, while it has one.
pub(crate) type SharedPublisher = Rc<RefCell<Option<RawPublisher>>>;

pub(super) struct PublisherSlot {
    url: String,
    raw: SharedPublisher,
    retry: Retry,
    pub replies: ListenerSlot,
    /// On this connection.
    first_try: Option<Instant>,
    /// Since it was last active.
    failures: u32,
}

impl PublisherSlot {
    pub fn new(url: &str, raw: SharedPublisher, replies: ListenerSlot) -> Self {
        Self { url: url.into(), raw, retry: Retry::default(), replies, first_try: None, failures: 0 }
    }

    pub fn holds_up_streams(&self, now: Instant) -> bool {
        self.replies.retry != Retry::Active && self.first_try.is_none_or(|first_try| now < first_try + HEAD_START)
    }

    /// When a pause or the head start ends.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let head_start = self.first_try.filter(|_| self.holds_up_streams(now)).map(|first_try| first_try + HEAD_START);
        clock::earliest([head_start, self.retry.next_deadline(now), self.replies.retry.next_deadline(now)])
    }

    /// The listener is made and opened only while the publisher is active.
    pub fn maintain(&mut self, connection: &Rc<RawConnection>, now: Instant, pause: Duration) {
        self.first_try.get_or_insert(now);
        let raw = &mut *self.raw.borrow_mut();
        if self.retry.is_due(now) && raw.is_none() {
            match RawPublisher::new(connection, &self.url) {
                Ok(handle) => *raw = Some(handle),
                Err(failure) => {
                    self.retry = Retry::PausedUntil(now + pause);
                    return self.replies.reporter.not_made(failure.description, "check its URL and its scheme");
                }
            }
        }
        let Some(RawPublisher { object, .. }) = raw else { return };
        match self.retry.keep_open(object, now, pause, String::new) {
            Ok(()) if self.retry == Retry::Active => {
                self.failures = 0;
                self.replies.maintain(connection, now, pause, String::new);
            }
            Ok(()) => {}
            Err(cause) => {
                self.replies.release(&cause);
                self.failures = self.failures.saturating_add(1);
                self.replies.reporter.failed(object, cause, self.failures);
                if self.failures.is_multiple_of(LASTING_FAILURES) {
                    // The exchange advises making anew a publisher that stays failed.
                    *raw = None;
                }
            }
        }
    }

    /// Gives up both handles, since the connection is about to close.
    pub fn release(&mut self, cause: &str) {
        let publisher = self.raw.take();
        if let Some(publisher) = &publisher {
            publisher.object.close();
        }
        self.replies.release(cause);
        self.retry = Retry::default();
        self.first_try = None;
    }
}

/// The shared publisher may live on in a user's handle.
impl Drop for PublisherSlot {
    fn drop(&mut self) {
        self.release("it was closed");
    }
}
