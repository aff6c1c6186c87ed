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

/// As [`debug`], where `names` has the record's name and then its members', as `stringify!` gives them.
pub fn debug_members(f: &mut fmt::Formatter<'_>, names: &str, values: &[&dyn fmt::Debug]) -> fmt::Result {
    let mut names = names.split_whitespace().map(|name| name.trim_start_matches("r#"));
    let mut record = f.debug_struct(names.next().unwrap_or_default());
    names.zip(values).fold(&mut record, |record, (name, value)| record.field(name, value)).finish()
}

/// Numbers the fields, each a name, a type and an offset.
#[must_use]
pub const fn fields<const N: usize>(all: [(&'static str, FieldType, usize); N]) -> [Field; N] {
    let mut fields = [Field::new(0, "", FieldType::Char, 0); N];
    let mut index = 0;
    while index < N {
        let (name, field_type, offset) = all[index];
        fields[index] = Field { index, name, field_type, offset };
        index += 1;
    }
    fields
}

/// Fails the build unless the compiler's size and `offsets` are the scheme's.
pub const fn assert_layout<M: Message>(size: usize, offsets: &[usize]) {
    assert!(size_of::<M>() == size, "the record's size is not the scheme's");
    let mut rests = (M::FIELDS, offsets);
    while let ([field, fields @ ..], [offset, offsets @ ..]) = rests {
        assert!(field.offset == *offset, "a field's offset is not the scheme's");
        rests = (fields, offsets);
    }
}

/// An `i8` field, whose type may be one of named values.
#[inline]
pub fn as_i64<T: Plain>(field: T) -> i64 {
    plain::from_wire(plain::bytes_of(&field))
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
