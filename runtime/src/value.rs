//! A field's value, for a type that is known only at run time.

use alloc::vec::Vec;
use core::fmt::{self, Write};

use crate::decimal::codec::Shape;
use crate::plain::from_wire;
use crate::text::{cp1251, until_nul, wide};
use crate::{Decimal, FieldType, Time, ValueError, blob};

/// A field's value, borrowed from a record. It prints in the form that [`FieldType::encode`] takes.
///
/// ```
/// use schemetool_runtime::{FieldType, Value};
///
/// assert_eq!(FieldType::Signed(2).value(&[0xfe, 0xff])?, Value::Signed(-2));
/// assert_eq!(FieldType::Decimal(3, 1).value(&[1, 3, 12, 50])?.to_string(), "12.5");
/// # Ok::<(), schemetool_runtime::ValueError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Of `iN`.
    Signed(i64),
    /// Of `uN`.
    Unsigned(u64),
    /// Of `f`.
    Float(f64),
    /// Of `t`: a real time, or [`Time::NONE`].
    Time(Time),
    /// Of `dN.M` and `sN.M`.
    Decimal(DecimalRef<'a>),
    /// Of `cN`, `a` and `wN`.
    Text(TextRef<'a>),
    /// Of `bN` and `zN`.
    Bytes(&'a [u8]),
}

/// A valid decimal of any size, as it lies in a record. Two are equal if their bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecimalRef<'a> {
    shape: Shape,
    bytes: &'a [u8],
}

impl DecimalRef<'_> {
    /// The value, at the field's scale.
    ///
    /// # Errors
    /// Past 128 bits, which takes more than 38 digits.
    pub fn to_decimal(self) -> Result<Decimal, ValueError> {
        let Self { shape, bytes } = self;
        let mantissa = shape.mantissa(bytes).map(i128::from).or_else(|_| shape.wide_mantissa(bytes))?;
        Ok(Decimal::new(mantissa, shape.scale))
    }
}

/// Text as it lies in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextRef<'a> {
    bytes: &'a [u8],
    is_wide: bool,
}

impl<'a> TextRef<'a> {
    /// The bytes before the NUL: Windows-1251, or for `wN` UTF-16.
    #[must_use]
    pub fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }
}

pub(crate) const NO_SUCH_FIELD: ValueError =
    ValueError::Syntax { expected: "a valid field type and bytes of its size" };

impl FieldType {
    /// Of a valid decimal type, and `bytes` of its size.
    #[doc(hidden)]
    #[inline(always)]
    pub fn mantissa(self, bytes: &[u8]) -> Result<i64, ValueError> {
        self.decimal().ok_or(NO_SUCH_FIELD).and_then(|(digits, scale)| Shape { digits, scale }.mantissa(bytes))
    }

    /// The value in `bytes`, a whole field.
    ///
    /// # Errors
    /// If `bytes` is not a value of this type.
    #[inline(always)]
    pub fn value(self, bytes: &[u8]) -> Result<Value<'_>, ValueError> {
        if self.validate().is_err() || bytes.len() != self.size() {
            return Err(NO_SUCH_FIELD);
        }
        Ok(match self {
            Self::Signed(size) => Value::Signed(word(bytes).cast_signed() << (64 - 8 * size) >> (64 - 8 * size)),
            Self::Unsigned(_) => Value::Unsigned(word(bytes)),
            Self::Float => Value::Float(from_wire(bytes)),
            Self::Time => Value::Time(from_wire::<Time>(bytes).validate()?.unwrap_or(Time::NONE)),
            Self::Text(_) | Self::Char => Value::Text(TextRef { bytes: until_nul(bytes), is_wide: false }),
            Self::WideText(_) => {
                Value::Text(TextRef { bytes: until_nul(bytes.as_chunks::<2>().0).as_flattened(), is_wide: true })
            }
            Self::Bytes(_) => Value::Bytes(bytes),
            Self::Blob(length) => Value::Bytes(blob::content(from_wire(bytes), &bytes[4..4 + length as usize])?),
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => {
                let shape = Shape { digits, scale };
                shape.validate(bytes).map(|()| Value::Decimal(DecimalRef { shape, bytes }))?
            }
        })
    }
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    bytes
        .try_into()
        .map_or_else(|_| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), u64::from_le_bytes)
}

impl Value<'_> {
    /// What `Display` prints, as UTF-8. The usual decimals, times and text go with no formatter and no check.
    #[doc(hidden)]
    #[inline(always)]
    pub fn append_to(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Decimal(DecimalRef { shape, bytes }) => shape.spell(bytes, |ascii| out.push(ascii)),
            Self::Time(time) if matches!(time.validate(), Ok(Some(_))) => out.extend_from_slice(&time.spelt()),
            Self::Text(TextRef { bytes, is_wide: false }) if bytes.is_ascii() => out.extend_from_slice(bytes),
            _ => _ = self.write_to(&mut Utf8(out)),
        }
    }

    /// What `Display` prints, without a formatter in between.
    #[doc(hidden)]
    #[inline]
    pub fn write_to(&self, out: &mut impl Write) -> fmt::Result {
        match *self {
            Self::Signed(number) => write!(out, "{number}"),
            Self::Unsigned(number) => write!(out, "{number}"),
            Self::Float(plain) if plain == 0.0 || (1e-5..1e16).contains(&plain.abs()) => write!(out, "{plain}"),
            Self::Float(extreme) => write!(out, "{extreme:e}"),
            Self::Time(time) => match time.to_text() {
                Ok(text) => out.write_str(text.as_str()),
                Err(_) => write!(out, "{time}"),
            },
            Self::Decimal(DecimalRef { shape, bytes }) => out.write_str(shape.valid_to_text(bytes).as_str()),
            Self::Text(TextRef { bytes, is_wide: true }) => {
                wide::decode(bytes.chunks(2).map(from_wire)).try_for_each(|c| out.write_char(c))
            }
            Self::Text(TextRef { bytes, .. }) => {
                bytes.iter().try_for_each(|&byte| out.write_char(cp1251::decode(byte)))
            }
            Self::Bytes(bytes) => {
                out.write_str("0x")?;
                bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
            }
        }
    }
}

struct Utf8<'a>(&'a mut Vec<u8>);

impl Write for Utf8<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}
