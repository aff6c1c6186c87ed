//! Named values, as enumerations. One holds any number of its type, named or not.

use minijinja::{Value, context};
use schemetool_model::internal::ListUses;

use super::access::integer_type;
use super::names::{CLASSES, escaped};
use crate::generate::clashes::alone;
use crate::generate::documentation;
use crate::generate::lists::Width;
use crate::generate::naming::{Rules, Scope};
use crate::generate::templated::comments::xml_summary;
use crate::{NamedValue, ValueList};

const CONSTANTS: Rules = Rules::reserving(|name| name == "value__");

pub(super) struct ListNames {
    pub type_name: String,
    pub constants: Vec<String>,
    pub width: Width,
}

impl ListNames {
    pub fn new(uses: &ListUses<'_>, types: &mut Scope) -> Self {
        let names = uses.list.values().iter().map(NamedValue::name);
        let constants = Scope::new(CONSTANTS).claim_all(names, str::to_owned);
        let width = Width::holding(uses);
        Self {
            type_name: escaped(&types.claim(uses.list.name())),
            constants: constants.iter().map(|name| escaped(name)).collect(),
            // No enumeration is wider, so a `u8` beside a signed field throws above 2⁶³.
            width: Width { bytes: width.bytes.min(8), ..width },
        }
    }
}

/// The class that has the list's `ToText`. It gives way to the classes and lists, which were released first.
pub(super) fn text_class(names: &ListNames, types: &mut Scope) -> String {
    types.claim(format!("{}_Text", names.type_name.trim_start_matches('@')))
}

pub(super) fn view(list: &ValueList, names: &ListNames, text_class: &str) -> Value {
    let summary =
        |lines: Vec<String>, name: &str| xml_summary(&if lines.is_empty() { vec![format!("{name}.")] } else { lines });
    let values = list.values().iter().zip(&names.constants).map(|(value, constant)| {
        context! {
            constant,
            name => value.name(),
            mask => format!("{:#x}", value.mask().unwrap_or(value.number() as u64)),
            literal => if list.is_flags() { format!("{:#x}", value.number()) } else { value.number().to_string() },
            doc => summary(documentation::value(value), value.name()),
        }
    });
    context! {
        name => &names.type_name,
        text_class,
        wide_type => integer_type(Width { bytes: 8, ..names.width }),
        net_type => integer_type(names.width),
        is_flags => list.is_flags(),
        doc => summary(documentation::lines(list.doc()), list.name()),
        values => Value::from_iter(values),
    }
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    format!("{}.{}", alone(CLASSES, list), alone(CONSTANTS, value))
}
