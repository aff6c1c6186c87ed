//! The expressions that read and write a field. Every name is in full, since the program's own may hide any other.

use crate::generate::lists::Width;
use crate::generate::templated::defines::Accessors;
use crate::{Field, FieldType};

const PARSER: &str = "global::ru.micexrts.cgate.P2TypeParser";
const COMPOSER: &str = "global::ru.micexrts.cgate.P2TypeComposer";
const SPAN: &str = "global::System.ReadOnlySpan<byte>";
const DATE_TIME: &str = "global::System.DateTime";

/// A field's type, the expression that reads it, and the one that writes to it.
pub(super) struct Access {
    pub net_type: String,
    pub read: String,
    pub write: String,
}

pub(super) struct Accessor {
    pub style: Accessors,
    /// The full name of the file's own helpers.
    pub codec: String,
    pub has_views: bool,
}

pub(super) fn integer_type(width: Width) -> &'static str {
    let names = if width.is_signed { ["sbyte", "short", "int", "long"] } else { ["byte", "ushort", "uint", "ulong"] };
    names[width.bytes.ilog2() as usize]
}

impl Accessor {
    pub fn access(&self, field: &Field) -> Access {
        let codec = &self.codec;
        let as_long = |what: &str, shape: &str| {
            let Access { read, write, .. } = self.natural(field, &format!("{codec}.From{what}(value{shape})"));
            Access { net_type: "long".into(), read: format!("{codec}.To{what}({read}{shape})"), write }
        };
        match field.field_type().decimal() {
            Some((digits, scale)) if self.style.long_decimals && self.style.standalone => {
                let read = format!("{codec}.ReadDigits(ReaderAt({}), {digits}, {scale}).ToMantissa()", field.offset());
                Access { read, ..as_long("Mantissa", &format!(", {scale}")) }
            }
            Some((_, scale)) if self.style.long_decimals => as_long("Mantissa", &format!(", {scale}")),
            None if self.style.long_times && field.field_type() == FieldType::Time => as_long("Millis", ""),
            _ => self.natural(field, "value"),
        }
    }

    /// For a field of an enumeration. A value that does not fit the other is an exception.
    pub fn named(&self, field: &Field, enumeration: &str, width: Width) -> Access {
        let own = Width::of(field);
        let cast = |target: &str, value: &str| {
            if own == width { format!("({target}){value}") } else { format!("checked(({target}){value})") }
        };
        let Access { read, write, .. } = integer(field, own, &cast(integer_type(own), "value"));
        Access { net_type: enumeration.into(), read: cast(enumeration, &read), write }
    }

    /// A field's type in a view, and the expression that reads it from the span `bytes`.
    pub fn in_span(&self, field: &Field, bytes: &str, enumeration: Option<&str>) -> (String, String) {
        let codec = &self.codec;
        let slice = format!("{bytes}.Slice({}, {})", field.offset(), field.size());
        let number = |net_type: &str| (net_type.into(), format!("{codec}.Number<{net_type}>({slice})"));
        let decoded =
            |net_type: &str, what: &str, shape: &str| (net_type.into(), format!("{codec}.{what}({slice}{shape})"));
        match (field.field_type(), enumeration) {
            (_, Some(enumeration)) => {
                let (_, read): (String, _) = number(integer_type(Width::of(field)));
                (enumeration.into(), format!("checked(({enumeration}){read})"))
            }
            (FieldType::Signed(_), _) => number(integer_type(Width { is_signed: true, bytes: field.size() })),
            (FieldType::Unsigned(_), _) => number(integer_type(Width { is_signed: false, bytes: field.size() })),
            (FieldType::Float, _) => number("double"),
            (FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale), _) => {
                let (net_type, what) =
                    if self.style.long_decimals { ("long", "Mantissa") } else { ("decimal", "Decimal") };
                (net_type.into(), format!("{codec}.DigitsOf({slice}, {digits}, {scale}).To{what}()"))
            }
            (FieldType::Time, _) if self.style.long_times => {
                ("long".into(), format!("{codec}.ToMillis({codec}.Time({slice}))"))
            }
            (FieldType::Time, _) => decoded(DATE_TIME, "Time", ""),
            (FieldType::Char, _) => ("char".into(), format!("{codec}.Decode({bytes}[{}])", field.offset())),
            (FieldType::Text(_), _) => decoded("string", "Text", ""),
            (FieldType::WideText(_), _) => decoded("string", "WideText", ""),
            (FieldType::Blob(length), _) => decoded(SPAN, "Blob", &format!(", {length}")),
            _ => (SPAN.into(), slice),
        }
    }

    pub fn scale(&self, field: &Field) -> String {
        match field.field_type().decimal().filter(|_| self.style.standalone) {
            Some((_, scale)) => scale.to_string(),
            None => format!("{PARSER}.ParseBCDAsScale(ReaderAt({}), _stream)", field.offset()),
        }
    }

    /// In the type that suits the field, and writing the expression `value`.
    fn natural(&self, field: &Field, value: &str) -> Access {
        let reader = format!("ReaderAt({})", field.offset());
        let writer = format!("WriterAt({})", field.offset());
        let access = |net_type: &str, read, write| Access { net_type: net_type.into(), read, write };
        let codec = |net_type, what: &str, shape: &str| {
            let codec = &self.codec;
            access(
                net_type,
                format!("{codec}.Read{what}({reader}{shape})"),
                format!("{codec}.Write{what}({writer}, {value}{shape})"),
            )
        };
        let sdk = |net_type, parse: String, compose: String| {
            access(net_type, format!("{PARSER}.{parse}"), format!("{COMPOSER}.{compose}"))
        };
        let standalone = self.style.standalone;
        match field.field_type() {
            FieldType::Signed(_) => integer(field, Width { is_signed: true, bytes: field.size() }, value),
            FieldType::Unsigned(_) => integer(field, Width { is_signed: false, bytes: field.size() }, value),
            FieldType::Float => access("double", format!("{reader}.ReadDouble()"), format!("{writer}.Write({value})")),
            FieldType::Char => codec("char", "Char", ""),
            FieldType::Text(length) if standalone => codec("string", "Text", &format!(", {length}")),
            FieldType::Text(length) => sdk(
                "string",
                format!("ParseCXX({reader}, {length})"),
                format!("ComposeCXX({writer}, {value}, {length})"),
            ),
            FieldType::Time if standalone => codec(DATE_TIME, "Time", ""),
            FieldType::Time => {
                sdk(DATE_TIME, format!("ParseTimeAsDate({reader})"), format!("ComposeDateAsTime({writer}, {value})"))
            }
            FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) if standalone => {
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
}

fn integer(field: &Field, width: Width, value: &str) -> Access {
    let names =
        if width.is_signed { ["SByte", "Int16", "Int32", "Int64"] } else { ["Byte", "UInt16", "UInt32", "UInt64"] };
    Access {
        net_type: integer_type(width).into(),
        read: format!("ReaderAt({}).Read{}()", field.offset(), names[width.bytes.ilog2() as usize]),
        write: format!("WriterAt({}).Write({value})", field.offset()),
    }
}
