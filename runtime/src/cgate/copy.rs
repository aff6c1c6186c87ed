//! Copies the library's descriptors into an owned [`Layout`].
#![allow(unsafe_code)]

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};
use core::fmt;

use super::{BINARY_SCHEME, FieldDesc, FieldValueDesc, IndexDesc, IndexFieldDesc, MessageDesc, SchemeDesc, ValuePair};
use crate::{FieldLayout, IndexLayout, Layout, MAX_RECORD_SIZE, TableLayout, ValueLayout};

/// Why the library's description of a scheme cannot be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DescriptorError(String);

impl DescriptorError {
    fn within(self, kind: &str, name: &str) -> Self {
        Self(format!("{kind} `{name}`: {}", self.0))
    }
}

impl fmt::Display for DescriptorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl core::error::Error for DescriptorError {}

type Result<T> = core::result::Result<T, DescriptorError>;

impl Layout {
    /// Copies what `cg_lsn_getscheme` or `cg_pub_getscheme` gave. The copy outlives the listener.
    ///
    /// ```
    /// # use schemetool_runtime::{Layout, cgate::SchemeDesc};
    /// # let empty = SchemeDesc { scheme_type: 1, features: 0, num_messages: 0, messages: std::ptr::null(), hints: std::ptr::null() };
    /// # let from_your_bindings = &raw const empty;
    /// // SAFETY: the listener is open, so the library keeps its descriptors alive.
    /// let live = unsafe { Layout::from_raw(from_your_bindings.cast()) }?;
    /// # assert!(live.tables.is_empty());
    /// # Ok::<(), schemetool_runtime::cgate::DescriptorError>(())
    /// ```
    ///
    /// # Errors
    /// For a null scheme, name or type, or a list that loops or disagrees with its count.
    ///
    /// # Safety
    /// `scheme`, and each pointer that can be reached from it, must be null or point to a live
    /// value of its type, in the layout of library 5.1 or later, until this returns.
    pub unsafe fn from_raw(scheme: *const SchemeDesc) -> Result<Self> {
        // SAFETY: the caller's promise.
        let scheme =
            unsafe { scheme.as_ref() }.ok_or_else(|| DescriptorError("the scheme is a null pointer".into()))?;
        if scheme.scheme_type != BINARY_SCHEME {
            return Err(DescriptorError(format!("the scheme has the unknown type {}", scheme.scheme_type)));
        }
        let trusted = Trusted(());
        let tables = trusted.list("tables", scheme.messages, Some(scheme.num_messages), |node| node.next)?;
        let tables = tables.into_iter().enumerate().map(|(at, table)| trusted.table(at, table));
        Ok(Self { tables: tables.collect::<Result<_>>()?, hints: trusted.hints(scheme.hints)? })
    }
}

/// Exists only inside `from_raw`, and is given only pointers that its caller vouched for.
struct Trusted(());

impl Trusted {
    fn get<T>(&self, pointer: *const T) -> Option<&T> {
        // SAFETY: null, or valid for as long as `self` exists.
        unsafe { pointer.as_ref() }
    }

    fn text(&self, pointer: *const c_char) -> Option<String> {
        // SAFETY: not null, and so a C string that is valid for as long as `self` exists.
        (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into())
    }

    fn name(&self, pointer: *const c_char, kind: &str, position: usize) -> Result<String> {
        self.text(pointer).ok_or_else(|| DescriptorError(format!("{kind} {position} has a null name")))
    }

    fn list<T>(
        &self,
        what: &str,
        mut node: *const T,
        count: Option<usize>,
        next: fn(&T) -> *const T,
    ) -> Result<Vec<&T>> {
        let mut nodes = Vec::new();
        let mut seen = BTreeSet::new();
        while let Some(found) = self.get(node) {
            if !seen.insert(node) {
                return Err(DescriptorError(format!("the list of {what} loops")));
            }
            nodes.push(found);
            node = next(found);
        }
        match count {
            Some(count) if count != nodes.len() => {
                Err(DescriptorError(format!("the list of {what} has {}, but its count is {count}", nodes.len())))
            }
            _ => Ok(nodes),
        }
    }

    fn table(&self, position: usize, table: &MessageDesc) -> Result<TableLayout> {
        let name = self.name(table.name, "table", position)?;
        let copy = || {
            let fields = self.list("fields", table.fields, Some(table.num_fields), |node| node.next)?;
            let indices = self.list("indices", table.indices, Some(table.num_indices), |node| node.next)?;
            Ok(TableLayout {
                name: name.clone(),
                msg_id: (table.id != 0).then_some(table.id),
                size: table.size,
                fields: fields
                    .into_iter()
                    .enumerate()
                    .map(|(at, field)| self.field(at, field))
                    .collect::<Result<_>>()?,
                indices: indices
                    .into_iter()
                    .enumerate()
                    .map(|(at, index)| self.index(at, index))
                    .collect::<Result<_>>()?,
                hints: self.hints(table.hints)?,
                doc: self.text(table.desc).unwrap_or_default(),
            })
        };
        copy().map_err(|error: DescriptorError| error.within("table", &name))
    }

    fn field(&self, position: usize, field: &FieldDesc) -> Result<FieldLayout> {
        let name = self.name(field.name, "field", position)?;
        let fault = |message: String| DescriptorError(message).within("field", &name);
        let type_name = self.text(field.type_name).ok_or_else(|| fault("its type is null".into()))?;
        if field.size > MAX_RECORD_SIZE {
            return Err(fault(format!("its size is {}, but a record is limited to 1 MiB", field.size)));
        }
        Ok(FieldLayout {
            name,
            type_name,
            offset: field.offset,
            size: field.size,
            default: self.bytes(field.def_value, field),
            doc: self.text(field.desc).unwrap_or_default(),
            values: self.values(field),
        })
    }

    fn bytes(&self, value: *const c_void, field: &FieldDesc) -> Option<Vec<u8>> {
        // SAFETY: a field's default, value or mask that is not null has the field's size.
        (!value.is_null()).then(|| unsafe { core::slice::from_raw_parts(value.cast(), field.size) }.into())
    }

    /// No byte of a record depends on these, so a list that cannot be trusted is only left out.
    fn values(&self, field: &FieldDesc) -> Vec<ValueLayout> {
        let first = if field.num_values == 0 { core::ptr::null() } else { field.values.cast() };
        let nodes = self.list("values", first, Some(field.num_values), |node: &FieldValueDesc| node.next);
        // The size of any other type's value is not documented.
        let is_integer = self.text(field.type_name).is_some_and(|name| name.starts_with(['i', 'u']));
        let copy = |node: &FieldValueDesc| ValueLayout {
            name: self.text(node.name).unwrap_or_default(),
            doc: self.text(node.desc).unwrap_or_default(),
            value: is_integer.then(|| self.bytes(node.value, field)).flatten().unwrap_or_default(),
            mask: is_integer.then(|| self.bytes(node.mask, field)).flatten(),
        };
        nodes.unwrap_or_default().into_iter().map(copy).collect()
    }

    fn index(&self, position: usize, index: &IndexDesc) -> Result<IndexLayout> {
        // No byte of a record depends on an index, so a missing name is no reason to refuse its table.
        let name = self.text(index.name).unwrap_or_else(|| format!("index{position}"));
        let part = |(at, part): (usize, &IndexFieldDesc)| {
            let name = self.get(part.field).map_or(core::ptr::null(), |field| field.name);
            Ok((self.name(name, "field", at)?, part.sort_order == 1))
        };
        let parts = self.list("fields", index.fields, Some(index.num_fields), |node| node.next);
        let fields = parts.and_then(|parts| parts.into_iter().enumerate().map(part).collect());
        let unique =
            self.hints(index.hints)?.iter().any(|(key, value)| key == "unique" && value != "0" && value != "false");
        Ok(IndexLayout { fields: fields.map_err(|error| error.within("index", &name))?, name, unique })
    }

    fn hints(&self, first: *const ValuePair) -> Result<Vec<(String, String)>> {
        let pairs = self.list("hints", first, None, |node| node.next)?.into_iter().enumerate();
        pairs
            .map(|(at, pair)| Ok((self.name(pair.key, "hint", at)?, self.text(pair.value).unwrap_or_default())))
            .collect()
    }
}
