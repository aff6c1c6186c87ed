//! A listener's events to a recording, so that no committed row is lost or doubled.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use schemetool_model::internal::select_from_layouts;
use schemetool_recording::file::Subscription;
use schemetool_recording::file::Writer;
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::{kind, reason};
use schemetool_runtime::stream::{Event, Mode, RESTART, Row};

use super::event::{Consumer, Event as Message};
use super::record::Until;
use super::watch::Watch;
use crate::{Diagnostic, Error, Selection, Table};

const FLUSH_EVERY: Duration = Duration::from_millis(100);

pub(super) struct Recorder<'a> {
    subscription: Subscription,
    writer: Writer,
    until: Until,
    watch: &'a Watch,
    records: &'a AtomicU64,
    uncommitted: u64,
    /// Revisions that the file has already. Whether `rev.TABLE=N` sends N again is not documented.
    resumed_at: HashMap<String, i64>,
    flushed: Instant,
    has_opened: bool,
    has_failed: bool,
    is_done: bool,
    warnings: Vec<Diagnostic>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        subscription: Subscription,
        writer: Writer,
        until: Until,
        watch: &'a Watch,
        records: &'a AtomicU64,
    ) -> Self {
        let (resumed_at, flushed, warnings) = (HashMap::new(), Instant::now(), Vec::new());
        Self {
            subscription,
            writer,
            until,
            watch,
            records,
            uncommitted: 0,
            resumed_at,
            flushed,
            has_opened: false,
            has_failed: false,
            is_done: false,
            warnings,
        }
    }

    /// Whether stopping now is a success.
    pub fn may_stop(&self) -> bool {
        self.has_opened && !self.has_failed
    }

    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        self.writer.finish().map(|()| self.warnings)
    }

    fn push(&mut self, event: &Event<'_>) -> Result<(), Error> {
        self.writer.push(now(), event)?;
        if !self.writer.position.in_transaction() {
            self.records.fetch_add(std::mem::take(&mut self.uncommitted), Ordering::Relaxed);
        }
        Ok(())
    }

    fn abort(&mut self) -> Result<(), Error> {
        self.uncommitted = 0;
        if self.writer.position.in_transaction() { self.writer.abort() } else { Ok(()) }
    }

    fn table(&self, index: usize) -> Result<&Table, Error> {
        let table = self.writer.scheme.as_ref().and_then(|scheme| scheme.table_at(index));
        table.ok_or_else(|| {
            Error::new(format!("the stream sent something for table {index}, which its scheme does not have"))
        })
    }

    fn open(&mut self, layout: &Layout) -> Result<(), Error> {
        let mut selected = select_from_layouts(&[(&self.subscription.stream, layout)], &Selection::new())?;
        let mut scheme = selected.schemes.swap_remove(0);
        self.subscription.mark(&mut scheme)?;
        self.abort()?;
        self.has_opened = true;
        self.watch.lift_deadline();
        if self.writer.scheme.as_deref() == Some(&scheme) {
            return Ok(());
        }
        self.warnings.extend(selected.warnings);
        self.writer.push_scheme(now(), scheme)
    }

    fn row(&mut self, row: Row<'_>) -> Result<(), Error> {
        let table = self.table(row.table)?;
        let (size, fields) = (table.size(), table.fields().len());
        if !(table.unpadded_size()..=size).contains(&row.data.len()) || ![0, fields].contains(&row.nulls.len()) {
            let (name, bytes, flags) = (table.name(), row.data.len(), row.nulls.len());
            return Err(Error::new(format!(
                "a record of `{name}` came with {bytes} bytes and {flags} NULL flags, not {size} and {fields}"
            )));
        } else if self.resumed_at.get(table.name()).is_some_and(|&known| row.rev <= known) {
            return Ok(());
        }
        self.uncommitted += 1;
        if row.data.len() == size {
            return self.push(&Event::Row(row));
        }
        self.push(&Event::Row(Row { data: &[row.data, &[0; 3][..size - row.data.len()]].concat(), ..row }))
    }

    fn other(&mut self, message: u32, data: &[u8]) -> Result<(), Error> {
        let word = |at: usize| data.get(at..).and_then(<[u8]>::first_chunk).copied().map(u32::from_le_bytes);
        let short = || Error::new(format!("a message of type {message:#x} came with only {} bytes", data.len()));
        let is_snapshot = self.until == Until::SnapshotEnds;
        match message {
            kind::TN_BEGIN => self.abort().and_then(|()| self.push(&Event::Begin)),
            kind::TN_COMMIT => self.push(&Event::Commit),
            kind::ONLINE => {
                self.is_done |= is_snapshot;
                self.push(&Event::Online)
            }
            // The life that the file has already must not drop its rows.
            kind::LIFENUM if word(0).is_some() && word(0) == self.writer.position.life() => Ok(()),
            kind::LIFENUM => {
                self.resumed_at.clear();
                self.abort()?;
                self.push(&Event::Life(word(0).ok_or_else(short)?, word(4).unwrap_or(0)))
            }
            kind::CLEARDELETED => {
                let rev = data.get(4..).and_then(<[u8]>::first_chunk).copied().map(i64::from_le_bytes);
                let (table, rev) = word(0).zip(rev).ok_or_else(short)?;
                let name = self.table(table as usize)?.name().to_owned();
                self.resumed_at.retain(|known, _| rev != RESTART || *known != name);
                self.push(&Event::ClearDeleted(table as usize, rev))
            }
            kind::REPLSTATE => {
                self.abort()?;
                // Without a usable state, the revisions will do.
                let state = data.split(|&byte| byte == 0).next().and_then(|state| str::from_utf8(state).ok());
                let is_news = |state: &&str| !state.is_empty() && self.writer.position.state() != Some(state);
                state.filter(is_news).map_or(Ok(()), |state| self.push(&Event::State(state)))
            }
            kind::CLOSE => {
                self.is_done |= is_snapshot && matches!(word(0), Some(reason::DONE | reason::SNAPSHOT_DONE));
                self.abort().and_then(|()| self.writer.flush())
            }
            _ => Ok(()),
        }
    }
}

impl Consumer for Recorder<'_> {
    fn open_settings(&mut self) -> Result<String, Error> {
        self.abort()?;
        self.resumed_at.clear();
        let position = &self.writer.position;
        if position.state().is_none() {
            self.resumed_at.extend(position.revisions().by_name());
        }
        Ok(position.resume().to_settings(if self.until == Until::SnapshotEnds { Mode::Snapshot } else { Mode::Both }))
    }

    fn on_event(&mut self, message: Message<'_>) -> Result<(), Error> {
        // Closing still sends a state, which would skip what could not be written.
        if self.has_failed {
            return Ok(());
        }
        let handled = match message {
            Message::Row { table, rev, data, nulls } => self.row(Row { table, rev, data, nulls }),
            Message::Open(layout) => self.open(&layout),
            Message::Other(message, data) => self.other(message, data),
        };
        handled.inspect_err(|_| self.has_failed = true)
    }

    fn poll(&mut self) -> Result<bool, Error> {
        if self.flushed.elapsed() >= FLUSH_EVERY && self.has_opened {
            self.flushed = Instant::now();
            self.writer.flush().inspect_err(|_| self.has_failed = true)?;
        }
        Ok(self.is_done)
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64)
}
