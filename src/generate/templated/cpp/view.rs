//! What the C++ template prints for one scheme.

use std::fmt;

use indexmap::IndexMap;
use minijinja::{Value, context};

use super::field::Member;
use super::names::{self, SchemeNames};
use super::values::ListNames;
use crate::generate::documentation::{self, Answers};
use crate::generate::lists::Lists;
use crate::generate::naming::Scope;
use crate::generate::templated::c::comment::comment;
use crate::generate::templated::c::names::own;
use crate::generate::templated::template::scheme_string_lines;
use crate::{Field, FieldType, Table};

pub(super) fn scheme(names: &SchemeNames<'_>, lists: &Lists<'_, ListNames>, has_string: bool) -> Value {
    let scheme = names.scheme;
    let answers = Answers::new(scheme);
    let tables = || scheme.tables().zip(&names.classes);
    // An id that several replies share has no type.
    let mut replies = IndexMap::new();
    for (table, class) in tables().filter(|(table, _)| table.is_reply() || !table.is_request()) {
        if let Some(id) = table.msg_id() {
            replies.entry(id).and_modify(|shared| *shared = None).or_insert(Some(class_type(class)));
        }
    }
    let about = documentation::lines(&format!("Scheme {}.", scheme.name()));
    context! {
        namespace => names.namespace.as_deref(),
        doc => comment(documentation::paragraphs([about, documentation::lines(scheme.doc())])),
        tables => Value::from_iter(tables().map(|(each, class)| table(each, class, lists, &answers))),
        unused => if replies.values().any(Option::is_some) { "" } else { "[[maybe_unused]] " },
        replies => Value::from_iter(replies),
        string_lines => has_string.then(|| scheme_string_lines(scheme)),
    }
}

/// How a function of the header spells a record's type.
fn class_type(class: &str) -> String {
    if names::is_parameter(class) { format!("class {class}") } else { class.into() }
}

fn table(table: &Table, class: &str, lists: &Lists<'_, ListNames>, answers: &Answers<'_>) -> Value {
    let mut scope = Scope::new(names::MEMBERS);
    scope.reserve(class);
    let getters = scope.claim_all(table.fields().map(Field::name), own);
    let mut members = Vec::with_capacity(getters.len());
    for ((field, padding), getter) in table.fields_with_padding().zip(&getters) {
        let has_raw = matches!(field.field_type(), FieldType::Text(_) | FieldType::Char);
        members.push(Member {
            field,
            getter,
            setter: scope.claim(format!("set_{}", field.name())),
            raw: has_raw.then(|| scope.claim(own(&format!("{}_raw", field.name())))),
            list: None,
            padding: (padding > 0).then(|| (scope.claim(format!("padding_at_{}", field.end())), padding)),
        });
    }
    for member in &mut members {
        if let Some(ListNames { name, .. }) = lists.of(member.field).filter(|list| list.holds(member.field)) {
            // A function of the same name hides the type, unless that has its keyword.
            member.list = Some(if scope.has(name) { format!("enum {name}") } else { name.clone() });
        }
    }
    context! {
        class,
        type => class_type(class),
        name => table.name(),
        doc => comment(answers.table(table)),
        msg_id => table.msg_id(),
        size => table.size(),
        descriptors => lines(&members, Member::descriptor),
        ids => lines(&members, Member::id),
        accessors => lines(&members, Member::accessors),
        members => lines(&members, Member::declaration),
        checks => lines(&members, Member::check),
    }
}

/// The lines of all fields as one text, since each value that the template engine gets costs two allocations.
fn lines<'a>(members: &[Member<'a>], write: impl Fn(&Member<'a>, &mut String) -> fmt::Result) -> String {
    let mut text = String::with_capacity(64 * members.len());
    // Writing to a `String` cannot fail.
    _ = members.iter().try_for_each(|member| write(member, &mut text));
    text
}
