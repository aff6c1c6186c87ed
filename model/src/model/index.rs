use super::check_name;
use crate::Diagnostic;
use crate::diagnostic::Quoted;

/// An index of a [`Table`](crate::Table). The first one is the primary key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    name: String,
    unique: bool,
    fields: Vec<IndexField>,
}

impl Index {
    pub(crate) fn new(name: &str, unique: bool, fields: Vec<IndexField>) -> Result<Self, Diagnostic> {
        check_name("index", name)?;
        if fields.is_empty() {
            return Err(Diagnostic::error(format!("index {} has no fields", Quoted(name))));
        }
        Ok(Self { name: name.into(), unique, fields })
    }

    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether no two rows share its values.
    pub fn is_unique(&self) -> bool {
        self.unique
    }

    /// Its fields: at least one, each in the table.
    pub fn fields(&self) -> &[IndexField] {
        &self.fields
    }
}

/// A field's part in an [`Index`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexField {
    pub(crate) name: String,
    pub(crate) descending: bool,
}

impl IndexField {
    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it sorts in descending order.
    pub fn is_descending(&self) -> bool {
        self.descending
    }
}
