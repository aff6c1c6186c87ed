//! What `schemetool-macros` shares with the Rust generator. It is not for users, and may change.

use schemetool_model::internal::nearest_or_all;

use crate::generate::rust::names;
pub use crate::generate::rust::types::{field_description, wire_type};
use crate::{Diagnostic, Error, Field, Table};

/// The field that has this name in the scheme or in generated Rust, and its position.
pub fn find_field<'a>(table: &'a Table, name: &str) -> Result<(usize, &'a Field), Error> {
    let rust_names = names::members(table);
    let position = table.field_index(name).or_else(|| rust_names.iter().position(|known| known == name));
    position.and_then(|at| Some((at, table.fields().nth(at)?))).ok_or_else(|| {
        let help = nearest_or_all(name, rust_names.iter().map(String::as_str));
        table.no_such_field(name).with_help(help).into()
    })
}

/// The table of this name.
pub fn find_table<'a>(scheme: &'a crate::Scheme, name: &str) -> Result<&'a Table, Error> {
    scheme.table(name).ok_or_else(|| {
        let help = nearest_or_all(name, scheme.tables().map(Table::name));
        Diagnostic::error(format!("scheme `{}` has no table `{name}`", scheme.name())).with_help(help).into()
    })
}
