//! How one field looks in a record, to its getter and to a command.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use super::markdown;
use super::names::{self, ListNames, SchemeNames, ident};
use super::types::{integer_type, short_type, type_description, value_literal};
use crate::generate::documentation;
use crate::generate::lists::Width;
use crate::{DefaultValue, Field, FieldType, Table};

pub(super) struct FieldView<'a> {
    pub field: &'a Field,
    pub member: Ident,
    pub variant: Ident,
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
        FieldView { field, member: ident(&label), variant: ident(&variant), padding_after, form }
    };
    table.fields_with_padding().zip(members.into_iter().zip(variants)).map(view).collect()
}

impl FieldView<'_> {
    pub fn doc(&self) -> TokenStream {
        let Self { field, form, .. } = *self;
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

    pub fn member_type(&self) -> TokenStream {
        match self.form {
            Form::Named(list) => list.type_name.to_token_stream(),
            _ => short_type(self.field.field_type()),
        }
    }

    /// What its getter gives, and a command takes.
    pub fn value_type(&self) -> TokenStream {
        match self.form {
            Form::Narrow(list) => list.type_name.to_token_stream(),
            _ => self.member_type(),
        }
    }

    /// The member as a number.
    pub fn number(&self) -> TokenStream {
        let member = &self.member;
        if matches!(self.form, Form::Named(_)) { quote!(#member.0) } else { quote!(#member) }
    }

    /// Its type in the scheme, where the member's type does not tell it.
    pub fn declared_type(&self) -> Option<TokenStream> {
        let field_type = self.field.field_type();
        let has_lost_sign = matches!(self.form, Form::Named(_)) && self.has_sign_to_drop();
        (has_lost_sign || matches!(field_type, FieldType::SDecimal(..))).then(|| type_description(field_type))
    }

    /// Whether it and what follows it derive their `PartialEq`, as a constant in a pattern must.
    pub fn can_be_in_a_pattern(&self) -> bool {
        use FieldType::{Bytes, Char, Float, Signed, Time, Unsigned};
        self.padding_after == 0
            && matches!(self.field.field_type(), Signed(_) | Unsigned(_) | Float | Time | Char | Bytes(_))
    }

    fn has_sign_to_drop(&self) -> bool {
        matches!(self.field.field_type(), FieldType::Signed(_)) && !Width::of(self.field).is_signed
    }

    /// The attribute that casts the member to its list's type, if it has another.
    pub fn widening(&self) -> Option<TokenStream> {
        let (attribute, ListNames { type_name, width, .. }) = match self.form {
            Form::Narrow(list) => (quote!(read_as), list),
            Form::Reported(list) => (quote!(shown_as), list),
            Form::Plain | Form::Named(_) => return None,
        };
        let own = Width::of(self.field);
        let casts = [self.has_sign_to_drop().then_some(own), (*width != own).then_some(*width)];
        let casts = casts.into_iter().flatten().map(integer_type);
        Some(quote!(#[#attribute(#type_name #(, #casts)*)]))
    }

    /// The attribute that takes a command's argument the other way.
    pub fn narrowing(&self) -> Option<TokenStream> {
        matches!(self.form, Form::Narrow(_)).then(|| {
            let name = self.field.name();
            let own = integer_type(Width::of(self.field));
            let signed = self.has_sign_to_drop().then(|| self.member_type()).into_iter();
            quote!(#[narrowed(#name, #own #(, #signed)*)])
        })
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
