//! A record as a JSON object.

use schemetool_model::{Field, Table};
use schemetool_runtime::Value;

use super::plain::{is_null, text_of, write_plain};

/// Writes the records of one table.
#[derive(Debug)]
pub struct JsonRecord {
    /// Each field with the text before its value.
    fields: Vec<(String, Field)>,
    scratch: String,
}

impl JsonRecord {
    /// Prepares for the records of `table`.
    pub fn new(table: &Table) -> Self {
        let field = |(at, field): (usize, &Field)| {
            (format!("{}\"{}\":", if at == 0 { '{' } else { ',' }, field.name()), field.clone())
        };
        Self { fields: table.fields().enumerate().map(field).collect(), scratch: String::new() }
    }

    /// Appends the object for `data`, which has all of the table's fields.
    pub fn write(&mut self, data: &[u8], nulls: &[u8], out: &mut Vec<u8>) {
        for (at, (key, field)) in self.fields.iter().enumerate() {
            out.extend_from_slice(key.as_bytes());
            match (!is_null(nulls, at)).then(|| field.field_type().value(field.bytes(data))) {
                None => out.extend_from_slice(b"null"),
                Some(Ok(value)) => write_value(value, &mut self.scratch, out),
                Some(Err(_)) => {
                    out.extend_from_slice(format!("{{\"invalid\":\"{}\"}}", Value::Bytes(field.bytes(data))).as_bytes())
                }
            }
        }
        out.push(b'}');
    }
}

#[inline(always)]
fn write_value(value: Value<'_>, scratch: &mut String, out: &mut Vec<u8>) {
    match value {
        Value::Signed(_) | Value::Unsigned(_) => write_plain(value, out),
        Value::Float(number) if number.is_finite() => write_plain(value, out),
        Value::Time(time) if time.is_none() => out.extend_from_slice(b"null"),
        // Writing to a `Vec` cannot fail.
        Value::Text(_) => _ = serde_json::to_writer(out, text_of(value, scratch)),
        _ => {
            out.push(b'"');
            write_plain(value, out);
            out.push(b'"');
        }
    }
}
