//! A feed, played to one listener.

mod online;
mod script;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::Action;
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::stream::{Event, Mode, Revisions};

use self::script::ScriptCursor;
pub use self::script::warn_of_skipped;
use super::kind::{Buffers, Step};
use crate::abi::states::CloseCause;
use crate::error::FeedError;
use crate::exchange::Context;
use crate::feeds::position::FeedPosition;
use crate::feeds::projection::Projection;
use crate::feeds::resume;
use crate::feeds::stream_log::LogCursor;
use crate::feeds::view::View;
use crate::schedule::{Due, UNDATED};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The program has not had the ONLINE of this life. Whether the feed has one is looked up only for pacing.
    Snapshot {
        is_marked: Option<bool>,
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
    mode: Mode,
    phase: Phase,
    pub position: FeedPosition,
    /// The entries up to the last commit.
    settled: u64,
    /// So many entries were in the past when it opened, and come before its ONLINE.
    past_entries: u64,
    known: Revisions,
    last_time: i64,
}

impl Replay {
    /// It starts live, with no ONLINE. The cursor stands at `position`. Rows up to the `known` revisions are left out.
    pub fn new(
        cursor: LogCursor,
        position: FeedPosition,
        known: &BTreeMap<String, i64>,
        view: Arc<View>,
        mode: Mode,
    ) -> Result<Self, FeedError> {
        let server = position.server.as_ref().ok_or_else(|| FeedError("the recording has no scheme yet".into()))?;
        let (client, projections) = view.of(server)?;
        let mut known = Revisions::from_names(known);
        known.set_tables(server.tables().map(Table::name));
        Ok(Self {
            script: ScriptCursor::new(&cursor.log, position.entries),
            settled: position.entries,
            past_entries: 0,
            phase: Phase::Live,
            last_time: i64::MIN,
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
    pub fn catch_up(&mut self, context: &Context<'_>) -> Result<(), FeedError> {
        self.phase = Phase::Snapshot { is_marked: None };
        let by_time = online::past_entries(&mut self.cursor, &self.position, &self.script, context)?;
        self.past_entries = by_time.max(self.script.missed_entries(&self.cursor.log, context.exchange));
        Ok(())
    }

    pub fn state(&self) -> String {
        resume::state(self.position.life(), self.settled, &self.known)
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
            Phase::Snapshot { is_marked } if time == UNDATED || is_marked != Some(false) => Due::Snapshot(time),
            _ if time != UNDATED && time < self.last_time => Due::Rewound(time),
            Phase::Snapshot { .. } => Due::Unmarked(time),
            Phase::Live => Due::At(time),
        }
    }

    #[inline]
    pub fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        if self.is_at_snapshots_end() {
            return Ok(Due::Now);
        }
        if let Phase::Snapshot { is_marked: is_marked @ None } = &mut self.phase
            && context.clock.is_paced()
        {
            *is_marked =
                Some(self.position.is_past_snapshot || online::is_marked(&mut self.cursor, self.position.life())?);
        }
        if let Some(step) = self.script.pending(&self.cursor.log, self.position.entries, context.exchange) {
            return Ok(if let Action::Wait(..) = step.action { Due::Waiting(step.time) } else { self.at(step.time) });
        }
        Ok(match self.next_place(context)? {
            Next::Entry(time) => self.at(time),
            _ if self.phase != Phase::Live => Due::Now,
            Next::Stop(stop) if context.clock.time() < Some(stop) => Due::At(stop),
            Next::Stop(_) | Next::End => {
                context.exchange.memory.has_reached_an_end = true;
                Due::Never
            }
        })
    }

    #[inline]
    fn next_place(&mut self, context: &Context<'_>) -> Result<Next, FeedError> {
        Ok(match (self.cursor.next_time()?, context.exchange.stop) {
            (None, _) => Next::End,
            (Some(time), Some(stop)) if time >= stop && !self.position.in_transaction => Next::Stop(stop),
            (Some(time), _) => Next::Entry(time),
        })
    }

    #[inline]
    pub fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        if self.is_at_snapshots_end() {
            return Ok(match std::mem::replace(&mut self.phase, Phase::Live) {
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
                return Ok(if client == self.client { Step::Skip } else { Step::Close(CloseCause::Failure) });
            }
        };
        self.known.expire(event);
        Ok(match *event {
            Event::Life(new, flags) => {
                if new != life {
                    self.phase = Phase::Snapshot { is_marked: None };
                }
                buffers.deliver(Message::Stream(Event::Life(new, flags)))
            }
            _ if self.mode == Mode::Online && self.phase != Phase::Live => Step::Skip,
            Event::Row(ref row) if self.known.covers(row) => Step::Skip,
            Event::Row(ref row) => {
                self.projections[row.table].as_ref().map_or(Step::Skip, |own| buffers.deliver_row(row, own))
            }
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
