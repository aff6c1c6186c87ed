//! What the C template prints for `-Dgen-helpers=1`.

use minijinja::{Value, context};

use super::names::HelperNames;
use crate::{DefaultValue, Field, Table};

/// `members` are the C names of the table's fields.
pub(super) fn view(table: &Table, members: &[String], names: &HelperNames) -> Value {
    let fields = || table.fields().zip(members);
    let decimals =
        fields().filter_map(|(field, member)| Some((member, field.field_type().decimal()?))).zip(&names.decimals);
    context! {
        name => table.name(),
        msg_id => table.msg_id().unwrap_or(0),
        layout => &names.layout,
        init => &names.init,
        print => &names.print,
        fields => Value::from_iter(table.fields().map(|field| (field.name(), field.field_type().to_string(), field.offset(), field.size()))),
        defaults => Value::from_iter(fields().filter_map(|(field, member)| initialisation(field, member))),
        decimals => Value::from_iter(decimals.map(|((member, (digits, scale)), [get, set])| context! { member, digits, scale, get, set })),
    }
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
fn literal(bytes: &[u8]) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"\\?".contains(&byte);
    bytes.iter().map(|&byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:03o}") }).collect()
}
