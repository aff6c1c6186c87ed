//! A tracker's changes, checked and written. After a failure nothing more is.

use std::collections::BTreeMap;

use schemetool_client::internal::{Change, StoredTail};
use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::Layout;
use schemetool_runtime::stream::{Event, RESTART, Row};

use super::clock::ArrivalClock;
use super::sink::Sink;
use crate::file::{EntryWriter, ListenerIdentity};

pub(crate) struct Output {
    sink: Sink,
    listener: ListenerIdentity,
    clock: ArrivalClock,
    /// The committed records that it has added.
    pub records: u64,
    uncommitted: u64,
    pub warnings: Vec<Diagnostic>,
    pub failure: Option<Error>,
}

impl Output {
    pub fn new(writer: EntryWriter, listener: ListenerIdentity, clock: ArrivalClock) -> Self {
        clock.pass(writer.latest_found);
        Self::with_sink(Sink::File(writer.into()), listener, clock)
    }

    pub fn with_sink(sink: Sink, listener: ListenerIdentity, clock: ArrivalClock) -> Self {
        Self { sink, listener, clock, records: 0, uncommitted: 0, warnings: Vec::new(), failure: None }
    }

    #[inline]
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Error>) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        match step(self) {
            Ok(value) => Some(value),
            Err(error) => {
                self.failure = Some(error);
                None
            }
        }
    }

    #[inline]
    pub fn apply(&mut self, change: Change<'_>) {
        self.attempt(|this| match change {
            Change::Event(Event::Row(row)) => this.row(row),
            Change::Event(event) => {
                this.sink.push(this.clock.now(), &event)?;
                if let Event::Commit = event {
                    this.records += std::mem::take(&mut this.uncommitted);
                }
                Ok(())
            }
            Change::Abort => {
                this.uncommitted = 0;
                this.sink.abort()
            }
            Change::Reset => this.reset(),
            Change::Opened(layout) => this.set_scheme(layout),
            Change::Closed => this.sink.flush(),
        });
    }

    /// Empties every table, in one transaction.
    fn reset(&mut self) -> Result<(), Error> {
        let Some(tables) = self.sink.scheme().map(|scheme| scheme.tables().len()) else { return Ok(()) };
        self.sink.push(self.clock.now(), &Event::Begin)?;
        for table in 0..tables {
            self.sink.push(self.clock.now(), &Event::ClearDeleted(table, RESTART))?;
        }
        self.sink.push(self.clock.now(), &Event::Commit)
    }

    fn row(&mut self, row: Row<'_>) -> Result<(), Error> {
        let table = self.sink.scheme().and_then(|scheme| scheme.table_at(row.table));
        let table = table.ok_or_else(|| Error::new("a record came before its scheme"))?;
        let size = table.size();
        let fields = table.fields().len();
        if !(table.unpadded_size()..=size).contains(&row.data.len()) || ![0, fields].contains(&row.nulls.len()) {
            return Err(Error::new(format!(
                "a record of `{}` came with {} bytes and {} NULL flags, not {size} and {fields}",
                table.name(),
                row.data.len(),
                row.nulls.len()
            )));
        }
        self.uncommitted += 1;
        if row.data.len() == size {
            return self.sink.push(self.clock.now(), &Event::Row(row));
        }
        self.sink.push(
            self.clock.now(),
            &Event::Row(Row { data: &[row.data, &[0; 3][..size - row.data.len()]].concat(), ..row }),
        )
    }

    /// Writes it, unless it is the file's last.
    fn set_scheme(&mut self, layout: &Layout) -> Result<(), Error> {
        let (scheme, warnings) = self.listener.scheme(layout)?;
        if self.sink.scheme().is_none_or(|last| **last != scheme) {
            self.sink.push_scheme(self.clock.now(), scheme)?;
            self.warnings.extend(warnings);
        }
        Ok(())
    }

    pub fn is_file(&self) -> bool {
        matches!(self.sink, Sink::File(_))
    }

    pub fn in_transaction(&self) -> bool {
        self.sink.in_transaction()
    }

    pub fn flush(&mut self) {
        self.attempt(|this| this.sink.flush());
    }

    /// What a stream that resumes at these revisions may send again.
    pub fn stored_after(&mut self, life: Option<u32>, revisions: &BTreeMap<String, i64>) -> Option<StoredTail> {
        self.attempt(|this| this.sink.stored_after(life, revisions))?
    }

    /// As if no stream had come, so that `finish` removes a new file.
    pub fn forget_scheme(&mut self) {
        self.sink.forget_scheme();
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        let finished = self.sink.finish(&mut self.warnings);
        self.failure.take().map_or(finished, Err)
    }
}
