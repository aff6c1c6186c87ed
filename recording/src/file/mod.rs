//! The recording file. docs/recording.md has its format.

mod event;
mod frame;
mod position;
mod reader;
mod scan;
mod subscription;
mod writer;

pub(crate) use event::KEEP_ROWS;
pub use event::{Event, RESTART, Row};
pub use frame::Encoder;
pub use position::Position;
pub use reader::Reader;
pub use subscription::Subscription;
pub use writer::Writer;
