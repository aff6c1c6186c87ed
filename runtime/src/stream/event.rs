//! What a stream sends, and what that does to rows.

/// The flag of a life number that keeps the rows.
pub const KEEP_ROWS: u32 = 1;

/// The revision of an [`Event::ClearDeleted`] that empties its table. Revisions then start again.
pub const RESTART: i64 = i64::MAX;

/// One change to a row. It replaces the row with its `replID`, unless it [deletes it](deletes_row).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    /// The table's index in the current scheme.
    pub table: usize,
    /// The revision.
    pub rev: i64,
    /// The record.
    pub data: &'a [u8],
    /// Empty, or one byte for each field.
    pub nulls: &'a [u8],
}

/// Any `replAct` but 0 deletes the row.
#[must_use]
#[inline]
pub const fn deletes_row(repl_act: i64) -> bool {
    repl_act != 0
}

/// What a stream sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// A transaction starts.
    Begin,
    /// A row of the transaction.
    Row(Row<'a>),
    /// The transaction is complete.
    Commit,
    /// The snapshot is complete.
    Online,
    /// A life number, and its flags.
    Life(u32, u32),
    /// A table's index, and the revision below which its rows are gone.
    ClearDeleted(usize, i64),
    /// The state from which to reopen.
    State(&'a str),
}

impl Event<'_> {
    /// The rows that it takes away, whatever their keys.
    #[must_use]
    #[inline]
    pub fn removal(&self) -> Option<Removal> {
        match *self {
            Self::Life(_, flags) if flags & KEEP_ROWS == 0 => Some(Removal::EVERYTHING),
            Self::ClearDeleted(table, below) => Some(Removal { table: Some(table), below }),
            _ => None,
        }
    }
}

/// Rows that go at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Removal {
    /// The table's index, or none for every table.
    pub table: Option<usize>,
    /// Rows of this revision and above stay.
    pub below: i64,
}

impl Removal {
    /// Every row of every table.
    pub const EVERYTHING: Self = Self { table: None, below: RESTART };

    /// Whether a row of this revision goes, if it is of the table.
    #[must_use]
    #[inline]
    pub fn takes(self, rev: i64) -> bool {
        rev < self.below || self.below == RESTART
    }
}
