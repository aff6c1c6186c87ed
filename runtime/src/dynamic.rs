//! Field values to and from text, for a type that is known only at run time.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::num::IntErrorKind;

use crate::decimal::codec::Shape;
use crate::plain::bytes_of;
use crate::text::{cp1251, wide};
use crate::value::NO_SUCH_FIELD;
use crate::{Decimal, FieldType, Time, ValueError, blob};

const HEX: ValueError = ValueError::Syntax { expected: "bytes in hex, such as 0x01ff" };

impl FieldType {
    /// Encodes a value given as text. The result is the start of the field: the rest of it is zero.
    ///
    /// Times are ISO 8601, and bytes are `0x` and hex.
    ///
    /// ```
    /// use schemetool_runtime::FieldType;
    ///
    /// assert_eq!(FieldType::Signed(2).encode("-2")?, [0xfe, 0xff]);
    /// assert_eq!(FieldType::Text(20).encode("ok")?, b"ok");
    /// # Ok::<(), schemetool_runtime::ValueError>(())
    /// ```
    ///
    /// # Errors
    /// If `text` is not a value of this type.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, ValueError> {
        match self.validate().map_err(|_| NO_SUCH_FIELD)? {
            Self::Signed(size) => integer(text, size, -1 << (8 * size - 1)),
            Self::Unsigned(size) => integer(text, size, 0),
            Self::Float => {
                let value: f64 = text.parse().map_err(|_| ValueError::Syntax { expected: "a number" })?;
                let overflowed = value.is_infinite() && text.bytes().any(|byte| byte.is_ascii_digit());
                if overflowed { Err(ValueError::Overflow) } else { Ok(value.to_le_bytes().into()) }
            }
            Self::Time => Ok(bytes_of(&text.parse::<Time>()?).into()),
            Self::Text(length) => cp1251::encode_all(text, length as usize)?.collect(),
            Self::Char => cp1251::encode_all(text, 1)?.collect(),
            Self::WideText(length) => Ok(wide::encode(text, length as usize)?.flat_map(u16::to_le_bytes).collect()),
            Self::Bytes(length) => {
                let data = from_hex(text)?;
                blob::encode_length(data.len(), length as usize).map(|_| data)
            }
            Self::Blob(length) => {
                let data = from_hex(text)?;
                Ok([&blob::encode_length(data.len(), length as usize)?[..], &data].concat())
            }
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => {
                let mut bytes = vec![0; self.size()];
                Shape { digits, scale }.encode_text(text, &mut bytes).map(|()| bytes)
            }
        }
    }

    /// Fills a whole field of a valid decimal type.
    #[doc(hidden)]
    #[inline(always)]
    pub fn write_decimal(self, value: Decimal, field: &mut [u8]) -> Result<(), ValueError> {
        let (digits, scale) = self.decimal().ok_or(NO_SUCH_FIELD)?;
        Shape { digits, scale }.encode_mantissa(value.mantissa(), value.scale(), field)
    }

    /// Appends the value in `bytes`, a whole field, to `out`, in the form that [`encode`](Self::encode) takes.
    ///
    /// # Errors
    /// If `bytes` is not a value of this type. Nothing is appended then.
    pub fn decode(self, bytes: &[u8], out: &mut String) -> Result<(), ValueError> {
        // Writing to a `String` cannot fail.
        self.value(bytes).map(|value| _ = value.write_to(out))
    }
}

fn integer(text: &str, size: u8, min: i128) -> Result<Vec<u8>, ValueError> {
    let value = text.parse::<i128>().map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => ValueError::Overflow,
        _ => ValueError::Syntax { expected: "a whole number" },
    })?;
    let in_range = (min..min + (1 << (8 * size))).contains(&value);
    if in_range { Ok(value.to_le_bytes()[..size.into()].into()) } else { Err(ValueError::Overflow) }
}

fn from_hex(text: &str) -> Result<Vec<u8>, ValueError> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).ok_or(HEX)?;
    let nibble = |digit: Option<&u8>| digit.and_then(|&digit| char::from(digit).to_digit(16)).ok_or(HEX);
    digits.as_bytes().chunks(2).map(|pair| Ok((nibble(pair.first())? * 16 + nibble(pair.get(1))?) as u8)).collect()
}
