//! The subscribers of one listener. Each row reaches their handlers once.

use std::sync::Arc;

use schemetool_runtime::Layout;
use schemetool_runtime::stream::{Event, RESTART, Removal, Revisions, Row};

use super::resume::Change;
use super::subscriber::{ClearDeleted, Subscriber};
use crate::error::{Error, ErrorKind};
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;

#[derive(Clone, Copy, PartialEq)]
enum Transaction {
    None,
    Open,
    /// Revisions restart inside it, so they would not tell which of its rows come again.
    WithRestart,
}

pub struct FanOut<S> {
    /// Such as `stream p2repl://TRADES`.
    place: String,
    pub subscribers: Vec<Subscriber<S>>,
    layout: Option<Layout>,
    /// The rows that have reached the handlers, committed or not.
    delivered: Revisions,
    /// The same as of the last broken transaction, whose rows come again.
    repeated: Option<Revisions>,
    /// Each table's last CLEARDELETED.
    cleared_below: Vec<i64>,
    transaction: Transaction,
    /// Whether a newcomer would have missed anything.
    pub has_started: bool,
    /// Whether the stream has to start anew.
    pub needs_snapshot: bool,
}

impl<S> FanOut<S> {
    pub fn new(place: String) -> Self {
        Self {
            place,
            subscribers: Vec::new(),
            layout: None,
            delivered: Revisions::default(),
            repeated: None,
            cleared_below: Vec::new(),
            transaction: Transaction::None,
            has_started: false,
            needs_snapshot: false,
        }
    }

    pub fn add(&mut self, mut subscriber: Subscriber<S>, runner: &mut HandlerRunner<'_, S>) {
        subscriber.update_replicas(SinkEvent::Attach(&Arc::clone(&subscriber.status)), runner);
        self.subscribers.push(subscriber);
        self.bind_from(self.subscribers.len() - 1, runner);
    }

    pub fn opened(&mut self, layout: Layout, runner: &mut HandlerRunner<'_, S>) {
        for revisions in [&mut self.delivered].into_iter().chain(&mut self.repeated) {
            revisions.set_tables(layout.tables.iter().map(|table| table.name.as_str()));
        }
        self.cleared_below = vec![1; layout.tables.len()];
        self.layout = Some(layout);
        self.bind_from(0, runner);
    }

    fn bind_from(&mut self, first: usize, runner: &mut HandlerRunner<'_, S>) {
        let Some(layout) = &self.layout else { return };
        for subscriber in &mut self.subscribers[first..] {
            if let Err(difference) = subscriber.bind(layout) {
                subscriber.end(Err(Error::new(ErrorKind::Layout, difference.to_string()).at(&self.place)), runner);
            }
        }
    }

    /// Whether the two are between transactions, with the same scheme and the same rows cleared.
    pub fn is_in_step_with(&self, other: &Self) -> bool {
        let is_settled = |fan_out: &Self| fan_out.transaction == Transaction::None && fan_out.repeated.is_none();
        is_settled(self)
            && is_settled(other)
            && self.cleared_below == other.cleared_below
            && self.layout == other.layout
    }

    pub fn stop(&mut self, error: &Error, runner: &mut HandlerRunner<'_, S>) {
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.end(Err(error.copy()), runner));
    }

    #[cold]
    pub fn stop_for(&mut self, kind: ErrorKind, cause: String, runner: &mut HandlerRunner<'_, S>) {
        self.stop(&Error::new(kind, cause).at(&self.place), runner);
    }

    pub fn go_offline(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.go_offline(runner));
    }

    #[inline]
    fn update_replicas(&mut self, update: SinkEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.update_replicas(update, runner));
    }

    #[inline(always)]
    pub fn apply(&mut self, change: Change<'_>, runner: &mut HandlerRunner<'_, S>) {
        match change {
            // Nothing counts until the stream starts anew.
            Change::Event(event) if self.needs_snapshot && !matches!(event, Event::Life(..)) => {}
            Change::Event(Event::Row(row)) => self.row(&row, runner),
            Change::Event(Event::Begin) => self.transaction = Transaction::Open,
            Change::Event(Event::Commit) => self.commit(runner),
            Change::Event(Event::State(_)) => {}
            Change::Event(Event::Online) => self.online(runner),
            Change::Event(Event::ClearDeleted(table, below)) => self.clear(table, below, runner),
            Change::Event(life @ Event::Life(..)) if life.removal().is_none() => self.forget_revisions(runner),
            Change::Event(Event::Life(..)) | Change::Reset => self.reset(runner),
            Change::Abort => self.abort(),
        }
    }

    #[inline]
    fn row(&mut self, row: &Row<'_>, runner: &mut HandlerRunner<'_, S>) {
        let Some(table) = self.layout.as_ref().and_then(|layout| layout.tables.get(row.table)) else { return };
        let has_every_field =
            || table.fields.last().is_none_or(|last| last.offset.saturating_add(last.size) <= row.data.len());
        let is_whole =
            row.data.len() == table.size || (row.data.len().div_ceil(4) == table.size.div_ceil(4) && has_every_field());
        if !is_whole || !(row.nulls.is_empty() || row.nulls.len() == table.fields.len()) {
            let came = format!("{} bytes and {} NULL flags", row.data.len(), row.nulls.len());
            let cause =
                format!("a record of `{}` came with {came}, not {} and {}", table.name, table.size, table.fields.len());
            return self.stop_for(ErrorKind::Stream, cause, runner);
        }
        let is_repeated = self.repeated.as_ref().is_some_and(|repeated| repeated.covers(row));
        self.delivered.advance(&Event::Row(*row));
        self.has_started = true;
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.row(table, row, is_repeated, runner));
    }

    #[inline]
    fn commit(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.transaction = Transaction::None;
        self.update_replicas(SinkEvent::Commit, runner);
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.committed(runner));
    }

    #[cold]
    fn abort(&mut self) {
        self.needs_snapshot |= std::mem::replace(&mut self.transaction, Transaction::None) == Transaction::WithRestart;
        self.repeated = Some(self.delivered.clone());
        self.subscribers.iter_mut().flat_map(|subscriber| &mut subscriber.replicas).for_each(|replica| replica.abort());
    }

    /// The broken transaction has come again once the committed revisions are those that were delivered.
    pub fn note_position(&mut self, committed: &Revisions) {
        self.repeated.take_if(|repeated| {
            let committed = committed.by_name();
            repeated.iter().all(|(table, rev)| committed.get(table).is_some_and(|&own| own >= rev))
        });
    }

    #[cold]
    fn online(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.has_started = true;
        self.subscribers.iter().for_each(|subscriber| _ = subscriber.status.set_online(true));
        self.update_replicas(SinkEvent::Complete, runner);
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.came_online(runner));
    }

    #[cold]
    fn clear(&mut self, table: usize, below: i64, runner: &mut HandlerRunner<'_, S>) {
        let removal = Removal { table: Some(table), below };
        for revisions in [&mut self.delivered].into_iter().chain(&mut self.repeated) {
            revisions.expire(&Event::ClearDeleted(table, below));
        }
        self.cleared_below[table] = if below == RESTART { 1 } else { below.max(self.cleared_below[table]) };
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.stage_removal(table, removal));
        match self.transaction {
            Transaction::None => self.update_replicas(SinkEvent::Commit, runner),
            _ if below == RESTART => self.transaction = Transaction::WithRestart,
            _ => {}
        }
        let Some(layout) = &self.layout else { return };
        let clear = ClearDeleted { table: &layout.tables[table].name, removal };
        self.subscribers.iter_mut().for_each(|subscriber| subscriber.cleared(clear, runner));
    }

    fn forget_revisions(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.delivered.expire(&Event::Life(0, 0));
        self.repeated = None;
        self.cleared_below.fill(1);
        self.go_offline(runner);
    }

    #[cold]
    pub fn reset(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.forget_revisions(runner);
        self.needs_snapshot = false;
        if std::mem::take(&mut self.has_started) {
            self.update_replicas(SinkEvent::Reset, runner);
            self.subscribers.iter_mut().for_each(|subscriber| subscriber.was_reset(runner));
        }
    }
}
