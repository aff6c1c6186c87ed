//! Users' own structs, filled from some of a table's fields.

use alloc::format;
use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::{Error, Field, FromField, Layout, LayoutError, MAX_RECORD_SIZE, Plain, message, nulls, plain, verify};

/// A struct that takes some of a table's fields. Derive it with `schemetool_macros::FromMessage`,
/// which has an example.
pub trait FromMessage: Sized {
    /// The table's name in the scheme.
    const TABLE_NAME: &'static str;
    /// The table's position in the scheme that was compiled.
    const TABLE_INDEX: usize;
    /// The fields that the struct takes, in the struct's order.
    const FIELDS: &'static [Field];
    #[doc(hidden)]
    const EXTENT: Extent;

    #[doc(hidden)]
    fn from_source(source: &Source<'_>) -> Result<Self, Error>;

    /// Reads a record of the compiled scheme, at offsets known at compile time and any alignment.
    ///
    /// # Errors
    /// If the length is not the table's, or a field does not convert.
    #[inline]
    fn from_message(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_message_with_nulls(bytes, &[])
    }

    /// Like [`from_message`](Self::from_message), with the message's NULL map. A NULL field gives
    /// `None` in an `Option`.
    ///
    /// # Errors
    /// Also if a field that is no `Option` is NULL, or the map has the wrong length.
    #[inline]
    fn from_message_with_nulls(bytes: &[u8], nulls: &[u8]) -> Result<Self, Error> {
        Self::EXTENT.read(Self::FIELDS, bytes, nulls)
    }

    /// Finds the struct's fields by name in the scheme that a stream opened with. The reader is
    /// right however tables and fields were added or reordered. Bind again at each opening.
    ///
    /// # Errors
    /// If the table is gone, or one of the fields is gone or has another type.
    fn bind(live: &Layout) -> Result<Reader<Self>, LayoutError> {
        let (table_index, table) = live.find_table(Self::TABLE_NAME)?;
        if table.size > MAX_RECORD_SIZE {
            return Err(LayoutError::in_table(
                Self::TABLE_NAME,
                format!("live with {} bytes, above 1 MiB", table.size),
            ));
        }
        let fields = Self::FIELDS.iter().map(|field| verify::locate(Self::TABLE_NAME, field, table));
        let end = table.fields.iter().map(|field| field.offset.saturating_add(field.size)).max().unwrap_or(0);
        // The reported size may or may not include the tail padding; records may have either.
        let unpadded_size = end.clamp(table.size.saturating_sub(3), table.size);
        Ok(Reader {
            table_index,
            extent: Extent { unpadded_size, field_count: table.fields.len() },
            fields: fields.collect::<Result<_, _>>()?,
            target: PhantomData,
        })
    }
}

/// Reads a `T` from records of a live scheme. [`FromMessage::bind`] makes one.
#[derive(Clone, Debug)]
pub struct Reader<T> {
    table_index: usize,
    extent: Extent,
    fields: Vec<Field>,
    target: PhantomData<fn() -> T>,
}

impl<T: FromMessage> Reader<T> {
    /// The table's position in the live scheme: the `msg_index` of the messages to read.
    #[must_use]
    pub fn table_index(&self) -> usize {
        self.table_index
    }

    /// Reads a record, at any alignment.
    ///
    /// # Errors
    /// As for [`FromMessage::from_message`].
    #[inline]
    pub fn read(&self, bytes: &[u8]) -> Result<T, Error> {
        self.read_with_nulls(bytes, &[])
    }

    /// Reads a record with its NULL map.
    ///
    /// # Errors
    /// As for [`FromMessage::from_message_with_nulls`].
    #[inline]
    pub fn read_with_nulls(&self, bytes: &[u8], nulls: &[u8]) -> Result<T, Error> {
        self.extent.read(&self.fields, bytes, nulls)
    }
}

/// How long a table's records and NULL maps are.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Where the last field ends.
    pub unpadded_size: usize,
    /// How many fields the whole table has.
    pub field_count: usize,
}

impl Extent {
    #[inline(always)]
    fn read<T: FromMessage>(self, fields: &[Field], bytes: &[u8], nulls: &[u8]) -> Result<T, Error> {
        message::check_length(T::TABLE_NAME, self.unpadded_size, bytes)?;
        nulls::check_length(T::TABLE_NAME, self.field_count, nulls)?;
        T::from_source(&Source { fields, bytes, nulls })
    }
}

/// A record of checked length, and where the struct's fields lie in it.
#[derive(Debug)]
pub struct Source<'a> {
    fields: &'a [Field],
    bytes: &'a [u8],
    nulls: &'a [u8],
}

impl Source<'_> {
    /// The value of the struct's field at `position`.
    #[inline(always)]
    pub fn get<Wire: Plain, T: FromField<Wire>>(&self, position: usize) -> Result<T, Error> {
        let field = &self.fields[position];
        let value = if nulls::is_set(self.nulls, field.index) {
            T::from_null()
        } else {
            T::from_field(plain::from_wire(&self.bytes[field.offset..][..size_of::<Wire>()]))
        };
        value.map_err(|cause| Error::Field { field: field.name, cause })
    }
}
