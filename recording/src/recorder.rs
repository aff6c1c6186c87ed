//! A listener's events to a recording, so that no committed row is lost or doubled.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use schemetool_client::internal::{ListenerId, Observer, Signal};
use schemetool_model::internal::select_from_layouts;
use schemetool_model::{Diagnostic, Error, Selection, Table};
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::stream::{Event, Mode, Revisions, Row};

use crate::file::{Subscription, Writer};

const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Observes a session that has one listener.
pub struct Recorder {
    subscription: Subscription,
    writer: Writer,
    mode: Mode,
    /// The committed records that it has added.
    pub records: u64,
    uncommitted: u64,
    /// Revisions that the file has already. Whether `rev.TABLE=N` sends N again is not documented.
    known: Revisions,
    flushed: Instant,
    /// Whether the stream has ever opened.
    pub has_opened: bool,
    failure: Option<Error>,
    is_done: bool,
    warnings: Vec<Diagnostic>,
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64)
}

impl Recorder {
    /// Locks the file, which must be new or a recording of the listener at `url`.
    pub fn open(path: &Path, url: &str, mode: Mode) -> Result<Self, Error> {
        let subscription = Subscription::of_url(url);
        let (writer, cut_tail) = Writer::open(path, &subscription)?;
        Ok(Self {
            subscription,
            writer,
            mode,
            records: 0,
            uncommitted: 0,
            known: Revisions::default(),
            flushed: Instant::now(),
            has_opened: false,
            failure: None,
            is_done: false,
            warnings: Vec::from_iter(cut_tail),
        })
    }

    /// To be called between turns. Tells whether the snapshot that was asked for is whole.
    pub fn poll(&mut self) -> Result<bool, Error> {
        if self.failure.is_none() && self.has_opened && self.flushed.elapsed() >= FLUSH_EVERY {
            self.flushed = Instant::now();
            self.failure = self.writer.flush().err();
        }
        self.failure.clone().map_or(Ok(self.is_done), Err)
    }

    /// Ends the file at its last commit, and gives the warnings.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        let finished = self.writer.finish();
        self.failure.map_or(finished, Err).map(|()| self.warnings)
    }

    fn push(&mut self, event: &Event<'_>) -> Result<(), Error> {
        self.writer.push(now(), event)?;
        if !self.writer.position.in_transaction() {
            self.records += std::mem::take(&mut self.uncommitted);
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

    fn opened(&mut self, layout: &Layout) -> Result<(), Error> {
        let mut selected = select_from_layouts(&[(&self.subscription.stream, layout)], &Selection::new())?;
        let mut scheme = selected.schemes.swap_remove(0);
        self.subscription.mark(&mut scheme)?;
        self.abort()?;
        self.has_opened = true;
        self.known.set_tables(scheme.tables().map(Table::name));
        if self.writer.scheme.as_deref() == Some(&scheme) {
            return Ok(());
        }
        self.warnings.extend(selected.warnings);
        self.writer.push_scheme(now(), scheme)
    }

    fn row(&mut self, row: Row<'_>) -> Result<(), Error> {
        let table = self.table(row.table)?;
        let size = table.size();
        let fields = table.fields().len();
        if !(table.unpadded_size()..=size).contains(&row.data.len()) || ![0, fields].contains(&row.nulls.len()) {
            return Err(Error::new(format!(
                "a record of `{}` came with {} bytes and {} NULL flags, not {size} and {fields}",
                table.name(),
                row.data.len(),
                row.nulls.len()
            )));
        } else if self.known.covers(&row) {
            return Ok(());
        }
        self.uncommitted += 1;
        if row.data.len() == size {
            return self.push(&Event::Row(row));
        }
        self.push(&Event::Row(Row { data: &[row.data, &[0; 3][..size - row.data.len()]].concat(), ..row }))
    }

    fn event(&mut self, event: Event<'_>) -> Result<(), Error> {
        match event {
            Event::Row(row) => return self.row(row),
            // The life that the file has already must not drop its rows.
            Event::Life(life, _) if Some(life) == self.writer.position.life() => return Ok(()),
            Event::State(state) if Some(state) == self.writer.position.state() => return Ok(()),
            Event::Begin | Event::Life(..) | Event::State(_) => self.abort()?,
            Event::ClearDeleted(table, _) => _ = self.table(table)?,
            Event::Online => self.is_done |= self.mode == Mode::Snapshot,
            Event::Commit => {}
        }
        self.known.expire(&event);
        self.push(&event)
    }
}

impl Observer for Recorder {
    fn open_settings(&mut self, _: ListenerId) -> String {
        let position = &self.writer.position;
        self.known = if position.state().is_none() { position.revisions().clone() } else { Revisions::default() };
        position.resume().to_settings(self.mode)
    }

    fn on_signal(&mut self, signal: Signal<'_>) -> ControlFlow<()> {
        // Closing still sends a state, which would skip what could not be written.
        if self.failure.is_some() {
            return ControlFlow::Continue(());
        }
        let handled = match signal {
            Signal::Message(_, Message::Stream(event)) => self.event(event),
            Signal::Opened(_, layout) => self.opened(&layout),
            Signal::Message(_, Message::Close(why)) => {
                self.is_done |= self.mode == Mode::Snapshot && matches!(why, reason::DONE | reason::SNAPSHOT_DONE);
                self.abort().and_then(|()| self.writer.flush())
            }
            Signal::Down(..) => self.abort(),
            Signal::Stopped(_, error) => Err(Error::new(error.to_string())),
            Signal::Message(..) | Signal::Link(_) => Ok(()),
        };
        self.failure = handled.err();
        ControlFlow::Continue(())
    }
}
