//! A value as bare text, for every export.

use std::fmt;

use schemetool_runtime::Value;

#[inline]
pub(super) fn is_null(nulls: &[u8], field: usize) -> bool {
    nulls.get(field).is_some_and(|&flag| flag != 0)
}

/// Most fields are integers, so they skip the formatting machinery.
#[inline]
pub(super) fn write_plain(value: Value<'_>, out: &mut Vec<u8>) {
    match value {
        Value::Signed(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        Value::Unsigned(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        other => _ = other.write_to(&mut Utf8(out)),
    }
}

pub(super) fn text_of<'a>(value: Value<'_>, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    _ = value.write_to(scratch);
    scratch
}

struct Utf8<'a>(&'a mut Vec<u8>);

impl fmt::Write for Utf8<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.extend_from_slice(text.as_bytes());
        Ok(())
    }
}
