//! Numbers as a spreadsheet saves them.

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, FieldType};

/// What may part the thousands: a space, and its two no-break forms.
const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];

/// Whether a comma could as well part the thousands, as in `1,250`.
fn is_ambiguous(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).split_once(',').is_some_and(|(whole, fraction)| {
        fraction.len() == 3
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
    })
}

pub(super) fn has_fraction(kind: FieldType) -> bool {
    kind == FieldType::Float || kind.decimal().is_some()
}

/// Whether only the table's other numbers can tell what it means.
pub(super) fn needs_table(text: &str, kind: FieldType) -> bool {
    has_fraction(kind) && is_ambiguous(text)
}

/// What a table's numbers have shown before their fractions. One point outweighs any commas.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separators {
    Unknown,
    Comma,
    Point,
}

impl Separators {
    pub fn see(&mut self, number: &str) {
        if number.contains('.') {
            *self = Self::Point;
        } else if *self == Self::Unknown && number.contains(',') && !is_ambiguous(number.trim()) {
            *self = Self::Comma;
        }
    }
}

/// The number with a point, and with nothing between its thousands.
pub(super) fn plain(text: &str, kind: FieldType, has_commas: bool) -> Result<String, Diagnostic> {
    if is_rounded(text, kind) {
        let fault =
            Diagnostic::error(format!("{} is in exponent form, so digits may have been rounded away", Quoted(text)));
        return Err(fault.with_help("format the spreadsheet's column as text, and enter the number in full".to_owned()));
    } else if !has_fraction(kind) {
        return Ok(ungrouped(text));
    } else if is_ambiguous(text) && !has_commas {
        let help = format!("write `{}` or `{}`", text.replace(',', "."), text.replace(',', ""));
        return Err(Diagnostic::error(format!("{} is ambiguous", Quoted(text))).with_help(help));
    }
    Ok(ungrouped(&text.replacen(',', ".", 1)))
}

/// Spaces go only from between whole groups of three digits.
fn ungrouped(text: &str) -> String {
    let (whole, rest) = text.split_at(text.find('.').unwrap_or(text.len()));
    let mut groups = whole.trim_start_matches(['-', '+']).split(SPACES).map(str::len);
    let is_grouped = groups.next().is_some_and(|first| (1..=3).contains(&first)) && groups.all(|length| length == 3);
    if is_grouped { whole.replace(SPACES, "") + rest } else { text.into() }
}

/// A spreadsheet's exponent has a sign. It lost nothing if the digits reach a decimal's last place.
fn is_rounded(text: &str, kind: FieldType) -> bool {
    let Some((digits, exponent)) =
        ["E+", "e+", "E-"].iter().find_map(|mark| text.find(mark)).map(|at| text.split_at(at))
    else {
        return false;
    };
    let Ok(exponent) = exponent[1..].parse::<i32>() else { return false };
    let places = digits.split_once([',', '.']).map_or(0, |(_, fraction)| fraction.len() as i64) - i64::from(exponent);
    kind != FieldType::Float && kind.decimal().is_none_or(|(_, scale)| places < scale.into())
}
