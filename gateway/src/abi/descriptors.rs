//! A scheme as the linked C structs that `cg_lsn_getscheme` hands out.

use std::any::Any;
use std::ffi::c_char;
use std::ptr::null;
use std::sync::OnceLock;

use schemetool_model::{Field, Hint, Index, Scheme, Table};
use schemetool_runtime::cgate::{
    BINARY_SCHEME, FieldDesc, IndexDesc, IndexFieldDesc, MessageDesc, SchemeDesc, ValuePair,
};

/// Owns all that its pointers lead to, and never changes it.
pub struct Descriptors {
    root: *const SchemeDesc,
    tables: Vec<(u32, *const c_char)>,
    /// By table, once a message of it has been made.
    blanks: Vec<OnceLock<Vec<u8>>>,
    _arena: Arena,
}

// SAFETY: its pointers lead only into vectors that it owns, and that nothing changes once it is built.
#[allow(unsafe_code)]
unsafe impl Send for Descriptors {}
// SAFETY: as above.
#[allow(unsafe_code)]
unsafe impl Sync for Descriptors {}

impl Descriptors {
    pub fn root(&self) -> *const SchemeDesc {
        self.root
    }

    /// A table's message id, or 0, and its name.
    #[inline]
    pub fn table(&self, index: usize) -> Option<(u32, *const c_char)> {
        self.tables.get(index).copied()
    }

    /// A record of one of the scheme's tables, with its defaults.
    pub fn blank(&self, table: &Table) -> &[u8] {
        self.blanks[table.index()].get_or_init(|| {
            let mut data = vec![0; table.size()];
            for field in table.fields() {
                let bytes = field.initial_bytes();
                data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
            }
            data
        })
    }

    pub fn new(scheme: &Scheme) -> Self {
        let mut arena = Arena(Vec::new());
        let messages: Vec<_> = scheme.tables().map(|table| arena.table(table)).collect();
        let tables = messages.iter().map(|message| (message.id, message.name)).collect();
        let root = SchemeDesc {
            scheme_type: BINARY_SCHEME,
            features: features(scheme),
            num_messages: messages.len(),
            messages: arena.list(messages, |node| &mut node.next),
            hints: arena.hints(scheme.hints()),
        };
        Self {
            root: arena.keep(vec![root]),
            tables,
            blanks: vec![OnceLock::new(); scheme.tables().len()],
            _arena: arena,
        }
    }
}

/// The `CG_SCHEME_BIN_…` flags of what the descriptors hold.
fn features(scheme: &Scheme) -> u32 {
    let some_table = |has: &dyn Fn(&Table) -> bool| scheme.tables().any(has);
    let has_hint = |key: &str| some_table(&|table| table.hints().iter().any(|hint| hint.key() == key));
    let flags = [
        (feature::MSG_ID, some_table(&|table| table.msg_id().is_some())),
        (feature::MSG_NAME | feature::FIELD_NAME | feature::FIELD_TYPE, true),
        (feature::MSG_DESC, some_table(&|table| !table.doc().is_empty())),
        (feature::FIELD_DESC, some_table(&|table| table.fields().any(|field| !field.doc().is_empty()))),
        (feature::MSG_INDICES, some_table(&|table| !table.indices().is_empty())),
        (feature::MSG_TIMESTAMP_HINT, has_hint("timestamp")),
        (feature::MSG_USER_HINT, has_hint("userstamp") || has_hint("LocalTimeField")),
        (feature::FIELD_DEFAULT, some_table(&|table| table.fields().any(|field| field.default().is_some()))),
    ];
    flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).sum()
}

mod feature {
    pub const MSG_ID: u32 = 1;
    pub const MSG_NAME: u32 = 2;
    pub const MSG_DESC: u32 = 4;
    pub const MSG_INDICES: u32 = 8;
    pub const MSG_TIMESTAMP_HINT: u32 = 0x10;
    pub const MSG_USER_HINT: u32 = 0x20;
    pub const FIELD_NAME: u32 = 0x200;
    pub const FIELD_DESC: u32 = 0x400;
    pub const FIELD_TYPE: u32 = 0x800;
    pub const FIELD_DEFAULT: u32 = 0x1000;
}

/// Vectors, whose elements stay where they are when the vector moves.
struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let first = if items.is_empty() { null() } else { items.as_ptr() };
        self.0.push(Box::new(items));
        first
    }

    fn list<T: 'static>(&mut self, mut nodes: Vec<T>, next: fn(&mut T) -> &mut *const T) -> *const T {
        for at in 1..nodes.len() {
            *next(&mut nodes[at - 1]) = nodes.as_ptr().wrapping_add(at);
        }
        self.keep(nodes)
    }

    fn text(&mut self, text: &str) -> *const c_char {
        self.keep([text.as_bytes(), b"\0"].concat()).cast()
    }

    fn description(&mut self, doc: &str) -> *const c_char {
        if doc.is_empty() { null() } else { self.text(doc) }
    }

    fn pairs<'a>(&mut self, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> *const ValuePair {
        let nodes = pairs
            .map(|(key, value)| ValuePair { next: null(), key: self.text(key), value: self.text(value) })
            .collect();
        self.list(nodes, |node| &mut node.next)
    }

    fn hints(&mut self, hints: &[Hint]) -> *const ValuePair {
        self.pairs(hints.iter().map(|hint| (hint.key(), hint.value())))
    }

    fn table(&mut self, table: &Table) -> MessageDesc {
        let fields = table.fields().map(|field| self.field(field)).collect();
        let fields = self.list(fields, |node| &mut node.next);
        let indices = table.indices().iter().map(|index| self.index(index, table, fields)).collect();
        MessageDesc {
            next: null(),
            size: table.size(),
            num_fields: table.fields().len(),
            fields,
            id: table.msg_id().unwrap_or(0),
            name: self.text(table.name()),
            desc: self.description(table.doc()),
            hints: self.hints(table.hints()),
            num_indices: table.indices().len(),
            indices: self.list(indices, |node| &mut node.next),
            align: 4,
        }
    }

    fn field(&mut self, field: &Field) -> FieldDesc {
        let mut default = field.default().map(|_| field.initial_bytes());
        if let Some(bytes) = &mut default {
            bytes.resize(field.size(), 0);
        }
        FieldDesc {
            next: null(),
            id: 0,
            name: self.text(field.name()),
            desc: self.description(field.doc()),
            type_name: self.text(&field.field_type().to_string()),
            size: field.size(),
            offset: field.offset(),
            def_value: self.keep(default.unwrap_or_default()).cast(),
            num_values: 0,
            values: null(),
            hints: null(),
            max_count: 1,
            count_field: null(),
            type_msg: null(),
        }
    }

    fn index(&mut self, index: &Index, table: &Table, fields: *const FieldDesc) -> IndexDesc {
        let parts = index.fields().iter().map(|part| IndexFieldDesc {
            next: null(),
            field: table.field_index(part.name()).map_or(null(), |at| fields.wrapping_add(at)),
            sort_order: part.is_descending().into(),
        });
        IndexDesc {
            next: null(),
            num_fields: index.fields().len(),
            fields: self.list(parts.collect(), |node| &mut node.next),
            name: self.text(index.name()),
            desc: null(),
            hints: self.pairs(index.is_unique().then_some(("unique", "true")).into_iter()),
        }
    }
}
