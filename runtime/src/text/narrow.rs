use core::fmt;

use super::{cp1251, text_traits, until_nul};
use crate::ValueError;

/// A `cN` field: Windows-1251 text in `LEN` = N + 1 bytes, ended by a NUL.
///
/// Bytes after the NUL are ignored. Without a NUL, the text is all `LEN` bytes.
///
/// ```
/// use schemetool_runtime::{Text, ValueError};
///
/// let name = Text::<8>::new("Сбер")?;
/// assert_eq!(name.as_bytes(), b"\xd1\xe1\xe5\xf0");
/// assert_eq!(name.to_string(), "Сбер");
/// assert!(Text::<4>::new("Сбер").is_err()); // never truncated
/// # Ok::<(), ValueError>(())
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<const LEN: usize>(pub(crate) [u8; LEN]);

impl<const LEN: usize> Text<LEN> {
    /// Encodes `text`.
    ///
    /// # Errors
    /// If it has more than `LEN - 1` characters, a NUL, or a character that Windows-1251 lacks.
    pub fn new(text: &str) -> Result<Self, ValueError> {
        let mut bytes = [0; LEN];
        for (slot, byte) in bytes.iter_mut().zip(cp1251::encode_all(text, LEN.saturating_sub(1))?) {
            *slot = byte?;
        }
        Ok(Self(bytes))
    }

    /// Wraps wire bytes.
    #[must_use]
    pub const fn from_bytes(bytes: [u8; LEN]) -> Self {
        Self(bytes)
    }

    /// The Windows-1251 bytes before the NUL.
    #[must_use]
    pub fn as_bytes(&self) -> &[u8] {
        until_nul(&self.0)
    }

    /// The text without a copy, if it is all ASCII, as codes and tickers are.
    #[must_use]
    pub fn as_ascii(&self) -> Option<&str> {
        core::str::from_utf8(self.as_bytes()).ok().filter(|text| text.is_ascii())
    }

    /// The decoded characters.
    pub fn chars(&self) -> impl Iterator<Item = char> {
        self.as_bytes().iter().copied().map(cp1251::decode)
    }

    /// Whether there are no characters.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }
}

text_traits!(Text, as_bytes);

/// An `a` field: one byte of Windows-1251.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Char(pub u8);

impl Char {
    /// Encodes `c`.
    ///
    /// # Errors
    /// If Windows-1251 lacks it.
    pub fn new(c: char) -> Result<Self, ValueError> {
        if c == '\0' { Ok(Self(0)) } else { cp1251::encode(c).map(Self) }
    }

    /// The decoded character.
    #[must_use]
    pub fn to_char(self) -> char {
        cp1251::decode(self.0)
    }
}

/// One character, or none for NUL.
impl core::str::FromStr for Char {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        cp1251::encode_all(text, 1)?.next().unwrap_or(Ok(0)).map(Self)
    }
}

impl fmt::Display for Char {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_char(), f)
    }
}

impl fmt::Debug for Char {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_char(), f)
    }
}
