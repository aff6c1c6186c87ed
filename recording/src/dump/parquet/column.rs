//! One column's values, until their row group is written.

use parquet::basic::Type as Physical;
use parquet::column::writer::ColumnWriterImpl;
use parquet::data_type::{ByteArray, DataType, FixedLenByteArray};
use parquet::data_type::{ByteArrayType, DoubleType, FixedLenByteArrayType, Int32Type, Int64Type};
use parquet::errors::Result;
use parquet::file::writer::SerializedColumnWriter;
use schemetool_runtime::{FieldType, UtcOffset, Value};

use super::kind::ColumnKind;
use crate::dump::text_buffer::TextBuffer;
use crate::dump::value_names::ValueNames;

/// So many rows at a time take the form that the library wants, which is several times as large.
const BATCH: usize = 4096;

pub struct Column {
    kind: ColumnKind,
    /// For each row, whether it has a value.
    present: Vec<bool>,
    /// For each value, its bits, or where its bytes end.
    numbers: Vec<i64>,
    bytes: TextBuffer,
}

impl Column {
    pub fn new(kind: ColumnKind) -> Self {
        Self { kind, present: Vec::new(), numbers: Vec::new(), bytes: TextBuffer::default() }
    }

    /// The memory that it holds.
    #[inline]
    pub fn memory(&self) -> usize {
        self.present.len() + size_of_val(&self.numbers[..]) + self.bytes.text().len()
    }

    /// The value is one that the column's kind holds: exactly, but for a decimal as a float.
    #[inline(always)]
    pub fn push(&mut self, value: Option<Value<'_>>) {
        // A closure here would not be inlined, and each value's type would be found out a second time.
        let number = match value {
            Some(value) => self.encode(value),
            None => None,
        };
        self.present.push(number.is_some());
        if let Some(number) = number {
            self.numbers.push(number);
        }
    }

    pub fn push_name(&mut self, names: &ValueNames, record: &[u8]) {
        self.bytes.add(names.room(), |line| names.write(record, line));
        self.present.push(true);
        self.numbers.push(self.bytes.text().len() as i64);
    }

    #[inline(always)]
    fn encode(&mut self, value: Value<'_>) -> Option<i64> {
        match (value, self.kind) {
            (Value::Signed(number), _) => return Some(number),
            (Value::Unsigned(number), _) => return Some(number.cast_signed()),
            (Value::Float(number), _) => return Some(number.to_bits().cast_signed()),
            (Value::Time(time), _) => return time.to_unix_millis(UtcOffset::UTC).ok()?,
            (Value::Decimal(decimal), ColumnKind::Float) => {
                let nearest = match decimal.to_decimal() {
                    Ok(decimal) => decimal.to_f64(),
                    Err(_) => value.to_string().parse().ok()?,
                };
                return Some(nearest.to_bits().cast_signed());
            }
            (Value::Decimal(decimal), ColumnKind::Decimal { scale, .. }) => {
                let decimal = decimal.to_decimal().ok()?;
                let mantissa = if decimal.scale() == scale { decimal } else { decimal.rescale(scale).ok()? }.mantissa();
                match self.kind.physical() {
                    Physical::FIXED_LEN_BYTE_ARRAY => self.bytes.push(&mantissa.to_be_bytes()),
                    _ => return mantissa.try_into().ok(),
                }
            }
            (Value::Bytes(bytes), _) => self.bytes.push(bytes),
            (Value::Text(text), _) => {
                self.bytes.add(FieldType::Text(text.as_bytes().len() as u32).room_for_text(), |line| line.value(value));
            }
            (long_decimal, _) => self.bytes.push(long_decimal.to_string().as_bytes()),
        }
        Some(self.bytes.text().len() as i64)
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.kind))
    }

    pub fn write(self, writer: &mut SerializedColumnWriter<'_>) -> Result<()> {
        let Self { kind, present, numbers, bytes } = self;
        let bytes = ByteArray::from(bytes.into_text());
        let mut start = 0;
        let mut next_bytes = |end: i64| {
            let start = std::mem::replace(&mut start, end as usize);
            bytes.slice(start, end as usize - start)
        };
        match kind.physical() {
            Physical::INT32 => in_batches(writer.typed::<Int32Type>(), &present, &numbers, |number| number as i32),
            Physical::INT64 => in_batches(writer.typed::<Int64Type>(), &present, &numbers, |number| number),
            Physical::DOUBLE => in_batches(writer.typed::<DoubleType>(), &present, &numbers, |bits| {
                f64::from_bits(bits.cast_unsigned())
            }),
            Physical::BYTE_ARRAY => in_batches(writer.typed::<ByteArrayType>(), &present, &numbers, next_bytes),
            _ => in_batches(writer.typed::<FixedLenByteArrayType>(), &present, &numbers, |end| {
                FixedLenByteArray::from(next_bytes(end))
            }),
        }
    }
}

fn in_batches<T: DataType>(
    writer: &mut ColumnWriterImpl<'_, T>,
    present: &[bool],
    mut numbers: &[i64],
    mut convert: impl FnMut(i64) -> T::T,
) -> Result<()> {
    let mut levels = Vec::new();
    let mut values = Vec::new();
    for rows in present.chunks(BATCH) {
        let count = rows.iter().filter(|&&is_present| is_present).count();
        let (batch, rest) = numbers.split_at(count);
        numbers = rest;
        levels.clear();
        levels.extend(rows.iter().copied().map(i16::from));
        values.clear();
        values.extend(batch.iter().map(|&number| convert(number)));
        writer.write_batch(&values, Some(&levels), None)?;
    }
    Ok(())
}
