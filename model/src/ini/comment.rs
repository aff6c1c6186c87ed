//! The comment above a line, as the documentation of what that line declares.

use std::borrow::Cow;

use nom::Offset;

use super::syntax::{self, is_comment_marker, is_space};
use crate::model::Doc;
use crate::model::hint::{KNOWN_KEYS, STRUCTURAL_KEYS};
use crate::suggest;

/// `place` is any part of the line.
pub(super) fn above(text: &str, place: &str) -> Doc {
    Doc::new(block(text, place).iter().map(AsRef::as_ref).filter(|line| !is_rule(line) && !is_marker(line)))
}

/// For a line of a list, above which a comment with a rule heads the whole list.
pub(super) fn above_item(text: &str, place: &str) -> Doc {
    if block(text, place).iter().any(|line| is_rule(line)) { Doc::default() } else { above(text, place) }
}

/// The comment's lines, without their markers. What stands above a disabled line is about that line.
fn block<'a>(text: &'a str, place: &str) -> Vec<Cow<'a, str>> {
    let mut earlier = lines_backwards(&text[..text.offset(place)]).skip(1).map(|line| line.trim_matches(is_space));
    let comments = std::iter::from_fn(|| earlier.next().filter(|line| line.starts_with(is_comment_marker)));
    let said = comments.map(|line| Doc::clean(line.trim_start_matches(is_comment_marker)));
    let mut lines: Vec<_> = said.take_while(|line| !is_disabled(line)).collect();
    lines.reverse();
    lines
}

fn lines_backwards(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let Some(end) = text.rfind(['\n', '\r']) else { return rest.take() };
        rest = Some(text[..=end].strip_suffix("\r\n").unwrap_or(&text[..end]));
        Some(&text[end + 1..])
    })
}

fn is_disabled(line: &str) -> bool {
    let is_ours = |word: &str, known: &[&str]| known.iter().any(|known| suggest::typos(word, known, 1).is_some());
    match syntax::header(line) {
        Some(header) => !header.name.is_empty() && is_ours(header.kind, &["dbscheme", "table", "enum", "flags"]),
        None => line.split_once('=').is_some_and(|(key, _)| {
            [&STRUCTURAL_KEYS[..], &KNOWN_KEYS, &["value", "use"]].iter().any(|known| is_ours(key.trim_end(), known))
        }),
    }
}

/// `-----`, or `----- Title -----`.
fn is_rule(line: &str) -> bool {
    let is_ruled = ["---", "===", "***", "___"].iter().any(|rule| line.starts_with(rule) && line.ends_with(rule));
    is_ruled || (!line.is_empty() && !line.contains(|c: char| c.is_alphanumeric() || c == char::REPLACEMENT_CHARACTER))
}

/// What the exchange's own tools leave in a file: a release's banner, and marks between fields.
fn is_marker(line: &str) -> bool {
    let is_version = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '.');
    line.starts_with("DDS;") || line == "ORDLOG border" || line.strip_prefix("SPECTRA ").is_some_and(is_version)
}
