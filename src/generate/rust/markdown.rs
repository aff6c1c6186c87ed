//! Doc comments, in which users' text must stay text.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::generate::documentation::paragraphs;

/// The lines of plain text, and then our own paragraph in Markdown.
pub(super) fn doc(text: &[String], own: &str) -> TokenStream {
    let lines = paragraphs([text.iter().map(|line| escaped(line)).collect(), vec![own.to_owned()]]);
    let lines = lines.into_iter().map(|line| if line.is_empty() { line } else { format!(" {line}") });
    quote!(#(#[doc = #lines])*)
}

fn escaped(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    for (at, c) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '~' | '|' | '{' => true,
            '#' | '-' | '+' | '=' | ':' => at == 0,
            '.' | ')' => at > 0 && before.bytes().all(|byte| byte.is_ascii_digit()),
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            // rustdoc warns of a URL that is no link.
            '/' => before.ends_with(':'),
            _ => false,
        };
        out.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    out
}

/// A link to a generated type, which may share its name with a derive macro.
pub(super) fn link(name: &Ident) -> String {
    let is_derive =
        ["Clone", "Copy", "Debug", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"].iter().any(|known| name == known);
    format!("[`{}{name}`]", if is_derive { "struct@" } else { "" })
}
