use alloc::vec::Vec;

use crate::{Error, Message, message};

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
