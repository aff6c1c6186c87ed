//! A `[dbscheme:…]` section to the model.

use std::collections::HashSet;

use super::comment;
use super::faults::Faults;
use super::read_table::{read_hint, read_table};
use super::sections::{Section, Sections};
use super::syntax;
use crate::diagnostic::Quoted;
use crate::model::{check_name, hint};
use crate::{Diagnostic, Hint, Scheme, Selection, Table};

/// What a scheme's own section says.
pub(super) struct Listing<'a> {
    pub name: &'a str,
    /// Each table once, as the slice of its `table=` line.
    pub tables: Vec<&'a str>,
    hints: Vec<Hint>,
}

impl<'a> Listing<'a> {
    /// `sections` all have the same name, and there is at least one.
    pub fn read(sections: &[&Section], selection: &Selection, faults: &mut Faults<'a>) -> Self {
        let text = faults.text;
        let errors_before = faults.errors();
        let mut listing = Self { name: &text[sections[0].scheme.clone()], tables: Vec::new(), hints: Vec::new() };
        faults.check_headers(sections.iter().copied());
        faults.take(listing.name, check_name("scheme", listing.name));
        let mut seen = HashSet::new();
        for line in syntax::lines(&text[sections[0].body.clone()]) {
            let Some(entry) = faults.entry(line) else { continue };
            if !entry.key.eq_ignore_ascii_case("table") {
                listing.hints.extend(read_hint(&entry, "[table:…]", faults));
                continue;
            }
            let name = entry.value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(entry.value);
            if seen.insert(name) {
                listing.tables.push(name);
            } else if selection.takes_table(name) {
                faults.add(name, Scheme::duplicate_table(name));
            }
        }
        if listing.tables.is_empty() && faults.errors() == errors_before {
            let fault = Diagnostic::error(format!("scheme {} lists no tables", Quoted(listing.name)));
            faults.add(listing.name, fault.with_help("add a `table=NAME` line for each table".to_owned()));
        }
        listing
    }

    /// The scheme with its selected tables. It is incomplete if faults were added.
    pub fn resolve(&self, sections: &Sections, selection: &Selection, faults: &mut Faults<'a>) -> Scheme {
        let mut scheme = Scheme::new(self.name);
        scheme.hints.clone_from(&self.hints);
        scheme.doc = comment::above(faults.text, self.name);
        for &name in selection.pick(&self.tables, |name| name) {
            if faults.take(name, check_name("table", name)).is_none() {
                continue;
            }
            let same_name = sections.table(faults.text, self.name, name);
            if same_name.is_empty() {
                self.report_missing(name, sections, faults);
            } else if let Some(mut table) = read_table(same_name, selection, faults) {
                if table.doc().is_empty() {
                    table.doc = comment::above_item(faults.text, name);
                }
                selection.add_table(&mut scheme, table).unwrap_or_else(|fault| faults.add_unplaced(fault));
            }
        }
        let has_unanswered_request =
            scheme.tables().any(|table| table.is_request() && table.replies().next().is_none());
        scheme.source_lists_replies = has_unanswered_request && self.lists_replies(sections, faults.text);
        if scheme.tables().any(Table::is_request) {
            let unselected = self.tables.iter().filter(|name| !selection.takes_table(name));
            let with_id = |name: &&str| {
                let id = entries(self.bodies(name, sections, faults.text), "msgid").next()?;
                Some((id.value.parse().ok()?, name.to_string()))
            };
            scheme.unselected = unselected.filter_map(with_id).collect();
        }
        scheme
    }

    fn bodies(&self, table: &str, sections: &Sections, text: &'a str) -> Vec<&'a str> {
        sections.table(text, self.name, table).iter().map(|section| &text[section.body.clone()]).collect()
    }

    /// Looks at the unselected tables too, whose faults do not count.
    fn lists_replies(&self, sections: &Sections, text: &'a str) -> bool {
        let bodies: Vec<_> = self.tables.iter().flat_map(|name| self.bodies(name, sections, text)).collect();
        bodies.iter().flat_map(|body| body.lines()).any(|line| line == syntax::ONE_WAY)
            || entries(bodies, hint::REPLIES).any(|entry| !entry.value.is_empty())
    }

    fn report_missing(&self, name: &str, sections: &Sections, faults: &mut Faults<'a>) {
        let text = faults.text;
        let known = sections.tables_of(text, self.name).iter().map(|section| &text[section.table.clone()]);
        let help =
            faults.did_you_mean(name, known).unwrap_or_else(|| format!("add a section `[table:{}:{name}]`", self.name));
        faults.add(
            name,
            Diagnostic::error(format!("table {} is listed, but has no section", Quoted(name))).with_help(help),
        );
    }
}

fn entries<'a>(bodies: Vec<&'a str>, key: &'a str) -> impl Iterator<Item = syntax::Entry<'a>> {
    let all = bodies.into_iter().flat_map(syntax::lines).flat_map(syntax::entry);
    all.filter(move |entry| entry.key.eq_ignore_ascii_case(key))
}
