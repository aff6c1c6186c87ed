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
//! | `format` | Rust laid out for reading |
//! | `templates` | every output other than Rust and ini |
//! | `live` | `Live`, which fetches a scheme through the exchange's client library |
//! | `recording` | `Dump`, reading a scheme string, and with `live` also `Live::record` |
//! | `cli` (default) | the binary, and all of the above |

mod build_script;
mod diagnostic;
#[cfg(feature = "diff")]
mod diff;
#[cfg(feature = "recording")]
mod feed;
#[cfg(feature = "recording")]
#[doc(hidden)]
pub mod gateway_support;
mod generate;
mod ini;
mod input;
#[cfg(feature = "live")]
mod live;
#[doc(hidden)]
pub mod macro_support;
mod model;
mod parallel;
#[cfg(feature = "recording")]
mod recording;
mod scheme_string;
mod selection;
mod suggest;

pub use build_script::Build;
pub use diagnostic::{Diagnostic, Error, Location, Severity};
#[cfg(feature = "diff")]
pub use diff::{Change, Diff, Impact};
pub use generate::{Format, Generator};
pub use ini::{SchemeFile, Selected};
pub use input::MAX_FILE_SIZE;
#[cfg(feature = "live")]
pub use live::{Live, Stage};
#[cfg(all(feature = "live", feature = "recording"))]
pub use live::{Recorded, Until};
pub use model::{DefaultValue, Field, Hint, Index, IndexField, Scheme, Table};
#[cfg(feature = "recording")]
pub use recording::{Dump, DumpFormat};
pub use schemetool_runtime::FieldType;
pub use selection::Selection;
