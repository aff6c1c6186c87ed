//! Named values that several modules share: their one module, and what the others take from it.

use proc_macro2::TokenStream;
use quote::quote;
use schemetool_model::internal::{Quoted, list_uses};

use super::derives::Derives;
use super::names::{ListNames, SchemeNames, shared_type_name};
use super::types::{integer_type, value_literal};
use super::{path, values};
use crate::generate::lists::Width;
use crate::{Diagnostic, Error, Scheme, ValueList};

/// The path of a module of shared values, as a generated module sees it.
pub(super) struct ValuesModule(String);

impl ValuesModule {
    /// # Errors
    /// If `path` is no path, or a field of `schemes` can hold more than its shared type.
    pub fn new(path: &str, schemes: &[Scheme]) -> Result<Self, Error> {
        if !path::is_valid(path) {
            return Err(Error::new(format!("{} is not the path of a module, such as `crate::values`", Quoted(path))));
        }
        check_widths(schemes)?;
        // Each of several schemes is one module deeper than the file.
        Ok(Self(match path.split("::").next() {
            Some("super") if schemes.len() > 1 => format!("super::{path}"),
            Some("self") if schemes.len() > 1 => path.replacen("self", "super", 1),
            _ => path.into(),
        }))
    }

    /// Takes the scheme's lists from this module, unless it has none to take.
    pub fn imports(&self, scheme: &SchemeNames<'_>) -> Option<TokenStream> {
        let module: TokenStream = self.0.parse().ok()?;
        let mut imports = TokenStream::new();
        for (list, names) in scheme.lists.iter().filter(|(_, names)| names.is_shared) {
            let own = &names.type_name;
            let shared = shared_type_name(list);
            let alias = (shared != *own).then(|| quote!(as #own));
            let list_name = list.name();
            let fingerprint = fingerprint(list, names);
            imports.extend(quote! {
                #[list(#own, #list_name, fingerprint = #fingerprint)]
                pub use #module::#shared #alias;
            });
        }
        (!imports.is_empty()).then(|| quote!(rt::use_values! { #imports }))
    }
}

/// Every named value fits its fields, but a field may also hold a value that has no name.
fn check_widths(schemes: &[Scheme]) -> Result<(), Error> {
    for uses in list_uses(schemes).iter().filter(|uses| !uses.list.is_reported()) {
        let shared = Width::shared(uses.list);
        if let Some((table, field)) = uses.fields.iter().find(|(_, field)| !shared.holds(Width::of(field))) {
            let message = format!(
                "`{}.{}` is `{}`, which the `{}` of the shared list `{}` cannot hold",
                table.name(),
                field.name(),
                field.field_type(),
                integer_type(shared),
                uses.list.name(),
            );
            let help = "let this module have its own values, or take the field out of the list".to_owned();
            return Err(Diagnostic::error(message).with_help(help).into());
        }
    }
    Ok(())
}

/// The types of a module of shared values.
///
/// # Errors
/// If two lists would have one name. A module sees only the lists that it uses, so it could not tell which was renamed.
pub(super) fn items(lists: &[&ValueList], derives: &Derives<'_>) -> Result<Vec<TokenStream>, Error> {
    let mut owners = std::collections::HashMap::new();
    let mut items = Vec::new();
    for list in lists {
        let names = ListNames::shared(list, shared_type_name(list));
        if let Some(other) = owners.insert(names.type_name.clone(), list.name()) {
            let message = format!("the lists `{other}` and `{}` are both `{}` in Rust", list.name(), names.type_name);
            return Err(Diagnostic::error(message).with_help("rename one of them".to_owned()).into());
        }
        items.push(values::item(list, &names, derives, Some(fingerprint(list, &names))));
    }
    Ok(items)
}

/// FNV-1a of all that a list means, without its comments. Kept files have it, so it must never change.
fn fingerprint(list: &ValueList, names: &ListNames) -> TokenStream {
    let kind = if list.is_flags() { "flags" } else { "enum" };
    let mut text = format!("{kind} {} {}\n", list.name(), integer_type(names.width));
    for (value, constant) in list.values().iter().zip(&names.constants) {
        let mask = value.mask().map(|mask| format!(" {mask}")).unwrap_or_default();
        text += &format!("{} {constant} {}{mask}\n", value.name(), value.number());
    }
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for byte in text.bytes() {
        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    value_literal(hash.into(), true)
}
