//! Tables as Parquet files.

mod column;
mod kind;

use std::io::{self, Write};
use std::sync::Arc;

use indexmap::IndexMap;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use schemetool_model::internal::write_ini;
use schemetool_model::{Diagnostic, Error, Scheme};
use schemetool_runtime::Value;
use schemetool_runtime::stream::Row;

use self::column::Column;
use self::kind::{ColumnKind, MAX_DIGITS};
use super::per_table::{self, InvalidCells, Source, Sources, TableVersions, metadata_columns};
use super::style::Style;
use super::walk::{Filter, RowMetadata};
use crate::file::{EntryReader, ListenerIdentity};

const FORMAT_VERSION: &str = "1";

/// When all tables together hold this much, the largest is written as a row group.
const MOST_HELD: usize = 64 << 20;

/// In the order of [`metadata_columns`].
fn metadata_kinds(style: &Style) -> [ColumnKind; 5] {
    let time = if style.has_microseconds { ColumnKind::InstantMicros } else { ColumnKind::InstantNanos };
    let number = ColumnKind::Integer { bytes: 8, is_signed: true };
    [time, ColumnKind::Integer { bytes: 4, is_signed: false }, number, number, number]
}

/// `outs` has one for each of `tables`.
pub(super) fn write(
    filter: &Filter,
    style: &Style,
    schemes: &[Arc<Scheme>],
    reader: &mut EntryReader,
    tables: &[TableVersions<'_>],
    outs: impl Iterator<Item = impl Write + Send>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut remarks = Vec::new();
    let files = tables.iter().zip(outs).map(|(table, out)| ParquetFile::new(table, style, schemes, out, &mut remarks));
    let mut files = files.collect::<Result<Vec<_>, _>>().map_err(failed)?;
    let mut held = 0;
    let mut warnings = per_table::walk(filter, reader, tables, |file, version, metadata, row| {
        held += files[file].push(version, metadata, row);
        while held >= MOST_HELD
            && let Some(largest) = files.iter_mut().max_by_key(|file| file.memory)
        {
            held -= largest.memory;
            largest.write_group().map_err(failed)?;
        }
        Ok(true)
    })?;
    warnings.append(&mut remarks);
    for (mut file, table) in files.into_iter().zip(tables) {
        warnings.extend(file.invalid.warnings(table.name));
        file.write_group().and_then(|()| file.writer.close()).map_err(failed)?;
    }
    Ok(warnings)
}

fn failed(cause: ParquetError) -> Error {
    let cause = match cause {
        ParquetError::External(external) => match external.downcast::<io::Error>() {
            Ok(cause) => return Error::io("cannot write Parquet", *cause),
            Err(other) => ParquetError::External(other),
        },
        other => other,
    };
    Error::new(format!("cannot write Parquet: {cause}"))
}

struct ParquetFile<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    columns: Vec<Column>,
    /// How many of them come ahead of the fields.
    leading: usize,
    has_microseconds: bool,
    versions: Vec<Sources>,
    invalid: InvalidCells,
    memory: usize,
}

/// The columns of a table's fields, by name, and where each version has them.
fn lay_out(
    table: &TableVersions<'_>,
    style: &Style,
    remarks: &mut Vec<Diagnostic>,
) -> (IndexMap<String, ColumnKind>, Vec<Sources>) {
    let mut kinds = IndexMap::<String, ColumnKind>::new();
    let mut place = |source: Source| {
        let field = &source.field;
        let kind = ColumnKind::of(&source, style);
        let (name, kind) = match kinds.get(field.name()).map_or(Some(kind), |known| known.with(kind)) {
            Some(wider) => (field.name().to_owned(), wider),
            None => (format!("{}:{}", field.name(), field.field_type()), kind),
        };
        let is_apart = name != field.name();
        let (column, earlier) = kinds.insert_full(name.clone(), kind);
        let mut remark =
            |what: String| remarks.push(Diagnostic::warning(format!("`{}.{}` {what}", table.name, field.name())));
        if earlier.is_none() && is_apart {
            remark(format!("changes its type, so its later values are in the column `{name}`"));
        }
        if earlier.is_none() && kind == ColumnKind::LongDecimal {
            remark(format!("has more than {MAX_DIGITS} digits, so it is written as text"));
        }
        (column, source)
    };
    let places: Vec<Vec<_>> = table
        .tables
        .iter()
        .map(|(_, table)| {
            table.fields().enumerate().map(|(position, field)| place(Source::new(position, field))).collect()
        })
        .collect();
    let sources = places.into_iter().map(|places| {
        let mut sources = vec![None; kinds.len()];
        for (column, source) in places {
            sources[column] = Some(source);
        }
        sources
    });
    let sources = sources.collect();
    (kinds, sources)
}

fn file_metadata(table: &TableVersions<'_>, schemes: &[Arc<Scheme>]) -> Vec<KeyValue> {
    let texts = table.tables.iter().map(|&(scheme, _)| write_ini(&[ListenerIdentity::unmarked(&schemes[scheme])]));
    let keys = (1..table.tables.len()).map(|number| format!("scheme.{number}")).chain(["scheme".into()]);
    let own = [("format_version".into(), FORMAT_VERSION.into()), ("table".into(), table.name.into())];
    own.into_iter()
        .chain(keys.zip(texts))
        .map(|(key, text): (String, String)| KeyValue::new(format!("schemetool.{key}"), text))
        .collect()
}

impl<W: Write + Send> ParquetFile<W> {
    fn new(
        table: &TableVersions<'_>,
        style: &Style,
        schemes: &[Arc<Scheme>],
        out: W,
        remarks: &mut Vec<Diagnostic>,
    ) -> Result<Self, ParquetError> {
        let (kinds, versions) = lay_out(table, style, remarks);
        let all = || {
            metadata_columns(style)
                .iter()
                .copied()
                .zip(metadata_kinds(style))
                .chain(kinds.iter().map(|(name, kind)| (name.as_str(), *kind)))
        };
        let fields = all().map(|(name, kind)| kind.column(name).map(Arc::new)).collect::<Result<_, _>>()?;
        // An index of pages would stay in memory until the file ends.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .set_dictionary_page_size_limit(128 << 10)
            .set_key_value_metadata(Some(file_metadata(table, schemes)));
        let schema = Type::group_type_builder(table.name).with_fields(fields).build()?;
        Ok(Self {
            writer: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))?,
            columns: all().map(|(_, kind)| Column::new(kind)).collect(),
            leading: metadata_columns(style).len(),
            has_microseconds: style.has_microseconds,
            versions,
            invalid: InvalidCells::default(),
            memory: 0,
        })
    }

    /// Gives how much more memory it holds.
    fn push(&mut self, version: usize, metadata: &RowMetadata, row: &Row<'_>) -> usize {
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
        let before = std::mem::replace(&mut self.memory, self.columns.iter().map(Column::memory).sum());
        self.memory - before
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        if std::mem::take(&mut self.memory) == 0 {
            return Ok(());
        }
        let mut group = self.writer.next_row_group()?;
        for column in &mut self.columns {
            let mut writer = group.next_column()?.ok_or_else(|| ParquetError::General("a column is missing".into()))?;
            column.write(&mut writer)?;
            writer.close()?;
        }
        group.close().map(drop)
    }
}
