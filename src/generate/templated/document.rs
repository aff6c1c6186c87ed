//! The model as plain data: what `-O json` writes and users' templates see. docs/templates.md
//! describes it. Keys may be added; removing or changing one needs a new version.

use schemetool_model::internal::list_uses;
use serde::Serialize;

use crate::generate::documentation::Answers;
use crate::{Error, FieldType, parallel};

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Document<'a> {
    pub format_version: u32,
    pub schemes: Vec<Scheme<'a>>,
}

#[derive(Serialize)]
pub(super) struct Scheme<'a> {
    name: &'a str,
    scheme_string: String,
    hints: Vec<Hint<'a>>,
    tables: Vec<Table<'a>>,
    doc: Option<&'a str>,
    value_lists: Vec<ValueList<'a>>,
}

#[derive(Serialize)]
struct ValueList<'a> {
    name: &'a str,
    kind: &'static str,
    doc: Option<&'a str>,
    values: Vec<NamedValue<'a>>,
}

/// Numbers are text, as defaults are, since many readers lose digits past 53 bits.
#[derive(Serialize)]
struct NamedValue<'a> {
    name: &'a str,
    value: String,
    mask: Option<String>,
    doc: Option<&'a str>,
}

#[derive(Serialize)]
struct Table<'a> {
    name: &'a str,
    index: usize,
    size: usize,
    msg_id: Option<u32>,
    request: bool,
    reply: bool,
    replies: Vec<u32>,
    fields: Vec<Field<'a>>,
    indices: Vec<Index<'a>>,
    hints: Vec<Hint<'a>>,
    doc: Option<&'a str>,
    answers: Vec<&'a str>,
}

#[derive(Serialize)]
struct Field<'a> {
    name: &'a str,
    r#type: String,
    kind: &'static str,
    offset: usize,
    size: usize,
    padding_after: usize,
    length: Option<u32>,
    digits: Option<u8>,
    scale: Option<u8>,
    default: Option<String>,
    third: &'a str,
    doc: Option<&'a str>,
    value_list: Option<&'a str>,
}

#[derive(Serialize)]
struct Index<'a> {
    name: &'a str,
    unique: bool,
    fields: Vec<IndexField<'a>>,
}

#[derive(Serialize)]
struct IndexField<'a> {
    name: &'a str,
    descending: bool,
}

#[derive(Serialize)]
struct Hint<'a> {
    key: &'a str,
    value: &'a str,
}

impl<'a> Document<'a> {
    pub fn new(schemes: &'a [crate::Scheme]) -> Self {
        let strings = parallel::map(schemes, crate::Scheme::to_scheme_string);
        let schemes = schemes.iter().zip(strings).map(|(scheme, scheme_string)| Scheme {
            name: scheme.name(),
            scheme_string,
            hints: hints(scheme.hints()),
            tables: tables(scheme),
            doc: doc(scheme.doc()),
            value_lists: list_uses(std::slice::from_ref(scheme)).iter().map(|uses| value_list(uses.list)).collect(),
        });
        Self { format_version: FORMAT_VERSION, schemes: schemes.collect() }
    }

    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string_pretty(self).map_err(|cause| Error::new(cause.to_string()))? + "\n")
    }
}

fn doc(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn value_list(list: &crate::ValueList) -> ValueList<'_> {
    let values = list.values().iter().map(|value| NamedValue {
        name: value.name(),
        value: value.number().to_string(),
        mask: value.mask().map(|mask| mask.to_string()),
        doc: doc(value.doc()),
    });
    let kind = if list.is_flags() { "flags" } else { "enum" };
    ValueList { name: list.name(), kind, doc: doc(list.doc()), values: values.collect() }
}

fn tables(scheme: &crate::Scheme) -> Vec<Table<'_>> {
    let answers = Answers::new(scheme);
    scheme.tables().map(|each| table(each, answers.requests(each))).collect()
}

fn table<'a>(table: &'a crate::Table, answers: Vec<&'a str>) -> Table<'a> {
    Table {
        name: table.name(),
        index: table.index(),
        size: table.size(),
        msg_id: table.msg_id(),
        request: table.is_request(),
        reply: table.is_reply(),
        replies: table.replies().collect(),
        fields: table.fields_with_padding().map(field).collect(),
        indices: table.indices().iter().map(index).collect(),
        hints: hints(table.hints()),
        doc: doc(table.doc()),
        answers,
    }
}

fn field((field, padding_after): (&crate::Field, usize)) -> Field<'_> {
    let (kind, length) = match field.field_type() {
        FieldType::Signed(_) => ("signed", None),
        FieldType::Unsigned(_) => ("unsigned", None),
        FieldType::Float => ("float", None),
        FieldType::Time => ("time", None),
        FieldType::Char => ("char", Some(1)),
        FieldType::Text(length) => ("text", Some(length)),
        FieldType::WideText(length) => ("wide_text", Some(length)),
        FieldType::Bytes(length) => ("bytes", Some(length)),
        FieldType::Blob(length) => ("blob", Some(length)),
        _ => ("decimal", None),
    };
    let (digits, scale) = field.field_type().decimal().unzip();
    Field {
        name: field.name(),
        r#type: field.field_type().to_string(),
        kind,
        offset: field.offset(),
        size: field.size(),
        padding_after,
        length,
        digits,
        scale,
        default: field.default().map(ToString::to_string),
        third: field.third(),
        doc: doc(field.doc()),
        value_list: field.values().map(crate::ValueList::name),
    }
}

fn index(index: &crate::Index) -> Index<'_> {
    let fields =
        index.fields().iter().map(|field| IndexField { name: field.name(), descending: field.is_descending() });
    Index { name: index.name(), unique: index.is_unique(), fields: fields.collect() }
}

fn hints(hints: &[crate::Hint]) -> Vec<Hint<'_>> {
    hints.iter().map(|hint| Hint { key: hint.key(), value: hint.value() }).collect()
}
