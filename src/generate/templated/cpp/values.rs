//! Named values, as `enum class`.

use minijinja::{Value, context};
use schemetool_model::NamedValue;
use schemetool_model::internal::ListUses;

use super::names::MEMBERS;
use crate::generate::clashes::alone;
use crate::generate::documentation;
use crate::generate::lists::Width;
use crate::generate::naming::Scope;
use crate::generate::templated::c::comment::comment;
use crate::generate::templated::c::names::own;
use crate::{Field, ValueList};

pub(super) struct ListNames {
    pub name: String,
    pub constants: Vec<String>,
    width: Width,
}

impl ListNames {
    pub fn new(uses: &ListUses<'_>, scope: &mut Scope) -> Self {
        let width = Width::holding(uses);
        Self {
            name: scope.claim(own(uses.list.name())),
            constants: Scope::new(MEMBERS).claim_all(uses.list.values().iter().map(NamedValue::name), own),
            width: Width { bytes: width.bytes.min(8), ..width },
        }
    }

    /// No type holds both an `i8` and a `u8`, so the `u8` stays a number.
    pub fn holds(&self, field: &Field) -> bool {
        let width = Width::of(field);
        width.is_signed == self.width.is_signed || width.bytes < self.width.bytes
    }
}

pub(super) fn integer_type(width: Width) -> &'static str {
    let types = match width.is_signed {
        true => ["std::int8_t", "std::int16_t", "std::int32_t", "std::int64_t"],
        false => ["std::uint8_t", "std::uint16_t", "std::uint32_t", "std::uint64_t"],
    };
    types[width.bytes.ilog2() as usize]
}

pub(super) fn integer_literal(number: i128) -> String {
    match i64::try_from(number) {
        Ok(i64::MIN) => format!("{} - 1", number + 1),
        Ok(_) => number.to_string(),
        Err(_) => format!("{number}u"),
    }
}

pub(super) fn view(list: &ValueList, names: &ListNames) -> Value {
    let values = list.values().iter().zip(&names.constants).map(|(value, constant)| {
        context! {
            constant,
            name => value.name(),
            literal => if list.is_flags() { format!("{:#x}", value.number()) } else { integer_literal(value.number()) },
            mask => value.mask().map(|mask| format!(", {mask:#x}")).unwrap_or_default(),
            doc => comment(documentation::value(value)),
        }
    });
    context! {
        name => &names.name,
        // The first parameter of an operator must not hide the type of the second.
        first => if names.name == "flag" { "one" } else { "flag" },
        underlying => integer_type(names.width),
        doc => comment(documentation::lines(list.doc())),
        is_flags => list.is_flags(),
        values => Value::from_iter(values),
    }
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    format!("{}::{}", alone(MEMBERS, own(list)), alone(MEMBERS, own(value)))
}
