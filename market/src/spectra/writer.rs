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
        let Some(column) = &self.binding.columns[name as usize] else { return };
        self.bytes[self.binding.layout.size + column.index] = 0;
        let field = &mut self.bytes[column.offset..];
        let bytes = value.to_le_bytes();
        if column.size == 8 {
            field[..8].copy_from_slice(&bytes);
        } else if column.size == 4 {
            field[..4].copy_from_slice(&bytes[..4]);
        } else {
            // Of a field of one byte, that byte is also the last.
            field[column.size - 1] = bytes[1];
            field[0] = bytes[0];
        }
        if !column.holds(value) {
            self.fault.get_or_insert((name, ValueError::Overflow));
        }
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

#[test]
fn an_integer_of_any_width_is_written_and_read_exactly_or_refused() {
    use schemetool_runtime::FieldLayout;

    const SPEC: TableSpec = TableSpec { name: "t", fields: &[&[(Name::ReplId, "i8")]] };
    let edges = [0, 7, 8, 15, 16, 31, 32, 63].map(|bits| 1i128 << bits);
    let values = edges.into_iter().flat_map(|edge| [edge - 1, edge, -edge, -edge - 1]).flat_map(i64::try_from);
    for value in values {
        for (letter, size) in ["i", "u"].into_iter().flat_map(|letter| [1, 2, 4, 8].map(|size| (letter, size))) {
            let lowest = if letter == "i" { -(1i128 << (8 * size - 1)) } else { 0 };
            let fits = (lowest..lowest + (1 << (8 * size))).contains(&value.into());
            // With other bytes after it, and at the record's end.
            for after in [9, 0] {
                let field = FieldLayout::new("replID", format!("{letter}{size}"), 1, size);
                let mut writer =
                    Writer::new(&SPEC, &TableLayout::new("t", 1 + size + after, vec![field]), &[]).unwrap();
                writer.bytes.fill(0xaa);
                writer.integer(Name::ReplId, value);
                assert_eq!(writer.finish().is_ok(), fits, "{value} in {letter}{size}");
                let Ok((data, nulls)) = writer.finish() else { continue };
                assert_eq!(data, [&[0xaa], &value.to_le_bytes()[..size], &vec![0xaa; after]].concat());
                assert_eq!(
                    super::record::Record::new(&writer.binding, data, nulls).unwrap().integer(Name::ReplId),
                    value
                );
            }
        }
    }
}
