//! Fills records by name. A field that the layout lacks is passed over, and one that is not filled is NULL.

use schemetool_runtime::{Decimal, FieldType, TableLayout, Time, ValueError};

use super::binding::{Binding, TableSpec};
use super::names::Name;
use crate::instrument::Money;
use crate::price::Price;
use crate::time::{MILLISECOND, to_moscow};

pub struct Writer {
    binding: Binding,
    /// A new record, and then its NULL map.
    blank: Vec<u8>,
    /// The same for the record at hand.
    bytes: Vec<u8>,
    /// The first value that did not fit.
    fault: Option<(Name, ValueError)>,
    /// The last millisecond that was written. The rows of a step share it.
    last_time: (i64, Time),
}

fn write_price(field_type: FieldType, price: Price, field: &mut [u8]) -> Result<(), ValueError> {
    const USUAL: FieldType = FieldType::Decimal(16, Price::SCALE);
    match field_type {
        USUAL => USUAL.write_decimal(price.to_decimal(), &mut field[..USUAL.size()]),
        other => other.write_decimal(price.to_decimal(), field),
    }
}

impl Writer {
    pub fn new(spec: &TableSpec, layout: &TableLayout, required: &[Name]) -> Result<Self, String> {
        let binding = Binding::new(spec, layout, required)?;
        let mut blank = vec![0; layout.size];
        for field in &layout.fields {
            let Some(bytes) = blank.get_mut(field.offset..).and_then(|rest| rest.get_mut(..field.size)) else {
                continue;
            };
            match (&field.default, field.type_name.parse::<FieldType>()) {
                (Some(default), _) if default.len() == bytes.len() => bytes.copy_from_slice(default),
                // A program that ignores the NULL map then reads zero, and no error.
                (_, Ok(known)) if known.size() == bytes.len() => _ = known.write_decimal(Decimal::ZERO, bytes),
                _ => {}
            }
        }
        blank.extend(layout.fields.iter().map(|field| u8::from(field.default.is_none())));
        Ok(Self { binding, bytes: blank.clone(), blank, fault: None, last_time: (i64::MIN, Time::NONE) })
    }

    #[inline]
    pub fn start(&mut self) {
        self.bytes.copy_from_slice(&self.blank);
        self.fault = None;
    }

    /// The record and its NULL map. The error names a field that could not hold its value.
    #[inline]
    pub fn finish(&self) -> Result<(&[u8], &[u8]), String> {
        match self.fault {
            None => Ok(self.bytes.split_at(self.binding.layout.size)),
            Some((name, cause)) => Err(self.binding.fault(name, cause)),
        }
    }

    #[inline(always)]
    fn fill(&mut self, name: Name, write: impl FnOnce(FieldType, &mut [u8]) -> Result<(), ValueError>) {
        let Some(column) = &self.binding.columns[name as usize] else { return };
        self.bytes[self.binding.layout.size + column.index] = 0;
        if let Err(cause) = write(column.field_type, &mut self.bytes[column.offset..column.offset + column.size]) {
            self.fault.get_or_insert((name, cause));
        }
    }

    #[inline(always)]
    pub fn integer(&mut self, name: Name, value: impl Into<i64>) {
        let value = value.into();
        self.fill(name, |field_type, field| {
            let unused = 64 - 8 * field.len() as u32;
            let fits = match field_type {
                FieldType::Signed(_) => value << unused >> unused == value,
                _ => value >= 0 && value.leading_zeros() >= unused,
            };
            let bytes = value.to_le_bytes();
            match field.len() {
                8 => field.copy_from_slice(&bytes),
                4 => field.copy_from_slice(&bytes[..4]),
                2 => field.copy_from_slice(&bytes[..2]),
                _ => field[0] = bytes[0],
            }
            if fits { Ok(()) } else { Err(ValueError::Overflow) }
        });
    }

    #[inline(always)]
    pub fn price(&mut self, name: Name, price: Price) {
        self.fill(name, |field_type, field| write_price(field_type, price, field));
    }

    /// As a command has it.
    #[inline]
    pub fn price_as_text(&mut self, name: Name, price: Price) {
        self.text(name, price.spell(&mut [0; Price::LONGEST_TEXT]));
    }

    pub fn money(&mut self, name: Name, kopecks: Money) {
        self.fill(name, |field_type, field| field_type.write_decimal(Decimal::new(kopecks, 2), field));
    }

    /// In Moscow time, to the millisecond.
    #[inline]
    pub fn time(&mut self, name: Name, time: i64) {
        let millisecond = time.div_euclid(MILLISECOND);
        if self.last_time.0 != millisecond && self.binding.has(name) {
            self.last_time = (millisecond, to_moscow(time));
        }
        let time = self.last_time.1;
        self.fill(name, |_, field| {
            field[..size_of::<Time>()].copy_from_slice(time.as_bytes());
            Ok(())
        });
    }

    /// `moment` and `moment_ns`.
    #[inline]
    pub fn moment(&mut self, time: i64) {
        self.time(Name::Moment, time);
        self.integer(Name::MomentNs, time);
    }

    /// The text is in Windows-1251.
    #[inline]
    pub fn text(&mut self, name: Name, text: &[u8]) {
        self.fill(name, |_, field| {
            if text.len() >= field.len() {
                return Err(ValueError::TooLong { capacity: field.len() - 1, length: text.len() });
            }
            let (start, rest) = field.split_at_mut(text.len());
            start.copy_from_slice(text);
            rest.fill(0);
            Ok(())
        });
    }
}
