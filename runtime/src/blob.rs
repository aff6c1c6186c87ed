use core::fmt;

use crate::{Plain, ValueError};

/// A `zN` field: a 32-bit length, then up to `N` bytes in room for `CAPACITY`, which is `N`
/// rounded up to a multiple of 4. The layout is unconfirmed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Blob<const N: usize, const CAPACITY: usize> {
    pub(crate) length: [u8; 4],
    pub(crate) data: [u8; CAPACITY],
}

impl<const N: usize, const CAPACITY: usize> Blob<N, CAPACITY> {
    /// Copies `data`.
    ///
    /// # Errors
    /// If it has more than `N` bytes.
    pub fn new(data: &[u8]) -> Result<Self, ValueError> {
        let mut blob = Self::EMPTY;
        blob.length = encode_length(data.len(), N.min(CAPACITY))?;
        blob.data[..data.len()].copy_from_slice(data);
        Ok(blob)
    }

    /// The bytes that the length covers.
    ///
    /// # Errors
    /// If the length is above `N`.
    pub fn data(&self) -> Result<&[u8], ValueError> {
        content(self.length, &self.data[..N.min(CAPACITY)])
    }

    fn sort_key(&self) -> Result<&[u8], ([u8; 4], &[u8])> {
        self.data().map_err(|_| (self.length, &self.data[..]))
    }
}

pub(crate) fn encode_length(length: usize, capacity: usize) -> Result<[u8; 4], ValueError> {
    let encoded = u32::try_from(length).ok().filter(|_| length <= capacity);
    encoded.map(u32::to_le_bytes).ok_or(ValueError::TooLong { capacity, length })
}

pub(crate) fn content(length: [u8; 4], room: &[u8]) -> Result<&[u8], ValueError> {
    let length = u32::from_le_bytes(length) as usize;
    room.get(..length).ok_or(ValueError::TooLong { capacity: room.len(), length })
}

crate::compare_by!([const N: usize, const CAPACITY: usize] Blob<N, CAPACITY>, sort_key);

impl<const N: usize, const CAPACITY: usize> Default for Blob<N, CAPACITY> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const N: usize, const CAPACITY: usize> fmt::Debug for Blob<N, CAPACITY> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.data() {
            Ok(data) => data.fmt(f),
            Err(error) => write!(f, "<bad data: {error}>"),
        }
    }
}
