//! How a call fails.

use std::sync::{Mutex, MutexGuard, PoisonError};

use schemetool_runtime::cgate::code;

use crate::log;

/// The library's error code. Whatever makes one has logged its cause, if that is not plain from the code.
pub type Result<T = (), E = u32> = std::result::Result<T, E>;

/// Why a feed cannot be played. Its listener or publisher goes into the ERROR state.
#[derive(Clone, Debug)]
pub struct Fault(pub String);

impl From<schemetool_model::Error> for Fault {
    fn from(error: schemetool_model::Error) -> Self {
        Self(error.to_string())
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Logs why an argument cannot be used.
pub fn invalid(cause: impl std::fmt::Display) -> u32 {
    log::own(&cause.to_string());
    code::INVALID_ARGUMENT
}

pub fn require_state(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(code::INCORRECT_STATE) }
}

/// No lock is held while the program's callback runs, so the callback may call anything.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
