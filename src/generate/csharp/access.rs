//! The expressions that read and write a field.

use crate::generate::defines::Accessors;
use crate::{Field, FieldType};

/// A field's type, the expression that reads it, and the one that writes `value` to it.
pub(super) fn access(field: &Field, style: Accessors) -> (&'static str, String, String) {
    let as_long = |what: &str, shape: &str| {
        let (_, read, write) = natural_access(field, style, &format!("Codec.From{what}(value{shape})"));
        ("long", format!("Codec.To{what}({read}{shape})"), write)
    };
    match field.field_type().decimal() {
        Some((_, scale)) if style.long_decimals => as_long("Mantissa", &format!(", {scale}")),
        None if style.long_times && field.field_type() == FieldType::Time => as_long("Millis", ""),
        _ => natural_access(field, style, "value"),
    }
}

/// Like [`access`], in the type that suits the field, and writing the expression `value`.
fn natural_access(field: &Field, style: Accessors, value: &str) -> (&'static str, String, String) {
    let reader = format!("ReaderAt({})", field.offset());
    let writer = format!("WriterAt({})", field.offset());
    let number =
        |net_type, suffix: &str| (net_type, format!("{reader}.Read{suffix}()"), format!("{writer}.Write({value})"));
    let codec = |net_type, what: &str, shape: &str| {
        (net_type, format!("Codec.Read{what}({reader}{shape})"), format!("Codec.Write{what}({writer}, {value}{shape})"))
    };
    let sdk = |net_type, parse: String, compose: String| {
        (net_type, format!("P2TypeParser.{parse}"), format!("P2TypeComposer.{compose}"))
    };
    let width = field.size().ilog2() as usize;
    match field.field_type() {
        FieldType::Signed(_) => {
            number(["sbyte", "short", "int", "long"][width], ["SByte", "Int16", "Int32", "Int64"][width])
        }
        FieldType::Unsigned(_) => {
            number(["byte", "ushort", "uint", "ulong"][width], ["Byte", "UInt16", "UInt32", "UInt64"][width])
        }
        FieldType::Float => number("double", "Double"),
        FieldType::Char => codec("char", "Char", ""),
        FieldType::Text(length) if style.standalone => codec("string", "Text", &format!(", {length}")),
        FieldType::Text(length) => {
            sdk("string", format!("ParseCXX({reader}, {length})"), format!("ComposeCXX({writer}, {value}, {length})"))
        }
        FieldType::Time if style.standalone => codec("DateTime", "Time", ""),
        FieldType::Time => {
            sdk("DateTime", format!("ParseTimeAsDate({reader})"), format!("ComposeDateAsTime({writer}, {value})"))
        }
        FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) if style.standalone => {
            codec("decimal", "Decimal", &format!(", {digits}, {scale}"))
        }
        kind @ (FieldType::Decimal(..) | FieldType::SDecimal(..)) => sdk(
            "decimal",
            format!("ParseBCDAsDecimal({reader}, _stream)"),
            format!("ComposeDecimalAsBCD({writer}, \"{kind}\", {value})"),
        ),
        FieldType::WideText(length) => codec("string", "WideText", &format!(", {length}")),
        FieldType::Blob(length) => codec("byte[]", "Blob", &format!(", {length}")),
        _ => codec("byte[]", "Bytes", &format!(", {}", field.size())),
    }
}
