//! Holds compiled tables to a live layout.

use alloc::format;
use alloc::string::String;
use core::fmt;

use crate::message::Table;
use crate::{Field, FieldLayout, Layout, Message, TableLayout};

/// How a live scheme differs from the compiled one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError {
    table: &'static str,
    field: Option<String>,
    difference: String,
}

impl LayoutError {
    pub(crate) fn in_table(table: &'static str, difference: String) -> Self {
        Self { table, field: None, difference }
    }

    pub(crate) fn in_field(table: &'static str, field: &str, difference: String) -> Self {
        Self { table, field: Some(field.into()), difference }
    }

    /// The table that differs.
    #[must_use]
    pub fn table(&self) -> &str {
        self.table
    }

    /// The field that differs, unless it is the table as a whole.
    #[must_use]
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "table `{}`", self.table)?;
        if let Some(field) = &self.field {
            write!(f, ", field `{field}`")?;
        }
        write!(f, ": {}", self.difference)
    }
}

impl core::error::Error for LayoutError {}

impl Layout {
    /// Checks that records of this layout can be read as `M`: same index, id, fields and size.
    ///
    /// # Errors
    /// The first difference.
    pub fn verify<M: Message>(&self) -> Result<(), LayoutError> {
        verify(self, &[Table::of::<M>()])
    }

    /// Like [`verify`](Self::verify), but the table may be anywhere. It gives the table's index.
    ///
    /// # Errors
    /// The first difference.
    pub fn locate<M: Message>(&self) -> Result<usize, LayoutError> {
        self.locate_table(&Table::of::<M>())
    }

    fn locate_table(&self, &Table { name: table, msg_id, size, fields, .. }: &Table) -> Result<usize, LayoutError> {
        let differs = |difference| Err(LayoutError::in_table(table, difference));
        let (index, live) = self.find_table(table)?;
        for (position, field) in fields.iter().enumerate() {
            if live.fields.get(position).is_none_or(|other| !same_place(field, other)) {
                return Err(field_difference(table, field, fields, live));
            }
        }
        if let Some(added) = live.fields.get(fields.len()) {
            return Err(not_compiled(table, added));
        }
        if live.size.checked_next_multiple_of(4) != Some(size) {
            return differs(format!("compiled with {size} bytes, but live with {}", live.size));
        }
        match (msg_id, live.msg_id.unwrap_or(0)) {
            (Some(id), live_id) if id != live_id => {
                differs(format!("compiled with message id {id}, but live with {live_id}"))
            }
            _ => Ok(index),
        }
    }

    pub(crate) fn find_table(&self, table: &'static str) -> Result<(usize, &TableLayout), LayoutError> {
        let found = self.tables.iter().enumerate().find(|(_, live)| live.name == table);
        found.ok_or_else(|| LayoutError::in_table(table, "not in the live scheme".into()))
    }
}

/// [`Layout::verify`] for each of `tables`.
pub fn verify(live: &Layout, tables: &[Table]) -> Result<(), LayoutError> {
    tables.iter().try_for_each(|table| match live.find_table(table.name)? {
        (index, _) if index == table.index => live.locate_table(table).map(drop),
        (index, _) => {
            let difference = format!("compiled at index {}, but live at index {index}", table.index);
            Err(LayoutError::in_table(table.name, difference))
        }
    })
}

fn same_type(field: &Field, live: &FieldLayout) -> bool {
    live.type_name.parse() == Ok(field.field_type) && live.size == field.field_type.size()
}

fn same_place(field: &Field, live: &FieldLayout) -> bool {
    live.name == field.name && live.offset == field.offset && same_type(field, live)
}

fn not_compiled(table: &'static str, added: &FieldLayout) -> LayoutError {
    LayoutError::in_field(table, &added.name, format!("live at offset {}, but not compiled", added.offset))
}

fn field_difference(table: &'static str, field: &Field, compiled: &[Field], live: &TableLayout) -> LayoutError {
    let moved = match locate(table, field, live) {
        Ok(moved) => moved,
        Err(gone_or_retyped) => return gone_or_retyped,
    };
    match live.fields.get(field.index) {
        Some(other) if compiled.iter().all(|known| known.name != other.name) => not_compiled(table, other),
        _ => {
            let difference = format!("compiled at offset {}, but live at offset {}", field.offset, moved.offset);
            LayoutError::in_field(table, field.name, difference)
        }
    }
}

/// The compiled field at the place that it has in the live table.
pub(crate) fn locate(table: &'static str, field: &Field, live: &TableLayout) -> Result<Field, LayoutError> {
    let differs = |difference| Err(LayoutError::in_field(table, field.name, difference));
    match live.fields.iter().enumerate().find(|(_, other)| other.name == field.name) {
        None => differs("not in the live scheme".into()),
        Some((_, other)) if !same_type(field, other) => differs(format!(
            "compiled as {} ({} bytes), but live as {} ({} bytes)",
            field.field_type,
            field.field_type.size(),
            other.type_name,
            other.size
        )),
        Some((_, other)) if other.offset.saturating_add(other.size) > live.size => {
            differs(format!("live at offset {}, past the record's {} bytes", other.offset, live.size))
        }
        Some((index, other)) => Ok(Field { index, offset: other.offset, ..*field }),
    }
}
