//! The arguments that say which scheme to read.

use std::fs::File;
use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use schemetool::{Scheme, SchemeFile, Selection};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, LitStr, Token, braced, bracketed};

pub struct Source {
    pub file: LitStr,
    pub selection: Selection,
}

impl Source {
    /// `"path"[, "Name"][, tables = […]][, fields = {…}]`
    pub fn parse_arguments(input: ParseStream<'_>) -> syn::Result<Self> {
        let file = input.parse()?;
        let mut selection = Selection::new();
        if input.peek2(LitStr) {
            input.parse::<Token![,]>()?;
            selection = selection.scheme(input.parse::<LitStr>()?.value());
        }
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            let key: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            selection = match key.to_string().as_str() {
                "tables" => selection.tables(names(input)?),
                "fields" => with_fields(selection, input)?,
                _ => return Err(syn::Error::new(key.span(), "expected `tables` or `fields`")),
            };
        }
        Ok(Self { file, selection })
    }

    fn path(&self) -> PathBuf {
        PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(self.file.value())
    }

    pub fn read(&self) -> syn::Result<Scheme> {
        let name = self.file.value();
        let file = File::open(self.path()).map_err(|cause| {
            syn::Error::new(self.file.span(), format!("cannot read {name}, which is relative to Cargo.toml: {cause}"))
        })?;
        let selected = SchemeFile::from_reader(&name, file).and_then(|file| file.select(&self.selection));
        Ok(selected.map_err(|error| self.error(&error))?.schemes.swap_remove(0))
    }

    pub fn error(&self, error: &schemetool::Error) -> syn::Error {
        compile_error(self.file.span(), error)
    }

    /// Makes the compiler, and so cargo, watch the file.
    pub fn dependency(&self) -> TokenStream {
        let path = self.path().display().to_string();
        quote::quote!(
            const _: &[u8] = ::core::include_bytes!(#path);
        )
    }
}

pub fn compile_error(span: Span, error: &schemetool::Error) -> syn::Error {
    let message = match error.diagnostics() {
        [only] if only.location().is_none() => {
            [only.message()].into_iter().chain(only.help()).collect::<Vec<_>>().join("; ")
        }
        _ => error.to_string().trim_start_matches("error: ").into(),
    };
    syn::Error::new(span, message)
}

/// A string, or a bare name.
fn name(input: ParseStream<'_>) -> syn::Result<String> {
    if input.peek(LitStr) {
        Ok(input.parse::<LitStr>()?.value())
    } else {
        Ok(Ident::parse_any(input)?.unraw().to_string())
    }
}

/// `[name, …]`
pub fn names(input: ParseStream<'_>) -> syn::Result<Vec<String>> {
    let list;
    bracketed!(list in input);
    Ok(list.parse_terminated(name, Token![,])?.into_iter().collect())
}

/// `{ table: [name, …], … }`, with `:`, `=` or `=>`.
pub fn with_fields(selection: Selection, input: ParseStream<'_>) -> syn::Result<Selection> {
    let entry = |input: ParseStream<'_>| {
        let table = name(input)?;
        if input.parse::<Option<Token![=>]>>()?.is_none() && input.parse::<Option<Token![=]>>()?.is_none() {
            input.parse::<Token![:]>()?;
        }
        Ok((table, names(input)?))
    };
    let map;
    braced!(map in input);
    Ok(map
        .parse_terminated(entry, Token![,])?
        .into_iter()
        .fold(selection, |selection, (table, fields)| selection.fields(table, fields)))
}
