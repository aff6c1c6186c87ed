use crate::{Bcd, Decimal, FromField, ValueError};

impl From<rust_decimal::Decimal> for Decimal {
    fn from(value: rust_decimal::Decimal) -> Self {
        Self::new(value.mantissa(), value.scale() as u8)
    }
}

/// Fails past 96 bits or 28 places; it never rounds.
impl TryFrom<Decimal> for rust_decimal::Decimal {
    type Error = ValueError;

    fn try_from(value: Decimal) -> Result<Self, ValueError> {
        let convert = |value: Decimal| Self::try_from_i128_with_scale(value.mantissa(), value.scale().into());
        convert(value).or_else(|_| convert(value.normalize())).map_err(|error| match error {
            rust_decimal::Error::ScaleExceedsMaximumPrecision(_) => ValueError::LostDigits,
            _ => ValueError::Overflow,
        })
    }
}

impl<const N: u8, const M: u8, const LEN: usize> TryFrom<Bcd<N, M, LEN>> for rust_decimal::Decimal {
    type Error = ValueError;

    fn try_from(field: Bcd<N, M, LEN>) -> Result<Self, ValueError> {
        field.to_decimal()?.try_into()
    }
}

impl<const N: u8, const M: u8, const LEN: usize> TryFrom<rust_decimal::Decimal> for Bcd<N, M, LEN> {
    type Error = ValueError;

    fn try_from(value: rust_decimal::Decimal) -> Result<Self, ValueError> {
        Decimal::from(value).try_into()
    }
}

impl<const N: u8, const M: u8, const LEN: usize> FromField<Bcd<N, M, LEN>> for rust_decimal::Decimal {
    fn from_field(wire: Bcd<N, M, LEN>) -> Result<Self, ValueError> {
        wire.try_into()
    }
}
