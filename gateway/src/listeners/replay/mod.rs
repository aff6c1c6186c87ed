//! A feed, played to one listener.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::{Action, ScriptStep};
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::stream::{Event, Mode, Revisions};

use crate::abi::states::CloseCause;
use crate::error::FeedError;
use crate::exchange::Context;
use crate::feeds::position::FeedPosition;
use crate::feeds::projection::Projection;
use crate::feeds::resume;
use crate::feeds::stream_log::LogCursor;
use crate::feeds::view::View;
use crate::listeners::kind::{Buffers, Step};
use crate::schedule::{Due, UNDATED};

pub struct Replay {
    cursor: LogCursor,
    view: Arc<View>,
    /// The scheme that the program sees.
    pub client: Scheme,
    projections: Vec<Option<Projection>>,
    mode: Mode,
    /// Whether the program has had the ONLINE of this life.
    pub is_online: bool,
    pub position: FeedPosition,
    /// The entries up to the last commit.
    settled: u64,
    known: Revisions,
    next_step: usize,
    last_time: i64,
    /// Whether this life has an ONLINE to come, once that has been looked up.
    is_snapshot_marked: Option<bool>,
}

impl Replay {
    /// The cursor stands at `position`. Rows up to the `known` revisions are left out.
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
            next_step: cursor.log.script().partition_point(|script_step| script_step.after < position.entries),
            settled: position.entries,
            is_online: false,
            last_time: i64::MIN,
            cursor,
            view,
            is_snapshot_marked: None,
            client,
            projections,
            mode,
            position,
            known,
        })
    }

    pub fn state(&self) -> String {
        resume::state(self.position.life(), self.settled, &self.known)
    }

    #[inline]
    fn script_step(&self) -> Option<&ScriptStep> {
        self.cursor.log.script().get(self.next_step).filter(|script_step| script_step.after <= self.position.entries)
    }

    /// Whether ONLINE comes next, or the close that follows it.
    #[inline]
    fn is_at_snapshots_end(&self) -> bool {
        if self.is_online { self.mode == Mode::Snapshot } else { self.position.is_past_snapshot }
    }

    #[inline]
    fn at(&self, time: i64) -> Due {
        match time {
            _ if !self.is_online && (time == UNDATED || self.is_snapshot_marked != Some(false)) => Due::Snapshot(time),
            _ if time != UNDATED && time < self.last_time => Due::Rewound(time),
            _ if !self.is_online => Due::Unmarked(time),
            _ => Due::At(time),
        }
    }

    /// Reads ahead to this life's ONLINE or to its end, and comes back.
    #[cold]
    fn find_online(&mut self) -> Result<bool, FeedError> {
        let cursor = &mut self.cursor;
        let is_found = loop {
            // Damage is reported when the replay itself gets there.
            match cursor.next_entry().unwrap_or(None) {
                Some((_, Entry::Event(Event::Online))) => break true,
                Some((_, Entry::Event(Event::Life(life, _)))) if life != self.position.life() => break false,
                Some(_) => {}
                None => break false,
            }
        };
        FeedPosition::seek(cursor, |at| at.entries >= self.position.entries, |_| ())?;
        Ok(is_found)
    }

    #[inline]
    pub fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        if self.is_at_snapshots_end() {
            return Ok(Due::Now);
        }
        if context.clock.is_paced() && !self.is_online && self.is_snapshot_marked.is_none() {
            self.is_snapshot_marked = Some(self.find_online()?);
        }
        while let Some(script_step) = self.script_step() {
            match &script_step.action {
                Action::Wait(request, posts) if context.exchange.memory.posts(request) < *posts => {
                    return Ok(Due::Waiting(script_step.time));
                }
                Action::Drop
                    if !context.exchange.memory.drops.contains(&(self.cursor.log.name.clone(), self.next_step)) =>
                {
                    return Ok(self.at(script_step.time));
                }
                _ => self.next_step += 1,
            }
        }
        Ok(match self.cursor.next_time()? {
            Some(time) => self.at(time),
            None => {
                context.exchange.memory.has_reached_an_end = true;
                if self.is_online { Due::Never } else { Due::Now }
            }
        })
    }

    #[inline]
    pub fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        if self.is_at_snapshots_end() {
            return Ok(match std::mem::replace(&mut self.is_online, true) {
                false => buffers.deliver(Message::Stream(Event::Online)),
                true => Step::Close(CloseCause::SnapshotDone),
            });
        } else if self.script_step().is_some() {
            let is_first = context.exchange.memory.drops.insert((self.cursor.log.name.clone(), self.next_step));
            return Ok(if is_first { Step::Break } else { Step::Skip });
        }
        let Some((time, entry)) = &self.cursor.next_entry()? else {
            self.position.is_past_snapshot = true;
            return Ok(Step::Skip);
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
                self.is_online &= new == life;
                self.is_snapshot_marked = None;
                buffers.deliver(Message::Stream(Event::Life(new, flags)))
            }
            _ if self.mode == Mode::Online && !self.is_online => Step::Skip,
            Event::Row(ref row) if self.known.covers(row) => Step::Skip,
            Event::Row(ref row) => {
                self.projections[row.table].as_ref().map_or(Step::Skip, |own| buffers.deliver_row(row, own))
            }
            Event::ClearDeleted(table, rev) => match &self.projections[table] {
                Some(own) => buffers.deliver(Message::Stream(Event::ClearDeleted(own.index, rev))),
                None => Step::Skip,
            },
            Event::Begin => Step::Begin,
            Event::Commit => Step::Commit,
            Event::Online | Event::State(_) => Step::Skip,
        })
    }
}
