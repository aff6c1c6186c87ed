//! Which schemes, tables and fields to take.

use indexmap::IndexSet;

use crate::diagnostic::Quoted;
use crate::{Diagnostic, Error, Scheme, Table, suggest};

/// Which schemes, tables and fields to take. By default: all of a file's only scheme.
///
/// Choosing tables or fields makes a *client scheme*, with its own indices and layout. Open the
/// stream with its [scheme string](Scheme::to_scheme_string), or the records will not match it.
///
/// ```
/// use schemetool_model::{SchemeFile, Selection};
///
/// let selection = Selection::new().scheme("FutTrade").tables(["orders_log"]).fields("orders_log", ["replID", "price"]);
/// let selected = SchemeFile::open("../schemes/trades.ini")?.select(&selection)?;
/// assert_eq!(selected.schemes[0].table("orders_log").unwrap().size(), 20);
/// # Ok::<(), schemetool_model::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    pub(crate) schemes: Vec<String>,
    pub(crate) all_schemes: bool,
    tables: Option<Vec<String>>,
    fields: Vec<(String, Vec<String>)>,
}

/// What a [`Selection`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected {
    /// The schemes: at least one, in the order selected.
    pub schemes: Vec<Scheme>,
    /// What is legal in them, but doubtful.
    pub warnings: Vec<Diagnostic>,
}

impl Selection {
    /// Everything in the only scheme.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the scheme of this name.
    pub fn scheme(mut self, name: impl Into<String>) -> Self {
        self.schemes.push(name.into());
        self
    }

    /// Takes every scheme.
    pub fn all_schemes(mut self) -> Self {
        self.all_schemes = true;
        self
    }

    /// Takes only these tables, in this order, with indices from 0. Of several schemes, each keeps
    /// those that it has, and one that has none is left out.
    pub fn tables(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tables.get_or_insert_default().extend(names.into_iter().map(Into::into));
        self
    }

    /// Keeps only these fields of a table, in this order, and the indices that have all of theirs.
    pub fn fields(mut self, table: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let table = table.into();
        let names = names.into_iter().map(Into::into);
        match self.fields.iter_mut().find(|(known, _)| *known == table) {
            Some((_, earlier)) => earlier.extend(names),
            None => self.fields.push((table, names.collect())),
        }
        self
    }

    /// Checks that `schemes` have each table and field that this names.
    ///
    /// # Errors
    /// Names the missing ones, with the nearest that exist.
    pub fn check_against(&self, schemes: &[Scheme]) -> Result<(), Error> {
        self.check_tables(schemes.iter().flat_map(Scheme::tables).map(Table::name))?;
        for (name, fields) in &self.fields {
            let tables: Vec<_> = schemes.iter().filter_map(|scheme| scheme.table(name)).collect();
            let mut missing = fields.iter().filter(|field| tables.iter().all(|table| table.field(field).is_none()));
            missing.try_for_each(|field| tables[0].require_field(field).map(drop))?;
            if fields.is_empty() {
                return Err(tables[0].no_fields().into());
            }
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn takes_every_table(&self) -> bool {
        self.tables.is_none()
    }

    #[doc(hidden)]
    pub fn takes_every_field(&self, table: &str) -> bool {
        self.fields_of(table).is_none()
    }

    /// Checks that each table named is among `available`, and is named once.
    #[doc(hidden)]
    pub fn check_tables<'a>(&self, available: impl Iterator<Item = &'a str> + Clone) -> Result<(), Error> {
        let chosen = self.tables.as_deref().unwrap_or_default();
        let mut faults = Vec::new();
        if self.tables.is_some() && chosen.is_empty() {
            faults.push(Diagnostic::error("the list of tables is empty"));
        }
        for (at, name) in chosen.iter().chain(self.fields.iter().map(|(table, _)| table)).enumerate() {
            if !available.clone().any(|known| known == name) {
                let help = suggest::nearest_or_all(name, available.clone());
                faults.push(Diagnostic::error(format!("there is no table {}", Quoted(name))).with_help(help));
            } else if at < chosen.len() && chosen[..at].contains(name) {
                faults.push(Diagnostic::error(format!("table {} is selected twice", Quoted(name))));
            } else if !self.takes_table(name) {
                faults.push(Diagnostic::error(format!(
                    "fields are chosen for table {}, which is not selected",
                    Quoted(name)
                )));
            }
        }
        Error::unless_warnings(faults).map(drop)
    }

    #[doc(hidden)]
    pub fn takes_table(&self, name: &str) -> bool {
        self.tables.as_ref().is_none_or(|chosen| chosen.iter().any(|known| known == name))
    }

    #[doc(hidden)]
    pub fn takes_field(&self, table: &str, field: &str) -> bool {
        self.fields_of(table).is_none_or(|chosen| chosen.iter().any(|known| known == field))
    }

    fn fields_of(&self, table: &str) -> Option<&[String]> {
        self.fields.iter().find(|(known, _)| known == table).map(|(_, names)| names.as_slice())
    }

    /// The selected ones of a scheme's tables, in the selected order.
    pub(crate) fn pick<'a, T>(&self, available: &'a [T], name: impl Fn(&T) -> &str) -> Vec<&'a T> {
        match &self.tables {
            Some(chosen) => IndexSet::<&String>::from_iter(chosen)
                .into_iter()
                .filter_map(|wanted| available.iter().find(|table| name(table) == wanted))
                .collect(),
            None => available.iter().collect(),
        }
    }

    /// Adds a table to a scheme, with only its selected fields.
    pub(crate) fn add_table(&self, scheme: &mut Scheme, table: Table) -> Result<(), Diagnostic> {
        scheme.push_table(match self.fields_of(table.name()) {
            Some(names) => table.project(names)?,
            None => table,
        })
    }
}
