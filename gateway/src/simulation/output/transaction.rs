//! Rows on their way into a stream's log, or into a recording.

use std::sync::Arc;

use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::{TableSpec, Writer, write};
use schemetool_model::Scheme;
use schemetool_recording::file::{EntryWriter, encode_event};
use schemetool_runtime::stream::{Event, Row};

use crate::error::FeedError;
use crate::feeds::stream_log::StreamLog;

pub enum Sink {
    /// With the entries of the open transaction.
    Log(Arc<StreamLog>, Vec<u8>),
    File(Box<EntryWriter>),
}

impl Sink {
    #[inline(always)]
    fn push(&mut self, time: i64, event: &Event<'_>) -> Result<(), FeedError> {
        match self {
            Self::Log(log, entries) => {
                encode_event(time, event, entries);
                if !matches!(event, Event::Begin | Event::Row(_)) {
                    log.appended.append(&[entries]);
                    entries.clear();
                }
            }
            Self::File(writer) => writer.push(time, event)?,
        }
        Ok(())
    }
}

struct BoundTable {
    name: &'static str,
    index: usize,
    writer: Writer,
    revision: i64,
}

/// What a row does to its table.
#[derive(Clone, Copy)]
pub enum Change {
    /// A row of a log, whose `replID` is its revision.
    Append,
    Put(i64),
    Delete(i64),
}

pub struct Transaction {
    stream: String,
    /// Those that the scheme has.
    tables: Vec<BoundTable>,
    pub sink: Sink,
    /// When it reaches a program.
    pub date: i64,
    has_rows: bool,
}

impl Transaction {
    pub fn new(stream: Stream, name: &str, scheme: &Scheme, sink: Sink) -> Result<Self, FeedError> {
        let mut tables = Vec::new();
        for (index, layout) in scheme.to_layout().tables.iter().enumerate() {
            let Some(spec) = stream.tables().iter().find(|spec| spec.name == layout.name) else { continue };
            let writer = Writer::new(spec, layout, &[]).map_err(|cause| FeedError(format!("{name}: {cause}")))?;
            tables.push(BoundTable { name: spec.name, index, writer, revision: 0 });
        }
        Ok(Self { stream: name.into(), tables, sink, date: 0, has_rows: false })
    }

    pub fn has_table(&self, spec: &TableSpec) -> bool {
        self.tables.iter().any(|table| table.name == spec.name)
    }

    #[inline]
    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    /// Nothing happens if the scheme lacks the table.
    #[inline(always)]
    pub fn write(&mut self, spec: &TableSpec, change: Change, fill: impl FnOnce(&mut Writer)) -> Result<(), FeedError> {
        let Some(table) = self.tables.iter_mut().find(|table| table.name == spec.name) else { return Ok(()) };
        table.revision += 1;
        let id = match change {
            Change::Append => table.revision,
            Change::Put(id) | Change::Delete(id) => id,
        };
        table.writer.start();
        write::replication(&mut table.writer, id, table.revision, matches!(change, Change::Delete(_)));
        fill(&mut table.writer);
        let (data, nulls) = table.writer.finish().map_err(|cause| FeedError(format!("{}: {cause}", self.stream)))?;
        if !std::mem::replace(&mut self.has_rows, true) {
            self.sink.push(self.date, &Event::Begin)?;
        }
        self.sink.push(self.date, &Event::Row(Row { table: table.index, rev: table.revision, data, nulls }))
    }

    /// Tells whether it had any row.
    #[inline]
    pub fn commit(&mut self) -> Result<bool, FeedError> {
        let has_rows = std::mem::take(&mut self.has_rows);
        if has_rows {
            self.sink.push(self.date, &Event::Commit)?;
        }
        Ok(has_rows)
    }

    pub fn go_online(&mut self, time: i64) -> Result<(), FeedError> {
        self.sink.push(time, &Event::Online)
    }
}
