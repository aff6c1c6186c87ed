//! Follows one stream across its openings, so that no committed row is lost or doubled.

use std::time::{Duration, Instant};

use schemetool_runtime::cgate::reason;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position, RESTART, Resume, Revisions};

/// Whether ONLINE comes again in a new life is unconfirmed. After this long, reopening gets one.
const LONGEST_WAIT_FOR_ONLINE: Duration = Duration::from_secs(10);

/// What the tracker's owner is to do. Every row is inside a transaction, and its table is in the scheme.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// Apply it. A life number is a new one.
    Event(Event<'a>),
    /// Forget the open transaction, which will come again.
    Abort,
    /// Forget every row, since the stream cannot resume.
    Reset,
}

/// The library shows a refused position and a stream that is not served in the same way. So a
/// position is given up only once the stream has opened without it.
#[derive(Clone, Copy, PartialEq)]
enum ResumeStrategy {
    Saved,
    /// With no position, to learn the stream's life.
    Probe,
    /// The life is the saved one, so the stream may only have been away.
    SavedAgain,
    Revisions,
    Anew,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Closed,
    Opening,
    Open,
    /// What still comes of this opening is ignored.
    Leaving,
}

/// Where a stream stands, and how to open it next.
pub struct ResumeTracker {
    mode: Mode,
    position: Position,
    /// Whether `rev.TABLE=N` sends N again is unconfirmed, so rows up to these are left out.
    known: Revisions,
    tables: usize,
    can_resume: bool,
    strategy: ResumeStrategy,
    phase: Phase,
    was_refused: bool,
    is_cut_short: bool,
    must_reset: bool,
    is_position_lost: bool,
    is_online: bool,
    /// Whether the open transaction is our own, around rows that came outside any.
    is_wrapping: bool,
    new_life_since: Option<Instant>,
}

impl ResumeTracker {
    /// For the listener at `url`, which has come as far as `position`.
    pub fn new(url: &str, mode: Mode, position: Position) -> Self {
        Self {
            mode,
            position,
            known: Revisions::default(),
            tables: 0,
            can_resume: Url::parse(url).is_none_or(|url| url.kind != "p2ordbook"),
            strategy: ResumeStrategy::Saved,
            phase: Phase::Closed,
            was_refused: false,
            is_cut_short: false,
            must_reset: false,
            is_position_lost: false,
            is_online: false,
            is_wrapping: false,
            new_life_since: None,
        }
    }

    /// As of the last commit.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// An order book cannot, and takes no `mode` either.
    pub fn can_resume(&self) -> bool {
        self.can_resume
    }

    /// Whether the listener is open.
    pub fn is_open(&self) -> bool {
        self.phase == Phase::Open
    }

    /// Whether it is, and has had its snapshot.
    pub fn is_online(&self) -> bool {
        self.is_open() && self.is_online
    }

    /// Whether only a snapshot was asked for, and it is whole.
    pub fn is_done(&self) -> bool {
        self.mode == Mode::Snapshot && self.is_online
    }

    /// Whether to close the listener and open it again.
    pub fn must_reopen(&self) -> bool {
        self.phase == Phase::Leaving
            || self.new_life_since.is_some_and(|since| since.elapsed() > LONGEST_WAIT_FOR_ONLINE)
    }

    /// The next opening starts anew, with a reset.
    pub fn give_up_position(&mut self) {
        self.is_position_lost = true;
        self.strategy = ResumeStrategy::Saved;
    }

    /// Where the next opening starts.
    pub fn resume(&self) -> Resume {
        match self.strategy {
            _ if self.is_position_lost => Resume::Anew,
            ResumeStrategy::Saved | ResumeStrategy::SavedAgain if self.can_resume => self.position.resume(),
            ResumeStrategy::Revisions => self.position.resume_by_revisions(),
            _ => Resume::Anew,
        }
    }

    /// Starts an opening, and gives its settings.
    pub fn open(&mut self) -> String {
        let resume = self.resume();
        self.phase = Phase::Opening;
        self.is_online = false;
        self.is_cut_short = false;
        self.must_reset = !self.can_resume || self.is_position_lost || self.strategy == ResumeStrategy::Anew;
        let may_repeat =
            !self.must_reset && self.strategy != ResumeStrategy::Probe && !matches!(resume, Resume::State(_));
        self.known = if may_repeat { self.position.revisions().clone() } else { Revisions::default() };
        self.tables = 0;
        if self.can_resume { resume.to_settings(self.mode) } else { String::new() }
    }

    /// OPEN has come, with these tables. False if this opening is to be ignored.
    pub fn opened<'t>(
        &mut self,
        tables: impl Iterator<Item = &'t str> + Clone,
        owner: &mut impl FnMut(Change<'_>),
    ) -> bool {
        if self.phase == Phase::Leaving {
            return false;
        }
        self.abort(owner);
        self.reset_if_due(owner);
        self.phase = Phase::Open;
        self.tables = tables.clone().count();
        self.known.set_tables(tables.clone());
        self.position.set_tables(tables);
        if self.strategy != ResumeStrategy::Probe {
            self.strategy = ResumeStrategy::Saved;
        }
        true
    }

    /// CLOSE has come, with this reason.
    pub fn closed(&mut self, why: u32, owner: &mut impl FnMut(Change<'_>)) {
        if self.mode == Mode::Snapshot && self.is_open() && !self.is_online {
            self.is_cut_short = why == reason::DONE;
            // Whether ONLINE comes ahead of this is unconfirmed.
            if why == reason::SNAPSHOT_DONE {
                self.rare_event(Event::Online, owner);
            }
        }
        self.end_opening(owner);
    }

    fn end_opening(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.abort(owner);
        self.new_life_since = None;
        if self.phase == Phase::Open {
            self.phase = Phase::Closed;
        }
    }

    /// The opening has failed or ended.
    pub fn down(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.end_opening(owner);
        self.was_refused = std::mem::replace(&mut self.phase, Phase::Closed) == Phase::Opening;
    }

    /// That was the listener's own doing, not the connection's. The error is for a snapshot that it has cut short.
    pub fn failed(&mut self) -> Result<(), &'static str> {
        if std::mem::take(&mut self.was_refused) {
            self.strategy = match (self.strategy, self.resume()) {
                (_, Resume::Anew) => ResumeStrategy::Saved,
                (ResumeStrategy::Saved, _) => ResumeStrategy::Probe,
                (ResumeStrategy::SavedAgain, Resume::State(_)) if self.position.life().is_some() => {
                    ResumeStrategy::Revisions
                }
                _ => ResumeStrategy::Anew,
            };
        }
        if self.is_cut_short { Err("it closed, and the snapshot is unfinished") } else { Ok(()) }
    }

    /// The error is for an event that no stream may send.
    #[inline]
    pub fn event(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> Result<(), String> {
        if (self.phase != Phase::Open || self.strategy == ResumeStrategy::Probe) && !self.add(&event, owner) {
            return Ok(());
        }
        match event {
            Event::Row(row) if row.table >= self.tables => return Err(no_such_table(row.table)),
            Event::Row(row) if self.known.covers(&row) => {}
            Event::Row(_) if self.position.in_transaction() => self.pass(event, owner),
            Event::Row(_) => self.wrap(event, owner),
            Event::Commit if self.position.in_transaction() => self.commit(owner),
            Event::Commit => {}
            Event::Begin => {
                self.end_transaction(owner);
                self.pass(event, owner);
            }
            Event::ClearDeleted(table, _) if table >= self.tables => return Err(no_such_table(table)),
            _ => self.rare_event(event, owner),
        }
        Ok(())
    }

    /// Whether to take an event that comes before OPEN, or in a probe.
    #[cold]
    fn add(&mut self, event: &Event<'_>, owner: &mut impl FnMut(Change<'_>)) -> bool {
        match (self.phase, self.strategy, *event) {
            (Phase::Closed | Phase::Leaving, ..) | (_, ResumeStrategy::Probe, Event::State(_)) => return false,
            (_, ResumeStrategy::Probe, Event::Life(life, _)) if Some(life) == self.position.life() => {
                self.strategy = ResumeStrategy::SavedAgain;
                self.phase = Phase::Leaving;
                return false;
            }
            (_, ResumeStrategy::Probe, _) => {
                self.strategy = ResumeStrategy::Saved;
                self.must_reset = !matches!(event, Event::Life(..));
            }
            _ => {}
        }
        self.reset_if_due(owner);
        true
    }

    #[cold]
    fn rare_event(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        match event {
            Event::Life(life, _) if Some(life) == self.position.life() => return,
            Event::Life(..) => {
                self.end_transaction(owner);
                if std::mem::take(&mut self.is_online) {
                    self.new_life_since = Some(Instant::now());
                }
            }
            Event::State(_) if !self.can_resume => return,
            Event::State(state) => {
                self.end_transaction(owner);
                if Some(state) == self.position.state() {
                    return;
                }
            }
            Event::Online => {
                if self.is_wrapping {
                    self.commit(owner);
                }
                self.is_online = true;
                self.new_life_since = None;
            }
            _ => {}
        }
        self.known.expire(&event);
        self.pass(event, owner);
    }

    #[inline(always)]
    fn pass(&mut self, event: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        self.position.apply(&event);
        owner(Change::Event(event));
    }

    /// A snapshot's rows count only together, and a later one at once.
    fn wrap(&mut self, row: Event<'_>, owner: &mut impl FnMut(Change<'_>)) {
        self.is_wrapping = true;
        self.pass(Event::Begin, owner);
        self.pass(row, owner);
        if self.is_online {
            self.commit(owner);
        }
    }

    #[inline]
    fn commit(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.is_wrapping = false;
        self.pass(Event::Commit, owner);
    }

    #[inline]
    fn end_transaction(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        if self.is_wrapping { self.commit(owner) } else { self.abort(owner) }
    }

    #[inline]
    fn abort(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        self.is_wrapping = false;
        if self.position.in_transaction() {
            self.position.abort();
            owner(Change::Abort);
        }
    }

    fn reset_if_due(&mut self, owner: &mut impl FnMut(Change<'_>)) {
        if std::mem::take(&mut self.must_reset) {
            self.is_position_lost = false;
            (0..self.position.revisions().tables())
                .for_each(|table| self.position.apply(&Event::ClearDeleted(table, RESTART)));
            owner(Change::Reset);
        }
    }
}

#[cold]
fn no_such_table(index: usize) -> String {
    format!("the stream sent something for table {index}, which its scheme does not have")
}
