//! A feed, played to one listener.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::{Action, Cue};
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::stream::{Event, Mode, Revisions};

use crate::error::{Fault, lock};
use crate::exchange::memory::Memory;
use crate::feeds::catalog::Tape;
use crate::feeds::position::Progress;
use crate::feeds::projection::Projection;
use crate::feeds::resume;
use crate::feeds::view::View;
use crate::listeners::kind::{Buffers, Step};
use crate::objects::environment::Environment;
use crate::schedule::clock::Due;

pub struct Replay {
    tape: Tape,
    view: Arc<View>,
    memory: Arc<Memory>,
    /// The scheme that the program sees.
    pub client: Scheme,
    projections: Vec<Option<Projection>>,
    mode: Mode,
    /// Whether the program has had the ONLINE of this life.
    pub is_online: bool,
    pub progress: Progress,
    /// The entries up to the last commit.
    settled: u64,
    known: Revisions,
    next_cue: usize,
    last_time: i64,
    is_paced: bool,
    /// Whether this life has an ONLINE to come, once that has been looked up.
    is_snapshot_marked: Option<bool>,
}

impl Replay {
    /// The tape's reader stands at `progress`. Rows up to the `known` revisions are left out.
    pub fn new(
        tape: Tape,
        progress: Progress,
        known: &BTreeMap<String, i64>,
        view: Arc<View>,
        mode: Mode,
        environment: &Environment,
    ) -> Result<Self, Fault> {
        let server = progress.server.as_ref().ok_or_else(|| Fault("the recording has no scheme yet".into()))?;
        let (client, projections) = view.of(server)?;
        let mut known = Revisions::from_names(known);
        known.set_tables(server.tables().map(Table::name));
        Ok(Self {
            next_cue: tape.cues.partition_point(|cue| cue.after < progress.entries),
            settled: progress.entries,
            is_online: false,
            last_time: i64::MIN,
            tape,
            view,
            memory: Arc::clone(&environment.memory),
            is_paced: environment.speed.is_some(),
            is_snapshot_marked: None,
            client,
            projections,
            mode,
            progress,
            known,
        })
    }

    pub fn state(&self) -> String {
        resume::state(self.progress.life(), self.settled, &self.known)
    }

    #[inline]
    fn cue(&self) -> Option<&Cue> {
        self.tape.cues.get(self.next_cue).filter(|cue| cue.after <= self.progress.entries)
    }

    /// Whether ONLINE comes next, or the close that follows it.
    #[inline]
    fn is_at_snapshots_end(&self) -> bool {
        if self.is_online { self.mode == Mode::Snapshot } else { self.progress.is_past_snapshot }
    }

    #[inline]
    fn at(&self, time: i64) -> Due {
        match time {
            _ if !self.is_online && (time == 0 || self.is_snapshot_marked != Some(false)) => Due::Snapshot(time),
            _ if time != 0 && time < self.last_time => Due::Back(time),
            _ if !self.is_online => Due::Unmarked(time),
            _ => Due::At(time),
        }
    }

    /// Reads ahead to this life's ONLINE or to its end, and comes back.
    #[cold]
    fn find_online(&mut self) -> Result<bool, Fault> {
        let reader = &mut self.tape.reader;
        let is_found = loop {
            // Damage is reported when the replay itself gets there.
            match reader.next_entry().unwrap_or(None) {
                Some((_, Entry::Event(Event::Online))) => break true,
                Some((_, Entry::Event(Event::Life(life, _)))) if life != self.progress.life() => break false,
                Some(_) => {}
                None => break false,
            }
        };
        Progress::seek(reader, |at| at.entries >= self.progress.entries, |_| ())?;
        Ok(is_found)
    }

    #[inline]
    pub fn due(&mut self) -> Result<Due, Fault> {
        if self.is_at_snapshots_end() {
            return Ok(Due::Now);
        }
        if self.is_paced && !self.is_online && self.is_snapshot_marked.is_none() {
            self.is_snapshot_marked = Some(self.find_online()?);
        }
        while let Some(cue) = self.cue() {
            match &cue.action {
                Action::Wait(request, posts) if self.memory.posts(request) < *posts => return Ok(Due::Held(cue.time)),
                Action::Drop if !lock(&self.memory.drops).contains(&(self.tape.name.clone(), self.next_cue)) => {
                    return Ok(self.at(cue.time));
                }
                _ => self.next_cue += 1,
            }
        }
        Ok(match self.tape.reader.next_time()? {
            Some(time) => self.at(time),
            None => {
                self.memory.has_reached_an_end.store(true, Ordering::Relaxed);
                if self.is_online { Due::Never } else { Due::Now }
            }
        })
    }

    #[inline]
    pub fn step(&mut self, buffers: &mut Buffers) -> Result<Step, Fault> {
        if self.is_at_snapshots_end() {
            return Ok(match std::mem::replace(&mut self.is_online, true) {
                false => buffers.deliver(Message::Stream(Event::Online)),
                true => Step::Close(reason::SNAPSHOT_DONE),
            });
        } else if self.cue().is_some() {
            let is_first = lock(&self.memory.drops).insert((self.tape.name.clone(), self.next_cue));
            return Ok(if is_first { Step::Break } else { Step::Skip });
        }
        let next = self.tape.reader.next_entry();
        let Some((time, entry)) = next.as_ref().map_err(|error| Fault::from(error.clone()))? else {
            self.progress.is_past_snapshot = true;
            return Ok(Step::Skip);
        };
        let life = self.progress.life();
        self.progress.pass(entry);
        if *time != 0 {
            self.last_time = *time;
        }
        if !self.progress.in_transaction {
            self.settled = self.progress.entries;
        }
        let event = match entry {
            Entry::Event(event) => event,
            // A program learns of another scheme only by opening again.
            Entry::Scheme(server) => {
                let (client, projections) = self.view.of(server)?;
                self.projections = projections;
                self.known.set_tables(server.tables().map(Table::name));
                return Ok(if client == self.client { Step::Skip } else { Step::Close(reason::ERROR) });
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
            Event::Row(ref row) => self.projections[row.table].as_ref().map_or(Step::Skip, |own| own.row(row, buffers)),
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
