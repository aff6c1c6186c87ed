use core::marker::PhantomData;

use crate::{Error, Message};

/// Which fields of a record of `M` are NULL. The map comes beside the record, in the message.
///
/// ```
/// # schemetool_runtime::doc_example!();
/// use schemetool_runtime::NullMap;
///
/// let nulls = NullMap::<Quote>::new(&[0, 1])?;
/// assert!(nulls.is_null(QuoteField::Size));
/// assert!(!nulls.is_null(QuoteField::Id));
/// # Ok::<(), schemetool_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct NullMap<'a, M> {
    flags: &'a [u8],
    table: PhantomData<M>,
}

impl<'a, M: Message> NullMap<'a, M> {
    /// Wraps a message's `nulls`. An empty map says that no field is NULL.
    ///
    /// # Errors
    /// If the map is neither empty nor of one byte per field.
    pub fn new(flags: &'a [u8]) -> Result<Self, Error> {
        check_length(M::NAME, M::FIELDS.len(), flags)?;
        Ok(Self { flags, table: PhantomData })
    }

    /// Whether the field is NULL, in which case its bytes mean nothing.
    pub fn is_null(&self, field: M::FieldId) -> bool {
        is_set(self.flags, field.into())
    }
}

#[inline]
pub(crate) fn is_set(flags: &[u8], index: usize) -> bool {
    flags.get(index).is_some_and(|&flag| flag != 0)
}

#[inline]
pub(crate) fn check_length(table: &'static str, expected: usize, flags: &[u8]) -> Result<(), Error> {
    match flags.len() {
        actual if actual == 0 || actual == expected => Ok(()),
        actual => Err(Error::NullMapLength { table, expected, actual }),
    }
}
