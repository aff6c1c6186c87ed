use core::fmt;

/// Why bytes, text or a number is not a value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueError {
    /// The number is outside the range of its target.
    Overflow,
    /// The number has more digits after the point than its target keeps.
    LostDigits,
    /// The bytes do not encode a decimal of the field's type.
    BadDecimal,
    /// No such date or time of day exists.
    BadTime,
    /// The field is NULL, or the all-zero time, where a value is needed.
    Absent,
    /// The text does not have the form that the field takes.
    Syntax {
        /// The form that was expected.
        expected: &'static str,
    },
    /// The text or data is longer than the field.
    TooLong {
        /// What the field holds.
        capacity: usize,
        /// What was offered.
        length: usize,
    },
    /// The character is NUL, or is missing from Windows-1251.
    Unencodable(char),
    /// The divisor is zero.
    DivisionByZero,
    /// The price step is zero or negative.
    BadStep,
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Overflow => f.write_str("the number is out of range"),
            Self::LostDigits => f.write_str("digits after the point would be lost"),
            Self::BadDecimal => f.write_str("the bytes are not a decimal of this type"),
            Self::BadTime => f.write_str("no such date or time exists"),
            Self::Absent => f.write_str("the field holds no value"),
            Self::Syntax { expected } => write!(f, "expected {expected}"),
            Self::TooLong { capacity, length } => write!(f, "the length is {length}, but at most {capacity} fits"),
            Self::Unencodable('\0') => f.write_str("text cannot hold a NUL character"),
            Self::Unencodable(c) => write!(f, "{c:?} is not in Windows-1251"),
            Self::DivisionByZero => f.write_str("the divisor is zero"),
            Self::BadStep => f.write_str("the step is not above zero"),
        }
    }
}

impl core::error::Error for ValueError {}

/// Why a message could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not as long as a record of the table.
    Length {
        /// The table's name.
        table: &'static str,
        /// The size of its records.
        expected: usize,
        /// The number of bytes given.
        actual: usize,
    },
    /// The bytes cannot be borrowed as a record at their address.
    Misaligned {
        /// The table's name.
        table: &'static str,
    },
    /// The scheme has no table at this index.
    UnknownIndex(usize),
    /// No expected message has this id.
    UnknownId(u32),
    /// Two tables share the message id, so it does not tell which one came.
    AmbiguousId {
        /// The shared id.
        id: u32,
        /// The first two tables that have it.
        tables: &'static [&'static str; 2],
    },
    /// The NULL map does not have one byte per field.
    NullMapLength {
        /// The table's name.
        table: &'static str,
        /// The number of its fields.
        expected: usize,
        /// The number of bytes given.
        actual: usize,
    },
    /// A field does not convert to the type that was asked for.
    Field {
        /// The field's name in the scheme.
        field: &'static str,
        /// What is wrong with its value.
        cause: ValueError,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Length { table, expected, actual } => {
                write!(f, "a record of `{table}` has {expected} bytes, but {actual} came")
            }
            Self::Misaligned { table } => {
                write!(f, "the bytes are not aligned for `{table}`; use `read_from_bytes` or `decode_buffered`")
            }
            Self::UnknownIndex(index) => write!(f, "the scheme has no table at index {index}"),
            Self::UnknownId(id) => write!(f, "no expected message has id {id}"),
            Self::AmbiguousId { id, tables: [first, second] } => {
                write!(f, "message id {id} belongs to both `{first}` and `{second}`")
            }
            Self::NullMapLength { table, expected, actual } => {
                write!(f, "`{table}` has {expected} fields, but its NULL map has {actual} bytes")
            }
            Self::Field { field, cause } => write!(f, "field `{field}`: {cause}"),
        }
    }
}

impl core::error::Error for Error {}
