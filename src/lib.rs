//! Reads the Moscow Exchange's Plaza-2 data schemes into a typed model, and generates code for
//! their records.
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
//! In a build script, use [`Build`] with `default-features = false`.
//!
//! | feature | what it adds |
//! | --- | --- |
//! | `diff` | `Diff`, which compares two releases of a scheme |
//! | `format` | nothing: Rust is always laid out for reading |
//! | `templates` | every output other than Rust and ini |
//! | `live` | `Live`, which fetches a scheme through the exchange's client library |
//! | `recording` | `Dump`, reading a scheme string, and with `live` also `Live::record` |
//! | `cli` (default) | the binary, and all of the above |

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
