use core::fmt;
use core::str::FromStr;

/// The most bytes that a record, and so a field, may have: 1 MiB.
pub const MAX_RECORD_SIZE: usize = 1 << 20;

/// The most digits that a decimal may have.
pub const MAX_DECIMAL_DIGITS: u8 = 63;

/// The type of a field. It parses from, and prints as, a scheme's spelling.
///
/// ```
/// use schemetool_runtime::FieldType;
///
/// let price: FieldType = "d16.5".parse()?;
/// assert_eq!(price, FieldType::Decimal(16, 5));
/// assert_eq!((price.size(), price.align()), (11, 1));
/// # Ok::<(), schemetool_runtime::TypeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldType {
    /// `iN`: a signed integer of N bytes.
    Signed(u8),
    /// `uN`: an unsigned integer of N bytes.
    Unsigned(u8),
    /// `f`: an IEEE double.
    Float,
    /// `t`: a date and time of day.
    Time,
    /// `cN`: up to N characters of Windows-1251, then a NUL.
    Text(u32),
    /// `a`: one character.
    Char,
    /// `bN`: N raw bytes.
    Bytes(u32),
    /// `dN.M`: a decimal of N digits, M of them after the point.
    Decimal(u8, u8),
    /// `sN.M`: stored like `dN.M`.
    SDecimal(u8, u8),
    /// `zN`: a length, then up to N bytes. The layout is unconfirmed.
    Blob(u32),
    /// `wN`: up to N 16-bit characters, then a NUL. The layout is unconfirmed.
    WideText(u32),
}

impl FieldType {
    /// The number of bytes that the field takes in a record.
    #[must_use]
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) => size as usize,
            Self::Float => 8,
            Self::Time => 10,
            Self::Text(length) => length as usize + 1,
            Self::Char => 1,
            Self::Bytes(length) => length as usize,
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => {
                2 + digits.saturating_sub(scale).div_ceil(2) as usize + scale.div_ceil(2) as usize
            }
            Self::Blob(length) => (4 + length as usize).next_multiple_of(4),
            Self::WideText(length) => 2 * (length as usize + 1),
        }
    }

    /// The field starts at a multiple of this.
    #[must_use]
    pub const fn align(self) -> usize {
        match self {
            Self::Signed(2) | Self::Unsigned(2) | Self::Time | Self::WideText(_) => 2,
            Self::Signed(4..) | Self::Unsigned(4..) | Self::Float | Self::Blob(_) => 4,
            _ => 1,
        }
    }

    /// The digits and the scale, if this is a decimal type.
    #[must_use]
    pub const fn decimal(self) -> Option<(u8, u8)> {
        match self {
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => Some((digits, scale)),
            _ => None,
        }
    }

    /// Whether a scheme may have this type: the variants can also spell `i3` or `d2.5`.
    #[inline]
    pub(crate) fn validate(self) -> Result<Self, TypeError> {
        match self {
            Self::Signed(size) | Self::Unsigned(size) if !matches!(size, 1 | 2 | 4 | 8) => Err(TypeError::IntegerSize),
            Self::Decimal(digits, scale) | Self::SDecimal(digits, scale) => match digits {
                0 => Err(TypeError::Empty),
                _ if digits > MAX_DECIMAL_DIGITS => Err(TypeError::TooManyDigits),
                _ if scale > digits => Err(TypeError::ScaleAboveDigits),
                _ => Ok(self),
            },
            Self::Text(length) | Self::Bytes(length) | Self::Blob(length) | Self::WideText(length) => match length {
                0 => Err(TypeError::Empty),
                // The length goes first so that `size` cannot overflow on a 32-bit target.
                _ if length as usize > MAX_RECORD_SIZE || self.size() > MAX_RECORD_SIZE => Err(TypeError::TooLarge),
                _ => Ok(self),
            },
            _ => Ok(self),
        }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(size) => write!(f, "i{size}"),
            Self::Unsigned(size) => write!(f, "u{size}"),
            Self::Float => f.write_str("f"),
            Self::Time => f.write_str("t"),
            Self::Text(length) => write!(f, "c{length}"),
            Self::Char => f.write_str("a"),
            Self::Bytes(length) => write!(f, "b{length}"),
            Self::Decimal(digits, scale) => write!(f, "d{digits}.{scale}"),
            Self::SDecimal(digits, scale) => write!(f, "s{digits}.{scale}"),
            Self::Blob(length) => write!(f, "z{length}"),
            Self::WideText(length) => write!(f, "w{length}"),
        }
    }
}

impl FromStr for FieldType {
    type Err = TypeError;

    fn from_str(text: &str) -> Result<Self, TypeError> {
        let (letter, rest) = text.split_at_checked(1).ok_or(TypeError::Unknown)?;
        let decimal = |variant: fn(u8, u8) -> Self| {
            let (digits, scale) = rest.split_once('.').ok_or(TypeError::Unknown)?;
            Ok(variant(saturating(digits, u8::MAX)?, saturating(scale, u8::MAX)?))
        };
        let parsed = match (letter.as_bytes()[0].to_ascii_lowercase(), rest) {
            (b'f', "") => Self::Float,
            (b't', "") => Self::Time,
            (b'a', "") => Self::Char,
            (b'm', _) if rest.bytes().all(|byte| byte.is_ascii_digit()) => return Err(TypeError::Nested),
            (b'i', _) => Self::Signed(saturating(rest, u8::MAX)?),
            (b'u', _) => Self::Unsigned(saturating(rest, u8::MAX)?),
            (b'c', _) => Self::Text(saturating(rest, u32::MAX)?),
            (b'b', _) => Self::Bytes(saturating(rest, u32::MAX)?),
            (b'z', _) => Self::Blob(saturating(rest, u32::MAX)?),
            (b'w', _) => Self::WideText(saturating(rest, u32::MAX)?),
            (b'd', _) => decimal(Self::Decimal)?,
            (b's', _) => decimal(Self::SDecimal)?,
            _ => return Err(TypeError::Unknown),
        };
        parsed.validate()
    }
}

/// A number too large to parse becomes `max`, so that validation names the limit it breaks.
fn saturating<T: FromStr>(digits: &str, max: T) -> Result<T, TypeError> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(TypeError::Unknown);
    }
    Ok(digits.parse().unwrap_or(max))
}

/// Why text does not name a [`FieldType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeError {
    /// No type is spelt like this.
    Unknown,
    /// The type is `m`, a nested message.
    Nested,
    /// An integer is not of 1, 2, 4 or 8 bytes.
    IntegerSize,
    /// The length or the number of digits is zero.
    Empty,
    /// The field alone exceeds [`MAX_RECORD_SIZE`].
    TooLarge,
    /// A decimal exceeds [`MAX_DECIMAL_DIGITS`].
    TooManyDigits,
    /// A decimal has more digits after the point than in all.
    ScaleAboveDigits,
}

impl fmt::Display for TypeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "no such type exists",
            Self::Nested => "nested messages (type `m`) are not supported",
            Self::IntegerSize => "an integer has 1, 2, 4 or 8 bytes",
            Self::Empty => "the size must be at least 1",
            Self::TooLarge => "a record is limited to 1 MiB",
            Self::TooManyDigits => "a decimal is limited to 63 digits",
            Self::ScaleAboveDigits => "a decimal cannot have more digits after the point than in all",
        })
    }
}

impl core::error::Error for TypeError {}
