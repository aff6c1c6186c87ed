//! `index=NAME[,UNIQUE],FIELD[,FIELD…][,asc|desc]`

use std::collections::HashSet;

use super::faults::Faults;
use super::syntax::{Entry, Item};
use crate::{Field, Index, IndexField, Table};

/// A sort order covers the fields since the last one. A word in quotes, or one that is exactly
/// the name of a field, is that field; only `UNIQUE` before further words is always the flag.
pub(super) fn read_index(
    entry: &Entry<'_>,
    table: &mut Table,
    faulty_fields: &HashSet<String>,
    faults: &mut Faults<'_>,
) {
    let is_word = |item: Item<'_>, word: &str| item.0.eq_ignore_ascii_case(word);
    let mut items = entry.items().peekable();
    let Some(name) = items.next() else { return };
    let has_more = entry.items().nth(2).is_some();
    let unique =
        items.next_if(|&item| is_word(item, "unique") && (has_more || table.field(item.0).is_none())).is_some();
    let mut fields = Vec::<IndexField>::new();
    let mut unordered_from = 0;
    for item in items {
        let word = item.text();
        if table.field(&word).is_some() {
            fields.push(IndexField { name: word.into(), descending: false });
        } else if (is_word(item, "asc") || is_word(item, "desc")) && unordered_from < fields.len() {
            fields[unordered_from..].iter_mut().for_each(|field| field.descending = is_word(item, "desc"));
            unordered_from = fields.len();
        } else {
            if !faulty_fields.contains(&*word) {
                let help = faults.did_you_mean(&word, table.fields().map(Field::name).chain(["UNIQUE"]));
                faults.add(item.0, table.no_such_field(&word).with_help(help));
            }
            return;
        }
    }
    faults.take(name.0, Index::new(&name.text(), unique, fields).and_then(|index| table.push_index(index)));
}
