//! The declaration of a list of named values.

use proc_macro2::TokenStream;
use quote::quote;

use super::derives::Derives;
use super::markdown;
use super::names::ListNames;
use super::types::{integer_type, value_literal};
use crate::ValueList;
use crate::generate::documentation;

/// Only a shared list has a `fingerprint`.
pub(super) fn item(
    list: &ValueList,
    names: &ListNames,
    derives: &Derives,
    fingerprint: Option<TokenStream>,
) -> TokenStream {
    let ListNames { type_name, constants, width, .. } = names;
    let list_name = list.name();
    let repr = integer_type(*width);
    let own = match list.is_flags() {
        true => "Flags, to combine with `|` and test with `contains`. A bit that has no name is kept.",
        false => "A value that has no name is kept, and prints as its number.",
    };
    let doc = markdown::doc(&documentation::lines(list.doc()), own);
    let derive = derives.of_list();
    let docs =
        list.values().iter().map(|value| markdown::doc(&documentation::value(value), &format!("`{}`", value.name())));
    let numbers = list.values().iter().map(|value| value_literal(value.number(), list.is_flags()));
    let labels = list.values().iter().map(|value| value.name());
    let masks = list
        .values()
        .iter()
        .map(|value| value.mask().map(|mask| value_literal(mask.into(), true)).map(|mask| quote!(under #mask)));
    let kind = if list.is_flags() { quote!(named_flags) } else { quote!(named_enum) };
    // A list that is both a `u8` and signed is wider than any field.
    let plain_data = (width.bytes <= 8).then(|| quote!(, plain_data));
    let fingerprint = fingerprint.map(|hash| quote!(#[fingerprint(#hash)]));
    quote! {
        rt::values! {
            #doc
            #derive
            #[list(#kind, #list_name #plain_data)]
            #fingerprint
            pub struct #type_name(pub #repr) {
                #(#docs #constants = #numbers => #labels #masks,)*
            }
        }
    }
}
