//! An offline stand-in for the exchange's client library. It opens no socket: streams and replies
//! come from files. docs/gateway.md describes it.

mod callback;
mod connection;
mod descriptors;
mod environment;
mod feeds;
mod ffi;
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
