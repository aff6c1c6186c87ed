//! One cell's text, as a person or a spreadsheet wrote it, to a field's bytes.

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, Field, FieldType};
use schemetool_runtime::{Time, UtcOffset, ValueError};

use super::number;
use crate::sheet_syntax::needs_guard;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The start of the field; the rest of it is zero.
pub(super) fn encode(field: &Field, text: &str, has_commas: bool) -> Result<Vec<u8>, Diagnostic> {
    let kind = field.field_type();
    let spelt = match kind {
        _ if field.is_text() => text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text).into(),
        FieldType::Time => time(text.trim())?.to_string(),
        FieldType::Bytes(_) | FieldType::Blob(_) => text.trim().into(),
        _ => number::plain(text.trim(), kind, has_commas)?,
    };
    kind.encode(&spelt).map_err(|cause| Diagnostic::error(format!("{} does not fit `{kind}`: {cause}", Quoted(text))))
}

/// Moscow time, unless the text has a zone.
fn time(text: &str) -> Result<Time, Diagnostic> {
    let (date, clock) = text.split_once(' ').map_or((text, ""), |(date, clock)| (date, clock.trim_start()));
    let date = match date.split(['-', '.']).collect::<Vec<_>>()[..] {
        [day, _, year] if day.len() <= 2 && year.len() == 2 => {
            let fault = Diagnostic::error(format!("{} has a year of two digits", Quoted(text)));
            return Err(fault.with_help(
                "write all four digits of the year, or give the spreadsheet's column a format that has four".to_owned(),
            ));
        }
        [day, month, year] if day.len() <= 2 && !date.contains('T') => {
            let named = (1..)
                .zip(MONTHS)
                .find(|(_, name)| name.eq_ignore_ascii_case(month))
                .map(|(number, _)| format!("{number}"));
            // In numbers, only the dotted form is sure to have the day first.
            let month = named.or_else(|| date.contains('.').then(|| month.into())).unwrap_or_default();
            format!("{year}-{month:0>2}-{day:0>2}")
        }
        _ => date.into(),
    };
    let leading_zero = if clock.find(':') == Some(1) { "0" } else { "" };
    let iso = if clock.is_empty() { date } else { format!("{date}T{leading_zero}{clock}") };
    Time::parse_at(&iso, UtcOffset::MOSCOW).map_err(|cause| {
        let cause = if matches!(cause, ValueError::BadTime | ValueError::LostDigits) {
            format!(": {cause}")
        } else {
            String::new()
        };
        let help = "write it like `2001-10-08T12:04:38.250` or `08-Oct-2001 12:04:38`".to_owned();
        Diagnostic::error(format!("{} is not a time{cause}", Quoted(text))).with_help(help)
    })
}

/// Nanoseconds since 1970 UTC.
pub fn arrival(text: &str) -> Result<i64, Diagnostic> {
    let millis = time(text)?.to_unix_millis(UtcOffset::MOSCOW).ok().flatten();
    millis
        .and_then(|millis| millis.checked_mul(1_000_000))
        .ok_or_else(|| Diagnostic::error(format!("{} is not within the years 1678 to 2261", Quoted(text))))
}
