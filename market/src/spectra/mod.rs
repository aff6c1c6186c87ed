//! SPECTRA's streams, tables and fields. Layouts change with every release, so everything is bound by name.

mod binding;
pub mod commands;
pub mod messages;
mod names;
pub mod own;
pub mod read;
mod record;
pub mod report;
pub mod streams;
pub mod tables;
pub mod write;
mod writer;

pub use binding::{Binding, TableSpec};
pub use names::Name;
pub use record::Record;
pub use writer::Writer;
