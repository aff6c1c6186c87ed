//! This crate reads the Moscow Exchange's Plaza-2 data schemes into a typed model, and generates code for their
//! records. The manual is in the folder `docs` of this crate's package.
//!
//! ```
//! use schemetool::{Format, Generator, SchemeFile};
//!
//! let ini = "[dbscheme:Rates]\ntable=rate\n[table:Rates:rate]\nfield=id,i1\nfield=moment,t\n";
//! let scheme = SchemeFile::from_bytes("rates.ini", ini.as_bytes())?.scheme("Rates")?;
//!
//! let table = scheme.table("rate").unwrap();
//! assert_eq!(table.field("moment").unwrap().offset(), 2);
//! assert_eq!(table.size(), 12);
//!
//! let code = Generator::new(Format::Rust).generate(&[scheme])?;
//! assert!(code.contains("pub struct Rate"));
//! # Ok::<(), schemetool::Error>(())
//! ```
//!
//! In a build script, use [`Build`], and depend on this crate with `default-features = false`. The features are:
//!
//! | feature | what it adds |
//! | --- | --- |
//! | `diff` | `Diff`, which compares two releases of a scheme |
//! | `format` | nothing, because generated Rust is always formatted |
//! | `templates` | every output format other than Rust and ini |
//! | `live` | `Live`, which fetches a scheme through the exchange's client library |
//! | `recording` | `Dump`, which exports a recording, and the reader of scheme strings. Together with `live`, it also adds `Live::record` |
//! | `cli` (default) | the program `schemetool`, and all the features above |

mod build_script;
#[cfg(feature = "diff")]
mod diff;
mod generate;
#[cfg(feature = "live")]
mod live;
#[doc(hidden)]
pub mod macro_support;
#[doc(hidden)]
pub mod output;
mod parallel;
mod values;

pub use build_script::Build;
#[cfg(feature = "diff")]
pub use diff::{Change, Diff, Impact};
pub use generate::{Format, Generator};
#[cfg(feature = "live")]
pub use live::{Live, Stage};
#[cfg(all(feature = "live", feature = "recording"))]
pub use live::{Recorded, Until};
pub use schemetool_model::{
    DefaultValue, Diagnostic, Error, ErrorKind, Field, FieldType, Hint, Index, IndexField, Location, MAX_FILE_SIZE,
    NamedValue, Scheme, SchemeFile, Selected, Selection, Severity, Table, ValueList,
};
#[cfg(feature = "recording")]
pub use schemetool_recording::{Dump, DumpFormat};
pub use values::Values;
