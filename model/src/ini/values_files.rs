//! Values files, and the fields that their `use` lines reach.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use schemetool_runtime::matches_pattern;

use super::faults::Faults;
use super::limits;
use super::read_values::{Declared, read_values};
use crate::diagnostic::Quoted;
use crate::{Diagnostic, Error, Field, Scheme, ValueList, input};

/// Any number of values files, without faults of their own. No two of their lists have one name.
#[derive(Clone, Debug, Default)]
pub struct ValuesFiles(Vec<ValuesFile>);

#[derive(Clone, Debug)]
struct ValuesFile {
    name: String,
    text: String,
    lists: Vec<Declared>,
}

impl ValuesFiles {
    /// Diagnostics call the file `name`.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let text = input::decode_text(name, bytes)?;
        limits::check(name, &text)?;
        let mut faults = Faults::new(&text);
        let lists = read_values(&mut faults);
        let mut taken: HashSet<_> = self.0.iter().flat_map(|file| &file.lists).map(|known| known.list.name()).collect();
        for declared in lists.iter().filter(|declared| !taken.insert(declared.list.name())) {
            let fault = Diagnostic::error(format!("duplicate list {}", Quoted(declared.list.name())));
            faults.add(&text[declared.name.clone()], fault);
        }
        if lists.is_empty() && faults.errors() == 0 {
            let help = "a list starts with an `[enum:NAME]` or `[flags:NAME]` line".to_owned();
            faults.add_unplaced(Diagnostic::error(format!("{name} has no list of values")).with_help(help));
        }
        Error::unless_warnings(faults.into_diagnostics(name))?;
        self.0.push(ValuesFile { name: name.into(), text, lists });
        Ok(())
    }

    /// Every list, in the order of the files.
    pub fn lists(&self) -> impl Iterator<Item = &ValueList> {
        self.0.iter().flat_map(|file| &file.lists).map(|declared| &*declared.list)
    }

    /// Gives each field its list, in place of any that it had. The warnings are of each `use` that matches nothing.
    pub fn apply(&self, schemes: &mut [Scheme]) -> Result<Vec<Diagnostic>, Error> {
        let mut fields = Vec::new();
        for table in schemes.iter_mut().flat_map(Scheme::tables_mut) {
            let name = Arc::<str>::from(table.name());
            fields.extend(table.fields_mut().map(|field| (name.clone(), field)));
        }
        let mut given = HashMap::new();
        let found: Vec<_> = self.0.iter().flat_map(|file| file.reach(&fields, &mut given)).collect();
        let unused = Error::unless_warnings(found)?;
        for (at, list) in given {
            fields[at].1.meaning.0 = Some(list);
        }
        Ok(unused)
    }
}

impl ValuesFile {
    /// `given` has the list of each field so far, by the field's place in `fields`.
    fn reach(&self, fields: &[(Arc<str>, &mut Field)], given: &mut HashMap<usize, Arc<ValueList>>) -> Vec<Diagnostic> {
        let mut faults = Faults::new(&self.text);
        for declared in &self.lists {
            for place in &declared.uses {
                let pattern = &self.text[place.clone()];
                let (table_pattern, field_pattern) = pattern.split_once('.').unwrap_or_default();
                let mut is_used = false;
                for (at, (table, field)) in fields.iter().enumerate() {
                    if !matches_pattern(field_pattern, field.name()) || !matches_pattern(table_pattern, table) {
                        continue;
                    }
                    is_used = true;
                    let earlier = given.insert(at, declared.list.clone());
                    if let Some((place, fault)) = declared.misfit(place, table, field, earlier.as_deref()) {
                        faults.add(&self.text[place], fault);
                    }
                }
                if !is_used {
                    faults.add(pattern, Diagnostic::warning(format!("{} matches no field", Quoted(pattern))));
                }
            }
        }
        faults.into_diagnostics(&self.name)
    }
}

impl Declared {
    /// Why the `use` at `place` cannot give this list to the field, and what to point at.
    fn misfit(
        &self,
        place: &Range<usize>,
        table: &str,
        field: &Field,
        earlier: Option<&ValueList>,
    ) -> Option<(Range<usize>, Diagnostic)> {
        let list = &self.list;
        let whole_name = format!("`{table}.{}`", field.name());
        let field_type = field.field_type();
        let (place, message) = match (earlier, list.range_in(field_type)) {
            (Some(earlier), _) if earlier.name() == list.name() => return None,
            (Some(earlier), _) => {
                (place, format!("{whole_name} has two meanings: `{}` and `{}`", earlier.name(), list.name()))
            }
            (None, None) => (place, format!("{whole_name} is `{field_type}`, but only an integer has named values")),
            (None, Some(range)) => {
                let (value, place) = list.values().iter().zip(&self.numbers).find(|(value, _)| !value.fits(&range))?;
                (place, format!("`{}` does not fit {whole_name}, which is `{field_type}`", value.name()))
            }
        };
        Some((place.clone(), Diagnostic::error(message)))
    }
}
