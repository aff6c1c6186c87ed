use core::fmt;

/// Bytes between fields. All padding compares and hashes alike, so derived traits ignore it.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Padding<const N: usize>(pub(crate) [u8; N]);

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

impl<const N: usize> Padding<N> {
    const fn size(&self) -> usize {
        N
    }
}

crate::compare_by!([const N: usize] Padding<N>, size);
