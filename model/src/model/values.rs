use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Doc, check_name};
use crate::diagnostic::Quoted;
use crate::{Diagnostic, FieldType};

/// Names for the values of integer fields: an enumeration, or flags. It has at least one, and a
/// field may also hold values that it does not name.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueList {
    name: String,
    pub(crate) doc: Doc,
    is_flags: bool,
    pub(crate) is_reported: bool,
    values: Vec<NamedValue>,
    names: HashSet<String>,
}

impl ValueList {
    /// The caller adds at least one value.
    pub(crate) fn new(name: &str, is_flags: bool) -> Result<Self, Diagnostic> {
        check_name("list", name)?;
        let doc = Doc::default();
        Ok(Self { name: name.into(), doc, is_flags, is_reported: false, values: Vec::new(), names: HashSet::new() })
    }

    pub(crate) fn push(&mut self, name: &str, number: i128, mask: Option<u64>, doc: Doc) -> Result<(), Diagnostic> {
        check_name("value", name)?;
        let fault = if self.is_flags && number < 0 {
            format!("the flag {} is negative", Quoted(name))
        } else if mask.is_some() && !self.is_flags {
            format!("{} has a mask, which only flags have", Quoted(name))
        } else if mask.is_some_and(|mask| number & !i128::from(mask) != 0) {
            format!("{} has bits outside its mask", Quoted(name))
        } else if !self.names.insert(name.into()) {
            format!("duplicate value {}", Quoted(name))
        } else {
            let mask = mask.filter(|&mask| i128::from(mask) != number);
            self.values.push(NamedValue { name: name.into(), doc, number, mask });
            return Ok(());
        };
        Err(Diagnostic::error(fault))
    }

    /// The numbers that a field of this type can hold, unless it is no integer. Flags may use the sign's bit.
    pub(crate) fn range_in(&self, field_type: FieldType) -> Option<RangeInclusive<i128>> {
        match field_type {
            FieldType::Signed(size) if !self.is_flags => Some(-(1 << (8 * size - 1))..=(1 << (8 * size - 1)) - 1),
            FieldType::Signed(size) | FieldType::Unsigned(size) => Some(0..=(1 << (8 * size)) - 1),
            _ => None,
        }
    }

    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation: lines of plain text, or nothing.
    pub fn doc(&self) -> &str {
        self.doc.as_str()
    }

    /// Whether its values are bits that combine.
    pub fn is_flags(&self) -> bool {
        self.is_flags
    }

    /// Whether a stream reported it. The user has then not asked for it, so it changes no field's type.
    pub fn is_reported(&self) -> bool {
        self.is_reported
    }

    /// The values, in order. Their names differ, but their numbers need not.
    pub fn values(&self) -> &[NamedValue] {
        &self.values
    }
}

/// One value of a [`ValueList`].
#[derive(Clone, Debug, PartialEq)]
pub struct NamedValue {
    name: String,
    doc: Doc,
    number: i128,
    mask: Option<u64>,
}

impl NamedValue {
    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation: lines of plain text, or nothing.
    pub fn doc(&self) -> &str {
        self.doc.as_str()
    }

    /// Its number, which fits every field of its list. A flag's is never negative.
    pub fn number(&self) -> i128 {
        self.number
    }

    /// For a flag that is one of several choices: the bits that those choices share.
    pub fn mask(&self) -> Option<u64> {
        self.mask
    }

    pub(crate) fn fits(&self, range: &RangeInclusive<i128>) -> bool {
        range.contains(&self.number) && self.mask.is_none_or(|mask| range.contains(&mask.into()))
    }
}

/// A field's list, which is no part of what a scheme is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Meaning(pub Option<Arc<ValueList>>);

impl PartialEq for Meaning {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
