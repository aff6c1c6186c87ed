//! What a table's `TOPIC` may have in brackets.

use std::num::NonZeroU32;
use std::time::Duration;

use schemetool_model::internal::{Quoted, is_identifier};
use schemetool_model::{Diagnostic, Scheme};
use schemetool_runtime::stream::RESTART;

use super::sheet::find_table;

/// In a stream's table.
pub(super) enum ForStream {
    Online,
    Life(u32),
    ClearDeleted(usize, i64),
    /// With how long the outage lasts.
    Drop(Duration),
    Wait(String),
}

/// In a table of replies.
pub(super) enum ForService {
    Timeout,
    Market,
    ReplyLost,
    Rate(NonZeroU32),
}

/// The keyword in lower case, and its arguments. `None` for a cell that is not in brackets.
fn split(cell: &str) -> Option<(String, Vec<&str>)> {
    let inside = cell.strip_prefix('[')?;
    let mut words = inside.strip_suffix(']').unwrap_or_default().split([' ', '=']).filter(|word| !word.is_empty());
    Some((words.next().unwrap_or_default().to_ascii_lowercase(), words.collect()))
}

fn unknown(cell: &str, forms: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}", Quoted(cell))).with_help(format!("in brackets, write {forms}"))
}

/// A whole number and its unit, since a bare number could be read as seconds or as milliseconds.
pub fn duration(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let units = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)];
    let (_, millis) = units.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(Duration::from_millis(number.parse::<u32>().ok()?.checked_mul(millis)?.into()))
}

impl ForStream {
    pub fn parse(cell: &str, scheme: &Scheme) -> Result<Option<Self>, Diagnostic> {
        let Some((keyword, arguments)) = split(cell) else { return Ok(None) };
        let forms = "[online], [lifenum N] with N from 1, [cleardeleted TABLE REV], [drop], [drop 30s] with ms, s, m or h, or [wait REQUEST]";
        let known = match (keyword.as_str(), &arguments[..]) {
            ("online", []) => Some(Self::Online),
            ("drop", []) => Some(Self::Drop(Duration::ZERO)),
            ("drop", [length]) => duration(length).map(Self::Drop),
            ("drop", [number, unit]) => duration(&format!("{number}{unit}")).map(Self::Drop),
            ("lifenum", [life]) => life.parse().ok().map(NonZeroU32::get).map(Self::Life),
            ("wait", [request]) if is_identifier(request) => Some(Self::Wait((*request).into())),
            ("cleardeleted", [table, rev]) => {
                let table = find_table(scheme, table)?.index();
                let rev = if rev.eq_ignore_ascii_case("max") { Some(RESTART) } else { rev.parse().ok() };
                rev.map(|rev| Self::ClearDeleted(table, rev))
            }
            _ => None,
        };
        known.map(Some).ok_or_else(|| unknown(cell, forms))
    }
}

/// The field that a reply's cell of the form `[request FIELD]` names.
pub(super) fn echoed_field(cell: &str) -> Option<&str> {
    match split(cell.trim())? {
        (keyword, arguments) if keyword == "request" && arguments.len() == 1 => Some(arguments[0]),
        _ => None,
    }
}

impl ForService {
    pub fn parse(cell: &str) -> Result<Option<Self>, Diagnostic> {
        let Some((keyword, arguments)) = split(cell) else { return Ok(None) };
        let known = match (keyword.as_str(), &arguments[..]) {
            ("timeout", []) => Some(Self::Timeout),
            ("market", []) => Some(Self::Market),
            ("reply", [word]) if word.eq_ignore_ascii_case("lost") => Some(Self::ReplyLost),
            ("rate", [rate]) => rate.parse().ok().map(Self::Rate),
            _ => None,
        };
        known.map(Some).ok_or_else(|| unknown(cell, "[timeout], [market], [reply lost], or [rate=N] with N from 1"))
    }
}
