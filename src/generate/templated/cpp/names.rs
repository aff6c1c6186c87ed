//! What a C++ header reserves, and the names of its namespaces and classes.

use crate::generate::naming::{Rules, Scope, Words};
use crate::generate::templated::c::names::{self as c, own};
use crate::generate::templated::c::system;
use crate::{Scheme, Table};

/// What every record's class declares, and the macros that cannot be suspended.
static IN_RECORD: Words =
    Words::new("assert field_id offsetof table_fields table_index table_msgid table_name wire_ wire_layout");

/// What stands beside the classes, or must not be hidden by one.
static IN_NAMESPACE: Words = Words::new(
    "LiveScheme Visitor names_of scheme scheme_string schemetool std table_list to_string verify visit visit_reply",
);

/// Macros with arguments. They spare a member of C, but not a getter.
static CALL_MACROS: Words =
    Words::new("alloca isset major makedev max min minor setjmp strdupa va_arg va_copy va_end va_start");

/// Parameters of the generated functions that name records. A class of such a name needs its keyword there.
static PARAMETERS: Words = Words::new("data msg_id msg_index size visitor why");

fn is_reserved_member(name: &str) -> bool {
    (c::MEMBERS.is_reserved)(name) || IN_RECORD.contains(name)
}

pub(super) const MEMBERS: Rules = Rules::reserving(is_reserved_member);

const TYPES: Rules = Rules::reserving(|name| is_reserved_member(name) || IN_NAMESPACE.contains(name));

const GLOBALS: Rules = Rules::reserving(|name| {
    (c::ORDINARY_GLOBALS.is_reserved)(name) || system::is_windows_name(name) || name == "schemetool"
});

/// Whether a macro of this name is suspended. A name that is changed must keep its macro.
pub(super) fn needs_shield(name: &str) -> bool {
    (system::may_be_macro(name) || CALL_MACROS.contains(name)) && c::stays(name)
}

pub(super) fn is_parameter(name: &str) -> bool {
    PARAMETERS.contains(name)
}

/// The option's, or else the output file's stem, or else the name of the only scheme.
pub(super) fn namespace(schemes: &[Scheme], option: Option<&str>, stem: Option<&str>) -> String {
    let wanted = match (option, stem, schemes) {
        (Some(option), ..) => option.to_owned(),
        (None, Some(stem), _) => identifier(stem),
        (None, None, [only]) => only.name().to_owned(),
        (None, None, _) => "schemes".to_owned(),
    };
    let rules = [GLOBALS].into_iter().chain(std::iter::repeat(TYPES));
    Vec::from_iter(wanted.split("::").zip(rules).map(|(part, rules)| Scope::new(rules).claim(own(part)))).join("::")
}

fn identifier(stem: &str) -> String {
    let name = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("x{name}") }
}

pub(super) struct SchemeNames<'a> {
    pub scheme: &'a Scheme,
    /// Each of several schemes has one.
    pub namespace: Option<String>,
    pub classes: Vec<String>,
}

/// Also gives the scope for the lists, which no class of any scheme may hide.
pub(super) fn name_all(schemes: &[Scheme]) -> (Vec<SchemeNames<'_>>, Scope) {
    let mut outer = Scope::new(TYPES);
    let mut namespaces = match schemes {
        [_] => Vec::new().into_iter(),
        several => outer.claim_all(several.iter().map(Scheme::name), own).into_iter(),
    };
    let mut named = Vec::new();
    for scheme in schemes {
        let classes = Scope::new(TYPES).claim_all(scheme.tables().map(Table::name), own);
        for class in &classes {
            outer.reserve(class);
        }
        named.push(SchemeNames { scheme, namespace: namespaces.next(), classes });
    }
    (named, outer)
}
