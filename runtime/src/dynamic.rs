//! Field values to and from text, for a type that is known only at run time.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::Write;
use core::num::IntErrorKind;

use crate::decimal::codec::Shape;
use crate::plain::{bytes_of, from_wire};
use crate::text::{cp1251, until_nul, wide};
use crate::{FieldType, Time, ValueError, blob};

const NO_SUCH_FIELD: ValueError = ValueError::Syntax { expected: "a valid field type and bytes of its size" };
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

    /// Appends the value in `bytes`, a whole field, to `out`, in the form that [`encode`](Self::encode) takes.
    ///
    /// # Errors
    /// If `bytes` is not a value of this type. Nothing is appended then.
    pub fn decode(self, bytes: &[u8], out: &mut String) -> Result<(), ValueError> {
        if self.validate().is_err() || bytes.len() != self.size() {
            return Err(NO_SUCH_FIELD);
        }
        // Writing to a `String` cannot fail.
        match self {
            Self::Signed(size) => {
                let unused = 64 - 8 * size;
                _ = write!(out, "{}", from_wire::<i64>(bytes) << unused >> unused);
            }
            Self::Unsigned(_) => _ = write!(out, "{}", from_wire::<u64>(bytes)),
            Self::Float => match from_wire::<f64>(bytes) {
                plain if plain == 0.0 || (1e-5..1e16).contains(&plain.abs()) => _ = write!(out, "{plain}"),
                extreme => _ = write!(out, "{extreme:e}"),
            },
            Self::Time => out.push_str(from_wire::<Time>(bytes).to_text()?.as_str()),
            Self::Text(_) | Self::Char => out.extend(until_nul(bytes).iter().copied().map(cp1251::decode)),
            Self::WideText(_) => out.extend(wide::decode(bytes.chunks(2).map(from_wire).take_while(|&unit| unit != 0))),
            Self::Bytes(_) => to_hex(bytes, out),
            Self::Blob(length) => to_hex(blob::content(from_wire(bytes), &bytes[4..4 + length as usize])?, out),
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => {
                out.push_str(Shape { digits, scale }.to_text(bytes)?.as_str());
            }
        }
        Ok(())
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

fn to_hex(bytes: &[u8], out: &mut String) {
    out.push_str("0x");
    out.extend(
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|nibble| char::from_digit(nibble.into(), 16)),
    );
}
