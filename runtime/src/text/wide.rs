use super::{text_traits, until_nul};
use crate::ValueError;

/// A `wN` field: UTF-16 text in `LEN` = N + 1 units, ended by a NUL. The layout is unconfirmed.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct WideText<const LEN: usize>(pub(crate) [u16; LEN]);

impl<const LEN: usize> WideText<LEN> {
    /// Encodes `text`.
    ///
    /// # Errors
    /// If it takes more than `LEN - 1` units, or has a NUL.
    pub fn new(text: &str) -> Result<Self, ValueError> {
        let mut units = [0; LEN];
        units.iter_mut().zip(encode(text, LEN.saturating_sub(1))?).for_each(|(slot, unit)| *slot = unit);
        Ok(Self(units))
    }

    /// The units before the NUL, or all of them if there is none.
    #[must_use]
    pub fn as_units(&self) -> &[u16] {
        until_nul(&self.0)
    }

    /// The decoded characters, with U+FFFD for an unpaired surrogate.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        decode(self.as_units().iter().copied())
    }
}

text_traits!(WideText, as_units);

pub(crate) fn encode(text: &str, capacity: usize) -> Result<impl Iterator<Item = u16>, ValueError> {
    match text.encode_utf16().count() {
        length if length > capacity => Err(ValueError::TooLong { capacity, length }),
        _ if text.contains('\0') => Err(ValueError::Unencodable('\0')),
        _ => Ok(text.encode_utf16()),
    }
}

pub(crate) fn decode(units: impl Iterator<Item = u16>) -> impl Iterator<Item = char> {
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
}
