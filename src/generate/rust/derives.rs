//! The derives that a user adds to every record.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use schemetool_model::internal::Quoted;

use crate::Error;

pub(super) struct Derives<'a>(&'a [String]);

impl<'a> Derives<'a> {
    pub fn new(paths: &'a [String]) -> Result<Self, Error> {
        let is_name = |segment: &str| {
            let tokens = segment.parse::<TokenStream>().map(Vec::from_iter);
            matches!(tokens.as_deref(), Ok([TokenTree::Ident(name)]) if name == segment)
        };
        match paths.iter().find(|path| !path.strip_prefix("::").unwrap_or(path).split("::").all(is_name)) {
            None => Ok(Self(paths)),
            Some(path) => Err(Error::new(format!("{} is not the path of a derive macro", Quoted(path)))),
        }
    }

    /// Less those that every generated type has, and these.
    pub fn attribute(&self, own: &[&str]) -> Option<TokenStream> {
        let is_there =
            |path: &str| is_any_of(path, own) || is_any_of(path, &["Clone", "Copy", "Debug", "Default", "PartialEq"]);
        let paths: Vec<TokenStream> =
            self.0.iter().filter(|path| !is_there(path)).flat_map(|path| path.parse()).collect();
        (!paths.is_empty()).then(|| quote!(#[derive(#(#paths),*)]))
    }

    pub fn has_serde(&self) -> bool {
        self.0.iter().any(|path| is_any_of(path, &["Serialize", "Deserialize"]))
    }
}

fn is_any_of(path: &str, names: &[&str]) -> bool {
    path.rsplit("::").next().is_some_and(|last| names.contains(&last))
}
