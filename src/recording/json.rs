//! A record as a JSON object.

use crate::{Field, FieldType, Table};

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
            let bytes = &data[field.offset()..field.end()];
            if nulls.get(at).is_some_and(|&flag| flag != 0) {
                out.extend_from_slice(b"null");
            } else if !write_integer(field.field_type(), bytes, out) {
                write_other(field, bytes, &mut self.scratch, out);
            }
        }
        out.push(b'}');
    }
}

/// Most fields are integers, so they skip the formatting machinery. False for any other type.
#[inline]
pub(super) fn write_integer(field_type: FieldType, bytes: &[u8], out: &mut Vec<u8>) -> bool {
    let mut digits = itoa::Buffer::new();
    let word = || match *bytes {
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    out.extend_from_slice(match field_type {
        FieldType::Signed(size) => digits.format(word().cast_signed() << (64 - 8 * size) >> (64 - 8 * size)).as_bytes(),
        FieldType::Unsigned(_) => digits.format(word()).as_bytes(),
        _ => return false,
    });
    true
}

/// The field's text in `scratch`. False if its bytes are no value; then they are there in hex.
pub(super) fn decode(field: &Field, bytes: &[u8], scratch: &mut String) -> bool {
    scratch.clear();
    field
        .field_type()
        .decode(bytes, scratch)
        .inspect_err(|_| _ = FieldType::Bytes(bytes.len() as u32).decode(bytes, scratch))
        .is_ok()
}

fn write_other(field: &Field, bytes: &[u8], scratch: &mut String, out: &mut Vec<u8>) {
    let mut put = |parts: [&str; 3]| parts.iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
    match (decode(field, bytes, scratch), field.field_type()) {
        (false, _) => put(["{\"invalid\":\"", scratch, "\"}"]),
        (_, FieldType::Time) if scratch == "none" => put(["null", "", ""]),
        (_, FieldType::Float) if scratch.ends_with(|c: char| c.is_ascii_digit()) => put([scratch, "", ""]),
        // Writing to a `Vec` cannot fail.
        _ if field.is_text() => _ = serde_json::to_writer(out, scratch),
        _ => put(["\"", scratch, "\""]),
    }
}
