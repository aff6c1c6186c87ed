//! The arguments that say which scheme to read.

use std::fs::File;
use std::path::PathBuf;

use proc_macro2::{Span, TokenStream};
use schemetool::{Diagnostic, Scheme, SchemeFile, Selection, Values};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, LitStr, Token, braced, bracketed};

/// The arguments of `scheme!`.
pub struct Module {
    pub source: Source,
    pub values_module: Option<LitStr>,
}

pub struct Source {
    pub file: LitStr,
    pub options: Options,
}

/// What both macros take as `key = …`.
#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    values: Vec<LitStr>,
    encoding: Option<LitStr>,
}

impl Options {
    pub const KEYS: &str = "`tables`, `fields`, `values` or `encoding`";

    /// Parses what follows `=`, unless the key is none of these.
    pub fn parse(&mut self, key: &str, input: ParseStream<'_>) -> syn::Result<bool> {
        match key {
            "tables" => self.selection = self.selection.clone().tables(names(input)?),
            "fields" => self.selection = with_fields(self.selection.clone(), input)?,
            "values" => self.values.push(input.parse()?),
            "encoding" => self.encoding = Some(input.parse()?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl Module {
    /// `"path"[, "Name"][, key = …]…`
    pub fn parse_arguments(input: ParseStream<'_>) -> syn::Result<Self> {
        let file = input.parse()?;
        let mut options = Options::default();
        let mut values_module = None::<LitStr>;
        if input.peek2(LitStr) {
            input.parse::<Token![,]>()?;
            options.selection = Selection::new().scheme(input.parse::<LitStr>()?.value());
        }
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            let key: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            if key == "values_module" {
                values_module = Some(input.parse()?);
            } else if !options.parse(&key.to_string(), input)? {
                return Err(syn::Error::new(key.span(), format!("expected `values_module`, {}", Options::KEYS)));
            }
        }
        if let Some(path) = values_module.as_ref().filter(|_| options.values.is_empty()) {
            let message = "`values_module` needs `values`, to know which fields use each list of values";
            return Err(syn::Error::new(path.span(), message));
        }
        Ok(Self { source: Source { file, options }, values_module })
    }
}

impl Source {
    pub fn read(&self) -> syn::Result<Scheme> {
        let encoding = self.options.encoding.as_ref().map_or("UTF-8".into(), LitStr::value);
        let file = SchemeFile::from_encoded(&self.file.value(), open(&self.file)?, &encoding);
        let selected = file.and_then(|file| file.select(&self.options.selection));
        let mut schemes = selected.map_err(|error| self.error(&error))?.schemes;
        let values = read_values(&self.options.values)?;
        let place = self.options.values.last().unwrap_or(&self.file).span();
        values.apply(&mut schemes).map_err(|error| compile_error(place, &error))?;
        Ok(schemes.swap_remove(0))
    }

    pub fn error(&self, error: &schemetool::Error) -> syn::Error {
        compile_error(self.file.span(), error)
    }

    /// Cargo shows what a macro prints. Stable Rust has only lints besides, and a program that denies them would not compile.
    pub fn warn(&self, warning: &Diagnostic) {
        let span = self.file.span().unwrap();
        let help = warning.help().map(|help| format!("  = help: {help}\n")).unwrap_or_default();
        eprintln!("warning: {}\n --> {}:{}:{}\n{help}", warning.message(), span.file(), span.line(), span.column());
    }

    pub fn dependency(&self) -> TokenStream {
        TokenStream::from_iter([values_dependency(&self.options.values), dependency(&self.file)])
    }
}

pub fn read_values(files: &[LitStr]) -> syn::Result<Values> {
    let mut values = Values::new();
    for file in files {
        let added = match is_built_in(file) {
            true => values.file(file.value()),
            false => values.reader(&file.value(), open(file)?),
        };
        values = added.map_err(|error| compile_error(file.span(), &error))?;
    }
    Ok(values)
}

pub fn values_dependency(files: &[LitStr]) -> TokenStream {
    files.iter().filter(|file| !is_built_in(file)).map(dependency).collect()
}

/// Makes the compiler, and so cargo, watch the file.
fn dependency(file: &LitStr) -> TokenStream {
    let path = path(file).display().to_string();
    quote::quote!(
        const _: &[u8] = ::core::include_bytes!(#path);
    )
}

fn is_built_in(file: &LitStr) -> bool {
    Values::is_built_in(file.value().as_ref())
}

fn path(file: &LitStr) -> PathBuf {
    PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(file.value())
}

fn open(file: &LitStr) -> syn::Result<File> {
    File::open(path(file)).map_err(|cause| {
        syn::Error::new(file.span(), format!("cannot read {}, which is relative to Cargo.toml: {cause}", file.value()))
    })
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
fn names(input: ParseStream<'_>) -> syn::Result<Vec<String>> {
    let list;
    bracketed!(list in input);
    Ok(list.parse_terminated(name, Token![,])?.into_iter().collect())
}

/// `{ table: [name, …], … }`, with `:`, `=` or `=>`.
fn with_fields(selection: Selection, input: ParseStream<'_>) -> syn::Result<Selection> {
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
