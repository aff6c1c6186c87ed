//! One table's rows, as columns, until they make a row group.

use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::column::Column;
use super::kind::ColumnKind;
use crate::dump::per_table::{InvalidCells, Sources, metadata_columns};
use crate::dump::style::Style;
use crate::dump::walk::RowMetadata;

pub(super) struct RowBuffer {
    columns: Vec<Column>,
    /// How many of them come ahead of the fields.
    leading: usize,
    /// The places of those whose cells have bytes.
    with_bytes: Vec<usize>,
    rows: usize,
    has_microseconds: bool,
    versions: Vec<Sources>,
    pub invalid: InvalidCells,
    pub memory: usize,
}

impl RowBuffer {
    pub fn new(columns: &[(&str, ColumnKind)], style: &Style, versions: Vec<Sources>) -> Self {
        let columns = Vec::from_iter(columns.iter().map(|&(_, kind)| Column::new(kind)));
        Self {
            with_bytes: (0..columns.len()).filter(|&at| columns[at].has_bytes()).collect(),
            columns,
            rows: 0,
            leading: metadata_columns(style).len(),
            has_microseconds: style.has_microseconds,
            versions,
            invalid: InvalidCells::default(),
            memory: 0,
        }
    }

    /// Gives how much more memory it holds.
    pub fn push(&mut self, version: usize, metadata: &RowMetadata, row: &Row<'_>) -> usize {
        let (leading, fields) = self.columns.split_at_mut(self.leading);
        let time = if self.has_microseconds { metadata.time.div_euclid(1000) } else { metadata.time };
        let numbers = [
            Some(time),
            metadata.life.map(i64::from),
            Some(metadata.sequence.cast_signed()),
            Some(row.rev),
            Some(metadata.commit.cast_signed()),
        ];
        for (column, number) in leading.iter_mut().zip(numbers) {
            column.push(number.map(Value::Signed));
        }
        for (column, source) in fields.iter_mut().zip(&self.versions[version]) {
            if let Some(names) = source.as_ref().and_then(|source| source.names_for(row)) {
                column.push_name(names, row.data);
                continue;
            }
            self.invalid.with_value(
                source,
                metadata,
                row,
                #[inline(always)]
                |value| column.push(value),
            );
        }
        self.rows += 1;
        let bytes: usize = self.with_bytes.iter().map(|&at| self.columns[at].bytes_held()).sum();
        let before = std::mem::replace(&mut self.memory, self.rows * self.columns.len() * Column::CELL_SIZE + bytes);
        self.memory - before
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> Vec<Column> {
        self.memory = 0;
        self.rows = 0;
        self.columns.iter_mut().map(Column::take).collect()
    }
}
