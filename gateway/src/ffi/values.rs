//! Field values and messages as numbers and text.

use std::slice::from_raw_parts;

use schemetool_runtime::cgate::{DataMsg, Msg, SchemeDesc, code, kind};
use schemetool_runtime::{FieldType, Layout, MAX_DECIMAL_DIGITS, TableLayout, Value, ValueError};

use super::arguments::{Out, Text, export};
use crate::error::Result;

fn invalid<E>(_: E) -> u32 {
    code::INVALID_ARGUMENT
}

/// # Safety
/// `start` is null, or has `length` bytes for as long as the result is used.
unsafe fn bytes<'a>(start: *const u8, length: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { from_raw_parts(start, length) }).ok_or(code::INVALID_ARGUMENT)
}

/// A buffer, and the size that tells its room and then the text's length with its NUL.
///
/// # Safety
/// Each pointer is null or valid, and the buffer has `*size` bytes.
unsafe fn give_text(text: &[u8], buffer: *mut u8, size: *mut usize) -> Result {
    // SAFETY: the caller's promise.
    let room = std::mem::replace(unsafe { size.as_mut() }.ok_or(code::INVALID_ARGUMENT)?, text.len() + 1);
    if room <= text.len() || buffer.is_null() {
        return Err(code::BUFFER_TOO_SMALL);
    }
    // SAFETY: there is room for the text and its NUL.
    unsafe { buffer.copy_from([text, b"\0"].concat().as_ptr(), text.len() + 1) };
    Ok(())
}

/// Text stays in Windows-1251, as the program has it, and a time has the library's slashes.
fn field_text(field_type: FieldType, value: &[u8]) -> Result<Vec<u8>> {
    Ok(match field_type.value(value).map_err(invalid)? {
        Value::Text(text) if !matches!(field_type, FieldType::WideText(_)) => text.as_bytes().into(),
        Value::Time(time) if time.is_none() => b"0000/00/00 00:00:00.000".into(),
        Value::Time(time) => time.to_string().replace('-', "/").replace('T', " ").into(),
        other => other.to_string().into(),
    })
}

fn record_text(table: &TableLayout, data: &[u8]) -> Vec<u8> {
    let line = |field: &schemetool_runtime::FieldLayout| {
        let value = field.type_name.parse().ok().zip(data.get(field.offset..).and_then(|rest| rest.get(..field.size)));
        let text = value.and_then(|(field_type, value)| field_text(field_type, value).ok());
        [b"  ", field.name.as_bytes(), b"=", text.as_deref().unwrap_or(b"<invalid>"), b"\n"].concat()
    };
    table.fields.iter().flat_map(line).collect()
}

export! {
    fn cg_bcd_get(decimal: *const u8, mantissa: Out<i64>, scale: Out<i8>) {
        // SAFETY: a decimal starts with its scale and its number of digits.
        let header = unsafe { bytes(decimal, 2) }?;
        let mut number = 0;
        if header != [0, 0] {
            let field_type = FieldType::Decimal(header[1], header[0]);
            if !(header[0].max(1)..=MAX_DECIMAL_DIGITS).contains(&header[1]) {
                return Err(code::INVALID_ARGUMENT);
            }
            // SAFETY: the header tells the decimal's size.
            number = match field_type.mantissa(unsafe { bytes(decimal, field_type.size()) }?) {
                Err(ValueError::Overflow) => Err(code::OVERFLOW),
                other => other.map_err(invalid),
            }?;
        }
        mantissa.set(|| Ok(number))?;
        scale.set(|| Ok(header[0].cast_signed()))
    }

    fn cg_getstr(type_name: Text, value: *const u8, buffer: *mut u8, size: *mut usize) {
        super::process::current()?;
        let field_type: FieldType = type_name.get()?.parse().map_err(invalid)?;
        // SAFETY: the value is a field of that type, and the buffer is the program's.
        unsafe { give_text(&field_text(field_type, bytes(value, field_type.size())?)?, buffer, size) }
    }

    fn cg_msg_dump(message: *const Msg, scheme: *const SchemeDesc, buffer: *mut u8, size: *mut usize) {
        // SAFETY: the program's message, scheme and buffer. Both kinds that carry a record have
        // their index at the same place, which alone is read.
        unsafe {
            let head = message.as_ref().ok_or(code::INVALID_ARGUMENT)?;
            let data = bytes(head.data.cast(), head.data_size).unwrap_or_default();
            let index = matches!(head.kind, kind::DATA | kind::STREAM_DATA).then(|| (*message.cast::<DataMsg>()).msg_index);
            let layout = (!scheme.is_null()).then(|| Layout::from_raw(scheme)).transpose().map_err(invalid)?;
            let title = format!("message type={:#x} size={}", head.kind, data.len());
            let text = match layout.as_ref().zip(index).and_then(|(layout, index)| layout.tables.get(index)) {
                Some(table) => [format!("{title} table={}\n", table.name).into_bytes(), record_text(table, data)].concat(),
                None => format!("{title} data={}\n", data.iter().map(|byte| format!("{byte:02x}")).collect::<String>()).into(),
            };
            give_text(&text, buffer, size)
        }
    }
}
