//! Named values, as constants: an `enum` could not hold a value that has no name.

use std::collections::BTreeSet;

use heck::ToShoutySnakeCase;
use minijinja::{Value, context};
use schemetool_model::internal::ListUses;

use super::access::{integer_bytes, literal};
use super::javadoc::javadoc;
use crate::generate::documentation;
use crate::generate::lists::TopBit;
use crate::generate::naming::{Rules, Scope};
use crate::{NamedValue, ValueList};

pub(super) struct ListNames {
    pub class: String,
    pub constants: Vec<String>,
    bytes: usize,
    top_bit: TopBit,
    /// Those of its fields' types that are below `long`.
    narrow_sizes: BTreeSet<usize>,
}

impl ListNames {
    pub fn new(uses: &ListUses<'_>, class: String) -> Self {
        let names = uses.list.values().iter().map(NamedValue::name);
        let sizes = uses.fields.iter().map(|(_, field)| integer_bytes(field));
        let narrowest = sizes.clone().min().unwrap_or(8);
        // Every setter takes the narrowest type, but a flag must not gain bits from that type's sign.
        let has_sign = uses.list.values().iter().any(|value| value.number() >> (8 * narrowest - 1) != 0);
        let bytes = if uses.list.is_flags() && has_sign { sizes.clone().max().unwrap_or(8) } else { narrowest };
        Self {
            class,
            constants: Scope::new(Rules::reserving(|_| false)).claim_all(names, shouted),
            bytes,
            top_bit: TopBit::of(uses),
            narrow_sizes: sizes.filter(|&size| size < 8).collect(),
        }
    }
}

pub(super) fn view(list: &ValueList, names: &ListNames) -> Value {
    let own =
        format!("{} {}. A field may hold others too.", if list.is_flags() { "Flags" } else { "Values" }, list.name());
    let bits = |number: i128| format!("{:#x}L", number as u64);
    let java_type = |bytes: usize| ["byte", "short", "int", "long"][bytes.ilog2() as usize];
    let values = list.values().iter().zip(&names.constants).map(|(value, constant)| {
        let doc = Some(documentation::value(value)).filter(|doc| !doc.is_empty());
        context! {
            constant,
            name => value.name(),
            literal => literal(value.number(), names.bytes, list.is_flags()),
            bits => bits(value.number()),
            mask => bits(value.mask().map_or(value.number(), i128::from)),
            doc => javadoc(&doc.unwrap_or_else(|| vec![format!("{}.", value.name())]), &[]),
        }
    });
    context! {
        class => &names.class,
        java_type => java_type(names.bytes),
        narrow_types => Value::from_iter(names.narrow_sizes.iter().map(|&size| (java_type(size), bits((1 << (8 * size)) - 1)))),
        is_unsigned => names.top_bit == TopBit::Digit,
        has_unsigned_name => names.top_bit == TopBit::Either,
        is_flags => list.is_flags(),
        doc => javadoc(&documentation::paragraphs([documentation::lines(list.doc()), vec![own]]), &[]),
        values => Value::from_iter(values),
    }
}

pub(super) fn shouted(name: &str) -> String {
    match name.to_shouty_snake_case() {
        word if word.starts_with(char::is_alphabetic) => word,
        other => format!("X{other}"),
    }
}
