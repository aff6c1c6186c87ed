//! When a message is due, and which goes next.

mod clock;
mod due;

pub use clock::{Clock, Idle, Outage};
pub use due::{Due, UNDATED};
