//! `#[derive(FromMessage)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use schemetool::macro_support::{field_description, find_field, find_table, wire_type};
use schemetool::{Field, FieldType, Selection, Table, ValueList};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DataStruct, DeriveInput, Fields, LitStr};

use crate::source::{Options, Source, compile_error};

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(DataStruct { fields: Fields::Named(members), .. }) = &input.data else {
        return Err(syn::Error::new(input.ident.span(), "`FromMessage` needs a struct with named fields"));
    };
    let (source, table) = struct_attributes(input)?;
    let scheme = source.read()?;
    let table = find_table(&scheme, &table.value()).map_err(|error| compile_error(table.span(), &error))?;

    let mut readers = Vec::new();
    let mut errors = TokenStream::new();
    for (position, member) in members.named.iter().enumerate() {
        match FieldReader::new(position, member, table, !input.generics.params.is_empty()) {
            Ok(reader) => readers.push(reader),
            Err(error) => errors.extend(error.into_compile_error()),
        }
    }
    if !errors.is_empty() {
        return Ok(errors);
    }

    let descriptions = readers.iter().map(|reader| &reader.description);
    let traits = readers.iter().map(|reader| &reader.conversion);
    let values = readers.iter().map(|reader| &reader.value);
    let name = table.name();
    let index = table.index();
    let unpadded_size = table.unpadded_size();
    let field_count = table.fields().len();
    let target = &input.ident;
    let dependency = source.dependency();
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    Ok(quote! {
        #dependency
        const _: () = {
            use ::schemetool_runtime as rt;
            #(#traits)*
            #[automatically_derived]
            impl #impl_generics rt::FromMessage for #target #type_generics #where_clause {
                const TABLE_NAME: &'static str = #name;
                const TABLE_INDEX: usize = #index;
                const FIELDS: &'static [rt::Field] = &[#(#descriptions),*];
                const EXTENT: rt::__private::Extent = rt::__private::Extent { unpadded_size: #unpadded_size, field_count: #field_count };

                #[inline(always)]
                fn from_source(source: &rt::__private::Source<'_>) -> ::core::result::Result<Self, rt::Error> {
                    ::core::result::Result::Ok(Self { #(#values),* })
                }
            }
        };
    })
}

fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("scheme"))
}

fn struct_attributes(input: &DeriveInput) -> syn::Result<(Source, LitStr)> {
    let mut file = None;
    let mut name = None::<LitStr>;
    let mut table = None;
    let mut options = Options::default();
    for attribute in ours(&input.attrs) {
        attribute.parse_nested_meta(|meta| {
            match meta.path.require_ident()?.to_string().as_str() {
                "file" => file = Some(meta.value()?.parse()?),
                "name" => name = Some(meta.value()?.parse()?),
                "table" => table = Some(meta.value()?.parse()?),
                key if options.parse(key, meta.value()?)? => {}
                _ => return Err(meta.error(format!("expected `file`, `name`, `table`, {}", Options::KEYS))),
            }
            Ok(())
        })?;
    }
    let missing =
        || syn::Error::new(input.ident.span(), "`FromMessage` needs `#[scheme(file = \"…\", table = \"…\")]`");
    let (file, table) = file.zip(table).ok_or_else(missing)?;
    options.selection = name.iter().map(LitStr::value).fold(options.selection, Selection::scheme);
    Ok((Source { file, options }, table))
}

struct FieldReader {
    description: TokenStream,
    conversion: TokenStream,
    value: TokenStream,
}

impl FieldReader {
    fn new(position: usize, member: &syn::Field, table: &Table, is_generic: bool) -> syn::Result<Self> {
        let mut name = member.ident.as_ref().map(|ident| LitStr::new(&ident.unraw().to_string(), ident.span()));
        for attribute in ours(&member.attrs) {
            attribute.parse_nested_meta(|meta| match meta.path.is_ident("rename") {
                true => meta.value()?.parse().map(|renamed| name = Some(renamed)),
                false => Err(meta.error("expected `rename`")),
            })?;
        }
        let name = name.ok_or_else(|| syn::Error::new(member.span(), "the field has no name"))?;
        let (index, field) = find_field(table, &name.value()).map_err(|error| compile_error(name.span(), &error))?;

        // A trait for each field lets the compiler's own type error name the field and its right type.
        let reads = format_ident!("ReadsField{position}");
        let wire = wire_type(field.field_type());
        let message = format!(
            "field `{}` has the scheme type `{}`, which cannot be read as `{{Self}}`",
            field.name(),
            field.field_type()
        );
        let label = format!("use {}", right_types(field));
        let signature = quote!(fn read(source: &rt::__private::Source<'_>) -> ::core::result::Result<Self, rt::Error>);
        let mut conversion = quote! {
            #[diagnostic::on_unimplemented(message = #message, label = #label)]
            #[allow(dead_code)]
            trait #reads: ::core::marker::Sized {
                const VALUE_LIST: ::core::option::Option<&'static str>;
                #signature;
            }
            #[diagnostic::do_not_recommend]
            impl<T: rt::FromField<#wire>> #reads for T {
                const VALUE_LIST: ::core::option::Option<&'static str> = T::VALUE_LIST;
                #[inline(always)]
                #signature {
                    source.get::<#wire, T>(#position)
                }
            }
        };
        let ident = &member.ident;
        let member_type = &member.ty;
        if let Some(list) = field.values().filter(|_| !is_generic).map(ValueList::name) {
            let message = format!("field `{}` has the values of `{list}`, not those of this type", field.name());
            let known = quote_spanned!(member_type.span()=> <#member_type as #reads>::VALUE_LIST);
            conversion.extend(quote_spanned! {member_type.span()=>
                const _: () = ::core::assert!(::schemetool_runtime::__private::may_read(#known, #list), #message);
            });
        }
        let source = quote!(source);
        let read = quote_spanned!(member_type.span()=> <#member_type as #reads>::read);
        Ok(Self { description: field_description(index, field), conversion, value: quote!(#ident: #read(#source)?) })
    }
}

fn right_types(field: &Field) -> String {
    let wire = wire_type(field.field_type())
        .to_string()
        .replace(' ', "")
        .replace("rt::", "")
        .replace(',', ", ")
        .replace(';', "; ");
    match field.field_type() {
        FieldType::Decimal(..) | FieldType::SDecimal(..) => format!("`Decimal` or `{wire}`"),
        FieldType::Text(_) | FieldType::WideText(_) => format!("`String` or `{wire}`"),
        FieldType::Char => format!("`char` or `{wire}`"),
        FieldType::Blob(_) => format!("`Vec<u8>` or `{wire}`"),
        _ => format!("`{wire}`"),
    }
}
