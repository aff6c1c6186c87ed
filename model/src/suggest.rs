//! "Did you mean".

use crate::FieldType;
use crate::diagnostic::Quoted;

/// The number of typos between two words, ignoring case, if it is at most `limit`.
pub fn typos(a: &str, b: &str, limit: usize) -> Option<usize> {
    // The distance costs the product of the lengths, so rule out what cannot be near.
    if a.len().max(b.len()) > 255 || a.chars().count().abs_diff(b.chars().count()) > limit {
        return None;
    }
    Some(strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase())).filter(|&distance| distance <= limit)
}

fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = word.len().div_ceil(3).max(1);
    let near = known.into_iter().filter_map(|candidate| Some((typos(word, candidate, limit)?, candidate)));
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// The nearest name, as a question.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(|name| format!("did you mean {}?", Quoted(name)))
}

/// The nearest name, or else all of them.
pub fn nearest_or_all<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    did_you_mean(word, known.clone()).unwrap_or_else(|| format!("choose from: {}", list_names(known)))
}

/// The first hundred, quoted.
pub fn list_names<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown: Vec<_> = names.by_ref().take(100).map(|name| Quoted(name).to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The type that a misspelling such as `int4`, `i64` or `double` most likely stands for.
pub(crate) fn field_type(spelling: &str) -> Option<FieldType> {
    // The Cyrillic letters look the same as the Latin ones, and `с` shares a key with `c`.
    let spelling = spelling.to_lowercase().replace('с', "c").replace('а', "a").replace(' ', "");
    let (word, size) = spelling.split_at(spelling.find(|c: char| c.is_ascii_digit()).unwrap_or(spelling.len()));
    let letter = word.get(..1).unwrap_or_default();
    let guess = match (word, size) {
        ("int" | "integer", "") => "i4".into(),
        ("long", "") => "i8".into(),
        ("double", _) | ("f" | "float", "8" | "64") => "f".into(),
        ("date" | "datetime", _) => "t".into(),
        ("s" | "str" | "string" | "text" | "varchar", _) if !size.contains('.') => format!("c{size}"),
        ("i" | "int" | "u" | "uint", "16" | "32" | "64") => format!("{letter}{}", size.parse::<u8>().ok()? / 8),
        _ if size.contains('.') => format!("d{size}"),
        ("d", _) => format!("d{size}.0"),
        ("i" | "u", _) => return None,
        _ if format!("{letter}{size}").parse::<FieldType>().is_ok() => format!("{letter}{size}"),
        (_, "1" | "2" | "4" | "8") => format!("i{size}"),
        _ => format!("c{size}"),
    };
    guess.parse().ok()
}
