//! Every cast between bytes and records.
#![allow(unsafe_code)]

use crate::{Bcd, Blob, Char, Padding, Text, Time, WideText};

/// A type that is nothing but its bytes: a field type, or a generated record.
///
/// # Safety
///
/// Every bit pattern must be a valid value, and the type must have no implicit padding and no
/// interior mutability. [`plain_data!`](crate::plain_data) proves this for a struct.
pub unsafe trait Plain: Copy + 'static {
    /// Zero in every field, with the header that each decimal needs.
    const EMPTY: Self;

    /// Whether the bytes themselves say "no value", as the all-zero time does.
    #[doc(hidden)]
    #[inline]
    fn is_absent(&self) -> bool {
        false
    }
}

macro_rules! plain_numbers {
    ($($number:ty),*) => {$(
        // SAFETY: a primitive number has no padding and no invalid bit pattern.
        unsafe impl Plain for $number {
            const EMPTY: Self = 0 as $number;
        }
    )*};
}
plain_numbers!(i8, i16, i32, i64, u8, u16, u32, u64, f64);

// SAFETY: an array adds no padding to its plain elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const EMPTY: Self = [T::EMPTY; N];
}

// SAFETY: a transparent wrapper of a byte array.
unsafe impl<const N: usize> Plain for Padding<N> {
    const EMPTY: Self = Self([0; N]);
}

// SAFETY: a transparent wrapper of a byte.
unsafe impl Plain for Char {
    const EMPTY: Self = Self(0);
}

// SAFETY: a transparent wrapper of a byte array.
unsafe impl<const LEN: usize> Plain for Text<LEN> {
    const EMPTY: Self = Self([0; LEN]);
}

// SAFETY: a transparent wrapper of an array of `u16`.
unsafe impl<const LEN: usize> Plain for WideText<LEN> {
    const EMPTY: Self = Self([0; LEN]);
}

// SAFETY: a transparent wrapper of a byte array.
unsafe impl<const N: u8, const M: u8, const LEN: usize> Plain for Bcd<N, M, LEN> {
    const EMPTY: Self = Self::ZERO;
}

// SAFETY: `repr(C)` arrays of bytes, which need no padding between or after them.
unsafe impl<const N: usize, const CAPACITY: usize> Plain for Blob<N, CAPACITY> {
    const EMPTY: Self = Self { length: [0; 4], data: [0; CAPACITY] };
}

const _: () = assert!(size_of::<Time>() == 2 + 6 + 2);
// SAFETY: `repr(C)` integers whose sizes add up to the struct's, as asserted above.
unsafe impl Plain for Time {
    const EMPTY: Self = Self::NONE;

    #[inline]
    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

/// Implements [`Plain`] for a struct, given all of its fields. Generated code calls this.
///
/// It does not compile unless every field is plain data and the fields fill the struct:
///
/// ```compile_fail,E0080
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Holed { small: u8, large: u32 }
/// schemetool_runtime::plain_data!(Holed { small, large });
/// ```
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy)]
/// struct Flag { set: bool }
/// schemetool_runtime::plain_data!(Flag { set });
/// ```
///
/// ```compile_fail,E0133
/// #[derive(Clone, Copy)]
/// union Either { large: u32, small: u8 }
/// schemetool_runtime::plain_data!(Either { large });
/// ```
#[macro_export]
macro_rules! plain_data {
    ($record:ident { $($field:tt),+ $(,)? }) => {
        // SAFETY: the literal compiles only if it names each field once and each is `Plain`.
        // The check below rules out padding, and a union, whose fields safe code cannot read.
        unsafe impl $crate::Plain for $record {
            const EMPTY: Self = Self { $($field: $crate::Plain::EMPTY),+ };
        }
        const _: () = {
            let empty = <$record as $crate::Plain>::EMPTY;
            $crate::__private::assert_filled::<$record>(&[$($crate::__private::size_of_field(empty.$field)),+]);
        };
    };
}

/// Takes the field by value, since a packed one cannot be borrowed.
pub const fn size_of_field<T: Plain>(_: T) -> usize {
    size_of::<T>()
}

/// Fails the build unless fields of these sizes leave no gap in a `T`.
pub const fn assert_filled<T>(mut field_sizes: &[usize]) {
    let mut total = 0;
    while let [size, rest @ ..] = field_sizes {
        total += *size;
        field_sizes = rest;
    }
    assert!(total == size_of::<T>(), "the struct has implicit padding");
}

#[inline]
pub(crate) fn bytes_of<T: Plain>(value: &T) -> &[u8] {
    // SAFETY: `T` has no padding, so all of its bytes are initialised; they keep `value`'s lifetime.
    unsafe { core::slice::from_raw_parts(core::ptr::from_ref(value).cast(), size_of::<T>()) }
}

#[inline]
pub(crate) const fn bytes_of_mut<T: Plain>(value: &mut T) -> &mut [u8] {
    // SAFETY: as in `bytes_of`; and whatever is written is a valid `T`.
    unsafe { core::slice::from_raw_parts_mut(core::ptr::from_mut(value).cast(), size_of::<T>()) }
}

pub(crate) const fn zeroed<T: Plain>() -> T {
    // SAFETY: any bytes are a valid `T`.
    unsafe { core::mem::zeroed() }
}

/// `None` unless `bytes` has exactly the size, and at least the alignment, of a `T`.
#[inline]
pub(crate) fn borrow<T: Plain>(bytes: &[u8]) -> Option<&T> {
    let pointer = bytes.as_ptr().cast::<T>();
    // SAFETY: size and alignment were just checked, and any bytes are a valid `T`.
    (bytes.len() == size_of::<T>() && pointer.is_aligned()).then(|| unsafe { &*pointer })
}

/// A `T` that starts with as much of `bytes` as fits, and is empty after that.
#[inline]
pub fn from_wire<T: Plain>(bytes: &[u8]) -> T {
    let mut value = T::EMPTY;
    match bytes.get(..size_of::<T>()) {
        Some(whole) => bytes_of_mut(&mut value).copy_from_slice(whole),
        None => bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(bytes),
    }
    value
}
