//! The derives that a user adds to every record.

use proc_macro2::TokenStream;
use quote::quote;
use schemetool_model::internal::Quoted;

use crate::Error;

pub(super) struct Derives<'a>(&'a [String]);

impl<'a> Derives<'a> {
    pub fn new(paths: &'a [String]) -> Result<Self, Error> {
        match paths.iter().find(|path| !super::path::is_valid(path)) {
            None => Ok(Self(paths)),
            Some(path) => Err(Error::new(format!("{} is not the path of a derive macro", Quoted(path)))),
        }
    }

    /// A record derives `PartialEq` if a pattern or the user's derives may rely on that. The runtime's compiles faster.
    pub fn of_record(&self, can_be_in_a_pattern: bool) -> Option<TokenStream> {
        let paths = self.paths(&[]);
        (can_be_in_a_pattern || !paths.is_empty()).then(|| quote!(#[derive(PartialEq #(, #paths)*)]))
    }

    pub fn of_list(&self) -> Option<TokenStream> {
        let paths = self.paths(&["Eq", "PartialOrd", "Ord", "Hash"]);
        (!paths.is_empty()).then(|| quote!(#[derive(#(#paths),*)]))
    }

    /// Less those that every generated type has, and these.
    fn paths(&self, own: &[&str]) -> Vec<TokenStream> {
        let is_there =
            |path: &str| is_any_of(path, own) || is_any_of(path, &["Clone", "Copy", "Debug", "Default", "PartialEq"]);
        self.0.iter().filter(|path| !is_there(path)).flat_map(|path| path.parse()).collect()
    }

    pub fn has_serde(&self) -> bool {
        self.0.iter().any(|path| is_any_of(path, &["Serialize", "Deserialize"]))
    }
}

fn is_any_of(path: &str, names: &[&str]) -> bool {
    path.rsplit("::").next().is_some_and(|last| names.contains(&last))
}
