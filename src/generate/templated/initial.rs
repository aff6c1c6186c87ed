//! What Java and C# write into a record that they have zeroed.

use crate::{DefaultValue, Field, Table};

/// A method of the JVM holds 64 KiB of code, and so does a constant.
const STATEMENTS_PER_METHOD: usize = 1000;
const BYTES_PER_STATEMENT: usize = 10_000;

/// The statements, in runs that each fit a method; there is at least one run. `assign` gives the
/// statement for an integer, by its field's position, and `put` that for bytes in hexadecimal at an offset.
pub(super) fn statements(
    table: &Table,
    assign: impl Fn(usize, &Field, i128) -> String,
    put: impl Fn(usize, &str) -> String,
) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    for (position, field) in table.fields().enumerate() {
        match field.default() {
            Some(DefaultValue::Signed(0) | DefaultValue::Unsigned(0)) => {}
            Some(DefaultValue::Signed(number)) => all.push(assign(position, field, (*number).into())),
            Some(DefaultValue::Unsigned(number)) => all.push(assign(position, field, (*number).into())),
            _ => {
                for (at, bytes) in field.initial_bytes().chunks(BYTES_PER_STATEMENT).enumerate() {
                    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                    all.push(format!(
                        "{} // {}",
                        put(field.offset() + at * BYTES_PER_STATEMENT, &digits),
                        field.name()
                    ));
                }
            }
        }
    }
    if all.is_empty() { vec![all] } else { all.chunks(STATEMENTS_PER_METHOD).map(Vec::from).collect() }
}
