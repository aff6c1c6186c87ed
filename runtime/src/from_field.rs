use alloc::string::String;
use alloc::vec::Vec;

use crate::{Bcd, Blob, Char, Decimal, Plain, Text, ValueError, WideText};

/// A type that a field of wire type `Wire` converts to in `#[derive(FromMessage)]`.
///
/// Implement it for your own types to use them there:
///
/// ```
/// use schemetool_runtime::{FromField, ValueError};
///
/// enum Side { Buy, Sell }
///
/// impl FromField<i8> for Side {
///     fn from_field(dir: i8) -> Result<Self, ValueError> {
///         match dir {
///             1 => Ok(Self::Buy),
///             2 => Ok(Self::Sell),
///             _ => Err(ValueError::Syntax { expected: "1 or 2" }),
///         }
///     }
/// }
/// assert!(matches!(Side::from_field(2), Ok(Side::Sell)));
/// ```
pub trait FromField<Wire>: Sized {
    /// The list of named values that the type was generated for.
    #[doc(hidden)]
    const VALUE_LIST: Option<&'static str> = None;

    /// Converts the field.
    ///
    /// # Errors
    /// If it holds no value of this type.
    fn from_field(wire: Wire) -> Result<Self, ValueError>;

    /// What a NULL field gives.
    ///
    /// # Errors
    /// Unless the type can stand for no value, as `Option` can.
    fn from_null() -> Result<Self, ValueError> {
        Err(ValueError::Absent)
    }
}

impl<Wire: Plain> FromField<Wire> for Wire {
    #[inline]
    fn from_field(wire: Wire) -> Result<Self, ValueError> {
        Ok(wire)
    }
}

/// `None` for NULL, and for the all-zero time.
impl<Wire: Plain, T: FromField<Wire>> FromField<Wire> for Option<T> {
    const VALUE_LIST: Option<&'static str> = T::VALUE_LIST;

    #[inline]
    fn from_field(wire: Wire) -> Result<Self, ValueError> {
        if wire.is_absent() { Ok(None) } else { T::from_field(wire).map(Some) }
    }

    fn from_null() -> Result<Self, ValueError> {
        Ok(None)
    }
}

impl<const N: u8, const M: u8, const LEN: usize> FromField<Bcd<N, M, LEN>> for Decimal {
    #[inline]
    fn from_field(wire: Bcd<N, M, LEN>) -> Result<Self, ValueError> {
        wire.to_decimal()
    }
}

impl<const LEN: usize> FromField<Text<LEN>> for String {
    fn from_field(wire: Text<LEN>) -> Result<Self, ValueError> {
        Ok(wire.chars().collect())
    }
}

impl<const LEN: usize> FromField<WideText<LEN>> for String {
    fn from_field(wire: WideText<LEN>) -> Result<Self, ValueError> {
        Ok(wire.chars().collect())
    }
}

impl FromField<Char> for char {
    fn from_field(wire: Char) -> Result<Self, ValueError> {
        Ok(wire.to_char())
    }
}

impl<const N: usize, const CAPACITY: usize> FromField<Blob<N, CAPACITY>> for Vec<u8> {
    fn from_field(wire: Blob<N, CAPACITY>) -> Result<Self, ValueError> {
        wire.data().map(Vec::from)
    }
}
