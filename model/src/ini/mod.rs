//! Scheme files: text to sections, sections to the model, and the model back to text.

mod check;
mod faults;
mod file;
mod read_index;
mod read_scheme;
mod read_table;
mod sections;
mod syntax;
pub(crate) mod write;

pub use file::SchemeFile;
