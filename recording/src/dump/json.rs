//! A record as a JSON object.

use schemetool_model::{Field, Table};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::style::Style;
use super::text_buffer::{LineWriter, PaddedText, TextBuffer};
use super::value_names::ValueNames;
use super::walk::is_null;

/// Writes the records of one table.
#[derive(Debug)]
pub struct JsonRecord {
    /// Each field with the text before its value.
    fields: Vec<(PaddedText, Field, Option<Box<ValueNames>>)>,
    has_float_decimals: bool,
    room: usize,
}

impl JsonRecord {
    /// Prepares for the records of `table`.
    pub fn new(table: &Table) -> Self {
        Self::in_style(table, &Style::default())
    }

    pub(super) fn in_style(table: &Table, style: &Style) -> Self {
        let field = |(at, field): (usize, &Field)| {
            let key = format!("{}\"{}\":", if at == 0 { '{' } else { ',' }, field.name());
            (PaddedText::new(&key), field.clone(), ValueNames::of(field))
        };
        let fields: Vec<_> = table.fields().enumerate().map(field).collect();
        // A control character takes six bytes, twice as many as any other.
        let rooms = fields.iter().map(|(key, field, names)| {
            key.room() + 2 * field.field_type().room_for_text() + names.as_deref().map_or(0, ValueNames::room)
        });
        Self { room: rooms.sum::<usize>() + 1, fields, has_float_decimals: style.has_float_decimals }
    }

    /// The object for `data`, which has all of the table's fields.
    pub fn to_vec(&self, data: &[u8]) -> Vec<u8> {
        let mut buffer = TextBuffer::default();
        self.write(&Row { table: 0, rev: 0, data, nulls: &[] }, &mut buffer);
        buffer.into_text()
    }

    pub(super) fn write(&self, row: &Row<'_>, buffer: &mut TextBuffer) {
        buffer.add(self.room, |line| {
            for (at, (key, field, names)) in self.fields.iter().enumerate() {
                line.padded(key);
                if is_null(row, at) {
                    line.put(b"null");
                    continue;
                }
                if let Some(names) = names {
                    line.put(b"\"");
                    names.write(row.data, line);
                    line.put(b"\"");
                    continue;
                }
                field.with_value(
                    row.data,
                    #[inline(always)]
                    |value| match value {
                        Ok(value @ Value::Decimal(_)) if self.has_float_decimals => {
                            line.value(value);
                            // With no point, many readers would make it an integer.
                            if let Some((_, 0)) = field.field_type().decimal() {
                                line.put(b".0");
                            }
                        }
                        Ok(value) => write_value(value, line),
                        Err(_) => line.put(invalid(field.bytes(row.data)).as_bytes()),
                    },
                );
            }
            line.put(b"}");
        });
    }
}

#[cold]
fn invalid(bytes: &[u8]) -> String {
    format!("{{\"invalid\":\"{}\"}}", Value::Bytes(bytes))
}

#[inline(always)]
fn write_value(value: Value<'_>, line: &mut LineWriter<'_>) {
    match value {
        Value::Signed(_) | Value::Unsigned(_) => line.value(value),
        Value::Float(number) if number.is_finite() => line.value(value),
        Value::Time(time) if time.is_none() => line.put(b"null"),
        Value::Text(_) => {
            line.put(b"\"");
            line.text(value, |text| {
                text.iter().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')).then(|| escape(text))
            });
            line.put(b"\"");
        }
        _ => {
            line.put(b"\"");
            line.value(value);
            line.put(b"\"");
        }
    }
}

#[cold]
fn escape(text: &[u8]) -> String {
    let quoted = serde_json::Value::from(String::from_utf8_lossy(text)).to_string();
    quoted[1..quoted.len() - 1].into()
}
