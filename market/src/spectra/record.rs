//! Reads a record's fields by name. One that is NULL, or that the layout lacks, is zero or empty.

use std::fmt::Display;

use schemetool_runtime::{Decimal, FieldType, Text, Value, ValueError};

use super::binding::{Binding, Column};
use super::names::Name;
use crate::price::Price;
use crate::time::from_moscow;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    binding: &'a Binding,
    data: &'a [u8],
    nulls: &'a [u8],
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 8] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

impl<'a> Record<'a> {
    #[inline]
    pub fn new(binding: &'a Binding, data: &'a [u8], nulls: &'a [u8]) -> Result<Self, String> {
        if data.len() < binding.end {
            return Err(format!("a record of `{}` has only {} bytes", binding.layout.name, data.len()));
        }
        Ok(Self { binding, data, nulls })
    }

    #[inline(always)]
    fn column(&self, name: Name) -> Option<&'a Column> {
        let column = self.binding.columns[name as usize].as_ref()?;
        self.nulls.get(column.index).is_none_or(|&flag| flag == 0).then_some(column)
    }

    #[inline(always)]
    fn field(&self, name: Name) -> Option<(FieldType, &'a [u8])> {
        self.column(name).map(|column| (column.field_type, &self.data[column.offset..column.offset + column.size]))
    }

    /// Whether the layout has the field, and it is not NULL.
    #[inline]
    pub fn has(&self, name: Name) -> bool {
        self.field(name).is_some()
    }

    #[cold]
    pub fn fault(&self, name: Name, cause: impl Display) -> String {
        self.binding.fault(name, cause)
    }

    /// The 64 bits of a `u8` field are taken as they are.
    #[inline(always)]
    pub fn integer(&self, name: Name) -> i64 {
        let Some(column) = self.column(name) else { return 0 };
        let bytes = &self.data[column.offset..];
        // Only in a record's last bytes is there no whole word.
        let word = u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes)));
        column.integer_in(word)
    }

    /// For an id of 32 bits, which a scheme may give a wider field.
    #[inline(always)]
    pub fn narrow(&self, name: Name) -> Result<i32, String> {
        self.integer(name).try_into().map_err(|_| self.fault(name, ValueError::Overflow))
    }

    pub fn decimal(&self, name: Name) -> Result<Decimal, String> {
        match self.field(name).map(|(field_type, bytes)| field_type.value(bytes)) {
            Some(Ok(Value::Decimal(number))) => number.to_decimal(),
            Some(Err(cause)) => Err(cause),
            _ => Ok(Decimal::ZERO),
        }
        .map_err(|cause| self.fault(name, cause))
    }

    #[inline(always)]
    pub fn price(&self, name: Name) -> Result<Price, String> {
        const USUAL: FieldType = FieldType::Decimal(16, Price::SCALE);
        let price = match self.field(name) {
            Some((USUAL, bytes)) => USUAL.mantissa(&bytes[..USUAL.size()]).map(Price::from_mantissa),
            _ => self.decimal(name)?.try_into(),
        };
        price.map_err(|cause| self.fault(name, cause))
    }

    pub fn time(&self, name: Name) -> Result<Option<i64>, String> {
        match self.field(name).map(|(field_type, bytes)| field_type.value(bytes)) {
            Some(Ok(Value::Time(time))) if !time.is_none() => from_moscow(time).map(Some).ok_or(ValueError::Overflow),
            Some(Err(cause)) => Err(cause),
            _ => Ok(None),
        }
        .map_err(|cause| self.fault(name, cause))
    }

    /// `moment_ns`, or else `moment`.
    #[inline]
    pub fn moment(&self) -> Result<Option<i64>, String> {
        match self.integer(Name::MomentNs) {
            0 => self.time(Name::Moment),
            ..0 => Err(self.fault(Name::MomentNs, ValueError::Overflow)),
            nanos => Ok(Some(nanos)),
        }
    }

    /// The bytes before the NUL.
    #[inline]
    pub fn text(&self, name: Name) -> &'a [u8] {
        self.field(name).and_then(|(_, bytes)| bytes.split(|&byte| byte == 0).next()).unwrap_or_default()
    }

    /// `None` if it is too long.
    pub fn short_text<const LEN: usize>(&self, name: Name) -> Option<Text<LEN>> {
        let text = self.text(name);
        let mut bytes = [0; LEN];
        bytes[..LEN - 1].get_mut(..text.len())?.copy_from_slice(text);
        Some(Text::from_bytes(bytes))
    }
}
