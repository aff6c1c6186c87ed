//! Named values, as constants: an `enum` could not hold a value that has no name.

use heck::ToShoutySnakeCase;
use minijinja::{Value, context};
use schemetool_model::internal::ListUses;

use super::access::{integer_bytes, literal};
use super::javadoc::javadoc;
use crate::generate::documentation;
use crate::generate::naming::{Rules, Scope};
use crate::{NamedValue, ValueList};

pub(super) struct ListNames {
    pub class: String,
    pub constants: Vec<String>,
    bytes: usize,
}

impl ListNames {
    pub fn new(uses: &ListUses<'_>, class: String) -> Self {
        let shouted = |name: &str| match name.to_shouty_snake_case() {
            word if word.starts_with(char::is_alphabetic) => word,
            other => format!("X{other}"),
        };
        let names = uses.list.values().iter().map(NamedValue::name);
        let sizes = uses.fields.iter().map(|(_, field)| integer_bytes(field));
        // Every setter takes the narrowest type. A flag must not gain bits from a sign, so it has the widest.
        let bytes = if uses.list.is_flags() { sizes.max() } else { sizes.min() };
        Self {
            class,
            constants: Scope::new(Rules::reserving(|_| false)).claim_all(names, shouted),
            bytes: bytes.unwrap_or(8),
        }
    }
}

pub(super) fn view(list: &ValueList, names: &ListNames) -> Value {
    let own =
        format!("{} {}. A field may hold others too.", if list.is_flags() { "Flags" } else { "Values" }, list.name());
    let bits = |number: i128| format!("{:#x}L", number as u64);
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
        java_type => ["byte", "short", "int", "long"][names.bytes.ilog2() as usize],
        all_bits => bits((1 << (8 * names.bytes)) - 1),
        is_flags => list.is_flags(),
        doc => javadoc(&documentation::paragraphs([documentation::lines(list.doc()), vec![own]]), &[]),
        values => Value::from_iter(values),
    }
}
