//! The subscribers of one listener. Each row reaches their handlers once.

use std::sync::Arc;

use schemetool_runtime::stream::{Event, RESTART, Removal, Revisions, Row};
use schemetool_runtime::{Layout, TableLayout};

use super::resume::Change;
use super::skipped::Skipped;
use super::subscriber::{ClearDeleted, Resend, Subscriber};
use crate::error::{Error, ErrorKind};
use crate::event::refusal;
use crate::handlers::HandlerRunner;
use crate::replica::sink::SinkEvent;

#[derive(Clone, Copy, PartialEq)]
enum OpenTransaction {
    None,
    Open,
    /// Revisions restart inside it, so they would not tell which of its rows come again.
    WithRestart,
}

/// What the subscribers have had.
enum Delivery {
    /// Nothing, so a new one may join.
    NotStarted,
    Started,
    /// A transaction broke. Its rows come again, and the handlers have had those up to these revisions.
    Repeating(Revisions),
    /// Rows would come again that their revisions cannot tell from new ones. Nothing counts until the stream starts anew.
    NeedsSnapshot,
}

pub struct FanOut<S> {
    /// Such as `stream p2repl://TRADES`.
    place: String,
    can_resume: bool,
    skipped: Skipped,
    pub subscribers: Vec<Subscriber<S>>,
    layout: Option<Layout>,
    /// The rows that have reached the handlers, committed or not.
    delivered: Revisions,
    /// Those of them that came before this opening, until its ONLINE.
    delivered_earlier: Revisions,
    /// Each table's last CLEARDELETED.
    cleared_below: Vec<i64>,
    /// Whether any table with rows was emptied in this life. The same revisions may then mark two places.
    has_restarted: bool,
    transaction: OpenTransaction,
    delivery: Delivery,
}

impl<S> FanOut<S> {
    pub fn new(place: String, can_resume: bool, skipped: Skipped) -> Self {
        Self {
            place,
            can_resume,
            skipped,
            subscribers: Vec::new(),
            layout: None,
            delivered: Revisions::default(),
            delivered_earlier: Revisions::default(),
            cleared_below: Vec::new(),
            has_restarted: false,
            transaction: OpenTransaction::None,
            delivery: Delivery::NotStarted,
        }
    }

    /// Whether a new subscriber would have missed anything.
    pub fn has_started(&self) -> bool {
        !matches!(self.delivery, Delivery::NotStarted)
    }

    /// The subscribers have had these rows in an earlier run.
    pub fn start_after(&mut self, revisions: &Revisions) {
        self.delivered = revisions.clone();
        self.start();
    }

    fn start(&mut self) {
        if !self.has_started() {
            self.delivery = Delivery::Started;
        }
    }

    pub fn needs_snapshot(&self) -> bool {
        matches!(self.delivery, Delivery::NeedsSnapshot)
    }

    fn update_revisions(&mut self, update: impl Fn(&mut Revisions)) {
        update(&mut self.delivered);
        update(&mut self.delivered_earlier);
        if let Delivery::Repeating(repeated) = &mut self.delivery {
            update(repeated);
        }
    }

    /// `life` is the one that the listener has told already.
    pub fn add(&mut self, mut subscriber: Subscriber<S>, life: Option<u32>, runner: &mut HandlerRunner<'_, S>) {
        subscriber.update_replicas(SinkEvent::Attach(&Arc::clone(&subscriber.status)), runner);
        if let Some(life) = life {
            subscriber.life_began(life, runner);
        }
        self.subscribers.push(subscriber);
        self.bind_from(self.subscribers.len() - 1, runner);
    }

    #[cold]
    fn opened(&mut self, layout: &Layout, runner: &mut HandlerRunner<'_, S>) {
        if self.layout.is_none()
            && let Some(table) = self.skipped.unknown_in(layout)
        {
            let cause =
                format!("the subscription starts after a revision of `{table}`, but the stream has no such table");
            self.fail(Error::new(ErrorKind::Settings, cause), runner);
        }
        if let Skipped::AllTables = self.skipped {
            // Any row may have changed in the break, and none will be sent again.
            self.forget_revisions(runner);
            self.update_replicas(SinkEvent::Reset, runner);
        }
        self.update_revisions(|revisions| revisions.set_tables(layout.tables.iter().map(|table| table.name.as_str())));
        self.delivered_earlier = self.delivered.clone();
        self.cleared_below = vec![1; layout.tables.len()];
        self.layout = Some(layout.clone());
        self.bind_from(0, runner);
    }

    #[cold]
    fn closed(&mut self, runner: &mut HandlerRunner<'_, S>) {
        if self.can_resume { self.go_offline(runner) } else { self.reset(runner) }
    }

    fn bind_from(&mut self, first: usize, runner: &mut HandlerRunner<'_, S>) {
        let Some(layout) = &self.layout else { return };
        for subscriber in &mut self.subscribers[first..] {
            if let Err(difference) = subscriber.bind(layout) {
                subscriber.end(Err(Error::new(ErrorKind::Layout, difference).at(&self.place)), runner);
            }
        }
    }

    /// Whether the two are between transactions, with the same scheme and the same rows cleared.
    pub fn is_in_step_with(&self, other: &Self) -> bool {
        let is_settled = |fan_out: &Self| {
            fan_out.transaction == OpenTransaction::None
                && matches!(fan_out.delivery, Delivery::Started)
                && !fan_out.has_restarted
        };
        is_settled(self)
            && is_settled(other)
            && self.cleared_below == other.cleared_below
            && self.layout == other.layout
    }

    pub fn stop(&mut self, error: &Error, runner: &mut HandlerRunner<'_, S>) {
        for subscriber in &mut self.subscribers {
            subscriber.end(Err(error.copy()), runner);
        }
    }

    /// Like `stop`, for an error that does not yet name the stream.
    #[cold]
    pub fn fail(&mut self, error: Error, runner: &mut HandlerRunner<'_, S>) {
        self.stop(&error.at(&self.place), runner);
    }

    /// The subscriptions go on.
    #[cold]
    pub fn report_refusal(&mut self, runner: &mut HandlerRunner<'_, S>) {
        let error = refusal().at(&self.place);
        for subscriber in &mut self.subscribers {
            subscriber.refused(error.copy(), runner);
        }
    }

    fn go_offline(&mut self, runner: &mut HandlerRunner<'_, S>) {
        for subscriber in &mut self.subscribers {
            subscriber.go_offline(runner);
        }
    }

    #[inline]
    fn update_replicas(&mut self, update: SinkEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        for subscriber in &mut self.subscribers {
            subscriber.update_replicas(update, runner);
        }
    }

    /// Whether a CLEARDELETED MAX of the table, if it came now, might be followed by rows that were delivered.
    fn may_be_resent(&self, table: usize) -> bool {
        self.delivered_earlier.of(table).is_some_and(|earlier| Some(earlier) == self.delivered.of(table))
    }

    /// Whether such a clear calls for a reset that only a new snapshot of every table would make true.
    #[cold]
    pub fn is_reset_by_restart_of(&self, table: usize) -> bool {
        let is_reset =
            |subscriber: &Subscriber<S>| subscriber.resend_of(table, &self.delivered) == Resend::ResetOfStream;
        self.may_be_resent(table) && self.subscribers.iter().any(is_reset)
    }

    /// Forgets the open transaction, and ignores the rest of this opening.
    #[cold]
    pub fn await_snapshot(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.abort();
        self.delivery = Delivery::NeedsSnapshot;
        self.update_replicas(SinkEvent::Incomplete, runner);
    }

    #[inline(always)]
    pub fn ignores(&self, change: &Change<'_>) -> bool {
        self.needs_snapshot() && matches!(change, Change::Event(event) if !matches!(event, Event::Life(..)))
    }

    #[inline(always)]
    pub fn apply(&mut self, change: Change<'_>, runner: &mut HandlerRunner<'_, S>) {
        match change {
            Change::Event(event) => self.apply_event(&event, runner),
            Change::Reset => self.reset(runner),
            Change::Abort => self.abort(),
            Change::Opened(layout) => self.opened(layout, runner),
            Change::Closed => self.closed(runner),
        }
    }

    #[inline(always)]
    pub fn apply_event(&mut self, event: &Event<'_>, runner: &mut HandlerRunner<'_, S>) {
        match *event {
            Event::Row(ref row) => self.row(row, runner),
            Event::Begin => self.transaction = OpenTransaction::Open,
            Event::Commit => self.commit(runner),
            Event::State(_) => {}
            Event::Online => self.online(runner),
            Event::ClearDeleted(table, below) => self.clear(table, below, runner),
            Event::Life(life, _) => self.new_life(life, event.removal().is_none(), runner),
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
            return self.fail(wrong_lengths(table, row), runner);
        }
        let is_repeated = match &self.delivery {
            Delivery::Started | Delivery::NeedsSnapshot => false,
            Delivery::Repeating(repeated) => repeated.covers(row),
            Delivery::NotStarted => {
                self.delivery = Delivery::Started;
                false
            }
        };
        self.delivered.advance(&Event::Row(*row));
        for subscriber in &mut self.subscribers {
            subscriber.row(table, row, is_repeated, runner);
        }
    }

    #[inline]
    fn commit(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.transaction = OpenTransaction::None;
        self.update_replicas(SinkEvent::Commit, runner);
        for subscriber in &mut self.subscribers {
            subscriber.committed(runner);
        }
    }

    #[cold]
    fn abort(&mut self) {
        match (&self.delivery, std::mem::replace(&mut self.transaction, OpenTransaction::None)) {
            (Delivery::NotStarted | Delivery::NeedsSnapshot, _) => {}
            (_, OpenTransaction::WithRestart) => self.delivery = Delivery::NeedsSnapshot,
            _ => self.delivery = Delivery::Repeating(self.delivered.clone()),
        }
        for replica in self.subscribers.iter_mut().flat_map(|subscriber| &mut subscriber.replicas) {
            replica.abort();
        }
    }

    /// The broken transaction has come again once the committed revisions are those that were delivered.
    pub fn note_position(&mut self, committed: &Revisions) {
        let Delivery::Repeating(repeated) = &self.delivery else { return };
        let committed = committed.by_name();
        if repeated.iter().all(|(table, rev)| committed.get(table).is_some_and(|&own| own >= rev)) {
            self.delivery = Delivery::Started;
        }
    }

    #[cold]
    fn online(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.start();
        self.delivered_earlier.clear();
        for subscriber in &self.subscribers {
            subscriber.status.go_online();
        }
        let tables = self.layout.iter().flat_map(|layout| layout.tables.iter().enumerate());
        for (table, _) in tables.filter(|(_, table)| !self.skipped.has(&table.name)) {
            for subscriber in &mut self.subscribers {
                subscriber.update_replicas_of(table, SinkEvent::Complete, runner);
            }
        }
        for subscriber in &mut self.subscribers {
            subscriber.came_online(runner);
        }
    }

    #[cold]
    fn clear(&mut self, table: usize, below: i64, runner: &mut HandlerRunner<'_, S>) {
        let removal = Removal { table: Some(table), below };
        self.has_restarted |= below == RESTART && self.delivered.of(table).is_some();
        let is_resent = below == RESTART && self.may_be_resent(table);
        self.update_revisions(|revisions| revisions.expire(&Event::ClearDeleted(table, below)));
        self.cleared_below[table] = if below == RESTART { 1 } else { below.max(self.cleared_below[table]) };
        let update =
            if self.transaction == OpenTransaction::None { SinkEvent::Commit } else { SinkEvent::Clear(removal) };
        if below == RESTART && self.transaction == OpenTransaction::Open {
            self.transaction = OpenTransaction::WithRestart;
        }
        for subscriber in &mut self.subscribers {
            subscriber.stage_removal(table, removal);
            subscriber.update_replicas_of(table, update, runner);
        }
        let Some(layout) = &self.layout else { return };
        let clear = ClearDeleted { table: &layout.tables[table].name, removal };
        self.skipped.restart(|name| below == RESTART && name == clear.table);
        for subscriber in &mut self.subscribers {
            subscriber.cleared(clear, runner);
            if is_resent && subscriber.resend_of(table, &self.delivered) == Resend::Reset {
                subscriber.was_reset(runner);
            }
        }
    }

    #[cold]
    fn new_life(&mut self, life: u32, keeps_rows: bool, runner: &mut HandlerRunner<'_, S>) {
        if keeps_rows {
            self.update_replicas(SinkEvent::Incomplete, runner);
            self.forget_revisions(runner);
        } else {
            self.reset(runner);
        }
        for subscriber in &mut self.subscribers {
            subscriber.life_began(life, runner);
        }
    }

    fn forget_revisions(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.update_revisions(Revisions::clear);
        if let Delivery::Repeating(_) = self.delivery {
            self.delivery = Delivery::Started;
        }
        self.cleared_below.fill(1);
        self.has_restarted = false;
        self.go_offline(runner);
    }

    #[cold]
    fn reset(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.forget_revisions(runner);
        self.skipped.restart(|_| true);
        if self.has_started() {
            self.delivery = Delivery::NotStarted;
            self.update_replicas(SinkEvent::Reset, runner);
            for subscriber in &mut self.subscribers {
                subscriber.was_reset(runner);
            }
        }
    }
}

#[cold]
fn wrong_lengths(table: &TableLayout, row: &Row<'_>) -> Error {
    let came = format!("{} bytes and {} NULL flags", row.data.len(), row.nulls.len());
    let cause = format!("a record of `{}` came with {came}, not {} and {}", table.name, table.size, table.fields.len());
    Error::new(ErrorKind::Stream, cause)
}
