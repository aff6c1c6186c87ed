//! A scheme's names in the case that a language's style asks for.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

/// Conversion drops underscores, so `_1` and `_` need a letter to stay identifiers.
fn lettered(converted: String, letter: char) -> String {
    if converted.starts_with(|c: char| c.is_ascii_alphabetic()) { converted } else { format!("{letter}{converted}") }
}

/// Most names are, and for them the general conversion is needlessly slow.
fn is_snake(name: &str) -> bool {
    name.split('_').all(|word| !word.is_empty()) && !name.bytes().any(|byte| byte.is_ascii_uppercase())
}

pub(super) fn snake(name: &str) -> String {
    lettered(if is_snake(name) { name.into() } else { name.to_snake_case() }, 'x')
}

pub(super) fn camel(name: &str) -> String {
    if !is_snake(name) {
        return lettered(name.to_upper_camel_case(), 'X');
    }
    let mut converted = String::with_capacity(name.len());
    for word in name.split('_') {
        converted.push(word.as_bytes()[0].to_ascii_uppercase().into());
        converted.push_str(&word[1..]);
    }
    lettered(converted, 'X')
}

pub(super) fn upper_snake(name: &str) -> String {
    lettered(name.to_shouty_snake_case(), 'X')
}
