//! A field's value, for a type that is known only at run time.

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

/// Prints the decoded characters.
impl fmt::Display for TextRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&alloc::format!("{}", Value::Text(*self)))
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
        self.with_value(bytes, core::convert::identity)
    }

    /// Enough bytes for [`Value::spell`] to print any value of this type.
    #[doc(hidden)]
    #[must_use]
    pub const fn room_for_text(self) -> usize {
        // A byte of text may be three in UTF-8, and the longest float has 24 characters.
        3 * self.size() + 32
    }

    /// Hands on the value of a valid type, whose whole field is at the start of `bytes`.
    ///
    /// Each arm has its own call, so that an inlined `take` needs no second jump on the kind of value.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_value<'a, R>(self, bytes: &'a [u8], take: impl FnOnce(Result<Value<'a>, ValueError>) -> R) -> R {
        let field = || &bytes[..self.size()];
        match self {
            Self::Signed(size) => take(Ok(Value::Signed(word(bytes, size).cast_signed() >> (64 - 8 * size)))),
            Self::Unsigned(size) => take(Ok(Value::Unsigned(word(bytes, size) >> (64 - 8 * size)))),
            Self::Float => take(Ok(Value::Float(from_wire(field())))),
            Self::Time => match from_wire::<Time>(field()).validate() {
                Ok(Some(time)) => take(Ok(Value::Time(time))),
                other => take(other.map(|_| Value::Time(Time::NONE))),
            },
            Self::Text(_) | Self::Char => take(Ok(Value::Text(TextRef { bytes: until_nul(field()), is_wide: false }))),
            Self::WideText(_) => {
                let bytes = until_nul(field().as_chunks::<2>().0).as_flattened();
                take(Ok(Value::Text(TextRef { bytes, is_wide: true })))
            }
            Self::Bytes(_) => take(Ok(Value::Bytes(field()))),
            Self::Blob(length) => {
                take(blob::content(from_wire(field()), &bytes[4..4 + length as usize]).map(Value::Bytes))
            }
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => {
                let (shape, bytes) = (Shape { digits, scale }, field());
                take(shape.validate(bytes).map(|()| Value::Decimal(DecimalRef { shape, bytes })))
            }
        }
    }
}

/// The first `size` bytes, at the top of a word.
#[inline(always)]
fn word(bytes: &[u8], size: u8) -> u64 {
    match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight) << (64 - 8 * size),
        None => bytes[..size.into()].iter().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}

impl Value<'_> {
    /// Puts what `Display` prints at the start of `room`, and gives its length. It may write past that length.
    ///
    /// The value is one that [`FieldType::value`] gave, and `room` has [`FieldType::room_for_text`] bytes.
    #[doc(hidden)]
    #[inline(always)]
    pub fn spell(self, room: &mut [u8]) -> usize {
        match self {
            Self::Decimal(DecimalRef { shape, bytes }) => shape.spell(bytes, room),
            Self::Time(time) if time.year() != 0 => time.spell(room),
            Self::Text(TextRef { bytes, is_wide: false }) => cp1251::to_utf8(bytes, room),
            _ => self.spell_by_formatter(room),
        }
    }

    #[inline(never)]
    fn spell_by_formatter(self, room: &mut [u8]) -> usize {
        let mut out = Utf8 { room, length: 0 };
        _ = self.write_to(&mut out);
        out.length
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

struct Utf8<'a> {
    room: &'a mut [u8],
    length: usize,
}

impl Write for Utf8<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_to(f)
    }
}
