//! When a message is due.

pub mod clock;
