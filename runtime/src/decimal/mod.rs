//! Decimals: the wire form, the decoded value, its arithmetic, and the digits between them.

mod bcd;
pub(crate) mod codec;
mod division;
pub(crate) mod numeral;
mod operators;
mod value;

pub use bcd::Bcd;
pub use value::Decimal;
