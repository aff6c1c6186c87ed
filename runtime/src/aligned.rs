use alloc::vec::Vec;

/// Makes any message fit for borrowing, at the cost of a copy only where one is needed.
///
/// `Record::decode` and [`ref_from_bytes`](crate::Message::ref_from_bytes) refuse bytes that are
/// misaligned or lack their tail padding. Keep one of these and pass every message through it.
///
/// ```
/// # schemetool_runtime::doc_example!();
/// use schemetool_runtime::{AlignedBuffer, Message};
///
/// let packet = [0; 13];
/// let mut buffer = AlignedBuffer::new();
/// assert_eq!(Quote::ref_from_bytes(buffer.align(&packet[1..]))?.id(), 0);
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

    /// `bytes` at an address, and padded to a length, that are multiples of 4.
    #[inline]
    pub fn align<'a>(&'a mut self, bytes: &'a [u8]) -> &'a [u8] {
        if (bytes.as_ptr().addr() | bytes.len()).is_multiple_of(4) {
            return bytes;
        }
        let padded = bytes.len().next_multiple_of(4);
        self.storage.clear();
        self.storage.resize(padded + 3, 0);
        let start = self.storage.as_ptr().addr().wrapping_neg() % 4;
        let aligned = &mut self.storage[start..start + padded];
        aligned[..bytes.len()].copy_from_slice(bytes);
        aligned
    }
}
