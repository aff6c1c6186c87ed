//! A tracker's changes, checked and written. After a failure nothing more is.

use std::collections::BTreeMap;
use std::time::SystemTime;

use schemetool_client::internal::Change;
use schemetool_model::{Error, Scheme};
use schemetool_runtime::stream::{Event, RESTART, Row};

use super::duplicates::DuplicateFilter;
use crate::file::EntryWriter;
use crate::instant::to_nanos;

pub(crate) struct Output {
    writer: EntryWriter,
    /// The committed records that it has added.
    pub records: u64,
    uncommitted: u64,
    pub failure: Option<Error>,
}

fn now() -> i64 {
    to_nanos(SystemTime::now())
}

impl Output {
    pub fn new(writer: EntryWriter) -> Self {
        Self { writer, records: 0, uncommitted: 0, failure: None }
    }

    #[inline]
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T, Error>) -> Option<T> {
        self.failure.is_none().then(|| step(self))?.map_err(|error| self.failure = Some(error)).ok()
    }

    #[inline]
    pub fn apply(&mut self, change: Change<'_>) {
        self.attempt(|this| match change {
            Change::Event(Event::Row(row)) => this.row(row),
            Change::Event(event) => {
                this.writer.push(now(), &event)?;
                if let Event::Commit = event {
                    this.records += std::mem::take(&mut this.uncommitted);
                }
                Ok(())
            }
            Change::Abort => {
                this.uncommitted = 0;
                this.writer.abort()
            }
            Change::Reset => this.reset(),
        });
    }

    /// Empties every table, in one transaction.
    fn reset(&mut self) -> Result<(), Error> {
        let Some(tables) = self.writer.scheme.as_ref().map(|scheme| scheme.tables().len()) else { return Ok(()) };
        let clears = (0..tables).map(|table| Event::ClearDeleted(table, RESTART));
        [Event::Begin]
            .into_iter()
            .chain(clears)
            .chain([Event::Commit])
            .try_for_each(|event| self.writer.push(now(), &event))
    }

    fn row(&mut self, row: Row<'_>) -> Result<(), Error> {
        let table = self.writer.scheme.as_ref().and_then(|scheme| scheme.table_at(row.table));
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
            return self.writer.push(now(), &Event::Row(row));
        }
        self.writer
            .push(now(), &Event::Row(Row { data: &[row.data, &[0; 3][..size - row.data.len()]].concat(), ..row }))
    }

    /// Whether it is another than the file's last.
    pub fn set_scheme(&mut self, scheme: Scheme) -> bool {
        self.writer.scheme.as_deref() != Some(&scheme)
            && self.attempt(|this| this.writer.push_scheme(now(), scheme)).is_some()
    }

    pub fn in_transaction(&self) -> bool {
        self.writer.in_transaction()
    }

    pub fn flush(&mut self) {
        self.attempt(|this| this.writer.flush());
    }

    /// What a stream that resumes at these revisions may send again.
    pub(super) fn duplicates(
        &mut self,
        life: Option<u32>,
        revisions: &BTreeMap<String, i64>,
    ) -> Option<DuplicateFilter> {
        let find = |this: &mut Self| {
            this.writer.flush().and_then(|()| DuplicateFilter::find(this.writer.path(), life, revisions))
        };
        self.writer.has_restarts.then(|| self.attempt(find)).flatten()?
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        let finished = self.writer.finish();
        self.failure.take().map_or(finished, Err)
    }
}
