use std::fmt;

use schemetool_runtime::stream::Row;
use schemetool_runtime::{FieldLayout, FieldType, TableLayout, Value};

use crate::error::{Error, ErrorKind};

/// A row of a table that need not have been compiled. `Debug` prints every field.
#[derive(Clone, Copy)]
pub struct AnyRow<'a> {
    pub(super) layout: &'a TableLayout,
    pub(super) row: Row<'a>,
}

impl<'a> AnyRow<'a> {
    /// The table's name.
    pub fn table(&self) -> &'a str {
        &self.layout.name
    }

    /// The table's fields, as the stream described them.
    pub fn layout(&self) -> &'a TableLayout {
        self.layout
    }

    /// The revision of this change.
    pub fn revision(&self) -> i64 {
        self.row.rev
    }

    /// The record, as the library gave it.
    pub fn bytes(&self) -> &'a [u8] {
        self.row.data
    }

    /// A field's value; `None` if it is NULL.
    ///
    /// # Errors
    /// If there is no such field, or its bytes are not a valid value of its type.
    pub fn get(&self, field: &str) -> Result<Option<Value<'a>>, Error> {
        let found = self.layout.fields.iter().enumerate().find(|(_, known)| known.name == field);
        let value = found.ok_or_else(|| "there is no such field".into()).and_then(|(at, field)| self.value(at, field));
        value.map_err(|cause| {
            Error::new(ErrorKind::Field, format!("table `{}`, field `{field}`: {cause}", self.table()))
        })
    }

    fn value(&self, position: usize, field: &FieldLayout) -> Result<Option<Value<'a>>, String> {
        if self.row.nulls.get(position).is_some_and(|&flag| flag != 0) {
            return Ok(None);
        }
        let field_type = field.type_name.parse::<FieldType>().map_err(|cause| cause.to_string())?;
        let bytes = self.row.data.get(field.offset..).and_then(|rest| rest.get(..field.size));
        field_type.value(bytes.ok_or("it lies past the record's end")?).map(Some).map_err(|cause| cause.to_string())
    }
}

impl fmt::Debug for AnyRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut record = f.debug_struct(self.table());
        for (position, field) in self.layout.fields.iter().enumerate() {
            match self.value(position, field) {
                Ok(Some(text @ Value::Text(_))) => record.field(&field.name, &text.to_string()),
                Ok(Some(value)) => record.field(&field.name, &format_args!("{value}")),
                Ok(None) => record.field(&field.name, &format_args!("NULL")),
                Err(cause) => record.field(&field.name, &format_args!("<{cause}>")),
            };
        }
        record.finish()
    }
}
