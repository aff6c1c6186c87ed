//! What changed between two releases of a scheme, and whom it breaks.

mod fields;
mod remarks;
mod renames;
mod tables;

use std::collections::HashMap;

use schemetool_model::internal::list_names;

use crate::{Diagnostic, Error, Scheme, Selection};

/// Whom a [`Change`] breaks. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Impact {
    /// Every program that uses it: something is gone, or means something else.
    BreaksReaders,
    /// Compiled structs, but not a program that binds by name: something moved.
    BreaksStructs,
    /// Nobody, though it may be worth a look.
    Notice,
}

/// One difference between two schemes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Whom it breaks.
    pub impact: Impact,
    /// What sort of change it is, such as `field-removed`. These words are stable.
    pub kind: &'static str,
    /// The scheme, by its old name.
    pub scheme: String,
    /// The table, if the change is in one.
    pub table: Option<String>,
    /// The field, if the change is to one.
    pub field: Option<String>,
    /// What a removed table or field is probably called now.
    pub renamed_to: Option<String>,
    /// The change in words, to follow the table's name.
    pub message: String,
}

/// Compares an old release of some schemes with a new one.
///
/// ```
/// use schemetool::{Diff, Impact, SchemeFile};
///
/// let scheme = |field: &str| {
///     let ini = format!("[dbscheme:Pos]\ntable=position\n[table:Pos:position]\nfield={field}");
///     SchemeFile::from_bytes("pos.ini", ini.as_bytes())?.scheme("Pos")
/// };
/// let changes = Diff::new().compare(&[scheme("pos,i4")?], &[scheme("xpos,i8")?])?;
/// assert_eq!(changes[0].impact, Impact::BreaksReaders);
/// assert_eq!(changes[0].renamed_to.as_deref(), Some("xpos"));
/// # Ok::<(), schemetool::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Diff {
    used: Selection,
    is_client: bool,
}

impl Diff {
    /// Reports every change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports only what touches the selection's tables and fields, at their places in the old scheme.
    pub fn limit_to(self, used: Selection) -> Self {
        Self { used, ..self }
    }

    /// Says that the old scheme is a client scheme, with its own layout, to be opened against the
    /// new one. Then only its tables and fields that are absent or of another type count.
    pub fn client(self) -> Self {
        Self { is_client: true, ..self }
    }

    /// The changes, worst first. Schemes pair by name, and two lone ones whatever their names.
    ///
    /// # Errors
    /// If no two schemes pair, or the selection names what the old schemes lack.
    pub fn compare(&self, old: &[Scheme], new: &[Scheme]) -> Result<Vec<Change>, Error> {
        self.used.check_against(old)?;
        let mut unpaired: HashMap<_, _> = new.iter().map(|scheme| (scheme.name(), scheme)).collect();
        let pairs: Vec<_> = match (old, new) {
            ([old], [new]) => vec![(old, unpaired.remove(new.name()))],
            _ => old.iter().map(|old| (old, unpaired.remove(old.name()))).collect(),
        };
        if pairs.iter().all(|(_, new)| new.is_none()) {
            let names = |schemes: &[Scheme]| list_names(schemes.iter().map(Scheme::name));
            let help = format!(
                "choose one of each, with --old-scheme and --new-scheme\nold: {}\nnew: {}",
                names(old),
                names(new)
            );
            return Err(Diagnostic::error("no scheme has the same name on both sides").with_help(help).into());
        }
        let mut changes = Vec::new();
        for (old, new) in pairs {
            let mut place = Place { diff: self, changes: &mut changes, scheme: old.name(), table: None };
            match new {
                Some(new) => tables::compare(old, new, &mut place),
                None if old.tables().any(|table| self.used.takes_table(table.name())) => {
                    place.report(Impact::BreaksReaders, "scheme-removed", "the scheme is removed".into());
                }
                None => {}
            }
        }
        // Someone who compares one scheme with a whole release has not asked about the rest of it.
        if old.len() > 1 && self.wants_additions() {
            for added in new.iter().filter(|scheme| unpaired.contains_key(scheme.name())) {
                let mut place = Place { diff: self, changes: &mut changes, scheme: added.name(), table: None };
                place.report(Impact::Notice, "scheme-added", "the scheme is added".into());
            }
        }
        // A program finds out by itself that a table is gone. The other changes are quieter, so they go first.
        changes.sort_by_key(|change| (change.impact, matches!(change.kind, "table-removed" | "table-added")));
        Ok(changes)
    }

    fn wants_additions(&self) -> bool {
        !self.is_client && self.used.takes_every_table()
    }
}

/// The scheme or table being compared, and where its changes go.
struct Place<'a> {
    diff: &'a Diff,
    changes: &'a mut Vec<Change>,
    scheme: &'a str,
    table: Option<&'a str>,
}

impl Place<'_> {
    fn in_table<'b>(&'b mut self, table: &'b str) -> Place<'b> {
        Place { diff: self.diff, changes: self.changes, scheme: self.scheme, table: Some(table) }
    }

    fn report(&mut self, impact: Impact, kind: &'static str, message: String) -> &mut Change {
        let scheme = self.scheme.into();
        let table = self.table.map(String::from);
        self.changes.push_mut(Change { impact, kind, scheme, table, field: None, renamed_to: None, message })
    }

    fn report_field(&mut self, impact: Impact, kind: &'static str, field: &str, what: &str) -> &mut Change {
        let change = self.report(impact, kind, format!("`{field}` {what}"));
        change.field = Some(field.into());
        change
    }
}

/// "a", "a and b", "a, b and c".
fn sentence(parts: &[String]) -> String {
    match parts {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => parts.concat(),
    }
}

fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
