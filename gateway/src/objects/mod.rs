//! The library's objects, and their states.

pub mod connection;
pub mod delivery;
pub mod environment;
pub mod link;
pub mod listener;
pub mod publisher;
