//! The expressions that read and write a field.

use crate::generate::templated::defines::Accessors;
use crate::{Field, FieldType};

/// A field's type, the expression that reads it, and the one that writes `value` to it.
pub(super) fn access(field: &Field, style: Accessors) -> (&'static str, String, String) {
    match field.field_type().decimal() {
        Some((digits, scale)) if style.long_decimals => {
            let (.., write) = natural_access(field, style, &format!("BigDecimal.valueOf(value, {scale})"));
            ("long", format!("Codec.getMantissa(data, offset + {}, {digits}, {scale})", field.offset()), write)
        }
        _ => natural_access(field, style, "value"),
    }
}

/// Like [`access`], with a decimal as `BigDecimal`, and writing the expression `value`.
fn natural_access(field: &Field, style: Accessors, value: &str) -> (&'static str, String, String) {
    let at = format!("at({})", field.offset());
    let index = format!("offset + {}", field.offset());
    let number = |java_type, suffix: &str| {
        (java_type, format!("data.get{suffix}({index})"), format!("data.put{suffix}({index}, {value})"))
    };
    let widened = |java_type, read: String, suffix: &str, narrow: &str| {
        (
            java_type,
            read,
            format!("data.put{suffix}({index}, ({narrow}) Codec.unsigned({value}, {}))", 8 * field.size()),
        )
    };
    let codec = |java_type, what: &str, shape: &str| {
        (java_type, format!("Codec.get{what}({at}{shape})"), format!("Codec.put{what}({at}, {value}{shape})"))
    };
    let sdk = |java_type, parse: String, compose: String| {
        (java_type, format!("P2TypeParser.{parse}"), format!("P2TypeComposer.{compose}"))
    };
    match field.field_type() {
        FieldType::Signed(1) => number("byte", ""),
        FieldType::Signed(2) => number("short", "Short"),
        FieldType::Signed(4) => number("int", "Int"),
        FieldType::Unsigned(1) => widened("short", format!("(short) (data.get({index}) & 0xff)"), "", "byte"),
        FieldType::Unsigned(2) => widened("int", format!("data.getShort({index}) & 0xffff"), "Short", "short"),
        FieldType::Unsigned(4) => widened("long", format!("data.getInt({index}) & 0xffffffffL"), "Int", "int"),
        FieldType::Signed(_) | FieldType::Unsigned(_) => number("long", "Long"),
        FieldType::Float => number("double", "Double"),
        FieldType::Char => codec("char", "Char", ""),
        FieldType::Text(length) if style.standalone => codec("String", "Text", &format!(", {length}")),
        FieldType::Text(length) => {
            sdk("String", format!("parseCXX({at}, {length})"), format!("composeCXX({at}, {value}, {length})"))
        }
        FieldType::Time => match (style.standalone, style.long_times) {
            (true, false) => codec("Date", "Date", ""),
            (true, true) => codec("long", "Millis", ""),
            (false, false) => {
                sdk("Date", format!("parseTimeAsDate({at})"), format!("composeDateAsTime({at}, {value})"))
            }
            (false, true) => sdk("long", format!("parseTimeAsLong({at})"), format!("composeLongAsTime({at}, {value})")),
        },
        FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) if style.standalone => {
            codec("BigDecimal", "Decimal", &format!(", {digits}, {scale}"))
        }
        kind @ (FieldType::Decimal(..) | FieldType::SDecimal(..)) => sdk(
            "BigDecimal",
            format!("parseBCDAsBigDecimal({at})"),
            format!("composeBigDecimalAsBCD({at}, \"{kind}\", {value})"),
        ),
        FieldType::WideText(length) => codec("String", "WideText", &format!(", {length}")),
        FieldType::Blob(length) => codec("byte[]", "Blob", &format!(", {length}")),
        _ => codec("byte[]", "Bytes", &format!(", {}", field.size())),
    }
}

/// The size of the Java type of an integer field.
pub(super) fn integer_bytes(field: &Field) -> usize {
    if matches!(field.field_type(), FieldType::Signed(_)) { field.size() } else { (2 * field.size()).min(8) }
}

/// A constant of the integer type of this size. One above that type's range keeps its bits.
pub(super) fn literal(number: i128, bytes: usize, is_hex: bool) -> String {
    let digits = if is_hex || number > i64::MAX.into() { format!("{number:#x}") } else { number.to_string() };
    match bytes {
        1 => format!("(byte) {digits}"),
        2 => format!("(short) {digits}"),
        4 => digits,
        _ => digits + "L",
    }
}
