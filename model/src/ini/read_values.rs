//! `[enum:…]` and `[flags:…]` sections to the model.

use std::ops::Range;
use std::sync::Arc;

use super::comment;
use super::faults::Faults;
use super::sections::span;
use super::syntax::{self, Entry, Header};
use crate::diagnostic::Quoted;
use crate::model::is_identifier;
use crate::{Diagnostic, ValueList, suggest};

const KINDS: [&str; 2] = ["enum", "flags"];

/// A list, with the places in its file of its name, of each value's number and of each `use`.
#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub list: Arc<ValueList>,
    pub name: Range<usize>,
    pub numbers: Vec<Range<usize>>,
    pub uses: Vec<Range<usize>>,
}

fn is_list(header: &Header<'_>) -> bool {
    KINDS.iter().any(|kind| header.kind.eq_ignore_ascii_case(kind))
}

pub(super) fn has_lists(text: &str) -> bool {
    syntax::lines(text).filter_map(syntax::header).any(|header| is_list(&header))
}

/// A scheme's sections are skipped, so one file can be both.
pub(super) fn read_values(faults: &mut Faults<'_>) -> Vec<Declared> {
    let mut lists = Vec::new();
    let mut lines = syntax::lines(faults.text).peekable();
    while let Some(line) = lines.next() {
        let body: Vec<_> = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with('['))).collect();
        match syntax::header(line) {
            Some(Header { error: Some(error), .. }) => faults.add_syntax(&error),
            Some(header) if is_list(&header) => lists.extend(read_list(&header, &body, faults)),
            Some(header) if ["dbscheme", "table"].iter().any(|kind| header.kind.eq_ignore_ascii_case(kind)) => {}
            Some(header) => {
                let fault = Diagnostic::error(format!("unknown kind of section {}", Quoted(header.kind)));
                faults.add(header.kind, fault.with_help(suggest::nearest_or_all(header.kind, KINDS.into_iter())));
            }
            None => faults.add(line, Diagnostic::error("expected `[enum:NAME]` or `[flags:NAME]`")),
        }
    }
    lists
}

fn read_list<'a>(header: &Header<'a>, body: &[&'a str], faults: &mut Faults<'a>) -> Option<Declared> {
    let text = faults.text;
    let errors_before = faults.errors();
    let mut list = faults.take(header.name, ValueList::new(header.name, header.kind.eq_ignore_ascii_case("flags")))?;
    list.doc = comment::above(text, header.kind);
    let mut numbers = Vec::new();
    let mut uses = Vec::new();
    for line in body {
        let Some(entry) = faults.entry(line) else { continue };
        if entry.key.eq_ignore_ascii_case("value") {
            numbers.extend(read_value(&entry, &mut list, faults).map(|number| span(text, number)));
        } else if entry.key.eq_ignore_ascii_case("use") {
            let patterns = entry.items().filter_map(|item| faults.take(item.0, check_use(item.0)));
            uses.extend(patterns.map(|pattern| span(text, pattern)));
        } else {
            let help = suggest::nearest_or_all(entry.key, ["value", "use"].into_iter());
            faults.add(entry.key, Diagnostic::error(format!("unknown key {}", Quoted(entry.key))).with_help(help));
        }
    }
    if numbers.is_empty() && faults.errors() == errors_before {
        let fault = Diagnostic::error(format!("{} has no values", Quoted(header.name)));
        faults.add(header.name, fault.with_help("add a `value=NAME,NUMBER` line for each value".to_owned()));
    }
    Some(Declared { list: Arc::new(list), name: span(text, header.name), numbers, uses })
}

/// Gives the place of the number.
fn read_value<'a>(entry: &Entry<'a>, list: &mut ValueList, faults: &mut Faults<'a>) -> Option<&'a str> {
    let mut items = entry.items().map(|item| item.0);
    let [Some(name), Some(written), mask, None] = std::array::from_fn(|_| items.next()) else {
        faults.add(entry.value, Diagnostic::error("expected `value=NAME,NUMBER`"));
        return None;
    };
    let number = faults.take(written, parse_number(written))?;
    let mask = match mask {
        Some(mask) => Some(faults.take(mask, parse_number(mask))? as u64),
        None => None,
    };
    faults.take(name, list.push(name, number, mask, comment::above(faults.text, name)))?;
    Some(written)
}

fn parse_number(text: &str) -> Result<i128, Diagnostic> {
    let number = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).map(i128::from),
        None => text.parse::<i64>().map(i128::from).or_else(|_| text.parse::<u64>().map(i128::from)),
    };
    number.map_err(|_| {
        let help = "write a whole number, such as `-1` or `0x1000`".to_owned();
        Diagnostic::error(format!("{} is not a number of up to 64 bits", Quoted(text))).with_help(help)
    })
}

fn check_use(pattern: &str) -> Result<&str, Diagnostic> {
    let is_name = |part: &str| is_identifier(&part.replace('*', "_"));
    match pattern.split_once('.') {
        Some((table, field)) if is_name(table) && is_name(field) => Ok(pattern),
        _ => Err(Diagnostic::error(format!("{} names no field", Quoted(pattern)))
            .with_help("write `use=TABLE.FIELD`, where `*` stands for any characters".to_owned())),
    }
}
