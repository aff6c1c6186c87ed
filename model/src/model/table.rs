use indexmap::IndexMap;
use schemetool_runtime::MAX_RECORD_SIZE;

use super::{Doc, Field, Hint, Index, hint};
use crate::diagnostic::Quoted;
use crate::{Diagnostic, FieldType, suggest};

/// A table, or a message: the two are one thing. It has at least one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    name: String,
    pub(super) index: usize,
    pub(crate) msg_id: Option<u32>,
    fields: IndexMap<Box<str>, Field>,
    indices: Vec<Index>,
    hints: Vec<Hint>,
    pub(crate) doc: Doc,
}

impl Table {
    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation: lines of plain text, or nothing.
    pub fn doc(&self) -> &str {
        self.doc.as_str()
    }

    /// Its position in the scheme, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its message id, which another table may share.
    pub fn msg_id(&self) -> Option<u32> {
        self.msg_id
    }

    /// The size of a record: a multiple of 4, and at most 1 MiB.
    pub fn size(&self) -> usize {
        self.unpadded_size().next_multiple_of(4)
    }

    /// Where the last field ends.
    pub fn unpadded_size(&self) -> usize {
        self.fields.last().map_or(0, |(_, last)| last.end())
    }

    /// The fields, in order.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &Field> + DoubleEndedIterator + Clone {
        self.fields.values()
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    /// The position of the field of this name, which is also its place in the NULL map.
    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.get_index_of(name)
    }

    /// Each field, with the number of padding bytes that follow it.
    pub fn fields_with_padding(&self) -> impl Iterator<Item = (&Field, usize)> {
        let next_offsets = self.fields().skip(1).map(Field::offset).chain([self.size()]);
        self.fields().zip(next_offsets).map(|(field, next)| (field, next - field.end()))
    }

    /// The indices, in order.
    pub fn indices(&self) -> &[Index] {
        &self.indices
    }

    /// The hints, in order. They include `request`, `reply` and `replies`.
    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }

    /// Whether it is a command: it has `request=1`, or lists replies.
    pub fn is_request(&self) -> bool {
        self.has_flag(hint::REQUEST) || self.replies().next().is_some()
    }

    /// Whether it has `reply=1`.
    pub fn is_reply(&self) -> bool {
        self.has_flag(hint::REPLY)
    }

    /// The ids of the messages that may answer it. The scheme need not have them all.
    pub fn replies(&self) -> impl Iterator<Item = u32> {
        let lists = self.hints.iter().filter(|hint| hint.key() == hint::REPLIES);
        lists.flat_map(Hint::items).flat_map(str::parse)
    }

    /// Whether it has the `i8` fields `replID`, `replRev` and `replAct` of a replicated stream.
    pub fn is_replicated(&self) -> bool {
        ["replID", "replRev", "replAct"]
            .iter()
            .all(|name| self.field(name).is_some_and(|field| field.field_type() == FieldType::Signed(8)))
    }

    fn has_flag(&self, key: &str) -> bool {
        self.hints.iter().any(|hint| hint.key() == key && hint.value() == "1")
    }

    /// The caller checks the name, and adds at least one field.
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            index: 0,
            msg_id: None,
            fields: IndexMap::new(),
            indices: Vec::new(),
            hints: Vec::new(),
            doc: Doc::default(),
        }
    }

    /// Places the field after the others. This is the one layout rule.
    pub(crate) fn push_field(&mut self, mut field: Field) -> Result<(), Diagnostic> {
        field.offset = self.unpadded_size().next_multiple_of(field.field_type().align());
        if field.end() > MAX_RECORD_SIZE {
            return Err(Diagnostic::error(format!(
                "field {} ends at byte {}, but a record is limited to 1 MiB",
                Quoted(field.name()),
                field.end()
            )));
        }
        match self.fields.entry(field.name().into()) {
            indexmap::map::Entry::Vacant(free) => _ = free.insert(field),
            _ => return Err(Diagnostic::error(format!("duplicate field {}", Quoted(field.name())))),
        }
        Ok(())
    }

    pub(crate) fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        self.fields.values_mut()
    }

    pub(crate) fn push_index(&mut self, index: Index) -> Result<(), Diagnostic> {
        index.fields().iter().try_for_each(|part| self.require_field(part.name()).map(drop))?;
        self.indices.push(index);
        Ok(())
    }

    pub(crate) fn push_hint(&mut self, hint: Hint) {
        self.hints.push(hint);
    }

    pub(crate) fn require_field(&self, name: &str) -> Result<&Field, Diagnostic> {
        self.field(name).ok_or_else(|| {
            self.no_such_field(name).with_help(suggest::nearest_or_all(name, self.fields().map(Field::name)))
        })
    }

    #[doc(hidden)]
    pub fn no_such_field(&self, name: &str) -> Diagnostic {
        Diagnostic::error(format!("table {} has no field {}", Quoted(&self.name), Quoted(name)))
    }

    pub(crate) fn no_fields(&self) -> Diagnostic {
        Diagnostic::error(format!("table {} has no fields", Quoted(&self.name)))
    }

    /// The table with only these fields, laid out anew, and what still makes sense without the rest.
    pub(crate) fn project(&self, names: &[String]) -> Result<Self, Diagnostic> {
        let mut kept = Self { msg_id: self.msg_id, doc: self.doc.clone(), ..Self::new(&self.name) };
        names.iter().try_for_each(|name| kept.push_field(self.require_field(name)?.clone()))?;
        if names.is_empty() {
            return Err(kept.no_fields());
        }
        let is_whole = |index: &&Index| index.fields().iter().all(|part| kept.field(part.name()).is_some());
        kept.indices = self.indices.iter().filter(is_whole).cloned().collect();
        for mut hint in self.hints.iter().cloned() {
            if hint.names_fields() {
                hint.value = hint.items().filter(|name| kept.field(name).is_some()).collect::<Vec<_>>().join(",");
            }
            if !(hint.names_fields() && hint.value.is_empty()) {
                kept.hints.push(hint);
            }
        }
        Ok(kept)
    }
}
