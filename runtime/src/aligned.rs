use alloc::vec::Vec;

use crate::message::{self, Table};
use crate::{Error, Message};

/// Room for the copy that borrowing a record needs if its bytes are misaligned, or lack their
/// tail padding. Generated `Record::decode_buffered` takes one.
///
/// ```
/// # schemetool_runtime::doc_example!();
/// use schemetool_runtime::AlignedBuffer;
///
/// let packet = [0; 13];
/// let mut buffer = AlignedBuffer::new();
/// assert_eq!(buffer.record::<Quote>(&packet[1..])?.id(), 0);
/// assert!(buffer.record::<Quote>(&packet[2..]).is_err());
/// # Ok::<(), schemetool_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct AlignedBuffer {
    storage: Vec<u8>,
}

impl AlignedBuffer {
    /// An empty buffer. It allocates when it first has to copy.
    #[must_use]
    pub const fn new() -> Self {
        Self { storage: Vec::new() }
    }

    /// Borrows `bytes` as a record if it can, and otherwise a copy of them.
    ///
    /// # Errors
    /// As for [`Message::read_from_bytes`].
    #[inline]
    pub fn record<'a, M: Message>(&'a mut self, bytes: &'a [u8]) -> Result<&'a M, Error> {
        M::ref_from_bytes(bytes).or_else(|_| {
            message::check_length(M::NAME, message::unpadded_size(M::FIELDS), bytes)?;
            M::ref_from_bytes(self.copy(bytes))
        })
    }

    fn copy(&mut self, bytes: &[u8]) -> &[u8] {
        let padded = bytes.len().next_multiple_of(4);
        self.storage.clear();
        self.storage.resize(padded + 3, 0);
        let start = self.storage.as_ptr().addr().wrapping_neg() % 4;
        let aligned = &mut self.storage[start..start + padded];
        aligned[..bytes.len()].copy_from_slice(bytes);
        aligned
    }
}

/// [`AlignedBuffer::record`] for the table at `index`, given the `decode` that only borrows.
#[inline]
pub fn decode_buffered<'a, R>(
    decode: fn(usize, &'a [u8]) -> Result<R, Error>,
    tables: &[Table],
    index: usize,
    bytes: &'a [u8],
    buffer: &'a mut AlignedBuffer,
) -> Result<R, Error> {
    decode(index, bytes).or_else(|error| {
        let table = tables.iter().find(|table| table.index == index).ok_or(error)?;
        message::check_length(table.name, message::unpadded_size(table.fields), bytes)?;
        decode(index, buffer.copy(bytes))
    })
}
