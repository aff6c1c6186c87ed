//! Recordings of streams: the file, and printing what is in it. docs/recording.md has the format.

mod dump;
pub(crate) mod event;
pub(crate) mod frame;
pub(crate) mod json;
mod latest;
mod plain;
pub(crate) mod position;
pub(crate) mod reader;
mod scan;
#[cfg(feature = "live")]
pub(crate) mod subscription;
mod tsv;
#[cfg(feature = "live")]
pub(crate) mod writer;

pub use dump::{Dump, DumpFormat};
