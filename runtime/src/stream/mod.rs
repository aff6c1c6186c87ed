//! The rules of replication, for the other crates of this project. It may change.

mod event;
mod position;
mod resume;
mod revisions;

pub use event::{Event, KEEP_ROWS, RESTART, Removal, Row, deletes_row};
pub use position::Position;
pub use resume::{Mode, Resume};
pub use revisions::Revisions;
