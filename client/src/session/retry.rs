//! Keeps a listener or publisher open.

use std::time::{Duration, Instant};

use schemetool_runtime::cgate::state;

use crate::ffi::RawObject;

#[derive(Default)]
pub(super) struct Retry {
    /// Whether it was told to open, and has not been found closed since.
    pub is_open: bool,
    /// `None` is at once.
    pub next_try: Option<Instant>,
}

impl Retry {
    pub fn is_due(&self, now: Instant) -> bool {
        !self.is_open && self.next_try.is_none_or(|next_try| now >= next_try)
    }

    /// Opens it if that is due, and gives its state. The error is why it is no longer open; a
    /// failure may leave CLOSED as well as ERROR.
    pub fn keep_open(
        &mut self,
        object: &RawObject,
        now: Instant,
        pause: Duration,
        settings: impl FnOnce() -> String,
    ) -> Result<u32, String> {
        if self.is_due(now) {
            self.is_open = true;
            object
                .open(&settings())
                .map_err(|failure| failure.description)
                .inspect_err(|_| self.close(object, pause))?;
        }
        let cause = match self.is_open.then(|| object.state()) {
            None => return Ok(state::CLOSED),
            Some(state @ (state::ACTIVE | state::OPENING)) => return Ok(state),
            Some(state::CLOSED) => "it was closed",
            Some(_) => "it went into the ERROR state",
        };
        self.close(object, pause);
        Err(cause.into())
    }

    pub fn close(&mut self, object: &RawObject, pause: Duration) {
        object.close();
        self.is_open = false;
        self.next_try = Some(Instant::now() + pause);
    }
}
