use indexmap::IndexMap;

use super::{Doc, Hint, Table, check_name};
use crate::diagnostic::Quoted;
use crate::{Diagnostic, Error};

/// A data scheme: the tables of a stream, or the commands and replies of a service. It has at
/// least one table.
///
/// Two schemes are equal only with their tables and fields in the same order. Documentation
/// and named values are not compared.
#[derive(Clone, Debug)]
pub struct Scheme {
    name: String,
    tables: IndexMap<String, Table>,
    pub(crate) hints: Vec<Hint>,
    /// Whether any request listed its replies before tables were selected.
    pub(crate) source_lists_replies: bool,
    /// The ids and names of the messages that were not selected.
    pub(crate) unselected: Vec<(u32, String)>,
    pub(crate) doc: Doc,
}

impl PartialEq for Scheme {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.tables, &self.hints) == (&other.name, &other.tables, &other.hints)
    }
}

impl Scheme {
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            tables: IndexMap::new(),
            hints: Vec::new(),
            source_lists_replies: false,
            unselected: Vec::new(),
            doc: Doc::default(),
        }
    }

    pub(crate) fn push_table(&mut self, mut table: Table) -> Result<(), Diagnostic> {
        if self.tables.contains_key(table.name()) {
            return Err(Self::duplicate_table(table.name()));
        }
        table.index = self.tables.len();
        self.tables.insert(table.name().into(), table);
        Ok(())
    }

    pub(crate) fn tables_mut(&mut self) -> impl Iterator<Item = &mut Table> {
        self.tables.values_mut()
    }

    pub(crate) fn duplicate_table(name: &str) -> Diagnostic {
        Diagnostic::error(format!("duplicate table {}", Quoted(name)))
    }

    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation: lines of plain text, or nothing.
    pub fn doc(&self) -> &str {
        self.doc.as_str()
    }

    /// The same scheme under another name.
    ///
    /// # Errors
    /// If the name is no identifier.
    pub fn renamed(self, name: &str) -> Result<Self, Error> {
        check_name("scheme", name)?;
        Ok(Self { name: name.into(), ..self })
    }

    /// The tables, in index order.
    pub fn tables(&self) -> impl ExactSizeIterator<Item = &Table> + DoubleEndedIterator + Clone {
        self.tables.values()
    }

    /// The table of this name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.get(name)
    }

    /// The table at this index.
    pub fn table_at(&self, index: usize) -> Option<&Table> {
        self.tables.get_index(index).map(|(_, table)| table)
    }

    /// The scheme's own hints, in order.
    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }

    /// Whether any request lists its replies, or did before tables were selected. Only then does
    /// listing none mean that none comes.
    #[doc(hidden)]
    pub fn lists_replies(&self) -> bool {
        self.source_lists_replies || self.tables().any(|table| table.replies().next().is_some())
    }

    /// The ids and names of the messages that were not selected.
    #[doc(hidden)]
    pub fn unselected_messages(&self) -> &[(u32, String)] {
        &self.unselected
    }

    /// Replaces the hints of this key. Empty text leaves none.
    #[doc(hidden)]
    pub fn set_hint(&mut self, key: &str, value: &str) -> Result<(), Diagnostic> {
        self.hints.retain(|hint| hint.key() != key);
        self.hints.extend((!value.is_empty()).then(|| Hint::new(key, value)).transpose()?);
        Ok(())
    }
}
