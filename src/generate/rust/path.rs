//! The paths that a user gives, which become code.

use proc_macro2::{TokenStream, TokenTree};

/// Whether it is identifiers joined by `::`, and nothing else.
pub(super) fn is_valid(path: &str) -> bool {
    let is_name = |segment: &str| {
        let tokens = segment.parse::<TokenStream>().map(Vec::from_iter);
        matches!(tokens.as_deref(), Ok([TokenTree::Ident(name)]) if name == segment)
    };
    path.strip_prefix("::").unwrap_or(path).split("::").all(is_name)
}
