//! An offline stand-in for the exchange's client library. It opens no socket: streams and replies
//! come from files. docs/gateway.md describes it.
//!
//! It is a C library, and as [`Gateway`] it also runs inside a Rust program.

mod callback;
mod connection;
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
mod options;
mod outcome;
mod projection;
mod publisher;
mod registry;
mod source;
mod url;

pub use gateway::{Builder, Gateway};
