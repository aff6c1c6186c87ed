//! A recording is a file that holds the events of one Plaza-2 stream. This crate reads and writes recordings.
//!
//! [`Reader`] reads a recording, and [`Writer`] writes one. [`Store`] keeps a client's stream on disk between runs.
//! [`Dump`] exports the rows of a recording to other formats.
//!
//! The manual is in `docs/recording.md` and `docs/exports.md`, in the project's repository and in the package of
//! the crate `schemetool`.
//!
//! Items that are hidden from this documentation are meant for the other crates of this project, and may change.

mod dump;
#[doc(hidden)]
pub mod feed;
#[doc(hidden)]
pub mod file;
#[cfg(feature = "import")]
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod instant;
mod recorder;
mod revisions;
mod sheet_syntax;
mod store;
#[doc(hidden)]
pub mod summary;
mod typed;

#[doc(hidden)]
pub use dump::json::JsonRecord;
pub use dump::{Dump, DumpFormat};
#[doc(hidden)]
pub use recorder::{Recorder, clock::ArrivalClock};
pub use schemetool_model::{Diagnostic, Error, ErrorKind, Field, Scheme, Table};
pub use store::Store;
pub use typed::{Event, Reader, Row, Writer};
