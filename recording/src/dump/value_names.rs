//! An integer field's values by their names, as generated code prints them: `Buy`, `7`, or `Day|0x40`.

use std::collections::HashMap;
use std::sync::OnceLock;

use schemetool_model::{Field, NamedValue, ValueList};
use schemetool_runtime::Value;

use super::text_buffer::LineWriter;

/// What it writes needs no quotes or escapes in any format, since names are identifiers.
#[derive(Clone, Debug)]
pub(super) struct ValueNames {
    field: Field,
    /// The place of each number's first name. A list may be long, and most tables have no rows.
    places: OnceLock<HashMap<i128, usize>>,
    room: usize,
}

impl ValueNames {
    /// `None` unless a values file has named the field's values.
    pub fn of(field: &Field) -> Option<Box<Self>> {
        let list = field.values().filter(|list| !list.is_reported())?;
        let lengths = list.values().iter().map(|value| value.name().len() + 1);
        let names = if list.is_flags() { lengths.sum() } else { lengths.max().unwrap_or(0) };
        Some(Box::new(Self { field: field.clone(), places: OnceLock::new(), room: names + LineWriter::INTEGER_ROOM }))
    }

    /// For the longest text.
    pub fn room(&self) -> usize {
        self.room
    }

    #[inline(always)]
    pub fn write(&self, record: &[u8], line: &mut LineWriter<'_>) {
        line.apart(|line| self.spell(record, line));
    }

    fn spell(&self, record: &[u8], line: &mut LineWriter<'_>) {
        let (value, number) = match self.field.with_value(record, |value| value) {
            Ok(value @ Value::Signed(number)) => (value, i128::from(number)),
            Ok(value @ Value::Unsigned(number)) => (value, i128::from(number)),
            _ => return,
        };
        let Some(list) = self.field.values() else { return };
        if list.is_flags() {
            // The sign of a narrow field must add no bits.
            return write_flags(list, number as u64 & u64::MAX >> (64 - 8 * self.field.size()), line);
        }
        let places = self
            .places
            .get_or_init(|| list.values().iter().map(NamedValue::number).zip(0..list.values().len()).rev().collect());
        match places.get(&number) {
            Some(&place) => line.put(list.values()[place].name().as_bytes()),
            None => line.value(value),
        }
    }
}

fn write_flags(list: &ValueList, bits: u64, line: &mut LineWriter<'_>) {
    let mut unnamed = bits;
    let mut separator = "";
    for flag in list.values() {
        let number = flag.number() as u64;
        let mask = flag.mask().unwrap_or(number);
        if bits & mask == number && (mask != 0 || bits == 0) {
            line.put(std::mem::replace(&mut separator, "|").as_bytes());
            line.put(flag.name().as_bytes());
            unnamed &= !mask;
        }
    }
    if unnamed != 0 {
        line.put(format!("{separator}{unnamed:#x}").as_bytes());
    } else if separator.is_empty() {
        line.put(b"0");
    }
}
