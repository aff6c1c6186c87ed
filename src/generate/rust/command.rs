//! The items of a request: its constructor and its reply.

use std::collections::HashMap;

use indexmap::IndexSet;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use schemetool_model::internal::list_names;

use super::dispatch::{ambiguous_ids, table_doc};
use super::field::FieldView;
use super::markdown::link;
use super::names::{SchemeNames, TableNames, ident};
use crate::{Diagnostic, Scheme, Table};

/// Flood control and a system error, which may answer any command of the exchange.
const COMMON_REPLIES: [u32; 2] = [99, 100];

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
        let mut items = vec![arguments(record, args, fields)];
        let (doc, reply_type) = if !ids.is_empty() {
            let answers: Vec<_> = ids.iter().filter_map(|id| self.by_id.get(id)).flatten().copied().collect();
            items.push(reply_enum(reply, &format!(" What may answer {}.", link(record)), &answers));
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
        vec![reply_enum(
            &ident("AnyReply"),
            " Any message that is no request: the scheme does not say which answers which.",
            &answers,
        )]
    }
}

/// The arguments are a struct, so that each is named at the call: most are integers, and easy to swap.
fn arguments(record: &Ident, args: &Ident, fields: &[FieldView<'_>]) -> TokenStream {
    let required: Vec<_> = fields.iter().filter(|view| view.field.default().is_none()).collect();
    let docs = required.iter().map(|view| view.doc());
    let narrowings = required.iter().map(|view| view.narrowing());
    let members = required.iter().map(|view| &view.member);
    let types = required.iter().map(|view| view.value_type());
    let doc = format!(" The fields of {} that have no default, for its `new`.", link(record));
    quote! {
        rt::arguments! {
            #[doc = #doc]
            #[of(#record)]
            pub struct #args {
                #(#docs #narrowings pub #members: #types,)*
            }
        }
    }
}

fn reply_enum(reply: &Ident, doc: &str, answers: &[&TableNames<'_>]) -> TokenStream {
    let ambiguous = ambiguous_ids(answers.iter().copied());
    let docs = answers.iter().map(|names| table_doc(names));
    let records = answers.iter().map(|names| &names.record);
    quote! {
        rt::replies! {
            #[doc = #doc]
            #ambiguous
            pub enum #reply {
                #(#[doc = #docs] #records,)*
            }
        }
    }
}

/// A reply that was not selected cannot be decoded, so the command's outcome would be unknown.
pub(super) fn warnings(scheme: &Scheme) -> Vec<Diagnostic> {
    let is_selected = |id: u32| scheme.tables().any(|table| table.msg_id() == Some(id));
    let warning = |table: &Table| {
        let lacks = |id: u32| match scheme.lists_replies() {
            true => table.replies().any(|reply| reply == id) && !is_selected(id),
            false => scheme.tables().all(Table::is_request) || (COMMON_REPLIES.contains(&id) && !is_selected(id)),
        };
        let mut missing = scheme.unselected_messages().iter().filter(|(id, _)| lacks(*id)).peekable();
        missing.peek()?;
        let names = list_names(missing.map(|(_, name)| name.as_str()));
        let message = format!("`{}` may be answered by what is not selected: {names}", table.name());
        Some(Diagnostic::warning(message).with_help("select that too, or the answer cannot be decoded".to_owned()))
    };
    scheme.tables().filter(|table| table.is_request()).filter_map(warning).collect()
}
