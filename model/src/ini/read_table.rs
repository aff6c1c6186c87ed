//! A `[table:…]` section to the model.

use std::collections::HashSet;

use super::comment;
use super::faults::Faults;
use super::read_index::read_index;
use super::sections::Section;
use super::syntax::{self, Entry, Item};
use crate::diagnostic::Quoted;
use crate::model::hint::{STRUCTURAL_KEYS, parse_msg_id};
use crate::{Diagnostic, Field, FieldType, Hint, Selection, Table};

/// The table, unless it has faults. `same_name` has at least one section.
pub(super) fn read_table(same_name: &[Section], selection: &Selection, faults: &mut Faults<'_>) -> Option<Table> {
    let text = faults.text;
    let errors_before = faults.errors();
    let name = &text[same_name[0].table.clone()];
    let mut reader = TableReader { table: Table::new(name), faulty_fields: HashSet::new(), selection };
    reader.table.doc = comment::above(text, name);
    let mut index_entries = Vec::new();
    faults.check_headers(same_name);
    for line in syntax::lines(&text[same_name[0].body.clone()]) {
        let Some(entry) = faults.entry(line) else { continue };
        if entry.key.eq_ignore_ascii_case("field") {
            reader.field(&entry, faults);
        } else if entry.key.eq_ignore_ascii_case("index") {
            index_entries.push(entry);
        } else if entry.key.eq_ignore_ascii_case("msgid") {
            reader.msg_id(&entry, faults);
        } else if let Some(hint) = read_hint(&entry, "[dbscheme:…]", faults) {
            reader.table.push_hint(hint);
        }
    }
    let TableReader { mut table, faulty_fields, .. } = reader;
    if table.fields().len() == 0 && faults.errors() == errors_before {
        faults.add(name, table.no_fields());
    }
    for entry in &index_entries {
        read_index(entry, &mut table, &faulty_fields, faults);
    }
    (faults.errors() == errors_before).then_some(table)
}

struct TableReader<'a> {
    table: Table,
    /// Fields that were reported already, so that an index on one adds no second fault.
    faulty_fields: HashSet<String>,
    selection: &'a Selection,
}

impl TableReader<'_> {
    fn field(&mut self, entry: &Entry<'_>, faults: &mut Faults<'_>) {
        let mut items = entry.items();
        let [Some(name), spelling, third, default, extra] = std::array::from_fn(|_| items.next()) else { return };
        let field_type = read_type(entry, spelling, third, faults);
        // A stand-in type lets the name be checked even where the type is bad.
        let field = faults.take(name.0, Field::new(&name.text(), field_type.unwrap_or(FieldType::Char)));
        let (Some(mut field), Some(_)) = (field, field_type) else {
            self.faulty_fields.insert(name.text().into());
            return;
        };
        field.doc = comment::above(faults.text, entry.key);
        if let Some(third) = third {
            faults.take(third.0, field.set_third(&third.text()));
        }
        if let Some(extra) = extra {
            let help = "a field is `NAME,TYPE,,DEFAULT`; put quotes around a default that has a comma".to_owned();
            faults.add(extra.0, Diagnostic::error("the field has more than four items").with_help(help));
        } else if let Some(default) = default.filter(|default| !default.0.is_empty()) {
            faults.take(default.0, field.set_default(&default.text()));
        }
        if self.selection.takes_field(self.table.name(), field.name()) {
            warn_of_doubts(&field, entry, [spelling, third, default], faults);
        }
        if faults.take(name.0, self.table.push_field(field)).is_none() {
            self.faulty_fields.insert(name.text().into());
        }
    }

    fn msg_id(&mut self, entry: &Entry<'_>, faults: &mut Faults<'_>) {
        if self.table.msg_id.is_some() {
            faults.add(entry.key, Diagnostic::error("the table has a second `msgid`"));
        } else {
            self.table.msg_id = faults.take(entry.value, parse_msg_id(&value_text(entry)));
        }
    }
}

fn read_type(
    entry: &Entry<'_>,
    spelling: Option<Item<'_>>,
    third: Option<Item<'_>>,
    faults: &mut Faults<'_>,
) -> Option<FieldType> {
    let Some(spelling) = spelling.filter(|spelling| !spelling.0.is_empty()) else {
        faults.add(
            entry.value,
            Diagnostic::error("the field has no type").with_help("write `field=NAME,TYPE`".to_owned()),
        );
        return None;
    };
    let parsed = Field::parse_type(&spelling.text()).map_err(|fault| {
        // `d16,5`, typed with a decimal comma.
        match third.map(|third| format!("{}.{}", spelling.0, third.0).parse::<FieldType>()) {
            Some(Ok(meant)) => fault.with_help(format!("did you mean `{meant}`?")),
            _ => fault,
        }
    });
    faults.take(spelling.0, parsed)
}

/// Warns of what is legal, but may not be what its author meant.
fn warn_of_doubts(
    field: &Field,
    entry: &Entry<'_>,
    [spelling, third, default]: [Option<Item<'_>>; 3],
    faults: &mut Faults<'_>,
) {
    if let Some(spelling) = spelling.filter(|_| field.has_unconfirmed_layout()) {
        let warning = Diagnostic::warning(format!("the layout of type `{}` is unconfirmed", field.field_type()));
        faults.add(
            spelling.0,
            warning.with_help("compare the generated record with the scheme that the stream reports".to_owned()),
        );
    }
    match (third, default) {
        (Some(third), None) if !third.0.is_empty() => {
            let warning = Diagnostic::warning(format!("{} is the third item, not a default", Quoted(third.0)));
            faults.add(third.0, warning.with_help("a default follows two commas: `NAME,TYPE,,DEFAULT`".to_owned()));
        }
        (_, Some(default)) if field.is_text() && !default.is_quoted() => {
            let mut tail = entry.tail.chars();
            if tail.next().is_some_and(syntax::is_comment_marker) && tail.next().is_some_and(char::is_alphanumeric) {
                let warning =
                    Diagnostic::warning(format!("a comment starts here, so the default is {}", Quoted(default.0)));
                faults.add(
                    entry.tail,
                    warning.with_help("put quotes around the default, or a space before the comment".to_owned()),
                );
            }
        }
        _ => {}
    }
}

/// A lone item loses its quotes; a list loses the spaces around its commas.
fn value_text(entry: &Entry<'_>) -> String {
    let mut items = entry.items();
    match (items.next(), items.next()) {
        (Some(only), None) => only.text().into(),
        _ => entry.items().flat_map(|item| [",", item.0]).skip(1).collect(),
    }
}

/// `other_section` is where the structural keys go that the caller did not take.
pub(super) fn read_hint(entry: &Entry<'_>, other_section: &str, faults: &mut Faults<'_>) -> Option<Hint> {
    if STRUCTURAL_KEYS.iter().any(|key| key.eq_ignore_ascii_case(entry.key)) {
        faults
            .add(entry.key, Diagnostic::error(format!("{} belongs in a `{other_section}` section", Quoted(entry.key))));
        return None;
    }
    faults.take(entry.key, Hint::check_key(entry.key))?;
    faults.take(entry.value, Hint::new(entry.key, &value_text(entry)))
}
