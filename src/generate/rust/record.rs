//! The declaration of one table.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{format_ident, quote};

use super::derives::Derives;
use super::field::FieldView;
use super::markdown;
use super::names::TableNames;
use super::types::number;
use crate::FieldType;

/// `comment` is the table's documentation.
pub(super) fn item(
    TableNames { table, record, field_id, .. }: &TableNames<'_>,
    comment: &[String],
    fields: &[FieldView<'_>],
    derives: &Derives<'_>,
) -> TokenStream {
    let id = table.msg_id().map(|id| format!(", message id {id}")).unwrap_or_default();
    let own = format!("Table `{}`: index {}{id}, {} bytes.", table.name(), table.index(), table.size());
    let doc = markdown::doc(comment, &own);
    let derive = derives.of_record(fields.iter().all(FieldView::can_be_in_a_pattern));
    let name = table.name();
    let index = number(table.index());
    let size = number(table.size());
    let msg_id = table.msg_id().map(number).map(|id| quote!(msg_id = #id,));
    let stream_row = table.is_replicated().then(|| {
        let member = |wire| fields.iter().find(|view| view.field.name() == wire).map(FieldView::number);
        let members = ["replID", "replRev", "replAct"].map(member);
        quote!(#[stream_row(#(#members),*)])
    });
    // As a group, the members are not copied again.
    let members = Group::new(Delimiter::Brace, members(fields, derives));
    quote! {
        rt::table! {
            #doc
            #derive
            #[table(name = #name, index = #index, #msg_id size = #size, fields = #field_id)]
            #stream_row
            #[repr(C, packed(4))]
            pub struct #record #members
        }
    }
}

fn members(fields: &[FieldView<'_>], derives: &Derives<'_>) -> TokenStream {
    let mut members = TokenStream::new();
    let mut paddings = 0usize;
    for view @ FieldView { field, member, variant, padding_after, .. } in fields {
        let doc = view.doc();
        let name = field.name();
        let declared = view.declared_type().map(|kind| quote!(, type = rt::FieldType::#kind));
        let offset = number(field.offset());
        let default = view.default().map(|value| quote!(, default = #value));
        let widening = view.widening();
        let is_array = matches!(field.field_type(), FieldType::Bytes(_));
        let serde = (derives.has_serde() && is_array).then(|| quote!(#[serde(with = "rt::__private::byte_array")]));
        let member_type = view.member_type();
        members.extend(doc);
        members.extend(quote! {
            #[field(#variant, #name, at = #offset #declared #default)]
            #widening
            #serde
            pub #member: #member_type,
        });
        if *padding_after > 0 {
            let name = format_ident!("_pad{paddings}");
            let size = number(*padding_after);
            let serde = derives.has_serde().then(|| quote!(#[serde(skip)]));
            members.extend(quote!(#serde pub #name: rt::Padding<#size>,));
            paddings += 1;
        }
    }
    members
}
