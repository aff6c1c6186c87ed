//! The Rust names of a scheme's tables and fields.

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Literal, Span, TokenStream};

use super::types::{field_doc, wire_type};
use crate::generate::naming::{Rules, Scope, Words};
use crate::{Field, Scheme, Table};

/// These become raw identifiers.
static KEYWORDS: Words = Words::new(
    "abstract as async await become box break const continue do dyn else enum extern false final fn for gen if impl in
    let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof unsafe
    unsized use virtual where while yield",
);

/// These cannot be raw.
static PATH_WORDS: Words = Words::new("self Self super crate");

/// A getter of one of these names would hide a record's own method.
static METHODS: Words =
    Words::new("as_bytes clone clone_from default eq fmt into ne new read_from_bytes ref_from_bytes to_owned try_into");

/// Generated items, and what a glob import of the module must not hide.
static TYPES: Words = Words::new("AnyReply Box Default Handler Option Record Result String Vec");

const VALUE_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name));
const FIELD_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name) || METHODS.contains(name));
const TYPE_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name) || TYPES.contains(name));

pub(super) fn ident(name: &str) -> Ident {
    if KEYWORDS.contains(name) { Ident::new_raw(name, Span::call_site()) } else { Ident::new(name, Span::call_site()) }
}

/// Conversion drops underscores, so `_1` and `_` need a letter to stay identifiers.
fn lettered(converted: String, letter: char) -> String {
    if converted.starts_with(|c: char| c.is_ascii_alphabetic()) { converted } else { format!("{letter}{converted}") }
}

/// Most names are, and for them the general conversion is needlessly slow.
fn is_snake(name: &str) -> bool {
    name.split('_').all(|word| !word.is_empty()) && !name.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn snake(name: &str) -> String {
    lettered(if is_snake(name) { name.into() } else { name.to_snake_case() }, 'x')
}

fn camel(name: &str) -> String {
    if !is_snake(name) {
        return lettered(name.to_upper_camel_case(), 'X');
    }
    let mut converted = String::with_capacity(name.len());
    for word in name.split('_') {
        converted.push(word.as_bytes()[0].to_ascii_uppercase().into());
        converted.push_str(&word[1..]);
    }
    lettered(converted, 'X')
}

pub(super) fn modules(schemes: &[Scheme]) -> Vec<Ident> {
    Scope::new(VALUE_RULES).claim_all(schemes.iter().map(Scheme::name), snake).iter().map(|name| ident(name)).collect()
}

pub(super) struct SchemeNames<'a> {
    pub scheme: &'a Scheme,
    pub tables: Vec<TableNames<'a>>,
}

pub(super) struct TableNames<'a> {
    pub table: &'a Table,
    pub record: Ident,
    pub field_id: Ident,
    pub handler: Ident,
    /// A request's arguments and reply.
    pub command: Option<(Ident, Ident)>,
}

impl<'a> SchemeNames<'a> {
    pub fn new(scheme: &'a Scheme) -> Self {
        let mut types = Scope::new(TYPE_RULES);
        let mut methods = Scope::new(VALUE_RULES);
        let wire_names = || scheme.tables().map(Table::name);
        let records = types.claim_all(wire_names(), camel);
        methods.reserve("other");
        let handlers = methods.claim_all(wire_names(), snake);
        let tables = scheme.tables().zip(records).zip(handlers).map(|((table, record), handler)| {
            let mut companion = |suffix| ident(&types.claim(format!("{}{suffix}", record.trim_end_matches('_'))));
            TableNames {
                table,
                field_id: companion("Field"),
                command: table.is_request().then(|| (companion("Args"), companion("Reply"))),
                record: ident(&record),
                handler: ident(&format!("on_{handler}")),
            }
        });
        Self { scheme, tables: tables.collect() }
    }
}

pub(crate) struct FieldNames<'a> {
    pub field: &'a Field,
    pub member: Ident,
    pub variant: Ident,
    /// The member's name without `r#`.
    pub label: String,
    pub doc: Literal,
    pub wire_type: TokenStream,
    pub padding_after: usize,
}

pub(crate) fn fields(table: &Table) -> Vec<FieldNames<'_>> {
    let members = Scope::new(FIELD_RULES).claim_all(table.fields().map(Field::name), snake);
    // Variants follow the members, so that `Price_` and `price_` are the same field.
    let variant = |member: &str| camel(member) + if member.ends_with('_') { "_" } else { "" };
    let variants = Scope::new(VALUE_RULES).claim_all(members.iter().map(String::as_str), variant);
    let named = table.fields_with_padding().zip(members.into_iter().zip(&variants));
    named
        .map(|((field, padding_after), (member, variant))| FieldNames {
            field,
            member: ident(&member),
            label: member,
            doc: Literal::string(&field_doc(field)),
            wire_type: wire_type(field.field_type()),
            variant: ident(variant),
            padding_after,
        })
        .collect()
}
