//! Scheme files: text to sections, sections to the model, and the model back to text.

mod check;
mod comment;
mod faults;
mod file;
mod limits;
mod read_index;
mod read_scheme;
mod read_table;
mod read_values;
mod sections;
pub(crate) mod settings;
mod syntax;
mod values_files;
pub(crate) mod write;

pub use file::SchemeFile;
pub use values_files::ValuesFiles;
