//! How one field looks in a record, to its getter and to a command.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::markdown;
use super::names::{self, ListNames, SchemeNames, ident};
use super::types::{integer_type, value_literal, wire_type};
use crate::generate::documentation;
use crate::generate::lists::Width;
use crate::{DefaultValue, Field, FieldType, Table};

pub(super) struct FieldView<'a> {
    pub field: &'a Field,
    pub member: Ident,
    pub variant: Ident,
    /// The member's name without `r#`.
    pub label: String,
    pub doc: TokenStream,
    pub padding_after: usize,
    form: Form<'a>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    Plain,
    /// It has its list's type.
    Named(&'a ListNames),
    /// It is narrower than its list's type, which only its getter and a command's arguments have.
    Narrow(&'a ListNames),
    /// Only `Debug` uses its list.
    Reported(&'a ListNames),
}

pub(super) fn fields<'a>(table: &'a Table, scheme: &'a SchemeNames<'_>) -> Vec<FieldView<'a>> {
    let members = names::members(table);
    let variants = names::variants(&members);
    let view = |((field, padding_after), (label, variant)): ((&'a Field, usize), (String, String))| {
        let form = match scheme.lists.of(field).zip(field.values()) {
            None => Form::Plain,
            Some((names, list)) if list.is_reported() => Form::Reported(names),
            Some((names, _)) if names.width == Width::of(field) => Form::Named(names),
            Some((names, _)) => Form::Narrow(names),
        };
        FieldView {
            field,
            member: ident(&label),
            variant: ident(&variant),
            label,
            doc: doc(field, form),
            padding_after,
            form,
        }
    };
    table.fields_with_padding().zip(members.into_iter().zip(variants)).map(view).collect()
}

fn doc(field: &Field, form: Form<'_>) -> TokenStream {
    let mut own = format!("`{}`: `{}` at offset {}", field.name(), field.field_type(), field.offset());
    if let Some(text) = documentation::default_text(field) {
        // Backticks are escaped like the rest, so that the text cannot leave its code span.
        own += &format!(", by default `{}`", text.replace('`', "\\x60"));
    }
    if let Form::Narrow(list) | Form::Reported(list) = form {
        own += &format!(", with the values of {}", markdown::link(&list.type_name));
    }
    own += if field.has_unconfirmed_layout() { ". The layout of this type is unconfirmed." } else { "." };
    markdown::doc(&documentation::lines(field.doc()), &own)
}

impl FieldView<'_> {
    pub fn member_type(&self) -> TokenStream {
        match self.form {
            Form::Named(list) => list.type_name.to_token_stream(),
            _ => wire_type(self.field.field_type()),
        }
    }

    /// What its getter gives, and a command takes.
    pub fn value_type(&self) -> TokenStream {
        match self.form {
            Form::Narrow(list) => list.type_name.to_token_stream(),
            _ => self.member_type(),
        }
    }

    pub fn read(&self) -> TokenStream {
        let member = &self.member;
        match self.form {
            Form::Narrow(list) => self.widened(list),
            _ => quote!(self.#member),
        }
    }

    /// The member of `self` as its scheme's type has it.
    pub fn read_integer(&self) -> TokenStream {
        let member = &self.member;
        match self.form {
            Form::Named(list) if !list.width.is_signed => quote!(self.#member.0.cast_signed()),
            Form::Named(_) => quote!(self.#member.0),
            _ => quote!(self.#member),
        }
    }

    pub fn shown(&self) -> TokenStream {
        let member = &self.member;
        match self.form {
            Form::Reported(list) => self.widened(list),
            _ => quote!(self.#member()),
        }
    }

    fn has_sign_to_drop(&self) -> bool {
        matches!(self.field.field_type(), FieldType::Signed(_)) && !Width::of(self.field).is_signed
    }

    fn widened(&self, ListNames { type_name, width, .. }: &ListNames) -> TokenStream {
        let member = &self.member;
        let unsigned = self.has_sign_to_drop().then(|| quote!(.cast_unsigned()));
        let wider = (*width != Width::of(self.field)).then(|| integer_type(*width)).map(|repr| quote!(as #repr));
        quote!(#type_name(self.#member #unsigned #wider))
    }

    pub fn is_narrow(&self) -> bool {
        matches!(self.form, Form::Narrow(_))
    }

    /// The member, from a command's `args`.
    pub fn argument(&self) -> TokenStream {
        let member = &self.member;
        if !self.is_narrow() {
            return quote!(args.#member);
        }
        let own = integer_type(Width::of(self.field));
        let name = self.field.name();
        let signed = self.has_sign_to_drop().then(|| quote!(.cast_signed()));
        quote!(rt::__private::narrow::<#own>(args.#member.0, #name) #signed)
    }

    /// Its default, unless that is the same as an empty field.
    pub fn default(&self) -> Option<TokenStream> {
        let field = self.field;
        let default = field.default().filter(|_| !field.initial_bytes().is_empty())?;
        Some(match (self.form, default) {
            (Form::Named(ListNames { type_name, constants, .. }), _) => match documentation::named_default(field) {
                Some((at, _)) => {
                    let constant = &constants[at];
                    quote!(#type_name::#constant)
                }
                None => {
                    let number = value_literal(documentation::default_number(field)?, field.values()?.is_flags());
                    quote!(#type_name(#number))
                }
            },
            (_, DefaultValue::Signed(value)) => Literal::i64_unsuffixed(*value).into_token_stream(),
            (_, DefaultValue::Unsigned(value)) => Literal::u64_unsuffixed(*value).into_token_stream(),
            (_, DefaultValue::Float(value)) => Literal::f64_unsuffixed(*value).into_token_stream(),
            (_, DefaultValue::Bytes(bytes)) => {
                let bytes = bytes.iter().flat_map(|byte| format!("{byte:#04x}").parse::<Literal>());
                match field.field_type() {
                    FieldType::Blob(_) => quote!(rt::Blob::new(&[#(#bytes),*]).expect("the default fits")),
                    _ => quote!(rt::__private::from_wire(&[#(#bytes),*])),
                }
            }
            (_, other) => {
                let text = other.to_string();
                quote!(rt::__private::parse(#text))
            }
        })
    }
}
