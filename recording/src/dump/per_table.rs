//! What the exports with a file for each table have in common.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use schemetool_model::{Diagnostic, Error, Field, Scheme, Table};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use super::case_twins;
use super::style::Style;
use super::value_names::ValueNames;
use super::walk::{Filter, Item, RowMetadata, is_null};
use crate::file::EntryReader;

pub(super) const COMMIT_COLUMN: &str = "rec:commit";

/// The columns ahead of the fields. No field's name has a colon.
pub(super) fn metadata_columns(style: &Style) -> &'static [&'static str] {
    const ALL: [&str; 5] = ["rec:time", "rec:life", "rec:seq", "rec:rev", COMMIT_COLUMN];
    if style.has_commit_numbers { &ALL } else { &ALL[..4] }
}

/// A table through all of a recording's schemes.
pub(super) struct TableVersions<'a> {
    pub name: &'a str,
    /// Its name, made to differ from the others' also where case is ignored.
    pub file_stem: String,
    /// Each with its scheme's place among the reader's.
    pub tables: Vec<(usize, &'a Table)>,
}

impl TableVersions<'_> {
    /// Those of all versions, each once.
    pub fn field_names(&self) -> IndexSet<&str> {
        self.tables.iter().flat_map(|(_, table)| table.fields().map(Field::name)).collect()
    }

    pub fn warn_of_case_twins(&self) -> Vec<Diagnostic> {
        case_twins::warnings(&format!("`{}`", self.name), self.field_names().into_iter())
    }

    pub fn changes(&self) -> bool {
        let shape =
            |table: &Table| Vec::from_iter(table.fields().map(|field| (field.name().to_owned(), field.field_type())));
        self.tables.windows(2).any(|pair| shape(pair[0].1) != shape(pair[1].1))
    }
}

pub(super) fn versions<'a>(filter: &Filter, schemes: &'a [Arc<Scheme>]) -> Vec<TableVersions<'a>> {
    let mut by_name = IndexMap::<_, Vec<_>>::new();
    for (at, scheme) in schemes.iter().enumerate() {
        for table in scheme.tables().filter(|table| filter.selection.takes_table(table.name())) {
            by_name.entry(table.name()).or_default().push((at, table));
        }
    }
    let mut twins = HashMap::new();
    let named = by_name.into_iter().map(|(name, tables)| {
        let count = *twins.entry(name.to_ascii_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        TableVersions { name, file_stem: if count == 1 { name.into() } else { format!("{name}.{count}") }, tables }
    });
    named.collect()
}

/// The field that fills a column.
#[derive(Clone)]
pub(super) struct Source {
    /// Among its table's fields.
    pub position: usize,
    pub field: Field,
    pub names: Option<Box<ValueNames>>,
}

impl Source {
    pub fn new(position: usize, field: &Field) -> Self {
        Self { position, field: field.clone(), names: ValueNames::of(field) }
    }

    /// For its longest text.
    pub fn room(&self) -> usize {
        self.field.field_type().room_for_text() + self.names.as_deref().map_or(0, ValueNames::room)
    }

    /// The names, if this row's cell is to be written with them.
    #[inline(always)]
    pub fn names_for(&self, row: &Row<'_>) -> Option<&ValueNames> {
        self.names.as_deref().filter(|_| !is_null(row, self.position))
    }
}

/// Each column's field in one version of a table, if that version has it.
pub(super) type Sources = Vec<Option<Source>>;

/// Counts the bytes that are no value, by column, with the first row that has any.
#[derive(Default)]
pub(super) struct InvalidCells(IndexMap<String, (u64, u64)>);

impl InvalidCells {
    /// Hands on a cell's value, unless it has none.
    #[inline(always)]
    pub fn with_value(
        &mut self,
        source: &Option<Source>,
        metadata: &RowMetadata,
        row: &Row<'_>,
        take: impl FnOnce(Option<Value<'_>>),
    ) {
        let Some(Source { field, .. }) = source.as_ref().filter(|source| !is_null(row, source.position)) else {
            return take(None);
        };
        field.with_value(
            row.data,
            #[inline(always)]
            |value| match value {
                Ok(Value::Time(time)) if time.is_none() => take(None),
                Ok(value) => take(Some(value)),
                Err(_) => {
                    self.count(field, metadata);
                    take(None);
                }
            },
        );
    }

    #[cold]
    fn count(&mut self, field: &Field, metadata: &RowMetadata) {
        self.0.entry(field.name().into()).or_insert((0, metadata.sequence)).0 += 1;
    }

    pub fn warnings(&self, table: &str) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().map(move |(field, (count, first))| {
            let message = format!(
                "`{table}.{field}` is left empty where its bytes are not a valid value: in {count} of the rows, first at rec:seq {first}"
            );
            Diagnostic::warning(message).with_help("`--format json` shows those bytes".to_owned())
        })
    }
}

/// Shows each row with the place of its table in `versions`, and of its version among that table's.
pub(super) fn walk(
    filter: &Filter,
    reader: &mut EntryReader,
    versions: &[TableVersions<'_>],
    mut show: impl FnMut(usize, usize, &RowMetadata, &Row<'_>) -> Result<bool, Error>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut places: Vec<_> = reader.schemes().iter().map(|scheme| vec![(0, 0); scheme.tables().len()]).collect();
    for (file, versions) in versions.iter().enumerate() {
        for (version, (scheme, table)) in versions.tables.iter().enumerate() {
            places[*scheme][table.index()] = (file, version);
        }
    }
    let mut warnings = filter.walk(reader, |item| match item {
        Item::Row(metadata, row) => {
            let (file, version) = places[metadata.scheme][row.table];
            show(file, version, &metadata, &row)
        }
        _ => Ok(true),
    })?;
    for table in versions {
        warnings.extend(table.warn_of_case_twins());
        if table.changes() {
            let message =
                format!("the fields of `{}` change midway; a column is empty in the rows that lack it", table.name);
            warnings.push(Diagnostic::warning(message));
        }
        if table.file_stem != table.name {
            let message = format!(
                "the file of `{}` is named {}, since another table's name differs only in case",
                table.name, table.file_stem
            );
            warnings.push(Diagnostic::warning(message));
        }
    }
    Ok(warnings)
}
