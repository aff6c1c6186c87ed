//! Keeps a listener or publisher open.

use std::time::{Duration, Instant};

use schemetool_runtime::cgate::state;

use crate::ffi::RawObject;

/// The state of a listener or publisher, as of the last look at it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Retry {
    /// It is closed, and may be opened at once.
    #[default]
    Due,
    PausedUntil(Instant),
    Opening,
    Active,
}

impl Retry {
    pub fn is_due(self, now: Instant) -> bool {
        match self {
            Self::Due => true,
            Self::PausedUntil(end) => now >= end,
            Self::Opening | Self::Active => false,
        }
    }

    /// Whether it was told to open, and has not been found closed since.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Opening | Self::Active)
    }

    /// The end of a pause that holds now.
    pub fn next_deadline(self, now: Instant) -> Option<Instant> {
        match self {
            Self::PausedUntil(end) if now < end => Some(end),
            _ => None,
        }
    }

    /// Opens it if that is due, and looks at its state. The error is why it is no longer open; a
    /// failure may leave CLOSED as well as ERROR.
    pub fn keep_open(
        &mut self,
        object: &RawObject,
        now: Instant,
        pause: Duration,
        settings: impl FnOnce() -> String,
    ) -> Result<(), String> {
        if self.is_due(now) {
            if let Err(failure) = object.open(&settings()) {
                self.close(object, now + pause);
                return Err(failure.description);
            }
        } else if !self.is_open() {
            return Ok(());
        }
        *self = match object.state() {
            state::ACTIVE => Self::Active,
            state::OPENING => Self::Opening,
            other => {
                self.close(object, now + pause);
                let cause = if other == state::CLOSED { "it was closed" } else { "it went into the ERROR state" };
                return Err(cause.into());
            }
        };
        Ok(())
    }

    pub fn close(&mut self, object: &RawObject, next_try: Instant) {
        object.close();
        *self = Self::PausedUntil(next_try);
    }
}
