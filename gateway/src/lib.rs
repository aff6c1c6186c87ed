//! An offline stand-in for the exchange's client library. It opens no socket: streams and replies
//! come from files. docs/gateway.md describes it.
//!
//! It is a C library, and as [`Gateway`] it also runs inside a Rust program.

mod callback;
mod clock;
mod connection;
mod delivery;
mod descriptors;
mod environment;
mod feeds;
mod ffi;
mod gateway;
mod kinds;
mod link;
mod listener;
mod log;
mod mailbox;
mod memory;
mod options;
mod outcome;
mod projection;
mod publisher;
mod registry;
mod rules;
mod sent;
mod services;
mod source;
mod tally;
mod threads;
mod url;

pub use gateway::{Builder, Gateway};
pub use sent::Sent;
