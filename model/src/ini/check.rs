//! Everything that is wrong or doubtful in a file, whether or not a scheme uses it.

use std::collections::{HashMap, HashSet};

use super::faults::Faults;
use super::file::SchemeFile;
use super::read_scheme::Listing;
use super::read_table::read_table;
use super::read_values::has_lists;
use super::syntax::{self, Entry};
use super::values_files::ValuesFiles;
use crate::diagnostic::Quoted;
use crate::model::{check_name, hint};
use crate::{Diagnostic, Selection};

impl SchemeFile {
    /// The faults of every scheme and section, in file order. Among them are warnings of unlisted
    /// tables, of message ids used twice, and of hints that name a message or field that is absent.
    /// A file with lists of values and no scheme is checked as a values file.
    pub fn check(&self) -> Vec<Diagnostic> {
        if self.sections.schemes.is_empty() && has_lists(&self.text) {
            let added = ValuesFiles::default().add(&self.name, self.text.as_bytes());
            return added.err().map(|error| error.diagnostics().to_vec()).unwrap_or_default();
        }
        let everything = Selection::new().all_schemes();
        let mut faults = Faults::new(&self.text);
        let mut listed = HashMap::new();
        for same_name in self.choose_schemes(&everything, &mut faults) {
            let listing = Listing::read(&same_name, &everything, &mut faults);
            listing.resolve(&self.sections, &everything, &mut faults);
            self.check_references(&listing, &mut faults);
            listed.insert(listing.name, HashSet::<&str>::from_iter(listing.tables));
        }
        let names = |section: &super::sections::Section| {
            (&self.text[section.scheme.clone()], &self.text[section.table.clone()])
        };
        for same_name in self.sections.tables.chunk_by(|a, b| names(a) == names(b)) {
            let (scheme, table) = names(&same_name[0]);
            match listed.get(scheme) {
                Some(tables) if tables.contains(table) => continue,
                Some(_) => faults.add(
                    table,
                    Diagnostic::warning(format!(
                        "table {} is not listed in its scheme, so it is ignored",
                        Quoted(table)
                    )),
                ),
                None => {
                    let warning =
                        Diagnostic::warning(format!("there is no scheme {}, so this table is ignored", Quoted(scheme)));
                    faults.add(
                        scheme,
                        warning.with_help(
                            faults.did_you_mean(scheme, self.sections.schemes.iter().map(|section| names(section).0)),
                        ),
                    );
                }
            }
            faults.take(table, check_name("table", table));
            read_table(same_name, &everything, &mut faults);
        }
        self.warn_of_misspelt_sections(&mut faults);
        faults.into_diagnostics(&self.name)
    }

    /// The well-formed lines of a table. This works on the text, so a fault elsewhere hides no warning.
    fn entries<'a>(&'a self, scheme: &str, table: &str, key: &'a str) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let bodies = self
            .sections
            .table(&self.text, scheme, table)
            .iter()
            .take(1)
            .map(|section| &self.text[section.body.clone()]);
        let lines = bodies
            .flat_map(syntax::lines)
            .filter(|line| line.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key)));
        lines.flat_map(syntax::entry).filter(|entry| entry.key.len() == key.len())
    }

    fn check_references(&self, listing: &Listing<'_>, faults: &mut Faults<'_>) {
        let items = |table, key| {
            self.entries(listing.name, table, key).flat_map(|entry| entry.items()).filter(|item| !item.0.is_empty())
        };
        let ids = |table, key| items(table, key).filter_map(|item| Some((item.0, item.text().parse::<u32>().ok()?)));
        let mut owners = HashMap::new();
        for &table in &listing.tables {
            for (at, id) in ids(table, "msgid") {
                let first = *owners.entry(id).or_insert(table);
                if first != table {
                    faults.add(at, Diagnostic::warning(format!("message id {id} is also the id of {}", Quoted(first))));
                }
            }
        }
        for &table in &listing.tables {
            for (at, id) in ids(table, hint::REPLIES).filter(|(_, id)| !owners.contains_key(id)) {
                faults.add(at, Diagnostic::warning(format!("no message of this scheme has the id {id}")));
            }
            let named: Vec<_> = items(table, hint::NULLABLE).chain(items(table, hint::LOCAL_TIME_FIELD)).collect();
            if named.is_empty() {
                continue;
            }
            let fields = self.entries(listing.name, table, "field").filter_map(|entry| entry.items().next());
            let fields: indexmap::IndexSet<_> = fields.map(|name| name.text()).collect();
            for name in named.into_iter().filter(|name| name.text().split(',').any(|name| !fields.contains(name))) {
                let warning =
                    Diagnostic::warning(format!("table {} has no field {}", Quoted(table), Quoted(&name.text())));
                faults.add(name.0, warning.with_help(faults.did_you_mean(name.0, fields.iter().map(AsRef::as_ref))));
            }
        }
    }
}
