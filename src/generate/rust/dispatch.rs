//! The items of a scheme as a whole: its string, `Record`, `Handler` and `verify`.

use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use super::markdown;
use super::names::{SchemeNames, TableNames};
use super::types::number;
use crate::generate::documentation;

pub(super) fn items(names: &SchemeNames<'_>) -> Vec<TokenStream> {
    vec![scheme_string(names), record_enum(names), record_methods(names), handler(names), verify(names)]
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

fn record_enum(SchemeNames { scheme, tables, .. }: &SchemeNames<'_>) -> TokenStream {
    let own = format!("A record of any table of scheme `{}`, borrowed from a message.", scheme.name());
    let doc = markdown::doc(&documentation::lines(scheme.doc()), &own);
    let docs = tables.iter().map(table_doc);
    let records = tables.iter().map(|table| &table.record);
    quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(dead_code, clippy::doc_markdown, clippy::enum_variant_names, clippy::upper_case_acronyms)]
        pub enum Record<'a> {
            #(#[doc = #docs] #records(&'a #records),)*
        }
    }
}

/// A function body that picks one of `tables` by `msg_id` and makes it from `bytes` with `read`.
pub(super) fn match_msg_id<'a>(
    tables: impl IntoIterator<Item = &'a TableNames<'a>>,
    read: &TokenStream,
) -> TokenStream {
    let mut by_id = IndexMap::<u32, Vec<_>>::new();
    for (id, names) in tables.into_iter().filter_map(|names| Some((names.table.msg_id()?, names))) {
        by_id.entry(id).or_default().push(names);
    }
    let unused = by_id.values().all(|owners| owners.len() > 1).then(|| quote!(let _ = bytes;));
    let arms = by_id.iter().map(|(&id, owners)| {
        let id = number(id);
        let record = &owners[0].record;
        let first = owners[0].table.name();
        match owners.get(1).map(|second| second.table.name()) {
            None => quote!(#id => rt::Message::#read(bytes).map(Self::#record),),
            Some(second) => quote!(#id => Err(rt::Error::AmbiguousId { id: #id, tables: &[#first, #second] }),),
        }
    });
    let unknown = quote!(Err(rt::Error::UnknownId(msg_id)));
    if by_id.is_empty() { quote!(#unused #unknown) } else { quote!(#unused match msg_id { #(#arms)* _ => #unknown, }) }
}

fn record_methods(SchemeNames { tables, .. }: &SchemeNames<'_>) -> TokenStream {
    let records: Vec<_> = tables.iter().map(|table| &table.record).collect();
    let indices: Vec<_> = tables.iter().map(|names| number(names.table.index())).collect();
    let handlers = tables.iter().map(|table| &table.handler);
    let by_id = match_msg_id(tables, &quote!(ref_from_bytes));
    quote! {
        #[allow(dead_code, clippy::semicolon_if_nothing_returned, clippy::too_many_lines)]
        impl<'a> Record<'a> {
            #[doc = " Borrows `bytes` as a record of the table at `msg_index`."]
            #[doc = ""]
            #[doc = " # Errors"]
            #[doc = " If there is no such table, or the length or alignment is wrong."]
            #[inline]
            pub fn decode(msg_index: usize, bytes: &'a [u8]) -> ::core::result::Result<Self, rt::Error> {
                match msg_index {
                    #(#indices => rt::Message::ref_from_bytes(bytes).map(Self::#records),)*
                    _ => Err(rt::Error::UnknownIndex(msg_index)),
                }
            }

            #[doc = " Like `decode`, but copies to `buffer` if `bytes` are misaligned or lack tail padding."]
            #[doc = ""]
            #[doc = " # Errors"]
            #[doc = " If there is no such table, or the length is wrong."]
            #[inline]
            pub fn decode_buffered(
                msg_index: usize,
                bytes: &'a [u8],
                buffer: &'a mut rt::AlignedBuffer,
            ) -> ::core::result::Result<Self, rt::Error> {
                match msg_index {
                    #(#indices => buffer.record(bytes).map(Self::#records),)*
                    _ => Err(rt::Error::UnknownIndex(msg_index)),
                }
            }

            #[doc = " Borrows `bytes` as a record of the table that has `msg_id`."]
            #[doc = ""]
            #[doc = " # Errors"]
            #[doc = " If no table or several have the id, or the length or alignment is wrong."]
            #[inline]
            pub fn decode_by_id(msg_id: u32, bytes: &'a [u8]) -> ::core::result::Result<Self, rt::Error> {
                #by_id
            }

            #[doc = " Calls the handler's method for this record's table."]
            #[inline]
            pub fn dispatch(self, handler: &mut (impl Handler + ?::core::marker::Sized)) {
                match self {
                    #(Self::#records(record) => handler.#handlers(record),)*
                }
            }
        }
    }
}

fn handler(SchemeNames { tables, .. }: &SchemeNames<'_>) -> TokenStream {
    let records = tables.iter().map(|table| &table.record);
    let handlers = tables.iter().map(|table| &table.handler);
    let docs = tables.iter().map(table_doc);
    quote! {
        #[doc = " Receives records from [`Record::dispatch`]. Implement the methods that you need."]
        #[allow(dead_code, clippy::trivially_copy_pass_by_ref)]
        pub trait Handler {
            #(
                #[doc = #docs]
                fn #handlers(&mut self, record: &#records) {
                    self.on_other(Record::#records(record));
                }
            )*

            #[doc = " A record whose own method is not implemented. By default it is ignored."]
            fn on_other(&mut self, record: Record<'_>) {
                let _ = record;
            }
        }
    }
}

fn verify(SchemeNames { tables, .. }: &SchemeNames<'_>) -> TokenStream {
    let records = tables.iter().map(|table| &table.record);
    quote! {
        #[doc = " Checks that a stream opened with the layout compiled here. Call it at each opening."]
        #[doc = ""]
        #[doc = " # Errors"]
        #[doc = " Names the first table and field that differ."]
        #[allow(dead_code, clippy::too_many_lines)]
        pub fn verify(live: &rt::Layout) -> ::core::result::Result<(), rt::LayoutError> {
            #(live.verify::<#records>()?;)*
            Ok(())
        }
    }
}
