use core::fmt;

use crate::{Error, FieldType, Plain, plain};

/// A field of a compiled table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its position in the table, and so in the NULL map.
    pub index: usize,
    /// Its name in the scheme.
    pub name: &'static str,
    /// Its type.
    pub field_type: FieldType,
    /// Where it starts in the record.
    pub offset: usize,
}

impl Field {
    /// Describes a field.
    #[must_use]
    pub const fn new(index: usize, name: &'static str, field_type: FieldType, offset: usize) -> Self {
        Self { index, name, field_type, offset }
    }
}

/// A record of one table of a scheme. Generated structs implement this.
///
/// ```
/// # schemetool_runtime::doc_example!();
/// use schemetool_runtime::Message;
///
/// let sent = Quote { id: 7, ..Quote::default() };
/// assert_eq!(Quote::ref_from_bytes(sent.as_bytes())?.id(), 7);
/// assert!(Quote::read_from_bytes(&[0; 3]).is_err());
/// # Ok::<(), schemetool_runtime::Error>(())
/// ```
pub trait Message: Plain {
    /// The table's name in the scheme.
    const NAME: &'static str;
    /// The table's position in the scheme: a message's `msg_index`.
    const TABLE_INDEX: usize;
    /// The table's message id, if it has one.
    const MSG_ID: Option<u32>;
    /// The size of a record, padding included.
    const SIZE: usize = size_of::<Self>();
    /// The fields, in order.
    const FIELDS: &'static [Field];

    /// Names a field, for [`NullMap`](crate::NullMap).
    type FieldId: Into<usize>;

    /// Borrows `bytes` as a record, without a copy.
    ///
    /// # Errors
    /// If there are not exactly [`SIZE`](Self::SIZE) bytes, or they are misaligned. A multiple of
    /// 4 is always aligned enough.
    #[inline]
    fn ref_from_bytes(bytes: &[u8]) -> Result<&Self, Error> {
        if bytes.len() != Self::SIZE {
            return Err(Error::Length { table: Self::NAME, expected: Self::SIZE, actual: bytes.len() });
        }
        plain::borrow(bytes).ok_or(Error::Misaligned { table: Self::NAME })
    }

    /// Copies a record from `bytes`, which may have any alignment and may lack the tail padding.
    ///
    /// # Errors
    /// If the length is another. More bytes are refused too: they mean that the scheme changed.
    #[inline]
    fn read_from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        check_length(Self::NAME, unpadded_size(Self::FIELDS), bytes)?;
        Ok(plain::from_wire(bytes))
    }

    /// The record as it goes on the wire. Every byte is initialised.
    #[inline]
    fn as_bytes(&self) -> &[u8] {
        plain::bytes_of(self)
    }
}

/// The constants of a [`Message`], so that what a scheme does for each table is a loop and not generated code.
pub struct Table {
    pub(crate) name: &'static str,
    pub(crate) index: usize,
    pub(crate) msg_id: Option<u32>,
    pub(crate) size: usize,
    pub(crate) fields: &'static [Field],
}

impl Table {
    /// Those of `M`.
    #[must_use]
    pub const fn of<M: Message>() -> Self {
        Self { name: M::NAME, index: M::TABLE_INDEX, msg_id: M::MSG_ID, size: M::SIZE, fields: M::FIELDS }
    }
}

#[inline]
pub(crate) fn unpadded_size(fields: &[Field]) -> usize {
    fields.last().map_or(0, |last| last.offset + last.field_type.size())
}

#[inline]
pub(crate) fn check_length(table: &'static str, unpadded_size: usize, bytes: &[u8]) -> Result<(), Error> {
    let expected = unpadded_size.next_multiple_of(4);
    if (unpadded_size..=expected).contains(&bytes.len()) {
        Ok(())
    } else {
        Err(Error::Length { table, expected, actual: bytes.len() })
    }
}

/// Prints a record as a derived `Debug` would, given its fields without the padding.
pub fn debug(f: &mut fmt::Formatter<'_>, name: &str, fields: &[(&str, &dyn fmt::Debug)]) -> fmt::Result {
    fields.iter().fold(&mut f.debug_struct(name), |record, (label, value)| record.field(label, value)).finish()
}

/// Prints the variant that holds a record as a derived `Debug` would.
pub fn show_record(variant: &str, record: &dyn fmt::Debug, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.debug_tuple(variant).field(record).finish()
}

/// A default, which the generator has already parsed for the same type.
#[must_use]
pub fn parse<T: core::str::FromStr<Err = crate::ValueError>>(text: &str) -> T {
    text.parse().expect("a scheme's default fits its field")
}

/// A record of a replicated stream: a table with `replID`, `replRev` and `replAct`.
pub trait StreamRow: Message {
    /// The row's key.
    fn repl_id(&self) -> i64;
    /// The revision of this change.
    fn repl_rev(&self) -> i64;
    /// Zero while the row lives.
    fn repl_act(&self) -> i64;

    /// Whether this record deletes its row.
    fn is_deleted(&self) -> bool {
        self.repl_act() != 0
    }
}

/// Defines the table `Quote` for the examples in this crate's documentation.
#[doc(hidden)]
#[macro_export]
macro_rules! doc_example {
    () => {
        #[derive(Clone, Copy, Default)]
        #[repr(C, packed(4))]
        struct Quote {
            id: i64,
            size: i32,
        }
        impl Quote {
            fn id(&self) -> i64 {
                self.id
            }
        }
        enum QuoteField {
            Id,
            Size,
        }
        impl From<QuoteField> for usize {
            fn from(field: QuoteField) -> usize {
                field as usize
            }
        }
        $crate::plain_data!(Quote { id, size });
        impl $crate::Message for Quote {
            const NAME: &str = "quote";
            const TABLE_INDEX: usize = 0;
            const MSG_ID: Option<u32> = None;
            const FIELDS: &[$crate::Field] = &[
                $crate::Field::new(0, "id", $crate::FieldType::Signed(8), 0),
                $crate::Field::new(1, "size", $crate::FieldType::Signed(4), 8),
            ];
            type FieldId = QuoteField;
        }
    };
}
