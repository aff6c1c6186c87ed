//! The exchange's CGate client library, behind a safe interface.
//!
//! What is hidden from the documentation is for the other crates of this project, and may change.

mod cursor;
mod error;
mod ffi;
mod session;
mod settings;
mod signal;

pub use error::{Error, ErrorKind};
pub use ffi::Library;
pub use signal::LinkEvent;

#[doc(hidden)]
pub mod internal {
    pub use crate::cursor::{Change, Cursor};
    pub use crate::ffi::Embedded;
    pub use crate::session::{Observer, Session};
    pub use crate::settings::Settings;
    pub use crate::signal::{Kept, ListenerId, Signal};
}
