//! The public reader and writer, whose rows are generated types.

mod reader;
mod writer;

pub use reader::{Event, Reader, Row};
pub use writer::Writer;
