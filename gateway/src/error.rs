//! How a call fails.

use std::sync::{Mutex, MutexGuard, PoisonError};

use schemetool_model::{Diagnostic, Error, Severity};
use schemetool_runtime::cgate::code;

use crate::log;

/// The library's error code. Whatever makes one has logged its cause, if that is not plain from the code.
pub type Result<T = (), E = u32> = std::result::Result<T, E>;

/// Why a feed cannot be played, now or later. Its listener or publisher goes into the ERROR state.
#[derive(Clone, Debug)]
pub struct FeedError(pub String);

/// A line for each cause, so that the last line of a log is one.
impl From<Error> for FeedError {
    fn from(error: Error) -> Self {
        let line = |found: &Diagnostic| {
            let place = match found.location() {
                // A table's message has its own line and column.
                Some(at) if found.message().starts_with("line ") => format!("{}: ", at.file()),
                Some(at) => format!("{}:{}: ", at.file(), at.line()),
                None => String::new(),
            };
            let help = found.help().map(|help| format!("; {help}")).unwrap_or_default();
            format!("{place}{}{help}", found.message())
        };
        let errors = error.diagnostics().iter().filter(|found| found.severity() == Severity::Error);
        Self(errors.map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// Why a listener did not open.
pub enum OpenError {
    /// The call itself fails, with this code.
    Call(u32),
    /// It cannot start where its settings say. Like a fault, this shows as the ERROR state.
    Position(String),
    Feed(FeedError),
}

impl From<u32> for OpenError {
    fn from(code: u32) -> Self {
        Self::Call(code)
    }
}

impl From<FeedError> for OpenError {
    fn from(fault: FeedError) -> Self {
        Self::Feed(fault)
    }
}

impl From<Error> for OpenError {
    fn from(error: Error) -> Self {
        Self::Feed(error.into())
    }
}

impl std::fmt::Display for FeedError {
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

/// A panic is reported by the call in which it happens, and later calls go on.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
