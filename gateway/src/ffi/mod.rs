//! The library's C functions.
//!
//! Each trusts its caller as the real library does: a pointer is null, which is an error, or is
//! valid for what the interface says it is.
#![allow(unsafe_code)]

mod arguments;
mod embedded;
mod functions;
#[cfg(feature = "c-library")]
mod log;
mod outgoing;
#[cfg(feature = "c-library")]
mod process;
#[cfg(feature = "c-library")]
mod values;

pub use self::embedded::InProcess;
