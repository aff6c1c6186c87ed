//! Recordings of Plaza-2 streams: a [`Reader`] and a [`Writer`], a client's [`Store`], and [exports](Dump).
//!
//! What is hidden from the documentation is for the other crates of this project, and may change.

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
