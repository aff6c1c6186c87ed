//! The files of streams and services, each stream's log, and places in it.

pub mod catalog;
pub mod first_time;
pub mod position;
pub mod projection;
pub mod resume;
pub mod stream_log;
pub mod view;
