//! When a message is due, and which goes next.

mod clock;
mod due;
mod virtual_time;

pub use clock::{Clock, Idle, Outage, Speed};
pub use due::{Due, UNDATED};
