//! An offline stand-in for the exchange's client library. It opens no socket: streams and replies
//! come from files. docs/gateway.md describes it.

mod connection;
mod descriptors;
mod environment;
mod ffi;
mod listener;
mod log;
mod message;
mod projection;
mod publisher;
mod registry;
mod replay;
mod resume;
mod subscription;
mod url;

use std::sync::{Mutex, MutexGuard, PoisonError};

use schemetool_runtime::cgate::code;

/// The library's error code. Whatever makes one has logged its cause, if that is not plain from the code.
type Result<T = ()> = std::result::Result<T, u32>;

/// Logs why an argument or a feed cannot be used.
fn invalid(cause: impl std::fmt::Display) -> u32 {
    log::own(&cause.to_string());
    code::INVALID_ARGUMENT
}

fn require_state(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(code::INCORRECT_STATE) }
}

/// No lock is held while the program's callback runs, so the callback may call anything.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
