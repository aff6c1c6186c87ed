//! Follows one stream across its openings, so that no committed row is lost or doubled.
//!
//! It is a pure state machine: session events go in, and [`Change`]s come out. It calls no library and reads no clock.

pub mod duplicates;
mod state;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position, RESTART, Resume};

use self::duplicates::{DuplicateFilter, StoredTail, Verdict};
use self::state::{CloseCause, ListenerState, Overlap, Progress, Reopening, ResumeStrategy, Transaction};
use crate::error::{Error, StoreError};
use crate::event::SessionEvent;

/// Whether ONLINE comes again in a new life is unconfirmed. After this long, reopening gets one.
const LONGEST_WAIT_FOR_ONLINE: Duration = Duration::from_secs(10);

/// How long a stream that has caught up may leave it open whether its rows are repeats. Then it starts anew.
const LONGEST_DOUBT: Duration = Duration::from_secs(10);

/// What the tracker's owner is to do. Every row is inside a transaction, and its table is in the scheme.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// Apply it. A life number is a new one.
    Event(Event<'a>),
    /// Forget the open transaction, which will come again.
    Abort,
    /// Forget every row, since the stream cannot resume.
    Reset,
    /// The stream has opened, with this scheme.
    Opened(&'a Layout),
    /// An opening has ended or failed, or the stream is no longer known to be online. It may be said twice.
    Closed,
}

/// Why a stream cannot go on.
#[derive(Debug)]
pub enum StreamError {
    /// It sent something for the table with this index, which its scheme does not have.
    UnknownTable(usize),
    /// Only a snapshot was asked for, and the library gave up on it.
    CutShort,
    /// The session has stopped the listener.
    Stopped(Box<Error>),
    /// What was stored cannot be read.
    Store(Box<StoreError>),
}

impl fmt::Display for StreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownTable(index) => {
                write!(f, "the stream sent something for table {index}, which its scheme does not have")
            }
            Self::CutShort => f.write_str("it closed, and the snapshot is unfinished"),
            Self::Stopped(error) => error.fmt(f),
            Self::Store(error) => f.write_str(&error.message),
        }
    }
}

/// Where a stream stands, and how to open it next.
pub struct ResumeTracker {
    mode: Mode,
    reopening: Reopening,
    /// Whether its owner takes what follows ONLINE for live rows, as handlers do and a recorder does not.
    has_handlers: bool,
    position: Position,
    state: ListenerState,
    /// While the opening may be repeating what was stored.
    duplicates: Option<Box<DuplicateFilter>>,
}

impl ResumeTracker {
    /// For the listener at `url`, which has come as far as `position`.
    pub fn new(url: &str, mode: Mode, position: Position) -> Self {
        let is_order_book = Url::parse(url).is_some_and(|url| url.kind == "p2ordbook");
        Self {
            mode,
            reopening: if is_order_book { Reopening::Resets } else { Reopening::Resumes },
            has_handlers: false,
            position,
            state: ListenerState::Closed { next: ResumeStrategy::Saved, cause: CloseCause::Other },
            duplicates: None,
        }
    }

    /// For a subscription whose store ends at `position`.
    pub(crate) fn of_store(url: &str, mode: Mode, position: Position) -> Self {
        Self { has_handlers: true, ..Self::new(url, mode, position) }
    }

    /// For a listener that takes no snapshot, and nothing of what it missed in a break.
    pub(crate) fn online_only() -> Self {
        Self { reopening: Reopening::Skips, ..Self::new("", Mode::Online, Position::default()) }
    }

    /// As of the last commit.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// An order book cannot, and takes no `mode` either.
    pub fn can_resume(&self) -> bool {
        self.reopening != Reopening::Resets
    }

    /// Whether the listener is open.
    pub fn is_open(&self) -> bool {
        matches!(self.state, ListenerState::Open { .. } | ListenerState::Probing)
    }

    /// Whether it is, and has had its snapshot.
    pub fn is_online(&self) -> bool {
        matches!(self.state, ListenerState::Open { progress: Progress::Online, .. })
    }

    /// Whether only a snapshot was asked for, and it is whole.
    pub fn is_done(&self) -> bool {
        self.mode == Mode::Snapshot
            && (self.is_online() || matches!(self.state, ListenerState::Closed { cause: CloseCause::AfterOnline, .. }))
    }

    /// When to close the listener and open it again. The wait for a new life's ONLINE counts from
    /// the first call in that life, so that no event needs the time.
    pub fn reopen_at(&mut self, now: Instant) -> Option<Instant> {
        match &mut self.state {
            ListenerState::Leaving => Some(now),
            ListenerState::Open { progress: Progress::NewLife { reopen_at }, .. } => {
                Some(*reopen_at.get_or_insert(now + LONGEST_WAIT_FOR_ONLINE))
            }
            ListenerState::Open { progress, .. } => match progress {
                Progress::Undecided { give_up_at } => {
                    let deadline = *give_up_at.get_or_insert(now + LONGEST_DOUBT);
                    if now >= deadline {
                        *progress = Progress::GivenUp;
                    }
                    Some(deadline)
                }
                Progress::GivenUp => Some(now),
                _ => None,
            },
            _ => None,
        }
    }

    /// The next opening starts anew, with a reset. It is for a listener that is closed.
    pub fn give_up_position(&mut self) {
        self.state = ListenerState::Closed { next: ResumeStrategy::GivenUp, cause: CloseCause::Other };
    }

    /// Where an opening with this strategy starts.
    fn resume(&self, strategy: ResumeStrategy) -> Resume {
        match strategy {
            ResumeStrategy::Saved | ResumeStrategy::SavedAgain if self.reopening == Reopening::Resumes => {
                self.position.resume()
            }
            ResumeStrategy::Revisions => self.position.resume_by_revisions(),
            _ => Resume::Anew,
        }
    }

    /// Starts an opening, and gives its settings. If it resumes at a life and revisions, `stored_after`
    /// is asked for what the owner has stored after the first place that has them.
    pub fn open(
        &mut self,
        stored_after: impl FnOnce(Option<u32>, &BTreeMap<String, i64>) -> Option<StoredTail>,
    ) -> String {
        let strategy = self.state.next_strategy();
        let resume = self.resume(strategy);
        let overlap = match (strategy, &resume) {
            _ if !self.can_resume() => Overlap::ResetDue,
            (ResumeStrategy::Anew | ResumeStrategy::GivenUp, _) => Overlap::ResetDue,
            _ if self.reopening == Reopening::Skips => Overlap::None,
            (ResumeStrategy::Probe, _) | (_, Resume::State(_)) => Overlap::None,
            _ => Overlap::KnownRevisions,
        };
        self.state = ListenerState::Opening { strategy, overlap };
        self.duplicates = match &resume {
            Resume::Revisions(life, revisions) => {
                stored_after(*life, revisions).map(|tail| Box::new(DuplicateFilter::new(tail)))
            }
            _ => None,
        };
        if self.can_resume() { resume.to_settings(self.mode) } else { String::new() }
    }

    /// Takes whatever the session says of the listener.
    pub fn on_event(&mut self, event: SessionEvent<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        match event {
            SessionEvent::Message(_, Message::Stream(event)) => return self.on_stream_event(event, owner),
            SessionEvent::Opened(_, layout) => self.opened(&layout, owner),
            SessionEvent::Message(_, Message::Close(why)) => return self.closed(why, owner),
            SessionEvent::Down(..) => self.went_down(owner),
            SessionEvent::Failed(_) => return self.failed(),
            SessionEvent::Stopped(_, error) => return Err(StreamError::Stopped(error)),
            SessionEvent::Message(..) | SessionEvent::Link(_) => {}
        }
        Ok(())
    }

    /// The part of [`on_event`](Self::on_event) that rows take, for a caller that has told them apart already.
    #[inline]
    pub fn on_stream_event(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        if let Some(filter) = self.duplicates.take() {
            return self.filter_duplicate(filter, event, owner);
        }
        self.accept(event, owner)
    }

    fn opened(&mut self, layout: &Layout, owner: &mut impl FnMut(Change<'_>)) {
        if let ListenerState::Closed { .. } = self.state {
            // The library has opened it by itself.
            self.open(|_, _| None);
        }
        self.abort(owner);
        self.reset_if_due(owner);
        let (overlap, progress) = match self.state {
            ListenerState::Leaving => return,
            ListenerState::Opening { overlap, .. } => (overlap, Progress::CatchingUp),
            ListenerState::Open { progress, .. } => (Overlap::KnownRevisions, progress),
            ListenerState::Probing | ListenerState::Closed { .. } => (Overlap::None, Progress::CatchingUp),
        };
        self.position.set_tables(layout.tables.iter().map(|table| table.name.as_str()));
        self.state = match self.state.next_strategy() {
            ResumeStrategy::Probe => ListenerState::Probing,
            _ => ListenerState::open(self.position.revisions(), overlap, progress),
        };
        owner(Change::Opened(layout));
    }

    fn closed(&mut self, why: u32, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
        let awaits_snapshot = self.mode == Mode::Snapshot && self.is_open() && !self.is_online();
        if awaits_snapshot && why == reason::SNAPSHOT_DONE {
            // Whether ONLINE comes ahead of this is unconfirmed.
            self.on_stream_event(Event::Online, owner)?;
        }
        self.end_opening(awaits_snapshot && why == reason::DONE, owner);
        Ok(())
    }

    fn went_down(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.end_opening(false, owner);
        let cause = match self.state {
            ListenerState::Opening { .. } => CloseCause::Refused,
            ListenerState::Closed { cause: cause @ (CloseCause::CutShort | CloseCause::AfterOnline), .. } => cause,
            _ => CloseCause::Other,
        };
        self.state = ListenerState::Closed { next: self.state.next_strategy(), cause };
    }

    fn end_opening(&mut self, is_cut_short: bool, owner: &mut impl FnMut(Change<'_>)) {
        self.duplicates = None;
        self.abort(owner);
        if self.is_open() {
            let cause = match (is_cut_short, self.is_online()) {
                (true, _) => CloseCause::CutShort,
                (_, true) => CloseCause::AfterOnline,
                _ => CloseCause::Other,
            };
            self.state = ListenerState::Closed { next: self.state.next_strategy(), cause };
        }
        owner(Change::Closed);
    }

    /// Going down was the listener's own doing, not the connection's.
    fn failed(&mut self) -> Result<(), StreamError> {
        match self.state {
            ListenerState::Closed { cause: CloseCause::CutShort, .. } => return Err(StreamError::CutShort),
            ListenerState::Closed { next: refused, cause: CloseCause::Refused } => {
                let next = refused.after_refusal(&self.resume(refused), self.position.life());
                self.state = ListenerState::Closed { next, cause: CloseCause::Other };
            }
            _ => {}
        }
        Ok(())
    }

    #[cold]
    fn filter_duplicate(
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
    fn accept(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), StreamError> {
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
    fn abort(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        if self.state.transaction() != Transaction::None {
            self.state.set_transaction(Transaction::None);
            self.position.abort();
            owner(Change::Abort);
        }
    }

    fn reset_if_due(&mut self, owner: &mut impl FnMut(Change<'_>)) {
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
