//! What changed between two releases of a scheme, and whom it breaks.

mod change;
mod fields;
mod place;
mod remarks;
mod renames;
mod tables;
mod words;

use std::collections::{HashMap, HashSet};

use schemetool_model::internal::list_names;

pub use self::change::{Change, Impact};
use self::place::{Place, Settings};
use self::renames::Told;
use crate::{Diagnostic, Error, Scheme, Selection};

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
pub struct Diff(Settings);

impl Diff {
    /// Reports every change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports only what touches the selection's tables and fields, at their places in the old scheme.
    pub fn limit_to(self, used: Selection) -> Self {
        Self(Settings { used, ..self.0 })
    }

    /// Says that the old scheme is a client scheme, with its own layout, to be opened against the
    /// new one. Then only its tables and fields that are absent or of another type count.
    pub fn client(self) -> Self {
        Self(Settings { is_client: true, ..self.0 })
    }

    /// Compares across a rename. `old` is a table, or `TABLE.field`; `new` is what that is called now.
    pub fn renamed(mut self, old: &str, new: &str) -> Self {
        self.0.renames.push(Told::new(old, new));
        self
    }

    /// The changes, worst first. Schemes pair by name, and two lone ones whatever their names.
    ///
    /// # Errors
    /// If no two schemes pair, or the selection or a rename names what the schemes lack.
    pub fn compare(&self, old: &[Scheme], new: &[Scheme]) -> Result<Vec<Change>, Error> {
        self.0.used.check_against(old)?;
        let mut used_renames = vec![false; self.0.renames.len()];
        let changes = self.changes(old, new, &mut used_renames)?;
        self.check_renames(&used_renames).map(|()| changes)
    }

    /// The changes of each file of a release. A selection or rename need fit only one, and an absent file has no schemes.
    #[doc(hidden)]
    pub fn compare_files(&self, files: &[[&[Scheme]; 2]]) -> Result<Vec<Vec<Change>>, Error> {
        self.0.used.check_against(&Vec::from_iter(files.iter().flat_map(|[old, _]| old.iter().cloned())))?;
        let mut used_renames = vec![false; self.0.renames.len()];
        let changes = files.iter().map(|[old, new]| self.paired_changes(old, new, true, &mut used_renames)).collect();
        self.check_renames(&used_renames).map(|()| changes)
    }

    fn check_renames(&self, used: &[bool]) -> Result<(), Error> {
        self.0.renames.iter().zip(used).find(|(_, is_used)| !**is_used).map_or(Ok(()), |(told, _)| Err(told.unused()))
    }

    fn changes(&self, old: &[Scheme], new: &[Scheme], used_renames: &mut [bool]) -> Result<Vec<Change>, Error> {
        if pairs(old, new).all(|(_, new)| new.is_none()) {
            let names = |schemes: &[Scheme]| list_names(schemes.iter().map(Scheme::name));
            let help = format!(
                "choose one scheme on each side, with --old-scheme and --new-scheme\nold: {}\nnew: {}",
                names(old),
                names(new)
            );
            return Err(Diagnostic::error("no scheme has the same name on both sides").with_help(help).into());
        }
        // Someone who compares one scheme with a whole release has not asked about the rest of it.
        Ok(self.paired_changes(old, new, old.len() > 1, used_renames))
    }

    fn paired_changes(&self, old: &[Scheme], new: &[Scheme], is_whole: bool, used_renames: &mut [bool]) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut paired = HashSet::new();
        for (old, new) in pairs(old, new) {
            let mut place =
                Place { diff: &self.0, changes: &mut changes, used_renames, scheme: old.name(), table: None };
            paired.extend(new.map(Scheme::name));
            match new {
                Some(new) => tables::compare(old, new, &mut place),
                None if old.tables().any(|table| self.0.used.takes_table(table.name())) => {
                    place.report(Impact::BreaksReaders, "scheme-removed", "the scheme is removed".into());
                }
                None => {}
            }
        }
        for added in new.iter().filter(|scheme| is_whole && self.0.wants_additions() && !paired.contains(scheme.name()))
        {
            let mut place =
                Place { diff: &self.0, changes: &mut changes, used_renames, scheme: added.name(), table: None };
            place.report(Impact::Notice, "scheme-added", "the scheme is added".into());
        }
        // A program finds out by itself that a table is gone. The other changes are quieter, so they go first.
        let is_bare =
            |change: &Change| matches!(change.kind, "table-removed" | "table-added") && change.renamed_to.is_none();
        changes.sort_by_key(|change| {
            (change.impact, change.impact == Impact::Notice && !change.changes_commands, is_bare(change))
        });
        changes
    }
}

/// Each old scheme, with what it has become.
fn pairs<'a>(old: &'a [Scheme], new: &'a [Scheme]) -> impl Iterator<Item = (&'a Scheme, Option<&'a Scheme>)> {
    let by_name: HashMap<_, _> = new.iter().map(|scheme| (scheme.name(), scheme)).collect();
    let lone = new.first().filter(|_| old.len() == 1 && new.len() == 1);
    old.iter().map(move |scheme| (scheme, lone.or_else(|| by_name.get(scheme.name()).copied())))
}
