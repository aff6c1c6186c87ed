//! A listener that outlives its handles.

use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::url::Settings;

use super::reporter::Reporter;
use super::retry::Retry;
use crate::ffi::{RawConnection, RawListener};

pub(super) struct ListenerSlot {
    pub reporter: Reporter,
    pub url: String,
    handle: Option<RawListener>,
    pub retry: Retry,
    /// Since it was last active.
    failures: u32,
}

impl ListenerSlot {
    pub fn new(url: &str, reporter: Reporter) -> Self {
        Self { reporter, url: url.into(), handle: None, retry: Retry::default(), failures: 0 }
    }

    pub fn maintain(
        &mut self,
        connection: &Rc<RawConnection>,
        now: Instant,
        pause: Duration,
        settings: impl FnOnce() -> String,
    ) {
        if self.retry.is_due(now) && self.handle.is_none() {
            match RawListener::new(connection, &self.url, self.reporter.id, &self.reporter.inbox) {
                Ok(handle) => self.handle = Some(handle),
                Err(failure) => {
                    self.retry = Retry::PausedUntil(now + pause);
                    let help = match Settings(&self.url).get("name") {
                        Some(name) => format!("check its URL, and that nothing else has the name `{name}`"),
                        None => "a listener's URL looks like `p2repl://STREAM`".into(),
                    };
                    return self.reporter.not_made(failure.description, &help);
                }
            }
        }
        let Some(RawListener { object, .. }) = &self.handle else { return };
        match self.retry.keep_open(object, now, pause, settings) {
            Ok(()) if self.retry == Retry::Active => self.failures = 0,
            Ok(()) => {}
            Err(cause) => {
                self.failures = self.failures.saturating_add(1);
                self.reporter.failed(object, cause, self.failures);
            }
        }
    }

    /// Closes it, to be opened again at `next_try`.
    pub fn restart(&mut self, next_try: Instant) {
        if let Some(RawListener { object, .. }) = self.handle.as_ref().filter(|_| self.retry.is_open()) {
            self.retry.close(object, next_try);
            self.reporter.down("it is being reopened");
        }
    }

    /// Gives up the handle, since what it depends on is about to close.
    pub fn release(&mut self, cause: &str) {
        self.handle = None;
        if std::mem::take(&mut self.retry).is_open() {
            self.reporter.down(cause);
        }
    }
}
