//! The Parquet type of a field.

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::schema::types::Type;
use schemetool_model::FieldType;

use crate::dump::per_table::Source;
use crate::dump::style::Style;

/// The most that pandas, polars and DuckDB all read.
pub const MAX_DIGITS: u8 = 38;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColumnKind {
    Integer {
        bytes: u8,
        is_signed: bool,
    },
    Float,
    Decimal {
        whole: u8,
        scale: u8,
    },
    /// A decimal of more digits, as text.
    LongDecimal,
    /// Milliseconds, with no zone.
    Time,
    /// Nanoseconds, in UTC.
    InstantNanos,
    /// Microseconds, in UTC.
    InstantMicros,
    Text,
    Bytes,
}

impl ColumnKind {
    pub fn of(source: &Source, style: &Style) -> Self {
        let field_type = source.field.field_type();
        match (field_type, field_type.decimal()) {
            _ if source.names.is_some() => Self::Text,
            (_, Some(_)) if style.has_float_decimals => Self::Float,
            (_, Some((digits, _))) if digits > MAX_DIGITS => Self::LongDecimal,
            (_, Some((digits, scale))) => Self::Decimal { whole: digits - scale, scale },
            (FieldType::Signed(bytes), _) => Self::Integer { bytes, is_signed: true },
            (FieldType::Unsigned(bytes), _) => Self::Integer { bytes, is_signed: false },
            (FieldType::Float, _) => Self::Float,
            (FieldType::Time, _) => Self::Time,
            (FieldType::Text(_) | FieldType::Char | FieldType::WideText(_), _) => Self::Text,
            _ => Self::Bytes,
        }
    }

    /// The narrowest that holds every value of both exactly, if any does.
    pub fn with(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Integer { bytes: own, is_signed }, Self::Integer { bytes: others, is_signed: is_other_signed }) => {
                let room =
                    |bytes, has_sign: bool| if has_sign || is_signed == is_other_signed { bytes } else { 2 * bytes };
                let bytes = room(own, is_signed).max(room(others, is_other_signed));
                (bytes <= 8).then_some(Self::Integer { bytes, is_signed: is_signed || is_other_signed })
            }
            (Self::Decimal { whole, scale }, Self::Decimal { whole: other_whole, scale: other_scale }) => {
                let (whole, scale) = (whole.max(other_whole), scale.max(other_scale));
                (whole + scale <= MAX_DIGITS).then_some(Self::Decimal { whole, scale })
            }
            _ => (self == other).then_some(self),
        }
    }

    pub fn physical(self) -> Physical {
        match self {
            Self::Integer { bytes: ..=4, .. } => Physical::INT32,
            Self::Decimal { whole, scale } if whole + scale <= 9 => Physical::INT32,
            Self::Decimal { whole, scale } if whole + scale > 18 => Physical::FIXED_LEN_BYTE_ARRAY,
            Self::Integer { .. } | Self::Decimal { .. } | Self::Time | Self::InstantNanos | Self::InstantMicros => {
                Physical::INT64
            }
            Self::Float => Physical::DOUBLE,
            Self::LongDecimal | Self::Text | Self::Bytes => Physical::BYTE_ARRAY,
        }
    }

    pub fn column(self, name: &str) -> parquet::errors::Result<Type> {
        let column = Type::primitive_type_builder(name, self.physical()).with_repetition(Repetition::OPTIONAL);
        let logical = match self {
            Self::Integer { bytes, is_signed } => Some(LogicalType::integer(8 * bytes as i8, is_signed)),
            Self::Decimal { whole, scale } => {
                let (digits, scale) = (i32::from(whole + scale), i32::from(scale));
                let length =
                    if self.physical() == Physical::FIXED_LEN_BYTE_ARRAY { size_of::<i128>() as i32 } else { -1 };
                let column = column.with_length(length).with_precision(digits).with_scale(scale);
                return column.with_logical_type(Some(LogicalType::decimal(scale, digits))).build();
            }
            Self::Time => Some(LogicalType::timestamp(false, TimeUnit::MILLIS)),
            Self::InstantMicros => Some(LogicalType::timestamp(true, TimeUnit::MICROS)),
            Self::InstantNanos => Some(LogicalType::timestamp(true, TimeUnit::NANOS)),
            Self::Text | Self::LongDecimal => Some(LogicalType::String),
            Self::Float | Self::Bytes => None,
        };
        column.with_logical_type(logical).build()
    }
}
