//! Decimals: the wire form, the decoded value, and the digits between them.

mod bcd;
pub(crate) mod codec;
pub(crate) mod numeral;
mod value;

pub use bcd::Bcd;
pub use value::Decimal;
