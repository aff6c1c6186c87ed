//! A generated struct as a list of constants, one for each member, and what follows from that list.
//!
//! A user's compiler checks such a list in a fraction of the time that it takes for code about each member.

use core::fmt::{self, Debug, Formatter};
use core::marker::PhantomData;

use crate::build_error::wrong_offset;
use crate::plain::{bytes_of, bytes_of_mut, from_wire, zeroed};
use crate::{Bcd, Blob, Char, Field, FieldType, Padding, Plain, Text, Time, WideText};

/// The type of a member.
pub trait Wire: Plain + Debug + PartialEq {
    /// What a scheme calls it. Padding has none.
    const TYPE: Option<FieldType>;
}

macro_rules! wire_types {
    ($([$($generics:tt)*] $type:ty => $field_type:expr,)*) => {$(
        #[allow(clippy::cast_possible_truncation, reason = "a field has 1 MiB at most")]
        impl<$($generics)*> Wire for $type {
            const TYPE: Option<FieldType> = Some($field_type);
        }
    )*};
}
wire_types! {
    [] i8 => FieldType::Signed(1),
    [] i16 => FieldType::Signed(2),
    [] i32 => FieldType::Signed(4),
    [] i64 => FieldType::Signed(8),
    [] u8 => FieldType::Unsigned(1),
    [] u16 => FieldType::Unsigned(2),
    [] u32 => FieldType::Unsigned(4),
    [] u64 => FieldType::Unsigned(8),
    [] f64 => FieldType::Float,
    [] Time => FieldType::Time,
    [] Char => FieldType::Char,
    [const LEN: usize] Text<LEN> => FieldType::Text(LEN as u32 - 1),
    [const LEN: usize] WideText<LEN> => FieldType::WideText(LEN as u32 - 1),
    [const LEN: usize] [u8; LEN] => FieldType::Bytes(LEN as u32),
    [const N: usize, const CAPACITY: usize] Blob<N, CAPACITY> => FieldType::Blob(N as u32),
    [const N: u8, const M: u8, const LEN: usize] Bcd<N, M, LEN> => FieldType::Decimal(N, M),
}

impl<const N: usize> Wire for Padding<N> {
    const TYPE: Option<FieldType> = None;
}

type Show = fn(&[u8], &mut Formatter<'_>) -> fmt::Result;

/// A field or padding.
#[derive(Clone, Copy)]
pub struct Member {
    size: usize,
    field_type: Option<FieldType>,
    show: Show,
    equal: fn(&[u8], &[u8]) -> bool,
}

/// Holds the constant for a `T`. Unlike one of a trait, it cannot be overridden, so its size can be relied on.
pub struct Of<T>(PhantomData<T>);

impl<T: Wire> Of<T> {
    /// A member of this type.
    pub const MEMBER: Member = Member {
        size: size_of::<T>(),
        field_type: T::TYPE,
        show: |bytes, f| from_wire::<T>(bytes).fmt(f),
        equal: |ours, theirs| from_wire::<T>(ours) == from_wire(theirs),
    };
}

impl Member {
    /// For a field whose Rust type stands for another type too.
    #[must_use]
    pub const fn declared_as(self, field_type: FieldType) -> Self {
        assert!(field_type.size() == self.size, "a field's size is not the scheme's");
        Self { field_type: Some(field_type), ..self }
    }

    /// For a field that prints as a named value.
    #[must_use]
    pub const fn shown_by(self, show: Show) -> Self {
        Self { show, ..self }
    }
}

/// Fails the build unless a `T` has this size, no gap, and its fields at these offsets.
///
/// `repr(C)` keeps members in order, so where they fill the struct each starts at the sum of those before it.
/// `names` has the table's name and then its fields', each followed by a space: one literal is quick to check.
pub const fn assert_layout<T>(mut members: &[Member], size: usize, all_offsets: &[usize], names: &str) {
    let mut offsets = all_offsets;
    let mut start = 0;
    while let [member, rest @ ..] = members {
        if let (Some(_), [offset, later @ ..]) = (&member.field_type, offsets) {
            if start != *offset {
                wrong_offset(names, all_offsets.len() - offsets.len(), start, *offset);
            }
            offsets = later;
        }
        start += member.size;
        members = rest;
    }
    assert!(size_of::<T>() == size, "the record's size is not the scheme's");
    assert!(start == size, "the struct has implicit padding");
}

/// The members that are fields, under these names.
#[must_use]
pub const fn fields<const N: usize>(mut members: &[Member], names: [&'static str; N]) -> [Field; N] {
    let mut fields = [Field::new(0, "", FieldType::Char, 0); N];
    let (mut index, mut offset) = (0, 0);
    while let [member, rest @ ..] = members {
        if let Some(field_type) = member.field_type {
            fields[index] = Field { index, name: names[index], field_type, offset };
            index += 1;
        }
        offset += member.size;
        members = rest;
    }
    fields
}

/// Zero in every member, with the header that each decimal needs.
#[must_use]
pub const fn empty<T: Plain>(mut members: &[Member]) -> T {
    let mut record = zeroed();
    let bytes = bytes_of_mut(&mut record);
    let mut start = 0;
    while let [member, rest @ ..] = members {
        if let Some(FieldType::Decimal(digits, scale) | FieldType::SDecimal(digits, scale)) = member.field_type {
            (bytes[start], bytes[start + 1]) = (scale, digits);
        }
        start += member.size;
        members = rest;
    }
    record
}

fn with_bytes<'a>(members: &'a [Member], mut record: &'a [u8]) -> impl Iterator<Item = (&'a Member, &'a [u8])> {
    members.iter().map_while(move |member| Some((member, record.split_off(..member.size)?)))
}

/// What a derived `PartialEq` gives.
#[inline]
pub fn equal<T: Plain>(members: &[Member], ours: &T, theirs: &T) -> bool {
    let (ours, theirs) = (bytes_of(ours), bytes_of(theirs));
    // Members inside the leading run of equal words need no call each.
    let same = 8 * ours.as_chunks::<8>().0.iter().zip(theirs.as_chunks().0).take_while(|(a, b)| a == b).count();
    let mut end = 0;
    members.iter().all(|member| {
        let start = end;
        end += member.size;
        // Only a NaN differs from the same bytes.
        let is_known = end <= same && !matches!(member.field_type, Some(FieldType::Float));
        is_known || (member.equal)(&ours[start..end], &theirs[start..end])
    })
}

/// Identifiers, as `stringify!` gives them.
fn words(names: &str) -> impl Iterator<Item = &str> {
    names.split_whitespace().map(|name| name.trim_start_matches("r#"))
}

/// What a derived `Debug` prints, less the padding. `names` has the record's name and then its fields'.
pub fn show<T: Plain>(members: &[Member], record: &T, names: &str, f: &mut Formatter<'_>) -> fmt::Result {
    let mut names = words(names);
    let mut shown = f.debug_struct(names.next().unwrap_or_default());
    let fields = with_bytes(members, bytes_of(record)).filter(|(member, _)| member.field_type.is_some());
    for (name, (member, bytes)) in names.zip(fields) {
        shown.field(name, &fmt::from_fn(|f| (member.show)(bytes, f)));
    }
    shown.finish()
}

/// What a derived `Debug` prints for the variant at `index` of `names`.
pub fn show_variant(names: &str, index: usize, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str(words(names).nth(index).unwrap_or_default())
}
