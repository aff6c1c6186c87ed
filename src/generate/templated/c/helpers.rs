//! What the C template prints for `-Dgen-helpers=1`.

use minijinja::{Value, context};

use super::lists::{HeaderLists, Place};
use super::names::HelperNames;
use crate::{DefaultValue, Field, Table, ValueList};

/// `members` are the C names of the table's fields.
pub(super) fn view(table: &Table, members: &[String], names: &HelperNames, lists: &HeaderLists<'_>) -> Value {
    let fields = || table.fields().zip(members);
    let decimals =
        fields().filter_map(|(field, member)| Some((member, field.field_type().decimal()?))).zip(&names.decimals);
    context! {
        name => table.name(),
        msg_id => table.msg_id().unwrap_or(0),
        layout => &names.layout,
        init => &names.init,
        print => &names.print,
        print_name => format!("schemetool_names_of_{}", names.print),
        named => Value::from_iter(fields().enumerate().filter_map(|(at, (field, member))| Some((at, print_name(field, member, lists)?)))),
        fields => Value::from_iter(table.fields().map(|field| (field.name(), field.field_type().to_string(), field.offset(), field.size()))),
        defaults => Value::from_iter(fields().filter_map(|(field, member)| initialisation(field, member))),
        decimals => Value::from_iter(decimals.map(|((member, (digits, scale)), [get, set])| context! { member, digits, scale, get, set })),
    }
}

fn print_name(field: &Field, member: &str, lists: &HeaderLists<'_>) -> Option<String> {
    let name = &lists.own.of(field)?.function;
    let function = match lists.place {
        Place::Global { .. } => name.clone(),
        Place::Namespace(_) => format!("SCHEMETOOL_NAMED({name})"),
    };
    let unsigned = ["char", "short", "int", "long long"][field.size().ilog2() as usize];
    Some(match field.values().is_some_and(ValueList::is_flags) {
        true => format!("{function}((unsigned {unsigned})record->{member}, out); return 1;"),
        false => format!("return schemetool_print_name(out, {function}((long long)record->{member}));"),
    })
}

fn initialisation(field: &Field, member: &str) -> Option<String> {
    let bytes = field.initial_bytes();
    match field.default() {
        _ if bytes.is_empty() => None,
        Some(DefaultValue::Signed(value)) if *value != i64::MIN => Some(format!("record->{member} = {value};")),
        Some(DefaultValue::Unsigned(value)) => Some(format!("record->{member} = {value}u;")),
        _ => Some(format!("schemetool_put(&record->{member}, \"{}\", {});", literal(&bytes), bytes.len())),
    }
}

/// Octal escapes cannot run into the next character. `?` is escaped against trigraphs.
pub(in crate::generate) fn literal(bytes: &[u8]) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\?".contains(&byte);
    bytes.iter().map(|&byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") }).collect()
}
