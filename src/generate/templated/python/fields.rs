//! A field's type in Python, its default, and the helper that converts its bytes.

use super::literals;
use super::names::ListNames;
use crate::generate::documentation::{default_number, named_default};
use crate::generate::lists::Width;
use crate::{DefaultValue, Field, FieldType, ValueList};

/// `name: type = default`. `list` is the class of its values, if that is its type.
pub(super) fn declaration(field: &Field, name: &str, list: Option<&ListNames>, is_request: bool) -> String {
    let Some(list) = list else {
        return format!("{name}: {} = {}", annotation(field.field_type()), default(field));
    };
    let number = default_number(field).unwrap_or(0);
    let zero = || field.values()?.values().iter().position(|value| value.number() == 0 && number == 0);
    let default = match named_default(field).map(|(at, _)| at).or_else(zero) {
        Some(at) => format!("{}.{}", list.class, list.constants[at]),
        None if number > 0 && field.values().is_some_and(ValueList::is_flags) => {
            format!("{}(0x{number:X})", list.class)
        }
        None => format!("{}({number})", list.class),
    };
    // A program writes a request, and may have the number from another module's list.
    format!("{name}: {}{} = {default}", list.class, if is_request { " | int" } else { "" })
}

fn annotation(field_type: FieldType) -> &'static str {
    match field_type {
        FieldType::Signed(_) | FieldType::Unsigned(_) => "int",
        FieldType::Float => "float",
        FieldType::Time => "datetime | None",
        FieldType::Text(_) | FieldType::Char | FieldType::WideText(_) => "str",
        FieldType::Decimal(..) | FieldType::SDecimal(..) => "Decimal",
        _ => "bytes",
    }
}

fn default(field: &Field) -> String {
    match (field.default(), field.field_type()) {
        (Some(DefaultValue::Float(number)), _) => format!("{number:?}"),
        (Some(DefaultValue::Time(time)), _) if !time.is_none() => format!("datetime.fromisoformat(\"{time}\")"),
        (Some(DefaultValue::Text(text)), _) => literals::string(text),
        (Some(DefaultValue::Decimal(number)), _) if number.contains('.') => format!("Decimal(\"{number}\")"),
        (Some(DefaultValue::Decimal(number)), _) => format!("Decimal({number})"),
        (Some(DefaultValue::Bytes(bytes)), FieldType::Bytes(size)) if bytes.len() < field.size() => {
            format!("{}.ljust({size}, b\"\\0\")", literals::bytes(bytes))
        }
        (Some(DefaultValue::Bytes(bytes)), _) => literals::bytes(bytes),
        (number, FieldType::Signed(_) | FieldType::Unsigned(_)) => number.map_or("0".into(), ToString::to_string),
        (_, FieldType::Float) => "0.0".into(),
        (_, FieldType::Time) => "None".into(),
        (_, FieldType::Text(_) | FieldType::Char | FieldType::WideText(_)) => "\"\"".into(),
        (_, FieldType::Decimal(..) | FieldType::SDecimal(..)) => "Decimal(0)".into(),
        (_, FieldType::Bytes(size)) => format!("bytes({size})"),
        _ => "b\"\"".into(),
    }
}

/// The field's entry in its record's layout.
pub(super) fn codec(field: &Field, name: &str, list: Option<&ListNames>) -> String {
    let place = format!("\"{name}\", {}", field.offset());
    if let Some(list) = list {
        let Width { is_signed, bytes } = Width::of(field);
        return format!("_Integer({place}, \"{}{bytes}\", {})", if is_signed { 'i' } else { 'u' }, list.class);
    }
    match field.field_type() {
        integer @ (FieldType::Signed(_) | FieldType::Unsigned(_)) => format!("_Integer({place}, \"{integer}\")"),
        FieldType::Float => format!("_Float({place})"),
        FieldType::Time => format!("_Time({place})"),
        FieldType::Char => format!("_Text({place}, length=1, has_nul=False)"),
        FieldType::Text(length) => format!("_Text({place}, length={length})"),
        FieldType::WideText(length) => format!("_WideText({place}, length={length})"),
        FieldType::Blob(length) => format!("_Blob({place}, length={length})"),
        FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) => {
            format!("_Decimal({place}, digits={digits}, scale={scale})")
        }
        _ => format!("_Bytes({place}, length={})", field.size()),
    }
}
