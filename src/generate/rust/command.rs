//! The items of a request: its constructor and its reply.

use std::collections::HashMap;

use indexmap::IndexSet;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use schemetool_model::internal::list_names;

use super::dispatch::{match_msg_id, table_doc};
use super::field::FieldView;
use super::markdown::link;
use super::names::{SchemeNames, TableNames, ident};
use crate::{Diagnostic, Scheme, Table};

pub(super) struct Commands<'a> {
    tables: &'a [TableNames<'a>],
    by_id: HashMap<u32, Vec<&'a TableNames<'a>>>,
    /// Only where some request lists its replies does listing none mean that none comes.
    lists_replies: bool,
}

impl<'a> Commands<'a> {
    pub fn new(SchemeNames { scheme, tables, .. }: &'a SchemeNames<'a>) -> Self {
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for (id, names) in tables.iter().filter_map(|names| Some((names.table.msg_id()?, names))) {
            by_id.entry(id).or_default().push(names);
        }
        Self { tables, by_id, lists_replies: scheme.lists_replies() }
    }

    pub fn items(&self, names: &TableNames<'_>, fields: &[FieldView<'_>]) -> Vec<TokenStream> {
        let Some((args, reply)) = &names.command else { return Vec::new() };
        let record = &names.record;
        let ids = names.table.replies().collect::<IndexSet<_>>();
        let mut items = constructor(record, args, fields);
        let (doc, reply_type) = if !ids.is_empty() {
            let answers: Vec<_> = ids.iter().filter_map(|id| self.by_id.get(id)).flatten().copied().collect();
            items.extend(reply_enum(reply, &format!(" What may answer {}.", link(record)), &answers));
            (None, quote!(#reply))
        } else if self.lists_replies {
            (Some(quote!(#[doc = " One-way: no reply comes."])), quote!(rt::NoReply))
        } else {
            (None, quote!(AnyReply))
        };
        items.push(quote! {
            #doc
            impl rt::Request for #record {
                type Reply = #reply_type;
            }
        });
        items
    }

    pub fn shared_items(&self) -> Vec<TokenStream> {
        if self.lists_replies || self.tables.iter().all(|names| names.command.is_none()) {
            return Vec::new();
        }
        let answers: Vec<_> =
            self.tables.iter().filter(|names| names.command.is_none() && names.table.msg_id().is_some()).collect();
        reply_enum(
            &ident("AnyReply"),
            " Any message that is no request: the scheme does not say which answers which.",
            &answers,
        )
        .into()
    }
}

/// The arguments are a struct, so that each is named at the call: most are integers, and easy to swap.
fn constructor(record: &Ident, args: &Ident, fields: &[FieldView<'_>]) -> Vec<TokenStream> {
    let required: Vec<_> = fields.iter().filter(|names| names.field.default().is_none()).collect();
    let members: Vec<_> = required.iter().map(|names| &names.member).collect();
    let docs = required.iter().map(|names| &names.doc);
    let types = required.iter().map(|names| names.value_type());
    let values = required.iter().map(|names| names.argument());
    let panics = required.iter().any(|names| names.is_narrow()).then(
        || quote!(#[doc = ""] #[doc = " # Panics"] #[doc = " If a value that has no name is too large for its field."]),
    );
    let doc = format!(" The fields of {} that have no default.", link(record));
    let body = if members.is_empty() {
        quote!(let _ = args; Self::default())
    } else {
        quote!(Self { #(#members: #values,)* ..Self::default() })
    };
    vec![
        quote! {
            #[doc = #doc]
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[allow(dead_code, clippy::doc_markdown, clippy::struct_field_names)]
            pub struct #args {
                #(#docs pub #members: #types,)*
            }
        },
        quote! {
            #[allow(dead_code, clippy::large_types_passed_by_value, clippy::needless_update, clippy::too_many_lines)]
            impl #record {
                #[doc = " The command, with the scheme's defaults in its other fields."]
                #panics
                #[must_use]
                pub fn new(args: #args) -> Self {
                    #body
                }
            }
        },
    ]
}

fn reply_enum(reply: &Ident, doc: &str, answers: &[&TableNames<'_>]) -> [TokenStream; 2] {
    let docs = answers.iter().map(|names| table_doc(names));
    let records = answers.iter().map(|names| &names.record);
    let by_id = match_msg_id(answers.iter().copied(), &quote!(read_from_bytes));
    [
        quote! {
            #[doc = #doc]
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[allow(dead_code, clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]
            pub enum #reply {
                #(#[doc = #docs] #records(#records),)*
            }
        },
        quote! {
            #[allow(clippy::too_many_lines)]
            impl rt::Reply for #reply {
                fn decode(msg_id: u32, bytes: &[u8]) -> ::core::result::Result<Self, rt::Error> {
                    #by_id
                }
            }
        },
    ]
}

/// A reply that was not selected cannot be decoded, so the command's outcome would be unknown.
pub(super) fn warnings(scheme: &Scheme) -> Vec<Diagnostic> {
    let is_selected = |id: u32| scheme.tables().any(|table| table.msg_id() == Some(id));
    let warning = |table: &Table| {
        let lacks = |id: u32| match scheme.lists_replies() {
            true => table.replies().any(|reply| reply == id) && !is_selected(id),
            false => scheme.tables().all(Table::is_request),
        };
        let mut missing = scheme.unselected_messages().iter().filter(|(id, _)| lacks(*id)).peekable();
        missing.peek()?;
        let names = list_names(missing.map(|(_, name)| name.as_str()));
        let message = format!("`{}` may be answered by what is not selected: {names}", table.name());
        Some(Diagnostic::warning(message).with_help("select that too, or the answer cannot be decoded".to_owned()))
    };
    scheme.tables().filter(|table| table.is_request()).filter_map(warning).collect()
}
