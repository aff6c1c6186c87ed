//! The files of streams and services, and places in them.

pub mod catalog;
pub mod position;
pub mod projection;
pub mod resume;
pub mod view;
