//! A scheme as a stream reports it at run time.

use alloc::string::String;
use alloc::vec::Vec;

/// The scheme that a stream really opened with. Generated `verify` and
/// [`FromMessage::bind`](crate::FromMessage::bind) hold compiled code to it.
///
/// It is a faithful copy of what was reported, and is not validated.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The tables, in index order.
    pub tables: Vec<TableLayout>,
    /// The scheme's hints, as keys and values.
    pub hints: Vec<(String, String)>,
}

impl Layout {
    /// A scheme of these tables.
    #[must_use]
    pub fn new(tables: Vec<TableLayout>) -> Self {
        Self { tables, hints: Vec::new() }
    }
}

/// A table of a [`Layout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableLayout {
    /// Its name.
    pub name: String,
    /// Its message id, if it has one.
    pub msg_id: Option<u32>,
    /// The size of a record, with or without its tail padding.
    pub size: usize,
    /// The fields, in order.
    pub fields: Vec<FieldLayout>,
    /// The indices, in order.
    pub indices: Vec<IndexLayout>,
    /// The table's hints, as keys and values.
    pub hints: Vec<(String, String)>,
    /// Its description, or nothing.
    pub doc: String,
}

impl TableLayout {
    /// A table with no message id, indices or hints.
    pub fn new(name: impl Into<String>, size: usize, fields: Vec<FieldLayout>) -> Self {
        Self {
            name: name.into(),
            msg_id: None,
            size,
            fields,
            indices: Vec::new(),
            hints: Vec::new(),
            doc: String::new(),
        }
    }
}

/// A field of a [`TableLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldLayout {
    /// Its name.
    pub name: String,
    /// Its type as spelt, which may be one that this crate does not know.
    pub type_name: String,
    /// Where it starts in the record.
    pub offset: usize,
    /// How many bytes it takes.
    pub size: usize,
    /// Its default, in its own encoding.
    pub default: Option<Vec<u8>>,
    /// Its description, or nothing.
    pub doc: String,
    /// The values that have names.
    pub values: Vec<ValueLayout>,
}

impl FieldLayout {
    /// A field with no default.
    pub fn new(name: impl Into<String>, type_name: impl Into<String>, offset: usize, size: usize) -> Self {
        Self {
            name: name.into(),
            type_name: type_name.into(),
            offset,
            size,
            default: None,
            doc: String::new(),
            values: Vec::new(),
        }
    }
}

/// A named value of a [`FieldLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueLayout {
    /// Its name.
    pub name: String,
    /// Its description, or nothing.
    pub doc: String,
    /// The value, in its field's encoding; empty unless the field is an integer.
    pub value: Vec<u8>,
    /// The bits that it shares with the values that it excludes, in the same encoding.
    pub mask: Option<Vec<u8>>,
}

impl ValueLayout {
    /// A value with no mask.
    pub fn new(name: impl Into<String>, value: Vec<u8>) -> Self {
        Self { name: name.into(), doc: String::new(), value, mask: None }
    }
}

/// An index of a [`TableLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexLayout {
    /// Its name.
    pub name: String,
    /// Whether no two rows share its values.
    pub unique: bool,
    /// Each field's name, and whether it sorts in descending order.
    pub fields: Vec<(String, bool)>,
}

impl IndexLayout {
    /// An index over these fields.
    pub fn new(name: impl Into<String>, unique: bool, fields: Vec<(String, bool)>) -> Self {
        Self { name: name.into(), unique, fields }
    }
}
