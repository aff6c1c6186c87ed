//! The items of a scheme as a whole: its string, `Record`, `Handler` and `verify`.

use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use super::markdown;
use super::names::{SchemeNames, TableNames};
use super::types::number;
use crate::generate::documentation;

pub(super) fn items(names: &SchemeNames<'_>) -> Vec<TokenStream> {
    vec![scheme_string(names), records(names)]
}

fn scheme_string(SchemeNames { scheme, .. }: &SchemeNames<'_>) -> TokenStream {
    let doc = format!(" Scheme `{}`, to follow `scheme=` in a listener's or publisher's URL.", scheme.name());
    let text = scheme.to_scheme_string();
    quote! {
        #[doc = #doc]
        #[allow(dead_code)]
        pub const SCHEME_STRING: &str = #text;
    }
}

pub(super) fn table_doc(names: &TableNames<'_>) -> String {
    format!(" A record of `{}`.", names.table.name())
}

fn records(SchemeNames { scheme, tables, .. }: &SchemeNames<'_>) -> TokenStream {
    let own = format!("A record of any table of scheme `{}`, borrowed from a message.", scheme.name());
    let doc = markdown::doc(&documentation::lines(scheme.doc()), &own);
    let ambiguous = ambiguous_ids(tables);
    let docs = tables.iter().map(table_doc);
    let records = tables.iter().map(|table| &table.record);
    let handlers = tables.iter().map(|table| &table.handler);
    quote! {
        rt::records! {
            #doc
            #ambiguous
            pub enum Record {
                #(#[doc = #docs] #records => #handlers,)*
            }
            pub trait Handler;
            pub fn verify;
        }
    }
}

/// An attribute for each message id that two of `tables` share.
pub(super) fn ambiguous_ids<'a>(tables: impl IntoIterator<Item = &'a TableNames<'a>>) -> TokenStream {
    let mut by_id = IndexMap::<u32, Vec<_>>::new();
    for (id, table) in tables.into_iter().filter_map(|names| Some((names.table.msg_id()?, names.table))) {
        by_id.entry(id).or_default().push(table.name());
    }
    let attribute = |(id, owners): (u32, Vec<&str>)| {
        let [first, second, ..] = owners[..] else { return None };
        let id = number(id);
        Some(quote!(#[ambiguous(#id, #first, #second)]))
    };
    by_id.into_iter().filter_map(attribute).collect()
}
