//! This crate reads Plaza-2 data schemes into a typed model. It reads ini files and scheme strings, selects tables
//! and fields, and reports each fault with its place.
//!
//! The crate `schemetool` re-exports this model. The manual is in `docs/scheme-files.md`, in the project's
//! repository and in the package of the crate `schemetool`.
//!
//! Items that are hidden from this documentation are meant for the other crates of this project, and may change.

mod diagnostic;
mod error;
mod from_layout;
mod ini;
mod input;
mod model;
mod scheme_string;
mod selection;
mod suggest;
mod wrap;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use error::{Error, ErrorKind};
pub use ini::SchemeFile;
pub use input::MAX_FILE_SIZE;
pub use model::{DefaultValue, Field, Hint, Index, IndexField, NamedValue, Scheme, Table, ValueList};
pub use schemetool_runtime::FieldType;
pub use selection::{Selected, Selection};

#[doc(hidden)]
pub mod internal {
    pub use crate::diagnostic::{Locator, Quoted};
    pub use crate::from_layout::select_from_layouts;
    pub use crate::ini::ValuesFiles;
    pub use crate::ini::settings::{SettingsFaults, SettingsSection, read_settings};
    pub use crate::ini::write::{default_item, index_value, write_ini};
    pub use crate::input::{Encoding, decode_text, open_file, read_bounded};
    pub use crate::model::{ListUses, is_identifier, list_uses};
    pub use crate::suggest::{did_you_mean, list_names, nearest_or_all, typos};
    pub use crate::wrap::wrap;
}
