//! The items of one table.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream};
use quote::{TokenStreamExt, format_ident, quote};

use super::names::{FieldNames, TableNames};
use super::types::{default_value, field_description, number};
use crate::FieldType;

/// The derives that a user adds to every record.
pub(super) struct Derives {
    paths: Vec<TokenStream>,
    has_serde: bool,
}

impl Derives {
    pub fn new(paths: &[String]) -> Self {
        let is_any_of = |path: &str, names: &[&str]| path.rsplit("::").next().is_some_and(|last| names.contains(&last));
        let extra = paths.iter().filter(|path| !is_any_of(path, &["Clone", "Copy", "Debug", "Default", "PartialEq"]));
        Self {
            paths: extra.flat_map(|path| path.parse()).collect(),
            has_serde: paths.iter().any(|path| is_any_of(path, &["Serialize", "Deserialize"])),
        }
    }
}

/// A member of the struct: a field, or the padding after one.
struct Member {
    name: Ident,
    offset: usize,
}

pub(super) fn items(names: &TableNames<'_>, fields: &[FieldNames<'_>], derives: &Derives) -> Vec<TokenStream> {
    let (members, declarations) = members(fields, derives);
    let mut items = vec![
        definition(names, declarations, derives),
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
fn members(fields: &[FieldNames<'_>], derives: &Derives) -> (Vec<Member>, TokenStream) {
    let mut members = Vec::new();
    let mut declarations = TokenStream::new();
    for (position, FieldNames { field, member, padding_after, doc, wire_type, .. }) in fields.iter().enumerate() {
        let is_array = matches!(field.field_type(), FieldType::Bytes(_));
        let serde = (derives.has_serde && is_array).then(|| quote!(#[serde(with = "rt::__private::byte_array")]));
        declarations.extend(quote!(#[doc = #doc] #serde pub #member: #wire_type,));
        members.push(Member { name: member.clone(), offset: field.offset() });
        if *padding_after > 0 {
            let name = format_ident!("_pad{}", members.len() - position - 1);
            let size = number(*padding_after);
            let serde = derives.has_serde.then(|| quote!(#[serde(skip)]));
            declarations.extend(quote!(#[doc(hidden)] #serde pub #name: rt::Padding<#size>,));
            members.push(Member { name, offset: field.end() });
        }
    }
    (members, declarations)
}

fn definition(
    TableNames { table, record, .. }: &TableNames<'_>,
    declarations: TokenStream,
    derives: &Derives,
) -> TokenStream {
    let id = table.msg_id().map(|id| format!(", message id {id}")).unwrap_or_default();
    let doc = format!(" Table `{}`: index {}{id}, {} bytes.", table.name(), table.index(), table.size());
    // As a group, the declarations are not copied again.
    let derives = &derives.paths;
    let body = Group::new(Delimiter::Brace, declarations);
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, PartialEq #(, #derives)*)]
        #[allow(dead_code, clippy::pub_underscore_fields, clippy::struct_field_names, clippy::upper_case_acronyms)]
        #[repr(C, packed(4))]
        pub struct #record #body
    }
}

fn layout_proof(TableNames { table, record, .. }: &TableNames<'_>, members: &[Member]) -> TokenStream {
    let size = number(table.size());
    let offsets = members.iter().map(|member| number(member.offset));
    let names: Vec<_> = members.iter().map(|member| &member.name).collect();
    quote! {
        rt::plain_data!(#record { #(#names),* });
        const _: () = {
            use ::core::mem::{offset_of, size_of};
            let size = size_of::<#record>();
            assert!(size == #size);
            #(assert!(offset_of!(#record, #names) == #offsets);)*
        };
    }
}

fn getters(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldNames<'_>]) -> TokenStream {
    let docs = fields.iter().map(|names| &names.doc);
    let types = fields.iter().map(|names| &names.wire_type);
    let members: Vec<_> = fields.iter().map(|names| &names.member).collect();
    // The scheme chose these names, so the lints about what a name promises do not apply.
    quote! {
        #[allow(dead_code, clippy::style, clippy::iter_not_returning_iterator, clippy::trivially_copy_pass_by_ref)]
        impl #record {
            #(
                #[doc = #docs]
                #[must_use]
                pub const fn #members(&self) -> #types {
                    self.#members
                }
            )*
        }
    }
}

fn default(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldNames<'_>], member_count: usize) -> TokenStream {
    let with_default = fields.iter().filter_map(|names| Some((&names.member, default_value(names.field)?)));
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

fn debug(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldNames<'_>]) -> TokenStream {
    let name = record.to_string();
    let members = fields.iter().map(|names| &names.member);
    let labels = fields.iter().map(|names| &names.label);
    quote! {
        #[allow(clippy::too_many_lines, clippy::large_stack_arrays)]
        impl ::core::fmt::Debug for #record {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                rt::__private::debug(f, #name, &[#((#labels, &self.#members())),*])
            }
        }
    }
}

fn message(TableNames { table, record, field_id, .. }: &TableNames<'_>, fields: &[FieldNames<'_>]) -> TokenStream {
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

fn stream_row(TableNames { record, .. }: &TableNames<'_>, fields: &[FieldNames<'_>]) -> TokenStream {
    let [id, rev, act] = ["replID", "replRev", "replAct"]
        .map(|wire| fields.iter().find(|names| names.field.name() == wire).map(|names| &names.member));
    quote! {
        #[allow(clippy::misnamed_getters)]
        impl rt::StreamRow for #record {
            fn repl_id(&self) -> i64 {
                self.#id
            }
            fn repl_rev(&self) -> i64 {
                self.#rev
            }
            fn repl_act(&self) -> i64 {
                self.#act
            }
        }
    }
}

fn field_id(TableNames { record, field_id, .. }: &TableNames<'_>, fields: &[FieldNames<'_>]) -> [TokenStream; 2] {
    let doc = format!(" The fields of [`{record}`], for its NULL map.");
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
