//! The Rust names of a scheme's tables and fields.

use proc_macro2::{Ident, Span};
use schemetool_model::internal::ListUses;

use crate::generate::casing::{camel, snake, upper_snake};
use crate::generate::clashes::alone;
use crate::generate::lists::{Lists, Width};
use crate::generate::naming::{Rules, Scope, Words};
use crate::{Field, NamedValue, Scheme, Table, ValueList};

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

/// The type of a list is a value too.
static VARIANTS: Words = Words::new("Err None Ok Some");

const MODULE_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name) || name == "rustfmt");
const VALUE_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name));
const FIELD_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name) || METHODS.contains(name));
const CONSTANT_RULES: Rules = Rules::reserving(|name| name == "NAMES" || name == "EMPTY");
const TYPE_RULES: Rules = Rules::reserving(|name| PATH_WORDS.contains(name) || TYPES.contains(name));

pub(super) fn ident(name: &str) -> Ident {
    if KEYWORDS.contains(name) { Ident::new_raw(name, Span::call_site()) } else { Ident::new(name, Span::call_site()) }
}

pub(super) fn modules(schemes: &[Scheme]) -> Vec<Ident> {
    Scope::new(MODULE_RULES).claim_all(schemes.iter().map(Scheme::name), snake).iter().map(|name| ident(name)).collect()
}

pub(super) struct SchemeNames<'a> {
    pub scheme: &'a Scheme,
    pub tables: Vec<TableNames<'a>>,
    pub lists: Lists<'a, ListNames>,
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
    pub fn new(scheme: &'a Scheme, shares_values: bool) -> Self {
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
        let tables = tables.collect();
        Self {
            scheme,
            tables,
            lists: Lists::new(std::slice::from_ref(scheme), |uses| ListNames::new(uses, &mut types, shares_values)),
        }
    }
}

pub(super) struct ListNames {
    pub type_name: Ident,
    pub constants: Vec<Ident>,
    pub width: Width,
    /// Whether its type is in a module of shared values.
    pub is_shared: bool,
}

impl ListNames {
    fn new(uses: &ListUses<'_>, types: &mut Scope, shares_values: bool) -> Self {
        let type_name = list_type_name(uses.list, types);
        // What a stream reported is in no values file.
        if shares_values && !uses.list.is_reported() {
            return Self::shared(uses.list, type_name);
        }
        Self { type_name, constants: constants(uses.list), width: Width::holding(uses), is_shared: false }
    }

    pub fn shared(list: &ValueList, type_name: Ident) -> Self {
        Self { type_name, constants: constants(list), width: Width::shared(list), is_shared: true }
    }
}

fn constants(list: &ValueList) -> Vec<Ident> {
    let names = list.values().iter().map(NamedValue::name);
    Scope::new(CONSTANT_RULES).claim_all(names, upper_snake).iter().map(|name| ident(name)).collect()
}

fn list_type_name(list: &ValueList, types: &mut Scope) -> Ident {
    let name = camel(list.name());
    ident(&types.claim(if VARIANTS.contains(&name) { name + "_" } else { name }))
}

/// Its name in a module of shared values, which depends on no other list and on no table.
pub(super) fn shared_type_name(list: &ValueList) -> Ident {
    list_type_name(list, &mut Scope::new(TYPE_RULES))
}

/// The names of a table's fields, without `r#`.
pub(crate) fn members(table: &Table) -> Vec<String> {
    Scope::new(FIELD_RULES).claim_all(table.fields().map(Field::name), snake)
}

/// Variants follow the members, so that `Price_` and `price_` are the same field.
pub(super) fn variants(members: &[String]) -> Vec<String> {
    let variant = |member: &str| camel(member) + if member.ends_with('_') { "_" } else { "" };
    Scope::new(VALUE_RULES).claim_all(members.iter().map(String::as_str), variant)
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    format!("{}::{}", alone(TYPE_RULES, camel(list)), alone(CONSTANT_RULES, upper_snake(value)))
}
