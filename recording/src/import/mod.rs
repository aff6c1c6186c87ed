//! Other formats, turned into recordings. docs/import.md has the rules.

mod files;
pub mod qscalp;
mod table;

pub use files::{Input, Output};
pub use table::import_table;
