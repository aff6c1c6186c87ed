//! The items of a list of named values.

use proc_macro2::TokenStream;
use quote::quote;

use super::derives::Derives;
use super::markdown;
use super::names::ListNames;
use super::types::{integer_type, value_literal};
use crate::ValueList;
use crate::generate::documentation;

pub(super) fn items(list: &ValueList, names: &ListNames, derives: &Derives) -> Vec<TokenStream> {
    let ListNames { type_name, constants, width, is_field_type } = names;
    let list_name = list.name();
    let repr = integer_type(*width);
    let own = match list.is_flags() {
        true => "Flags, to combine with `|` and test with `contains`. A bit that has no name is kept.",
        false => "A value that has no name is kept, and prints as its number.",
    };
    let doc = markdown::doc(&documentation::lines(list.doc()), own);
    let derives = derives.without(&["Eq", "PartialOrd", "Ord", "Hash"]);
    let docs =
        list.values().iter().map(|value| markdown::doc(&documentation::value(value), &format!("`{}`", value.name())));
    let numbers = list.values().iter().map(|value| value_literal(value.number(), list.is_flags()));
    let labels = list.values().iter().map(|value| value.name());
    let masked = list.values().iter().filter_map(|value| {
        let label = value.name();
        let number = value_literal(value.number(), true);
        value.mask().map(|mask| value_literal(mask.into(), true)).map(|mask| quote!((#label, #number, #mask)))
    });
    let mut items = vec![
        quote! {
            #doc
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash #(, #derives)*)]
            #[allow(dead_code, clippy::doc_markdown, clippy::upper_case_acronyms)]
            #[repr(transparent)]
            pub struct #type_name(pub #repr);
        },
        quote! {
            #[allow(dead_code, clippy::doc_markdown)]
            impl #type_name {
                #(#docs pub const #constants: Self = Self(#numbers);)*
                const NAMES: &[(&str, Self)] = &[#((#labels, Self::#constants)),*];
            }
        },
        match list.is_flags() {
            true => quote!(rt::named_flags!(#type_name, #repr, #list_name #(, #masked)*);),
            false => quote!(rt::named_enum!(#type_name, #repr, #list_name);),
        },
    ];
    items.extend(is_field_type.then(|| quote!(rt::plain_data!(#type_name { 0 });)));
    items
}
