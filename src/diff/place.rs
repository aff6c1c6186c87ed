//! What is asked of a comparison, and where its changes go.

use super::change::{Change, Impact};
use super::renames::Told;
use crate::Selection;

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    pub used: Selection,
    pub is_client: bool,
    pub renames: Vec<Told>,
}

impl Settings {
    pub fn wants_additions(&self) -> bool {
        !self.is_client && self.used.takes_every_table()
    }
}

/// The scheme or table being compared, and where its changes go.
pub(super) struct Place<'a> {
    pub diff: &'a Settings,
    pub changes: &'a mut Vec<Change>,
    pub used_renames: &'a mut [bool],
    pub scheme: &'a str,
    pub table: Option<&'a str>,
}

impl Place<'_> {
    pub fn in_table<'b>(&'b mut self, table: &'b str) -> Place<'b> {
        Place {
            diff: self.diff,
            changes: self.changes,
            used_renames: self.used_renames,
            scheme: self.scheme,
            table: Some(table),
        }
    }

    /// The renames of tables, or of the fields of the table that has these names.
    pub fn told(&mut self, tables: Option<[&str; 2]>) -> impl Iterator<Item = (&Told, &mut bool)> {
        self.diff.renames.iter().zip(self.used_renames.iter_mut()).filter(move |(told, _)| told.is_within(tables))
    }

    /// Whether a change of this hint is already reported as one that breaks.
    pub fn has_told_of(&self, hint: &str) -> bool {
        let kind = match hint {
            "replies" => "replies-changed",
            "nullable" => "field-nullable",
            _ => return false,
        };
        let is_here = |change: &&Change| change.scheme == self.scheme && change.table.as_deref() == self.table;
        self.changes.iter().rev().take_while(is_here).any(|change| change.kind == kind)
    }

    pub fn report(&mut self, impact: Impact, kind: &'static str, message: String) -> &mut Change {
        let scheme = self.scheme.into();
        let table = self.table.map(String::from);
        self.changes.push_mut(Change {
            impact,
            kind,
            scheme,
            table,
            field: None,
            renamed_to: None,
            message,
            changes_commands: false,
        })
    }

    pub fn report_field(&mut self, impact: Impact, kind: &'static str, field: &str, what: &str) -> &mut Change {
        let change = self.report(impact, kind, format!("`{field}` {what}"));
        change.field = Some(field.into());
        change
    }
}
