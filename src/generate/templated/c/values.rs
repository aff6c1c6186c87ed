//! Named values. They stand outside any namespace, each under its own guard, so that headers can share them.

use minijinja::{Value, context};
use schemetool_model::internal::ListUses;

use super::comment::comment;
use super::names::{ORDINARY_GLOBALS, own};
use crate::ValueList;
use crate::generate::clashes::alone;
use crate::generate::documentation;
use crate::generate::naming::Scope;
use crate::generate::templated::scopes::fingerprint;

pub(super) struct ListNames {
    pub tag: String,
    constants: Vec<String>,
    pub name_function: String,
    pub print: String,
}

impl ListNames {
    pub fn new(uses: &ListUses<'_>, scope: &mut Scope) -> Self {
        let tag = scope.claim(own(uses.list.name()));
        let mut claim = |suffix: &str| scope.claim(own(&format!("{}_{suffix}", tag.trim_end_matches('_'))));
        let constants = uses.list.values().iter().map(|value| claim(value.name())).collect();
        Self { constants, name_function: claim("name"), print: claim("print"), tag }
    }

    /// What a member's comment calls its values.
    pub fn family(&self) -> String {
        format!("{}_*", self.tag.trim_end_matches('_'))
    }
}

pub(super) fn view(list: &ValueList, names: &ListNames) -> Value {
    // An enumerator is an `int`. A flag has 64 bits even where it is small, or `~flag` would clear the upper ones.
    let is_enum = !list.is_flags() && list.values().iter().all(|value| i32::try_from(value.number()).is_ok());
    let literal = |number: i128| match (list.is_flags(), i64::try_from(number)) {
        _ if is_enum => number.to_string(),
        (true, Ok(_)) => format!("{number:#x}LL"),
        (true, Err(_)) => format!("{number:#x}ULL"),
        (false, Ok(i64::MIN)) => format!("({}LL - 1)", number + 1),
        (false, Ok(..0)) => format!("({number}LL)"),
        (false, Ok(_)) => format!("{number}LL"),
        (false, Err(_)) => format!("{number}ULL"),
    };
    let named = || list.values().iter().zip(&names.constants);
    let identity: String =
        named().map(|(value, constant)| format!("{constant}={},", literal(value.number()))).collect();
    let values = named().map(|(value, constant)| {
        context! {
            constant,
            name => value.name(),
            literal => literal(value.number()),
            mask => format!("{:#x}", value.mask().unwrap_or(value.number() as u64)),
            doc => comment(documentation::value(value)),
        }
    });
    context! {
        tag => &names.tag,
        name_function => &names.name_function,
        print => &names.print,
        guard => format!("SCHEMETOOL_VALUES_{:016X}", fingerprint(&identity)),
        doc => comment(documentation::lines(list.doc())),
        is_enum,
        is_flags => list.is_flags(),
        values => Value::from_iter(values),
    }
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    alone(ORDINARY_GLOBALS, own(&format!("{}_{value}", own(list).trim_end_matches('_'))))
}
