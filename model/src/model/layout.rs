//! The model as the runtime's [`Layout`], the form in which a stream reports a scheme.

use schemetool_runtime::{FieldLayout, IndexLayout, Layout, TableLayout};

use super::{Field, Hint, Index, Scheme, Table};

impl Scheme {
    /// What a stream with this scheme would report, for a generated `verify` or for `bind`.
    pub fn to_layout(&self) -> Layout {
        let mut layout = Layout::new(self.tables().map(table_layout).collect());
        layout.hints = pairs(self.hints());
        layout
    }
}

fn table_layout(table: &Table) -> TableLayout {
    let mut layout = TableLayout::new(table.name(), table.size(), table.fields().map(field_layout).collect());
    layout.msg_id = table.msg_id();
    layout.indices = table.indices().iter().map(index_layout).collect();
    layout.hints = pairs(table.hints());
    layout.doc = table.doc().into();
    layout
}

fn field_layout(field: &Field) -> FieldLayout {
    let mut layout = FieldLayout::new(field.name(), field.field_type().to_string(), field.offset(), field.size());
    layout.default = field.default().map(|_| {
        let mut bytes = field.initial_bytes();
        bytes.resize(field.size(), 0);
        bytes
    });
    layout.doc = field.doc().into();
    layout
}

fn index_layout(index: &Index) -> IndexLayout {
    let fields = index.fields().iter().map(|part| (part.name().into(), part.is_descending()));
    IndexLayout::new(index.name(), index.is_unique(), fields.collect())
}

fn pairs(hints: &[Hint]) -> Vec<(String, String)> {
    hints.iter().map(|hint| (hint.key().into(), hint.value().into())).collect()
}
