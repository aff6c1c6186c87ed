//! Field types and values as Rust. Paths start at `rt`, the runtime crate.

use indexmap::IndexSet;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::generate::lists::Width;
use crate::{Field, FieldType, Scheme, Table};

/// A long number has its digits in groups, as clippy asks.
pub(super) fn number(value: impl TryInto<u64>) -> Literal {
    let value = value.try_into().unwrap_or(u64::MAX);
    let long = (value > 99_999).then(|| grouped(value.to_string(), 3, "")).flatten();
    long.unwrap_or_else(|| Literal::u64_unsuffixed(value))
}

fn grouped(mut digits: String, group: usize, prefix: &str) -> Option<Literal> {
    (1..digits.len()).rev().skip(group - 1).step_by(group).for_each(|at| digits.insert(at, '_'));
    format!("{prefix}{digits}").parse().ok()
}

/// The type that a field has in a record.
pub fn wire_type(field_type: FieldType) -> TokenStream {
    let size = number(field_type.size());
    match field_type {
        FieldType::Signed(bytes) => format_ident!("i{}", bytes * 8).into_token_stream(),
        FieldType::Unsigned(bytes) => format_ident!("u{}", bytes * 8).into_token_stream(),
        FieldType::Float => quote!(f64),
        FieldType::Time => quote!(rt::Time),
        FieldType::Text(_) => quote!(rt::Text<#size>),
        FieldType::Char => quote!(rt::Char),
        FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale) => {
            let digits = number(digits);
            let scale = number(scale);
            quote!(rt::Bcd<#digits, #scale, #size>)
        }
        FieldType::Blob(length) => {
            let length = number(length);
            let capacity = number(field_type.size() - 4);
            quote!(rt::Blob<#length, #capacity>)
        }
        FieldType::WideText(length) => {
            let units = number(length + 1);
            quote!(rt::WideText<#units>)
        }
        _ => quote!([u8; #size]),
    }
}

/// The name of a decimal or text type, which are the ones that a scheme repeats.
fn alias(field_type: FieldType) -> Option<Ident> {
    match field_type {
        FieldType::Text(length) => Some(format_ident!("c{length}")),
        FieldType::Decimal(digits, scale) => Some(format_ident!("d{digits}_{scale}")),
        FieldType::SDecimal(digits, scale) => Some(format_ident!("s{digits}_{scale}")),
        _ => None,
    }
}

/// As [`wire_type`], where [`aliases`] are in scope.
pub(super) fn short_type(field_type: FieldType) -> TokenStream {
    alias(field_type).map_or_else(|| wire_type(field_type), ToTokens::into_token_stream)
}

pub(super) fn aliases(scheme: &Scheme) -> Option<TokenStream> {
    let used: IndexSet<_> = scheme.tables().flat_map(Table::fields).map(Field::field_type).collect();
    let declaration = |field_type| {
        let (name, full) = (alias(field_type)?, wire_type(field_type));
        Some(quote!(type #name = #full;))
    };
    let declarations: TokenStream = used.into_iter().filter_map(declaration).collect();
    (!declarations.is_empty()).then(|| quote!(rt::types! { #declarations }))
}

/// The variant of `rt::FieldType`.
pub(super) fn type_description(field_type: FieldType) -> TokenStream {
    let variant = |name: &str, arguments: &[u32]| {
        let name = format_ident!("{name}");
        let arguments = arguments.iter().copied().map(number);
        quote!(#name(#(#arguments),*))
    };
    match field_type {
        FieldType::Signed(size) => variant("Signed", &[size.into()]),
        FieldType::Unsigned(size) => variant("Unsigned", &[size.into()]),
        FieldType::Float => quote!(Float),
        FieldType::Time => quote!(Time),
        FieldType::Char => quote!(Char),
        FieldType::Text(length) => variant("Text", &[length]),
        FieldType::Blob(length) => variant("Blob", &[length]),
        FieldType::WideText(length) => variant("WideText", &[length]),
        FieldType::Decimal(digits, scale) => variant("Decimal", &[digits.into(), scale.into()]),
        FieldType::SDecimal(digits, scale) => variant("SDecimal", &[digits.into(), scale.into()]),
        bytes => variant("Bytes", &[bytes.size() as u32]),
    }
}

/// The `rt::Field` that describes the field at this position.
pub fn field_description(index: usize, field: &Field) -> TokenStream {
    let field_type = type_description(field.field_type());
    let index = number(index);
    let name = field.name();
    let offset = number(field.offset());
    quote!(rt::Field::new(#index, #name, rt::FieldType::#field_type, #offset))
}

pub(super) fn integer_type(width: Width) -> TokenStream {
    format_ident!("{}{}", if width.is_signed { 'i' } else { 'u' }, width.bytes * 8).into_token_stream()
}

/// A named value's number; that of flags in hexadecimal.
pub(super) fn value_literal(value: i128, is_flags: bool) -> TokenStream {
    if is_flags {
        return grouped(format!("{value:x}"), 4, "0x").into_token_stream();
    }
    let sign = (value < 0).then(|| quote!(-));
    let magnitude = number(value.unsigned_abs());
    quote!(#sign #magnitude)
}
