//! What a [`ResumeTracker`] does with each event of its stream.

use schemetool_runtime::stream::{Event, Mode, RESTART};

use super::duplicates::{DuplicateFilter, Verdict};
use super::state::{ListenerState, Overlap, Progress, ResumeStrategy, Transaction};
use super::tracker::{Change, ResumeTracker, StreamError};

impl ResumeTracker {
    /// A short cut for a transaction's start, new rows and end, which the owner is to apply as they are.
    /// If it gives false, nothing has changed, and the event is for [`on_stream_event`](Self::on_stream_event).
    #[inline(always)]
    pub(crate) fn pass_if_usual(&mut self, event: &Event<'_>) -> bool {
        let (ListenerState::Open { known, transaction, .. }, None) = (&mut self.state, &self.duplicates) else {
            return false;
        };
        match (event, *transaction) {
            (Event::Row(row), Transaction::Stream) if row.table < known.tables() && !known.covers(row) => {}
            (Event::Begin, Transaction::None) => *transaction = Transaction::Stream,
            (Event::Commit, Transaction::Stream) => *transaction = Transaction::None,
            _ => return false,
        }
        self.position.apply(event);
        true
    }

    #[cold]
    pub(super) fn filter_duplicate(
        &mut self,
        mut filter: Box<DuplicateFilter>,
        event: Event<'_>,
        owner: &mut impl FnMut(Change<'_>),
    ) -> Result<(), StreamError> {
        // A table that is sent again may match what was stored. Held past ONLINE, its rows would pass for live ones.
        let verdict = if event == Event::Online && self.has_handlers && filter.starts_with_restart() {
            Verdict::New
        } else if event == Event::Online && self.mode == Mode::Snapshot {
            Verdict::Unrelated
        } else {
            filter.check(&event).map_err(|error| StreamError::Store(error.into()))?
        };
        match verdict {
            Verdict::Unrelated => self.accept(event, owner)?,
            Verdict::Undecided if filter.holds_data() && self.is_online() => {
                filter.take_back_online();
                self.doubt();
                owner(Change::Closed);
            }
            Verdict::Undecided if event == Event::Online => self.doubt(),
            Verdict::Undecided => {}
            Verdict::Repeated if filter.holds_online() => return self.accept(Event::Online, owner),
            Verdict::Repeated => return Ok(()),
            Verdict::New => {
                for held in filter.held() {
                    self.accept(held, owner)?;
                }
                return self.accept(event, owner);
            }
        }
        self.duplicates = Some(filter);
        Ok(())
    }

    /// The stream is not online while rows are held, since they may be new ones that the owner lacks.
    fn doubt(&mut self) {
        if let ListenerState::Open { progress, .. } = &mut self.state {
            *progress = Progress::Undecided { give_up_at: None };
        }
    }

    #[inline(always)]
    pub(super) fn accept(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        let ListenerState::Open { known, transaction, .. } = &mut self.state else {
            return self.accept_early(event, owner);
        };
        match (event, *transaction) {
            (Event::Row(row), _) if row.table >= known.tables() => return Err(StreamError::UnknownTable(row.table)),
            (Event::Row(row), _) if known.covers(&row) => {}
            (Event::Row(_), Transaction::None) => self.wrap(event, owner),
            (Event::Row(_), _) => self.pass(event, owner),
            (Event::Commit, Transaction::None) => {}
            (Event::Commit, _) => self.commit(owner),
            (Event::Begin, _) => {
                self.end_transaction(owner);
                self.begin(Transaction::Stream, owner);
            }
            (Event::ClearDeleted(table, _), _) if table >= known.tables() => {
                return Err(StreamError::UnknownTable(table));
            }
            _ => self.accept_rare(event, owner),
        }
        Ok(())
    }

    /// An event that comes before OPEN, in a probe, or after the end.
    #[cold]
    fn accept_early(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        if let ListenerState::Closed { .. } | ListenerState::Leaving = self.state {
            return Ok(());
        }
        if self.state.next_strategy() == ResumeStrategy::Probe {
            return self.end_probe(event, owner);
        }
        match event {
            Event::Row(row) => return Err(StreamError::UnknownTable(row.table)),
            Event::ClearDeleted(table, _) => return Err(StreamError::UnknownTable(table)),
            Event::Life(..) | Event::State(_) => {
                self.reset_if_due(owner);
                self.accept_rare(event, owner);
            }
            // They mean nothing before the scheme is known.
            Event::Begin | Event::Commit | Event::Online => {}
        }
        Ok(())
    }

    /// A probe's first event tells whether the saved position is worth another try.
    fn end_probe(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        match event {
            Event::State(_) => return Ok(()),
            Event::Life(life, _) if Some(life) == self.position.life() => {
                self.state = ListenerState::Leaving;
                return Ok(());
            }
            // A new life says by itself what becomes of the rows.
            Event::Life(..) => {}
            _ => self.reset(owner),
        }
        self.state = match self.state {
            ListenerState::Probing => {
                ListenerState::open(self.position.revisions(), Overlap::None, Progress::CatchingUp)
            }
            _ => ListenerState::Opening { strategy: ResumeStrategy::Saved, overlap: Overlap::None },
        };
        self.accept(event, owner)
    }

    #[cold]
    fn accept_rare(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        match event {
            Event::Life(life, _) if Some(life) == self.position.life() => return,
            Event::Life(..) if !self.can_resume() && self.has_book() => {
                self.end_transaction(owner);
                self.pass(event, owner);
                // A book's snapshot comes only at an opening.
                self.state = ListenerState::Leaving;
                return;
            }
            Event::Life(..) => self.end_transaction(owner),
            Event::State(_) if !self.can_resume() => return,
            Event::State(state) => {
                self.end_transaction(owner);
                if Some(state) == self.position.state() {
                    return;
                }
            }
            Event::Online if self.state.transaction() == Transaction::Synthetic => self.commit(owner),
            _ => {}
        }
        if let ListenerState::Open { known, progress, .. } = &mut self.state {
            known.expire(&event);
            *progress = progress.after(&event);
        }
        self.pass(event, owner);
    }

    /// Whether an order book's opening has brought any of its snapshot.
    fn has_book(&self) -> bool {
        let has_committed = self.position.revisions().iter().any(|(_, revision)| revision != 0);
        self.is_online() || has_committed || self.state.transaction() == Transaction::Synthetic
    }

    #[inline(always)]
    fn pass(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        self.position.apply(&event);
        owner(Change::Event(event));
    }

    /// Puts a row that came outside any transaction in one. A snapshot's rows count only together, and a later one at once.
    fn wrap(&mut self, row: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        self.begin(Transaction::Synthetic, owner);
        self.pass(row, owner);
        if self.is_online() {
            self.commit(owner);
        }
    }

    #[inline]
    fn begin(&mut self, transaction: Transaction, owner: &mut impl FnMut(Change<'_>)) {
        self.state.set_transaction(transaction);
        self.pass(Event::Begin, owner);
    }

    #[inline]
    fn commit(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.state.set_transaction(Transaction::None);
        self.pass(Event::Commit, owner);
    }

    #[inline]
    fn end_transaction(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        match self.state.transaction() {
            Transaction::None => {}
            Transaction::Stream => self.abort(owner),
            Transaction::Synthetic => self.commit(owner),
        }
    }

    #[cold]
    pub(super) fn abort(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        if self.state.transaction() != Transaction::None {
            self.state.set_transaction(Transaction::None);
            self.position.abort();
            owner(Change::Abort);
        }
    }

    pub(super) fn reset_if_due(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        if let ListenerState::Opening { overlap: Overlap::ResetDue, .. } = self.state {
            self.state = ListenerState::Opening { strategy: ResumeStrategy::Saved, overlap: Overlap::None };
            self.reset(owner);
        }
    }

    fn reset(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        for table in 0..self.position.revisions().tables() {
            self.position.apply(&Event::ClearDeleted(table, RESTART));
        }
        owner(Change::Reset);
    }
}
