//! The lists of named values in one scope of a language, each with the name that it got there.

use schemetool_model::internal::{ListUses, list_uses};

use crate::{Field, FieldType, Scheme, ValueList};

pub(super) struct Lists<'a, Names> {
    uses: Vec<ListUses<'a>>,
    names: Vec<Names>,
    /// By the address of each field's list.
    positions: std::collections::HashMap<usize, usize>,
}

impl<'a, Names> Lists<'a, Names> {
    /// Call it once the scope has all other names, since those were released first.
    pub fn new(schemes: &'a [Scheme], name: impl FnMut(&ListUses<'a>) -> Names) -> Self {
        let uses = list_uses(schemes);
        let addresses = |(at, uses): (usize, &ListUses<'_>)| {
            Vec::from_iter(uses.fields.iter().filter_map(|(_, field)| Some((address(field.values()?), at))))
        };
        Self {
            positions: uses.iter().enumerate().flat_map(addresses).collect(),
            names: uses.iter().map(name).collect(),
            uses,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a ValueList, &Names)> {
        self.uses.iter().map(|uses| uses.list).zip(&self.names)
    }

    pub fn of(&self, field: &Field) -> Option<&Names> {
        self.positions.get(&address(field.values()?)).map(|&at| &self.names[at])
    }
}

fn address(list: &ValueList) -> usize {
    std::ptr::from_ref(list).addr()
}

/// For a language that has only signed 64-bit numbers: what a negative one means in a list's fields.
#[cfg(feature = "templates")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TopBit {
    Sign,
    /// The list has a `u8`, and no signed field.
    Digit,
    /// The list has both, so only the caller knows.
    Either,
}

#[cfg(feature = "templates")]
impl TopBit {
    pub fn of(uses: &ListUses<'_>) -> Self {
        match Width::holding(uses) {
            _ if uses.list.is_flags() => Self::Sign,
            Width { bytes: 16, .. } => Self::Either,
            Width { bytes: 8, is_signed: false } => Self::Digit,
            _ => Self::Sign,
        }
    }
}

/// An integer type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Width {
    pub is_signed: bool,
    pub bytes: usize,
}

impl Width {
    /// How a field's list sees it: flags have no sign.
    pub fn of(field: &Field) -> Self {
        let is_flags = field.values().is_some_and(ValueList::is_flags);
        Self { is_signed: !is_flags && matches!(field.field_type(), FieldType::Signed(_)), bytes: field.size() }
    }

    /// For a list whose fields are not known: 64 bits, signed unless it is flags or has a value that is too large.
    pub fn shared(list: &ValueList) -> Self {
        let fits_signed = list.values().iter().all(|value| i64::try_from(value.number()).is_ok());
        let has_negative = list.values().iter().any(|value| value.number() < 0);
        match (list.is_flags(), fits_signed, has_negative) {
            (true, ..) | (_, false, false) => Self { is_signed: false, bytes: 8 },
            (_, true, _) => Self { is_signed: true, bytes: 8 },
            // No field can have such a list, but it may be in a file beside others.
            (_, false, true) => Self { is_signed: true, bytes: 16 },
        }
    }

    /// Whether it holds every number of `other`.
    pub fn holds(self, other: Self) -> bool {
        match (self.is_signed, other.is_signed) {
            (false, true) => false,
            (true, false) => self.bytes > other.bytes,
            _ => self.bytes >= other.bytes,
        }
    }

    /// The narrowest that holds whatever any of the fields holds. For `i8` beside `u8` that has 16 bytes.
    pub fn holding(uses: &ListUses<'_>) -> Self {
        let widths = || uses.fields.iter().map(|(_, field)| Self::of(field));
        let is_signed = widths().any(|width| width.is_signed);
        let needs = |width: Self| if is_signed && !width.is_signed { 2 * width.bytes } else { width.bytes };
        Self { is_signed, bytes: widths().map(needs).max().unwrap_or(1) }
    }
}
