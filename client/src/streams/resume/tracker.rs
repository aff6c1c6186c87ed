//! The tracker, and how it opens and closes its listener.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position, Resume};

use super::duplicates::{DuplicateFilter, StoredTail};
use super::state::{CloseCause, ListenerState, Overlap, Progress, Reopening, ResumeStrategy};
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
    pub(super) mode: Mode,
    reopening: Reopening,
    /// Whether its owner takes what follows ONLINE for live rows, as handlers do and a recorder does not.
    pub(super) has_handlers: bool,
    pub(super) position: Position,
    pub(super) state: ListenerState,
    /// While the opening may be repeating what was stored.
    pub(super) duplicates: Option<Box<DuplicateFilter>>,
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
}
