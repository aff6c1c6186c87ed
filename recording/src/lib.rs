//! Recordings of Plaza-2 streams: the file, the recorder, feed tables and exports.
//!
//! What is hidden from the documentation is for the other crates of this project, and may change.

mod dump;
#[doc(hidden)]
pub mod feed;
#[doc(hidden)]
pub mod file;
mod instant;
mod recorder;
mod sheet_syntax;
#[doc(hidden)]
pub mod summary;

#[doc(hidden)]
pub use dump::json::JsonRecord;
pub use dump::{Dump, DumpFormat};
#[doc(hidden)]
pub use recorder::Recorder;
