//! Tables as Parquet files.

mod column;
mod kind;
mod row_buffer;

use std::io::{self, Write};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use indexmap::IndexMap;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use schemetool_model::internal::write_ini;
use schemetool_model::{Diagnostic, Error, Scheme};

use self::column::Column;
use self::kind::{ColumnKind, MAX_DIGITS};
use self::row_buffer::RowBuffer;
use super::per_table::{self, Source, Sources, TableVersions, metadata_columns};
use super::style::Style;
use super::walk::Filter;
use crate::file::{EntryReader, ListenerIdentity};

const FORMAT_VERSION: &str = "1";

/// When all tables together hold this much, the largest is written as a row group. As much again may be
/// with the thread that writes.
const MOST_HELD: usize = 32 << 20;

/// A file's place among the others, and the columns of its next row group.
type RowGroup = (usize, Vec<Column>);

/// In the order of [`metadata_columns`].
fn metadata_kinds(style: &Style) -> [ColumnKind; 5] {
    let time = if style.has_microseconds { ColumnKind::InstantMicros } else { ColumnKind::InstantNanos };
    let number = ColumnKind::Integer { bytes: 8, is_signed: true };
    [time, ColumnKind::Integer { bytes: 4, is_signed: false }, number, number, number]
}

/// `outs` has one for each of `tables`. This thread sorts values into columns, while another compresses and writes them.
pub(super) fn write(
    filter: &Filter,
    style: &Style,
    schemes: &[Arc<Scheme>],
    reader: &mut EntryReader,
    tables: &[TableVersions<'_>],
    outs: impl Iterator<Item = impl Write + Send>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut remarks = Vec::new();
    let mut buffers = Vec::new();
    let mut files = Vec::new();
    for (table, out) in tables.iter().zip(outs) {
        let (kinds, versions) = lay_out(table, style, &mut remarks);
        let leading = metadata_columns(style).iter().copied().zip(metadata_kinds(style));
        let columns: Vec<_> = leading.chain(kinds.iter().map(|(name, kind)| (name.as_str(), *kind))).collect();
        files.push(start_file(table, &columns, schemes, out).map_err(failed)?);
        buffers.push(RowBuffer::new(&columns, style, versions));
    }
    let mut warnings = thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(0);
        let writing = thread::Builder::new()
            .spawn_scoped(scope, || write_groups(receiver, &mut files))
            .map_err(|cause| Error::io("cannot start a thread to write Parquet", cause))?;
        let gathered = gather_groups(filter, reader, tables, &mut buffers, sender);
        // Its failure was at an earlier row than any of the reader's.
        writing.join().unwrap_or_else(|panic| resume_unwind(panic)).map_err(failed)?;
        gathered
    })?;
    warnings.append(&mut remarks);
    for ((file, buffer), table) in files.into_iter().zip(buffers).zip(tables) {
        warnings.extend(buffer.invalid.warnings(table.name));
        file.close().map_err(failed)?;
    }
    Ok(warnings)
}

/// It stops early if the thread that writes has failed.
fn gather_groups(
    filter: &Filter,
    reader: &mut EntryReader,
    tables: &[TableVersions<'_>],
    buffers: &mut [RowBuffer],
    groups: SyncSender<RowGroup>,
) -> Result<Vec<Diagnostic>, Error> {
    let mut held = 0;
    let warnings = per_table::walk(filter, reader, tables, |file, version, metadata, row| {
        held += buffers[file].push(version, metadata, row);
        while held >= MOST_HELD
            && let Some((file, largest)) = buffers.iter_mut().enumerate().max_by_key(|(_, buffer)| buffer.memory)
        {
            held -= largest.memory;
            if groups.send((file, largest.take())).is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    })?;
    for (file, buffer) in buffers.iter_mut().enumerate() {
        if buffer.memory > 0 && groups.send((file, buffer.take())).is_err() {
            break;
        }
    }
    Ok(warnings)
}

fn write_groups(
    groups: Receiver<RowGroup>,
    files: &mut [SerializedFileWriter<impl Write + Send>],
) -> Result<(), ParquetError> {
    for (file, columns) in groups {
        let mut group = files[file].next_row_group()?;
        for column in columns {
            let mut writer = group.next_column()?.ok_or_else(|| ParquetError::General("a column is missing".into()))?;
            column.write(&mut writer)?;
            writer.close()?;
        }
        group.close()?;
    }
    Ok(())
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

fn start_file<W: Write + Send>(
    table: &TableVersions<'_>,
    columns: &[(&str, ColumnKind)],
    schemes: &[Arc<Scheme>],
    out: W,
) -> Result<SerializedFileWriter<W>, ParquetError> {
    let fields = columns.iter().map(|(name, kind)| kind.column(name).map(Arc::new)).collect::<Result<_, _>>()?;
    // An index of pages would stay in memory until the file ends.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_dictionary_page_size_limit(128 << 10)
        .set_key_value_metadata(Some(file_metadata(table, schemes)));
    let schema = Type::group_type_builder(table.name).with_fields(fields).build()?;
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))
}
