//! Fields that hold characters.

pub(crate) mod cp1251;
mod narrow;
pub(crate) mod wide;

pub use narrow::{Char, Text};
pub use wide::WideText;

/// The units before the first NUL, or all of them if there is none.
#[inline]
pub(crate) fn until_nul<T: Default + PartialEq>(units: &[T]) -> &[T] {
    &units[..units.iter().position(|unit| *unit == T::default()).unwrap_or(units.len())]
}

/// Implements the standard traits for a type with `new(&str)`, `chars()` and a slice of its content.
macro_rules! text_traits {
    ($type:ident, $content:ident) => {
        crate::compare_by!([const LEN: usize] $type<LEN>, $content);

        impl<const LEN: usize> Default for $type<LEN> {
            fn default() -> Self {
                Self([0; LEN])
            }
        }

        impl<const LEN: usize> core::str::FromStr for $type<LEN> {
            type Err = crate::ValueError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::new(text)
            }
        }

        impl<const LEN: usize> TryFrom<&str> for $type<LEN> {
            type Error = crate::ValueError;

            fn try_from(text: &str) -> Result<Self, Self::Error> {
                Self::new(text)
            }
        }

        impl<const LEN: usize> PartialEq<str> for $type<LEN> {
            fn eq(&self, other: &str) -> bool {
                self.chars().eq(other.chars())
            }
        }

        impl<const LEN: usize> PartialEq<&str> for $type<LEN> {
            fn eq(&self, other: &&str) -> bool {
                self == *other
            }
        }

        impl<const LEN: usize> core::fmt::Display for $type<LEN> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(&self.chars().collect::<alloc::string::String>())
            }
        }

        impl<const LEN: usize> core::fmt::Debug for $type<LEN> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.chars().collect::<alloc::string::String>(), f)
            }
        }
    };
}
use text_traits;
