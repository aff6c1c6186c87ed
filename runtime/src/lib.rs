//! Rust code that `schemetool` generates needs only this crate. It has the types of fields, and it gives safe
//! access to a Plaza-2 record in any slice of bytes.
//!
//! Each type of a scheme has a Rust type in the record. Some types can also be decoded to a more convenient type:
//!
//! | scheme type | in a record | decoded |
//! | --- | --- | --- |
//! | `i1` … `u8`, `f` | `i8` … `u64`, `f64` | |
//! | `dN.M`, `sN.M` | [`Bcd`] | [`Decimal`] |
//! | `t` | [`Time`] | |
//! | `cN`, `wN` | [`Text`], [`WideText`] | `String` |
//! | `a` | [`Char`] | `char` |
//! | `bN`, `zN` | `[u8; N]`, [`Blob`] | |
//!
//! Generated structs implement [`Message`]. Your own structs can derive [`FromMessage`]. The crate is `no_std`. It
//! uses `alloc`, but reading a record never allocates.
//!
//! The features `serde`, `chrono` and `rust_decimal` add conversions for the crates of the same names. The feature
//! `descriptors` adds the C structs in which the client library describes a scheme, and copies such a description
//! into a [`Layout`].
//!
//! The manual is in `docs/rust.md`, in the project's repository and in the package of the crate `schemetool`.
#![no_std]

extern crate alloc;

#[cfg(target_endian = "big")]
compile_error!("Plaza-2 records are little-endian, and are read in place");

mod aligned;
mod blob;
mod build_error;
#[cfg(feature = "descriptors")]
pub mod cgate;
mod compare;
mod decimal;
mod dynamic;
mod error;
mod field_type;
mod from_field;
mod from_message;
mod generated;
mod interop;
mod layout;
mod member;
mod message;
mod named;
mod nulls;
mod padding;
mod pattern;
mod plain;
pub mod reply_status;
mod request;
pub mod rounding;
#[cfg(feature = "descriptors")]
#[doc(hidden)]
pub mod stream;
mod text;
mod time;
mod value;
mod verify;

use compare::compare_by;

pub use aligned::AlignedBuffer;
pub use blob::Blob;
pub use decimal::{Bcd, Decimal};
pub use error::{Error, ValueError};
pub use field_type::{FieldType, MAX_DECIMAL_DIGITS, MAX_RECORD_SIZE, TypeError};
pub use from_field::FromField;
pub use from_message::{FromMessage, Reader};
pub use layout::{FieldLayout, IndexLayout, Layout, TableLayout, ValueLayout};
pub use message::{Field, Message, StreamRow};
pub use nulls::NullMap;
pub use padding::Padding;
#[doc(hidden)]
pub use pattern::matches_pattern;
pub use plain::Plain;
pub use request::{NoReply, Reply, Request};
pub use text::{Char, Text, WideText};
pub use time::{Time, UtcOffset};
pub use value::{DecimalRef, TextRef, Value};
pub use verify::LayoutError;

/// Includes what `schemetool::Build::write` wrote under this name. Give it a module of its own:
/// `mod trades { schemetool_runtime::include_scheme!("trades"); }`.
#[macro_export]
macro_rules! include_scheme {
    ($name:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".rs"));
    };
}

/// For generated code only. Users keep generated files, so nothing may leave this module.
#[doc(hidden)]
pub mod __private {
    pub use crate::aligned::decode_buffered;
    pub use crate::from_message::{Extent, Source};
    #[cfg(feature = "serde")]
    pub use crate::interop::serde::byte_array;
    pub use crate::member::{Member, Of, Wire, assert_layout, empty, equal, fields, show, show_variant};
    pub use crate::message::{Table, debug, parse, show_record};
    pub use crate::named::{Integer, SharedList, deciding_bits, fit, may_read, narrow, write_flags};
    pub use crate::plain::{assert_filled, from_wire, size_of_field};
    pub use crate::verify::verify;
}
