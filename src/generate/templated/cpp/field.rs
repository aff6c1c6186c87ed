//! The lines that one field adds to its record's class.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::values::{integer_literal, integer_type};
use crate::generate::documentation::{self, default_number, default_text};
use crate::generate::lists::Width;
use crate::generate::templated::c::comment::comment;
use crate::generate::templated::c::helpers::literal;
use crate::{Field, FieldType, ValueList};

/// A field, with its names in the class.
pub(super) struct Member<'a> {
    pub field: &'a Field,
    pub getter: &'a str,
    pub setter: String,
    /// The getter of a text's own bytes.
    pub raw: Option<String>,
    /// How the class spells the field's list.
    pub list: Option<String>,
    /// The name and size of the padding that follows.
    pub padding: Option<(String, usize)>,
}

impl Member<'_> {
    fn is_flags(&self) -> bool {
        self.field.values().is_some_and(ValueList::is_flags)
    }

    /// A list that a stream reported changes no type.
    fn typed_list(&self) -> Option<&str> {
        self.list.as_deref().filter(|_| !self.field.values().is_some_and(ValueList::is_reported))
    }

    fn integer_type(&self) -> &'static str {
        let is_signed = matches!(self.field.field_type(), FieldType::Signed(_));
        let is_bits = self.is_flags() && self.typed_list().is_some();
        integer_type(Width { is_signed: is_signed && !is_bits, bytes: self.field.size() })
    }

    /// What the getter returns, and what the setter takes.
    fn value_types(&self) -> (Cow<'static, str>, Cow<'static, str>) {
        match self.field.field_type() {
            // A stream would print `std::int8_t` as a character.
            FieldType::Signed(1) | FieldType::Unsigned(1) => ("int".into(), "schemetool::integer".into()),
            FieldType::Signed(_) | FieldType::Unsigned(_) => (self.integer_type().into(), "schemetool::integer".into()),
            FieldType::Float => ("double".into(), "double".into()),
            FieldType::Time => ("schemetool::timestamp".into(), "const schemetool::timestamp&".into()),
            FieldType::Char | FieldType::Text(_) | FieldType::WideText(_) => {
                ("std::string".into(), "const schemetool::text_argument&".into())
            }
            FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) => {
                (format!("schemetool::decimal<{digits}, {scale}>").into(), "const schemetool::exact_number&".into())
            }
            FieldType::Blob(_) => ("std::vector<std::uint8_t>".into(), "const std::vector<std::uint8_t>&".into()),
            _ => {
                let array = format!("std::array<std::uint8_t, {}>", self.field.size());
                (array.clone().into(), format!("const {array}&").into())
            }
        }
    }

    pub fn accessors(&self, out: &mut String) -> fmt::Result {
        let Self { field, getter, setter, .. } = self;
        let default = default_text(field).map(|text| format!("By default {text}.")).unwrap_or_default();
        writeln!(out)?;
        if !(field.doc().is_empty() && default.is_empty()) {
            for line in comment(documentation::paragraphs([field.doc(), &default].map(documentation::lines))) {
                writeln!(out, "    {line}")?;
            }
        }
        let (parameter, argument) = match self.typed_list() {
            Some(list) if self.is_flags() => {
                let flags = format!("schemetool::flags<{list}>");
                writeln!(
                    out,
                    "    {flags} {getter}() const noexcept {{ return {flags}::from_bits(wire_.{getter}.get()); }}"
                )?;
                (flags.into(), "value.bits()")
            }
            Some(list) => {
                writeln!(
                    out,
                    "    {list} {getter}() const noexcept {{ return static_cast<{list}>(wire_.{getter}.get()); }}"
                )?;
                (list.into(), "schemetool::to_underlying(value)")
            }
            None => {
                let (result, parameter) = self.value_types();
                let allocates = field.is_text() || matches!(field.field_type(), FieldType::Blob(_));
                let promise = if allocates { "" } else { " noexcept" };
                writeln!(out, "    {result} {getter}() const{promise} {{ return wire_.{getter}.get(); }}")?;
                (parameter, "value")
            }
        };
        if let Some(raw) = &self.raw {
            writeln!(out, "    std::string_view {raw}() const noexcept {{ return wire_.{getter}.raw(); }}")?;
        }
        writeln!(out, "    bool {setter}({parameter} value, schemetool::error* why = nullptr) {{")?;
        writeln!(
            out,
            "        return wire_.{getter}.set({argument}, {{table_name, \"{}\", why}});\n    }}",
            field.name()
        )
    }

    pub fn declaration(&self, out: &mut String) -> fmt::Result {
        *out += "        schemetool::wire::";
        match self.field.field_type() {
            FieldType::Signed(_) | FieldType::Unsigned(_) => write!(out, "integer<{}>", self.integer_type()),
            FieldType::Float => write!(out, "real"),
            FieldType::Time => write!(out, "time"),
            FieldType::Char => write!(out, "character"),
            FieldType::Text(length) => write!(out, "text<{length}>"),
            FieldType::WideText(length) => write!(out, "wide_text<{length}>"),
            FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) => {
                write!(out, "decimal<{digits}, {scale}>")
            }
            FieldType::Blob(length) => write!(out, "blob<{length}>"),
            _ => write!(out, "bytes<{}>", self.field.size()),
        }?;
        writeln!(out, " {}{};", self.getter, self.initialiser().unwrap_or_default())?;
        match &self.padding {
            Some((name, size)) => writeln!(out, "        schemetool::wire::padding<{size}> {name};"),
            None => Ok(()),
        }
    }

    fn initialiser(&self) -> Option<String> {
        let default = self.field.default()?;
        let bytes = self.field.initial_bytes();
        match default_number(self.field) {
            _ if bytes.is_empty() => None,
            Some(bits) if self.is_flags() && self.typed_list().is_some() => Some(format!("{{{bits:#x}}}")),
            Some(_) => Some(format!("{{{}}}", integer_literal(default.to_string().parse().ok()?))),
            None => Some(format!("{{\"{}\"}}", literal(&bytes))),
        }
    }

    pub fn descriptor(&self, out: &mut String) -> fmt::Result {
        let field = self.field;
        write!(
            out,
            "        {{\"{}\", \"{}\", {}, {}",
            field.name(),
            field.field_type(),
            field.offset(),
            field.size()
        )?;
        match &self.list {
            Some(list) if self.is_flags() => writeln!(out, ", schemetool::detail::flags_text<{list}>, true}},"),
            Some(list) => writeln!(out, ", schemetool::detail::enum_text<{list}>}},"),
            None => writeln!(out, "}},"),
        }
    }

    pub fn id(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "        {},", self.getter)
    }

    pub fn check(&self, out: &mut String) -> fmt::Result {
        writeln!(out, "    static_assert(offsetof(wire_layout, {}) == {});", self.getter, self.field.offset())
    }
}
