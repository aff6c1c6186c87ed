//! A value as bare text, for every export.

use schemetool_runtime::Value;

#[inline]
pub(super) fn is_null(nulls: &[u8], field: usize) -> bool {
    nulls.get(field).is_some_and(|&flag| flag != 0)
}

/// Most fields are integers, so they skip the formatting machinery.
#[inline(always)]
pub(super) fn write_plain(value: Value<'_>, out: &mut Vec<u8>) {
    match value {
        Value::Signed(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        Value::Unsigned(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        other => other.append_to(out),
    }
}

pub(super) fn text_of<'a>(value: Value<'_>, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    _ = value.write_to(scratch);
    scratch
}
