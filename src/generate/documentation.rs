//! What every language's comments say, as lines of plain text. Each language then escapes its own markup.

use std::collections::HashMap;

use indexmap::IndexSet;
use schemetool_model::NamedValue;
use schemetool_model::internal::wrap;

use crate::{DefaultValue, Field, Scheme, Table};

const WIDTH: usize = 100;

pub(super) fn lines(text: &str) -> Vec<String> {
    text.lines().flat_map(|line| wrap(line, WIDTH)).map(String::from).collect()
}

/// The paragraphs that are not empty, with an empty line between them.
pub(super) fn paragraphs(parts: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(&String::new())
}

/// The requests that each message id answers.
pub(super) struct Answers<'a>(HashMap<u32, IndexSet<&'a str>>);

impl<'a> Answers<'a> {
    pub fn new(scheme: &'a Scheme) -> Self {
        let mut by_id = HashMap::<_, IndexSet<_>>::new();
        for table in scheme.tables() {
            table.replies().for_each(|id| _ = by_id.entry(id).or_default().insert(table.name()));
        }
        Self(by_id)
    }

    pub fn requests(&self, reply: &Table) -> Vec<&'a str> {
        reply.msg_id().and_then(|id| self.0.get(&id)).into_iter().flatten().copied().collect()
    }

    /// The table's comment, and what it answers.
    pub fn table(&self, table: &Table) -> Vec<String> {
        let answer = match &self.requests(table)[..] {
            [] => String::new(),
            [only] => format!("The answer to {only}."),
            [earlier @ .., last] => format!("The answer to {} and {last}.", earlier.join(", ")),
        };
        paragraphs([lines(table.doc()), lines(&answer)])
    }
}

pub(super) fn value(value: &NamedValue) -> Vec<String> {
    let mask = value.mask().map(|mask| format!("A choice: compare it with the bits {mask:#x}.")).unwrap_or_default();
    paragraphs([lines(value.doc()), lines(&mask)])
}

/// The one value of the field's list that its default is.
pub(super) fn named_default(field: &Field) -> Option<(usize, &NamedValue)> {
    let number = default_number(field)?;
    field.values()?.values().iter().enumerate().find(|(_, value)| value.number() == number)
}

/// An integer field's default. That of flags is their bits, with no sign.
pub(super) fn default_number(field: &Field) -> Option<i128> {
    let number = match field.default()? {
        DefaultValue::Signed(number) => i128::from(*number),
        DefaultValue::Unsigned(number) => i128::from(*number),
        _ => return None,
    };
    let is_flags = field.values().is_some_and(|list| list.is_flags());
    Some(if is_flags { number & ((1 << (8 * field.size())) - 1) } else { number })
}

/// The default as a person reads it, on one line.
pub(super) fn default_text(field: &Field) -> Option<String> {
    Some(match (named_default(field), field.default()?) {
        (Some((_, value)), _) => value.name().into(),
        (None, DefaultValue::Text(text)) => format!("{text:?}"),
        (None, other) => other.to_string(),
    })
}
