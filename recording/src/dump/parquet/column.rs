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
    physical: Physical,
    /// The rows that have no value, in order. Most cells have one, and then cost nothing here.
    empty_rows: Vec<usize>,
    /// For each value, its bits, or where its bytes end.
    numbers: Vec<i64>,
    bytes: TextBuffer,
}

impl Column {
    pub fn new(kind: ColumnKind) -> Self {
        Self {
            kind,
            physical: kind.physical(),
            empty_rows: Vec::new(),
            numbers: Vec::new(),
            bytes: TextBuffer::default(),
        }
    }

    /// The memory that each cell takes, apart from its bytes.
    pub const CELL_SIZE: usize = size_of::<i64>();

    pub fn has_bytes(&self) -> bool {
        matches!(self.physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
    }

    /// The length of all of its cells' bytes.
    #[inline]
    pub fn bytes_held(&self) -> usize {
        self.bytes.text().len()
    }

    /// The value is one that the column's kind holds: exactly, but for a decimal as a float.
    #[inline(always)]
    pub fn push(&mut self, value: Option<Value<'_>>) {
        // A closure here would not be inlined, and each value's type would be found out a second time.
        let number = match value {
            Some(value) => self.encode(value),
            None => None,
        };
        match number {
            Some(number) => self.numbers.push(number),
            None => self.empty_rows.push(self.numbers.len() + self.empty_rows.len()),
        }
    }

    pub fn push_name(&mut self, names: &ValueNames, record: &[u8]) {
        self.bytes.add(names.room(), |line| names.write(record, line));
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
                match self.physical {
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
        let Self { physical, empty_rows: empty, numbers, bytes, .. } = self;
        let bytes = ByteArray::from(bytes.into_text());
        let mut start = 0;
        let mut next_bytes = |end: i64| {
            let start = std::mem::replace(&mut start, end as usize);
            bytes.slice(start, end as usize - start)
        };
        match physical {
            Physical::INT32 => in_batches(writer.typed::<Int32Type>(), &empty, &numbers, |number| number as i32),
            Physical::INT64 => in_batches(writer.typed::<Int64Type>(), &empty, &numbers, |number| number),
            Physical::DOUBLE => {
                in_batches(writer.typed::<DoubleType>(), &empty, &numbers, |bits| f64::from_bits(bits.cast_unsigned()))
            }
            Physical::BYTE_ARRAY => in_batches(writer.typed::<ByteArrayType>(), &empty, &numbers, next_bytes),
            _ => in_batches(writer.typed::<FixedLenByteArrayType>(), &empty, &numbers, |end| {
                FixedLenByteArray::from(next_bytes(end))
            }),
        }
    }
}

fn in_batches<T: DataType>(
    writer: &mut ColumnWriterImpl<'_, T>,
    mut empty_rows: &[usize],
    mut numbers: &[i64],
    mut convert: impl FnMut(i64) -> T::T,
) -> Result<()> {
    let mut levels = Vec::new();
    let mut values = Vec::new();
    let rows = numbers.len() + empty_rows.len();
    for start in (0..rows).step_by(BATCH) {
        let end = rows.min(start + BATCH);
        let (empty, batch);
        (empty, empty_rows) = empty_rows.split_at(empty_rows.partition_point(|&row| row < end));
        (batch, numbers) = numbers.split_at(end - start - empty.len());
        levels.clear();
        levels.resize(end - start, 1);
        for row in empty {
            levels[row - start] = 0;
        }
        values.clear();
        values.extend(batch.iter().map(|&number| convert(number)));
        writer.write_batch(&values, Some(&levels), None)?;
    }
    Ok(())
}
