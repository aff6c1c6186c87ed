//! A feed, played to one listener.

mod by_table;
mod online;
mod script;
mod varied;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::Action;
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::stream::{Event, Mode, Revisions};

use self::by_table::ByTable;
use self::script::ScriptCursor;
pub use self::script::warn_of_skipped;
use super::kind::{Buffers, Step};
use crate::abi::states::CloseCause;
use crate::error::FeedError;
use crate::exchange::Context;
use crate::exchange::variation::Random;
use crate::feeds::position::FeedPosition;
use crate::feeds::projection::Projection;
use crate::feeds::resume;
use crate::feeds::stream_log::LogCursor;
use crate::feeds::view::View;
use crate::schedule::{Due, UNDATED};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The program has not had the ONLINE of this life.
    Snapshot {
        /// Whether the feed has one. That is looked up only for pacing.
        is_marked: Option<bool>,
        /// Whether a seed has chosen to send none.
        is_silent: bool,
    },
    Live,
}

/// What is ahead of the cursor.
enum Next {
    /// An entry of this time.
    Entry(i64),
    /// Only entries from the run's stop on.
    Stop(i64),
    End,
}

pub struct Replay {
    cursor: LogCursor,
    script: ScriptCursor,
    view: Arc<View>,
    /// The scheme that the program sees.
    pub client: Scheme,
    projections: Vec<Option<Projection>>,
    /// The index at which the program sees the first of its tables.
    first_index: usize,
    mode: Mode,
    phase: Phase,
    pub position: FeedPosition,
    /// The entries up to the last commit.
    settled: u64,
    /// So many entries were in the past when it opened, and come before its ONLINE.
    past_entries: u64,
    known: Revisions,
    last_time: i64,
    /// Whether it goes down where its recorder did. Only in virtual time, since releases played on there.
    plays_recorded_breaks: bool,
    /// With a seed, its choices for this opening.
    random: Option<Random>,
    /// What is being sent out of the log's order.
    by_table: Option<Box<ByTable>>,
}

impl Replay {
    /// It starts live, with no ONLINE. The cursor stands at `position`. Rows up to the `known` revisions are left out.
    pub fn new(
        cursor: LogCursor,
        position: FeedPosition,
        known: &BTreeMap<String, i64>,
        view: Arc<View>,
        mode: Mode,
        context: &mut Context<'_>,
    ) -> Result<Self, FeedError> {
        let server = position.server.as_ref().ok_or_else(|| FeedError("the recording has no scheme yet".into()))?;
        let (client, projections) = view.of(server)?;
        let mut known = Revisions::from_names(known);
        known.set_tables(server.tables().map(Table::name));
        Ok(Self {
            script: ScriptCursor::new(&cursor.log, position.entries),
            settled: position.entries,
            past_entries: 0,
            first_index: 0,
            phase: Phase::Live,
            last_time: i64::MIN,
            plays_recorded_breaks: false,
            random: context.exchange.variation.as_mut().map(|variation| variation.for_opening(&cursor.log.name)),
            by_table: None,
            cursor,
            view,
            client,
            projections,
            mode,
            position,
            known,
        })
    }

    /// Has it start with the rest of the feed's snapshot and all that is past, and then ONLINE.
    pub fn catch_up(&mut self, is_by_revisions: bool, context: &Context<'_>) -> Result<(), FeedError> {
        self.phase = Phase::Snapshot { is_marked: None, is_silent: false };
        let by_time = online::past_entries(&mut self.cursor, &self.position, &self.script, context)?;
        let recorded = context.exchange.memory.recorded_breaks.get(&self.cursor.log.name).copied().unwrap_or(0);
        self.plays_recorded_breaks = context.clock.is_virtual();
        self.past_entries = by_time.max(recorded).max(self.script.missed_entries(&self.cursor.log, context.exchange));
        let random = self.random.as_mut().filter(|_| self.mode != Mode::Online);
        self.by_table =
            varied::resend(&mut self.cursor, &self.position, &mut self.known, random, is_by_revisions)?.map(Box::new);
        Ok(())
    }

    /// The program's tables are counted in this scheme, which has them all in the same order.
    pub fn renumber_tables(&mut self, joint: &Scheme) {
        let first = self.client.table_at(0).and_then(|table| joint.table(table.name()));
        self.first_index = first.map_or(0, Table::index);
        self.renumber_projections();
    }

    fn renumber_projections(&mut self) {
        for projection in self.projections.iter_mut().flatten() {
            projection.index += self.first_index;
        }
    }

    pub fn is_simulated(&self) -> bool {
        self.cursor.log.is_simulated()
    }

    pub fn describe_wait(&self) -> Option<String> {
        self.script.describe_wait(&self.cursor.log)
    }

    pub fn state(&self) -> String {
        resume::state(
            self.position.life(),
            self.settled,
            self.by_table.as_ref().map_or(&self.known, |part| &part.committed),
        )
    }

    /// Whether ONLINE comes next, or the close that follows it.
    #[inline]
    fn is_at_snapshots_end(&self) -> bool {
        match self.phase {
            Phase::Snapshot { .. } => self.position.is_past_snapshot && self.position.entries >= self.past_entries,
            Phase::Live => self.mode == Mode::Snapshot,
        }
    }

    #[inline]
    fn at(&self, time: i64) -> Due {
        match self.phase {
            Phase::Snapshot { is_marked, .. } if time == UNDATED || is_marked != Some(false) => Due::Snapshot(time),
            _ if time != UNDATED && time < self.last_time => Due::Rewound(time),
            Phase::Snapshot { .. } => Due::Unmarked(time),
            Phase::Live => Due::At(time),
        }
    }

    /// It is asked after every message, so a stream that is simply live takes a short way.
    #[inline(always)]
    pub fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        if self.phase == Phase::Live
            && self.mode != Mode::Snapshot
            && self.by_table.is_none()
            && self.cursor.log.script().is_empty()
        {
            match self.cursor.next_time()? {
                Some(time) if context.exchange.stop.is_none_or(|stop| time < stop) => return Ok(self.at(time)),
                Some(_) => {}
                None => {
                    context.exchange.memory.has_reached_an_end = true;
                    return Ok(Due::Never);
                }
            }
        }
        self.due_in_any_phase(context)
    }

    #[inline(never)]
    fn due_in_any_phase(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        if let Some(by_table) = &self.by_table {
            return Ok(Due::Snapshot(by_table.part.time));
        }
        if self.is_at_snapshots_end() {
            return Ok(Due::Now);
        }
        if let Phase::Snapshot { is_marked: is_marked @ None, .. } = &mut self.phase
            && context.clock.is_paced()
        {
            *is_marked =
                Some(self.position.is_past_snapshot || online::is_marked(&mut self.cursor, self.position.life())?);
        }
        if let Some(step) = self.script.pending(&self.cursor.log, self.position.entries, context.exchange) {
            let Action::Wait(..) = step.action else { return Ok(self.at(step.time)) };
            self.script.check_wait(&self.cursor.log, context.exchange);
            return Ok(Due::Waiting(step.time));
        }
        if self.random.is_some() && self.start_by_table(context)? {
            return self.due_in_any_phase(context);
        }
        Ok(match self.next_place(context)? {
            Next::Entry(time) => self.at(time),
            // Up to its stop a backtest is as the whole one, in which this stream is not online yet.
            Next::Stop(_) if self.phase != Phase::Live && context.clock.is_virtual() => Due::Never,
            _ if self.phase != Phase::Live => Due::Now,
            Next::Stop(stop) if context.clock.time() < Some(stop) => Due::At(stop),
            Next::Stop(_) | Next::End => {
                context.exchange.memory.has_reached_an_end = true;
                Due::Never
            }
        })
    }

    /// Whether what comes next is a part of a snapshot that can be sent table by table.
    #[cold]
    fn start_by_table(&mut self, context: &Context<'_>) -> Result<bool, FeedError> {
        let (Phase::Snapshot { is_marked: None | Some(true), .. }, Some(random)) = (self.phase, &mut self.random)
        else {
            return Ok(false);
        };
        if self.mode == Mode::Online || self.position.in_transaction {
            return Ok(false);
        }
        let next_step = self.script.next_step(&self.cursor.log).unwrap_or(u64::MAX);
        let must_end = |at: &FeedPosition, time| {
            let is_caught_up = at.is_past_snapshot && at.entries >= self.past_entries;
            is_caught_up || at.entries >= next_step || context.exchange.stop.is_some_and(|stop| time >= stop)
        };
        self.by_table =
            varied::snapshot(&mut self.cursor, &self.position, must_end, &self.known, random)?.map(Box::new);
        Ok(self.by_table.is_some())
    }

    #[cold]
    fn step_by_table(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        let Some(by_table) = &mut self.by_table else { return Ok(Step::Skip) };
        let step = by_table.step(&mut self.cursor, &self.known, &self.projections, buffers)?;
        if let Some(done) = self.by_table.take_if(|by_table| by_table.is_done()) {
            self.cursor.go_to(&done.part.end)?;
            self.position = done.part.end_position;
            self.settled = self.position.entries;
            context.clock.note_played(self.cursor.log.id, self.settled);
        }
        Ok(step)
    }

    #[inline(always)]
    fn next_place(&mut self, context: &Context<'_>) -> Result<Next, FeedError> {
        Ok(match (self.cursor.next_time()?, context.exchange.stop) {
            (None, _) => Next::End,
            (Some(time), Some(stop)) if time >= stop && !self.position.in_transaction => Next::Stop(stop),
            (Some(time), _) => Next::Entry(time),
        })
    }

    #[inline]
    pub fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        if self.by_table.is_some() {
            return self.step_by_table(buffers, context);
        }
        if self.is_at_snapshots_end() {
            return Ok(match std::mem::replace(&mut self.phase, Phase::Live) {
                Phase::Snapshot { is_silent: true, .. } => Step::Skip,
                Phase::Snapshot { .. } => {
                    context.exchange.note_online(&self.cursor.log.name);
                    buffers.deliver(Message::Stream(Event::Online))
                }
                Phase::Live => Step::Close(CloseCause::SnapshotDone),
            });
        }
        if self.script.pending(&self.cursor.log, self.position.entries, context.exchange).is_some() {
            self.script.drop_connection(&self.cursor.log, context);
            return Ok(Step::Break);
        }
        if context.exchange.stop.is_some() && matches!(self.next_place(context)?, Next::Stop(_)) {
            return Ok(self.end_snapshot(context));
        }
        if self.plays_recorded_breaks
            && self.phase == Phase::Live
            && !self.position.in_transaction
            && self.cursor.may_reopen_next()?
            && let Some(end) = online::end_of_recorded_break(&mut self.cursor, &self.position)?
        {
            context.exchange.memory.recorded_breaks.insert(self.cursor.log.name.clone(), end);
            return Ok(Step::Close(CloseCause::Failure));
        }
        self.next_entry(buffers, context)
    }

    /// Nothing more will come, so ONLINE is next.
    #[cold]
    fn end_snapshot(&mut self, context: &mut Context<'_>) -> Step {
        context.exchange.memory.has_reached_an_end = true;
        self.position.is_past_snapshot = true;
        self.past_entries = 0;
        Step::Skip
    }

    #[inline]
    fn next_entry(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        let log = self.cursor.log.id;
        let Some((time, entry)) = &self.cursor.next_entry()? else {
            return Ok(self.end_snapshot(context));
        };
        let life = self.position.life();
        self.position.pass(entry);
        if *time != UNDATED {
            self.last_time = *time;
        }
        if !self.position.in_transaction {
            self.settled = self.position.entries;
        }
        let event = match entry {
            Entry::Event(event) => event,
            // A program learns of another scheme only by opening again.
            Entry::Scheme(server) => {
                let (client, projections) = self.view.of(server)?;
                self.projections = projections;
                self.known.set_tables(server.tables().map(Table::name));
                self.renumber_projections();
                return Ok(if client == self.client { Step::Skip } else { Step::Close(CloseCause::Failure) });
            }
        };
        self.known.expire(event);
        Ok(match *event {
            Event::Life(new, flags) => {
                if new != life {
                    let is_silent = match self.phase {
                        Phase::Snapshot { is_silent, .. } => is_silent,
                        Phase::Live => self.random.as_mut().is_some_and(|random| random.one_in(2)),
                    };
                    self.phase = Phase::Snapshot { is_marked: None, is_silent };
                }
                buffers.deliver(Message::Stream(Event::Life(new, flags)))
            }
            _ if self.mode == Mode::Online && self.phase != Phase::Live => Step::Skip,
            Event::Row(ref row) if self.known.covers(row) => Step::Skip,
            Event::Row(ref row) => match &self.projections[row.table] {
                Some(own) => buffers.deliver_row(row, own),
                None => Step::Skip,
            },
            Event::ClearDeleted(table, rev) => match &self.projections[table] {
                Some(own) => buffers.deliver(Message::Stream(Event::ClearDeleted(own.index, rev))),
                None => Step::Skip,
            },
            Event::Begin => {
                context.clock.note_played(log, self.position.entries);
                Step::Begin
            }
            Event::Commit => Step::Commit,
            Event::Online | Event::State(_) => Step::Skip,
        })
    }
}
