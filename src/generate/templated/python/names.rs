//! What Python reserves, and the names in a module.

use schemetool_model::internal::ListUses;

use crate::generate::casing::{camel, snake, upper_snake};
use crate::generate::clashes::alone;
use crate::generate::lists::{Lists, Width};
use crate::generate::naming::{Rules, Scope, Words};
use crate::generate::templated::scopes::tables_clash;
use crate::{Field, NamedValue, Scheme, Table};

static KEYWORDS: Words = Words::new(
    "and as assert async await break class continue def del elif else except finally for from global if import in is
    lambda nonlocal not or pass raise return try while with yield",
);

/// A record's methods, the types that its annotations name, and a letter that linters refuse.
static MEMBERS: Words = Words::new(
    "dtype float_column from_bytes mantissa_column mantissa_scale null_fields text_column time_column \
    bytes datetime float int str l",
);

/// Keywords, what the module defines or refers to, and the letters that linters refuse.
static GLOBALS: Words = Words::new(
    "False None True Any ArithmeticError Callable ClassVar Decimal Exception INDEX IntEnum IntFlag InvalidOperation MOSCOW
    NAME NDArray NotImplementedError Record SIZE TypeError TypeVar UnicodeEncodeError ValueError Warning I O",
);

const FIELD_RULES: Rules = Rules::reserving(|name| KEYWORDS.contains(name) || MEMBERS.contains(name));
const GLOBAL_RULES: Rules = Rules::reserving(|name| GLOBALS.contains(name));
const CONSTANT_RULES: Rules = Rules::reserving(|name| name == "I" || name == "O");

pub(super) struct ModuleNames<'a> {
    pub schemes: Vec<SchemeNames<'a>>,
    pub lists: Lists<'a, ListNames>,
}

pub(super) struct SchemeNames<'a> {
    pub scheme: &'a Scheme,
    pub classes: Vec<String>,
    pub tables: String,
    pub replies: String,
    pub string: String,
}

impl<'a> ModuleNames<'a> {
    pub fn new(schemes: &'a [Scheme]) -> Self {
        let mut globals = Scope::new(GLOBAL_RULES);
        let are_apart = tables_clash(schemes, GLOBAL_RULES);
        let mut all = Vec::new();
        for scheme in schemes {
            let constant_prefix = if schemes.len() > 1 { upper_snake(scheme.name()) + "_" } else { String::new() };
            let class_prefix = if are_apart { camel(scheme.name()) } else { String::new() };
            all.push(SchemeNames {
                scheme,
                tables: globals.claim(format!("{constant_prefix}TABLES")),
                replies: globals.claim(format!("{constant_prefix}REPLIES")),
                string: globals.claim(format!("{constant_prefix}SCHEME_STRING")),
                classes: globals
                    .claim_all(scheme.tables().map(Table::name), |name| class_prefix.clone() + &camel(name)),
            });
        }
        Self { schemes: all, lists: Lists::new(schemes, |uses| ListNames::new(uses, &mut globals)) }
    }
}

pub(super) struct ListNames {
    pub class: String,
    pub constants: Vec<String>,
    pub width: Width,
}

impl ListNames {
    fn new(uses: &ListUses<'_>, globals: &mut Scope) -> Self {
        let names = uses.list.values().iter().map(NamedValue::name);
        Self {
            class: globals.claim(camel(uses.list.name())),
            constants: Scope::new(CONSTANT_RULES).claim_all(names, upper_snake),
            width: Width::holding(uses),
        }
    }
}

pub(super) fn attributes(table: &Table) -> Vec<String> {
    Scope::new(FIELD_RULES).claim_all(table.fields().map(Field::name), snake)
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    format!("{}.{}", alone(GLOBAL_RULES, camel(list)), alone(CONSTANT_RULES, upper_snake(value)))
}
