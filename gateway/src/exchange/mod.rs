//! What outlasts a connection.

pub mod flood_control;
pub mod memory;
pub mod reply_queue;
