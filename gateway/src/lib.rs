//! An offline stand-in for the exchange's client library. It opens no socket: streams and replies
//! come from files. docs/gateway.md describes it.
//!
//! It is a C library, and as [`Gateway`] it also runs inside a Rust program.

mod abi;
mod api;
mod error;
mod exchange;
mod feeds;
mod ffi;
mod listeners;
mod log;
mod objects;
mod options;
mod schedule;
mod services;
mod strict;
mod time;
mod url;

pub use api::{Builder, Gateway};
pub use exchange::sent::Sent;
