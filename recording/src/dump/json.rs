//! A record as a JSON object.

use schemetool_model::{Field, Table};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::page::{Label, Page, Pen};
use super::walk::is_null;

/// Writes the records of one table.
#[derive(Debug)]
pub struct JsonRecord {
    /// Each field with the text before its value.
    fields: Vec<(Label, Field)>,
    room: usize,
}

impl JsonRecord {
    /// Prepares for the records of `table`.
    pub fn new(table: &Table) -> Self {
        let field = |(at, field): (usize, &Field)| {
            (Label::new(&format!("{}\"{}\":", if at == 0 { '{' } else { ',' }, field.name())), field.clone())
        };
        let fields: Vec<_> = table.fields().enumerate().map(field).collect();
        // A control character takes six bytes, twice as many as any other.
        let rooms = fields.iter().map(|(key, field)| key.room() + 2 * field.field_type().room_for_text());
        Self { room: rooms.sum::<usize>() + 1, fields }
    }

    /// The object for `data`, which has all of the table's fields.
    pub fn to_vec(&self, data: &[u8]) -> Vec<u8> {
        let mut page = Page::default();
        self.write(&Row { table: 0, rev: 0, data, nulls: &[] }, &mut page);
        page.into_text()
    }

    pub(super) fn write(&self, row: &Row<'_>, page: &mut Page) {
        page.add(self.room, |pen| {
            for (at, (key, field)) in self.fields.iter().enumerate() {
                pen.label(key);
                if is_null(row, at) {
                    pen.put(b"null");
                    continue;
                }
                field.with_value(
                    row.data,
                    #[inline(always)]
                    |value| match value {
                        Ok(value) => write_value(value, pen),
                        Err(_) => pen.put(invalid(field.bytes(row.data)).as_bytes()),
                    },
                );
            }
            pen.put(b"}");
        });
    }
}

#[cold]
fn invalid(bytes: &[u8]) -> String {
    format!("{{\"invalid\":\"{}\"}}", Value::Bytes(bytes))
}

#[inline(always)]
fn write_value(value: Value<'_>, pen: &mut Pen<'_>) {
    match value {
        Value::Signed(_) | Value::Unsigned(_) => pen.value(value),
        Value::Float(number) if number.is_finite() => pen.value(value),
        Value::Time(time) if time.is_none() => pen.put(b"null"),
        Value::Text(_) => {
            pen.put(b"\"");
            pen.text(value, |text| text.iter().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')).then(|| escape(text)));
            pen.put(b"\"");
        }
        _ => {
            pen.put(b"\"");
            pen.value(value);
            pen.put(b"\"");
        }
    }
}

#[cold]
fn escape(text: &[u8]) -> String {
    let quoted = serde_json::Value::from(String::from_utf8_lossy(text)).to_string();
    quoted[1..quoted.len() - 1].into()
}
