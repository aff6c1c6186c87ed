//! The items of one table.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream};
use quote::{TokenStreamExt, format_ident, quote};

use super::derives::Derives;
use super::field::FieldView;
use super::markdown;
use super::names::TableNames;
use super::types::{field_description, number};
use crate::FieldType;

/// A member of the struct: a field, or the padding after one.
struct Member {
    name: Ident,
    offset: usize,
}

/// `comment` is the table's documentation.
pub(super) fn items(
    names: &TableNames<'_>,
    comment: &[String],
    fields: &[FieldView<'_>],
    derives: &Derives<'_>,
) -> Vec<TokenStream> {
    let (members, declarations) = members(fields, derives);
    let mut items = vec![
        definition(names, comment, declarations, derives),
        plain_data(names, &members),
        layout_proof(names, &members),
        getters(names, fields),
        default(names, fields, members.len()),
        debug(names, fields),
        message(names, fields),
    ];
    items.extend(names.table.is_replicated().then(|| stream_row(names, fields)));
    items.extend(field_id(names, fields));
    items
}

/// The members, and their declarations.
fn members(fields: &[FieldView<'_>], derives: &Derives<'_>) -> (Vec<Member>, TokenStream) {
    let mut members = Vec::new();
    let mut declarations = TokenStream::new();
    for (position, view @ FieldView { field, member, padding_after, doc, .. }) in fields.iter().enumerate() {
        let member_type = view.member_type();
        let is_array = matches!(field.field_type(), FieldType::Bytes(_));
        let serde = (derives.has_serde() && is_array).then(|| quote!(#[serde(with = "rt::__private::byte_array")]));
        declarations.extend(quote!(#doc #serde pub #member: #member_type,));
        members.push(Member { name: member.clone(), offset: field.offset() });
        if *padding_after > 0 {
            let name = format_ident!("_pad{}", members.len() - position - 1);
            let size = number(*padding_after);
            let serde = derives.has_serde().then(|| quote!(#[serde(skip)]));
            declarations.extend(quote!(#[doc(hidden)] #serde pub #name: rt::Padding<#size>,));
            members.push(Member { name, offset: field.end() });
        }
    }
    (members, declarations)
}

fn definition(
    TableNames { table, record, .. }: &TableNames<'_>,
    comment: &[String],
    declarations: TokenStream,
    derives: &Derives<'_>,
) -> TokenStream {
    let id = table.msg_id().map(|id| format!(", message id {id}")).unwrap_or_default();
    let own = format!("Table `{}`: index {}{id}, {} bytes.", table.name(), table.index(), table.size());
    let doc = markdown::doc(comment, &own);
    let derives = derives.without(&[]);
    // As a group, the declarations are not copied again.
    let body = Group::new(Delimiter::Brace, declarations);
    quote! {
        #doc
        #[derive(Clone, Copy, PartialEq #(, #derives)*)]
        #[allow(dead_code, clippy::doc_markdown, clippy::pub_underscore_fields, clippy::struct_field_names, clippy::upper_case_acronyms)]
        #[repr(C, packed(4))]
        pub struct #record #body
    }
}

fn plain_data(TableNames { record, .. }: &TableNames<'_>, members: &[Member]) -> TokenStream {
    let names = members.iter().map(|member| &member.name);
    quote!(rt::plain_data!(#record { #(#names),* });)
}

fn layout_proof(TableNames { table, record, .. }: &TableNames<'_>, members: &[Member]) -> TokenStream {
    let size = number(table.size());
    let offsets = members.iter().map(|member| number(member.offset));
    let names = members.iter().map(|member| &member.name);
    quote! {
        const _: () = {
            use ::core::mem::{offset_of, size_of};
            let size = size_of::<#record>();
            assert!(size == #size);
            #(assert!(offset_of!(#record, #names) == #offsets);)*
        };
    }
}

fn getters(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldView<'_>]) -> TokenStream {
    let docs = fields.iter().map(|names| &names.doc);
    let types = fields.iter().map(FieldView::value_type);
    let members = fields.iter().map(|names| &names.member);
    let reads = fields.iter().map(FieldView::read);
    // The scheme chose these names, so the lints about what a name promises do not apply.
    quote! {
        #[allow(dead_code, clippy::style, clippy::pedantic)]
        impl #record {
            #(
                #docs
                #[must_use]
                pub const fn #members(&self) -> #types {
                    #reads
                }
            )*
        }
    }
}

fn default(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldView<'_>], member_count: usize) -> TokenStream {
    let with_default = fields.iter().filter_map(|names| Some((&names.member, names.default()?)));
    let (members, values): (Vec<_>, Vec<_>) = with_default.unzip();
    let body = match members.len() {
        0 => quote!(rt::Plain::EMPTY),
        all if all == member_count => quote!(Self { #(#members: #values),* }),
        _ => quote!(Self { #(#members: #values,)* ..rt::Plain::EMPTY }),
    };
    let allow = (!members.is_empty()).then(|| quote!(#[allow(clippy::approx_constant, clippy::unreadable_literal)]));
    quote! {
        #allow
        impl ::core::default::Default for #record {
            fn default() -> Self {
                #body
            }
        }
    }
}

fn debug(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldView<'_>]) -> TokenStream {
    let name = record.to_string();
    let values = fields.iter().map(FieldView::shown);
    let labels = fields.iter().map(|names| &names.label);
    quote! {
        #[allow(clippy::pedantic)]
        impl ::core::fmt::Debug for #record {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                rt::__private::debug(f, #name, &[#((#labels, &#values)),*])
            }
        }
    }
}

fn message(TableNames { table, record, field_id, .. }: &TableNames<'_>, fields: &[FieldView<'_>]) -> TokenStream {
    let name = table.name();
    let index = number(table.index());
    let msg_id = table.msg_id().map(number).map_or(quote!(None), |id| quote!(Some(#id)));
    let mut descriptions = TokenStream::new();
    for (index, names) in fields.iter().enumerate() {
        descriptions.extend(field_description(index, names.field));
        descriptions.append(Punct::new(',', Spacing::Alone));
    }
    let descriptions = Group::new(Delimiter::Bracket, descriptions);
    quote! {
        impl rt::Message for #record {
            const NAME: &'static str = #name;
            const TABLE_INDEX: usize = #index;
            const MSG_ID: ::core::option::Option<u32> = #msg_id;
            const FIELDS: &'static [rt::Field] = &#descriptions;
            type FieldId = #field_id;
        }
    }
}

fn stream_row(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldView<'_>]) -> TokenStream {
    let [id, rev, act] = ["replID", "replRev", "replAct"]
        .map(|wire| fields.iter().find(|names| names.field.name() == wire).map(FieldView::read_integer));
    quote! {
        #[allow(clippy::misnamed_getters)]
        impl rt::StreamRow for #record {
            fn repl_id(&self) -> i64 {
                #id
            }
            fn repl_rev(&self) -> i64 {
                #rev
            }
            fn repl_act(&self) -> i64 {
                #act
            }
        }
    }
}

fn field_id(TableNames { record, field_id, .. }: &TableNames<'_>, fields: &[FieldView<'_>]) -> [TokenStream; 2] {
    let doc = format!(" The fields of {}, for its NULL map.", markdown::link(record));
    let docs = fields.iter().map(|names| format!(" `{}`", names.field.name()));
    let variants = fields.iter().map(|names| &names.variant);
    [
        quote! {
            #[doc = #doc]
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            #[allow(dead_code, clippy::enum_variant_names, clippy::upper_case_acronyms)]
            pub enum #field_id {
                #(#[doc = #docs] #variants,)*
            }
        },
        quote! {
            impl ::core::convert::From<#field_id> for usize {
                fn from(field: #field_id) -> Self {
                    field as Self
                }
            }
        },
    ]
}
