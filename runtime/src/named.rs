//! What the types of named values have in common. Generated code defines each type and its constants.

use core::fmt;

use crate::{Plain, ValueError};

/// The type of an integer field.
pub trait Integer: Plain + Into<i128> {
    /// Its bits, with no sign.
    fn bits(self) -> i128 {
        self.into() & ((1 << (8 * size_of::<Self>())) - 1)
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(impl Integer for $integer {})*};
}
integers!(i8, i16, i32, i64, u8, u16, u32, u64);

/// # Errors
/// If the number does not fit.
#[inline]
pub fn fit<T: TryFrom<i128>>(number: i128) -> Result<T, ValueError> {
    T::try_from(number).map_err(|_| ValueError::Overflow)
}

/// A value for a field that is narrower than the value's type. Every named one fits.
#[track_caller]
pub fn narrow<T: TryFrom<i128>>(number: impl Into<i128>, field: &str) -> T {
    let number = number.into();
    fit(number).unwrap_or_else(|_| panic!("{number} does not fit the field `{field}`"))
}

/// A list's type in a module of shared values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not from a module of shared values",
    note = "`makesrc --shared-values`, `Build::shared_values` or `shared_values!` makes such a module"
)]
pub trait SharedList {
    /// A hash of the list's name, kind, integer type and values.
    const FINGERPRINT: u64;
}

/// A flag that is one of several choices in some bits: its name, its value and those bits.
pub type Choice = (&'static str, u64, u64);

/// Writes `A|B|0x40`.
pub fn write_flags(
    f: &mut fmt::Formatter<'_>,
    bits: u64,
    names: impl Iterator<Item = (&'static str, u64)>,
    choices: &[Choice],
) -> fmt::Result {
    let mut unnamed = bits;
    let mut separator = "";
    for (name, value) in names {
        let mask = choices.iter().find(|(known, ..)| *known == name).map_or(value, |(.., mask)| *mask);
        if bits & mask == value && (mask != 0 || bits == 0) {
            write!(f, "{}{name}", core::mem::replace(&mut separator, "|"))?;
            unnamed &= !mask;
        }
    }
    match (unnamed, separator) {
        (0, "") => f.write_str("0"),
        (0, _) => Ok(()),
        _ => write!(f, "{separator}{unnamed:#x}"),
    }
}

/// The bits that decide whether `flags` are set: their own, and those of any choice among them.
#[must_use]
pub const fn deciding_bits(flags: u64, mut choices: &[Choice]) -> u64 {
    let mut bits = flags;
    while let [(_, value, mask), rest @ ..] = choices {
        if flags & *mask != 0 || flags | *value == 0 {
            bits |= *mask;
        }
        choices = rest;
    }
    bits
}

/// Whether a type that stands for the list `known`, if for any, may be read from a field of the list `wanted`.
#[must_use]
pub const fn may_read(known: Option<&str>, wanted: &str) -> bool {
    let Some(known) = known else { return true };
    let mut rests = (known.as_bytes(), wanted.as_bytes());
    while let ([a, known @ ..], [b, wanted @ ..]) = rests {
        if *a != *b {
            return false;
        }
        rests = (known, wanted);
    }
    rests.0.is_empty() && rests.1.is_empty()
}

/// The traits of any named type. `$number` turns a field's integer into the number that it stands for.
#[doc(hidden)]
#[macro_export]
macro_rules! __named {
    ($type:ident, $repr:ty, $list:literal, $number:path) => {
        impl ::core::fmt::Debug for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, f)
            }
        }
        impl ::core::convert::From<$repr> for $type {
            fn from(number: $repr) -> Self {
                Self(number)
            }
        }
        impl ::core::convert::From<$type> for $repr {
            fn from(value: $type) -> Self {
                value.0
            }
        }
        // A parameter would hide a list of its name, and none can have this one.
        impl<__Wire: $crate::__private::Integer> $crate::FromField<__Wire> for $type {
            const VALUE_LIST: ::core::option::Option<&'static str> = ::core::option::Option::Some($list);

            #[inline]
            fn from_field(wire: __Wire) -> ::core::result::Result<Self, $crate::ValueError> {
                $crate::__private::fit($number(wire)).map(Self)
            }
        }
    };
}

/// Completes the type of an enumeration, which has a private list `NAMES`. Generated code calls this.
#[doc(hidden)]
#[macro_export]
macro_rules! named_enum {
    ($type:ident, $repr:ty, $list:literal) => {
        $crate::__named!($type, $repr, $list, ::core::convert::Into::into);
        #[allow(dead_code)]
        impl $type {
            /// The value's name, unless it has none.
            #[must_use]
            pub fn name(self) -> ::core::option::Option<&'static str> {
                Self::NAMES.iter().find(|named| named.1 == self).map(|named| named.0)
            }
        }
        impl ::core::fmt::Display for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.name() {
                    ::core::option::Option::Some(name) => f.pad(name),
                    ::core::option::Option::None => ::core::fmt::Display::fmt(&self.0, f),
                }
            }
        }
    };
}

/// Completes the type of a set of flags, which has a private list `NAMES`. Generated code calls this.
#[doc(hidden)]
#[macro_export]
macro_rules! named_flags {
    ($type:ident, $repr:ty, $list:literal $(, $masked:expr)*) => {
        $crate::__named!($type, $repr, $list, $crate::__private::Integer::bits);
        #[allow(dead_code)]
        impl $type {
            /// No flag.
            #[must_use]
            pub const fn empty() -> Self {
                Self(0)
            }
            /// Whether no bit is set.
            #[must_use]
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }
            /// Whether every flag of `other` is set. A choice under a mask is set only if no other choice is.
            #[must_use]
            pub const fn contains(self, other: Self) -> bool {
                self.0 as u64 & $crate::__private::deciding_bits(other.0 as u64, &[$($masked),*]) == other.0 as u64
            }
            /// Whether any flag of `other` is set.
            #[must_use]
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
            /// The flags of both, as `|` gives them, for use in a constant.
            #[must_use]
            pub const fn union(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
        impl ::core::fmt::Display for $type {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let names = Self::NAMES.iter().map(|named| (named.0, named.1.0.into()));
                $crate::__private::write_flags(f, self.0.into(), names, &[$($masked),*])
            }
        }
        impl ::core::ops::Not for $type {
            type Output = Self;
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
        $crate::named_flags!(@operator $type, BitOr bitor BitOrAssign bitor_assign |);
        $crate::named_flags!(@operator $type, BitAnd bitand BitAndAssign bitand_assign &);
    };
    (@operator $type:ident, $trait:ident $method:ident $assign:ident $assign_method:ident $operator:tt) => {
        impl ::core::ops::$trait for $type {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(self.0 $operator other.0)
            }
        }
        impl ::core::ops::$assign for $type {
            fn $assign_method(&mut self, other: Self) {
                *self = *self $operator other;
            }
        }
    };
}
