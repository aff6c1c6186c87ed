/// Whom a [`Change`] breaks. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Impact {
    /// Every program that uses it: something is gone, or means something else.
    BreaksReaders,
    /// Compiled structs, but not a program that binds by name: something moved.
    BreaksStructs,
    /// Nobody, though it may be worth a look: see [`Change::changes_commands`].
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
    /// What the table or field is called now; for a removed one, that is a guess.
    pub renamed_to: Option<String>,
    /// The change in words, to follow the table's name.
    pub message: String,
    /// Whether the same program would send other commands once regenerated, as with a new default.
    pub changes_commands: bool,
}
