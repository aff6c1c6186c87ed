//! A feed, played to one listener.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemetool_model::{Scheme, Table};
use schemetool_recording::file::{Entry, Reader};
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::reason;
use schemetool_runtime::stream::{Event, Mode, Revisions};

use super::resume::{self, FIRST_LIFE, Start};
use super::view::View;
use crate::descriptors::Descriptors;
use crate::outcome::Fault;
use crate::projection::Projection;
use crate::source::{Buffers, Farewell, Opening, Step};

/// What comes next. An opening goes through these in order.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    LifeNum,
    Open,
    Snapshot,
    Online,
}

/// How far the feed has been read.
#[derive(Default)]
struct Progress {
    events: u64,
    life: Option<u32>,
    server: Option<Arc<Scheme>>,
    is_past_snapshot: bool,
    in_transaction: bool,
}

impl Progress {
    /// Passes over `events` events, and on to the first scheme; or with `to_online`, past the snapshot.
    fn skip(reader: &mut Reader, events: u64, to_online: bool) -> Result<Self, Fault> {
        let mut progress = Self::default();
        while progress.events < events || progress.server.is_none() || (to_online && !progress.is_past_snapshot) {
            let Some((_, entry)) = reader.next_entry()? else { break };
            progress.pass(&entry);
        }
        Ok(progress)
    }

    #[inline]
    fn pass(&mut self, entry: &Entry<'_>) {
        self.events += 1;
        match entry {
            Entry::Scheme(scheme) => self.server = Some(Arc::clone(scheme)),
            Entry::Event(Event::Life(life, _)) => self.life = Some(*life),
            Entry::Event(Event::Online) => self.is_past_snapshot = true,
            Entry::Event(Event::Begin) => self.in_transaction = true,
            Entry::Event(Event::Commit) => self.in_transaction = false,
            Entry::Event(_) => {}
        }
    }

    fn life(&self) -> u32 {
        self.life.unwrap_or(FIRST_LIFE)
    }
}

pub struct Replay {
    view: Arc<View>,
    reader: Reader,
    descriptors: Arc<Descriptors>,
    client: Scheme,
    projections: Vec<Option<Projection>>,
    mode: Mode,
    phase: Phase,
    progress: Progress,
    /// The events up to the last commit.
    settled: u64,
    known: Revisions,
    speed: Option<f64>,
    /// A time in the feed, and when it was played.
    origin: Option<(i64, Instant)>,
}

impl Replay {
    pub fn new(
        mut reader: Reader,
        view: Arc<View>,
        mode: Mode,
        mut start: Start,
        speed: Option<f64>,
    ) -> Result<Self, Fault> {
        let mut progress = Progress::skip(&mut reader, start.events, false)?;
        if start.life.is_some_and(|life| life != progress.life()) {
            start = Start::default();
        } else if progress.events < start.events || progress.in_transaction {
            return Err(Fault("the feed has changed: `replstate` is no longer at one of its commits".into()));
        }
        if mode == Mode::Online || start.events == 0 {
            reader.rewind()?;
            progress = Progress::skip(&mut reader, start.events, mode == Mode::Online)?;
        }
        let server = progress.server.as_ref().ok_or_else(|| Fault("the recording has no scheme yet".into()))?;
        let (client, projections) = view.of(server)?;
        let mut known = Revisions::from_names(&start.revisions);
        known.set_tables(server.tables().map(Table::name));
        Ok(Self {
            descriptors: Arc::new(Descriptors::new(&client)),
            phase: if start.life == Some(progress.life()) { Phase::Open } else { Phase::LifeNum },
            settled: progress.events,
            origin: None,
            view,
            reader,
            client,
            projections,
            mode,
            progress,
            known,
            speed,
        })
    }

    fn enter(&mut self, phase: Phase, message: Message<'static>) -> Step<'static> {
        self.phase = phase;
        Step::Deliver(message)
    }

    /// When the next event is due, unless that is now.
    fn due(&mut self, speed: f64) -> Result<Option<Step<'static>>, Fault> {
        // Rows with no time are not paced.
        let Some(time) = self.reader.next_time()?.filter(|&time| time != 0) else { return Ok(None) };
        let &mut (first, started) = self.origin.get_or_insert_with(|| (time, Instant::now()));
        let delay = Duration::try_from_secs_f64(time.saturating_sub(first).max(0) as f64 / 1e9 / speed);
        let due = delay.ok().and_then(|delay| started.checked_add(delay));
        Ok(due.is_none_or(|due| due > Instant::now()).then_some(Step::Wait(due)))
    }

    /// Takes one entry from the feed.
    #[inline]
    fn play<'b>(&mut self, buffers: &'b mut Buffers) -> Result<Step<'b>, Fault> {
        if let Some(wait) = self.speed.map_or(Ok(None), |speed| self.due(speed))? {
            return Ok(wait);
        }
        let Some((_, entry)) = self.reader.next_entry()? else {
            self.progress.is_past_snapshot = true;
            return Ok(if self.phase == Phase::Online { Step::Wait(None) } else { Step::Skip });
        };
        self.progress.pass(&entry);
        if !self.progress.in_transaction {
            self.settled = self.progress.events;
        }
        let event = match entry {
            Entry::Event(event) => event,
            // A program learns of another scheme only by opening again.
            Entry::Scheme(server) => {
                let (client, projections) = self.view.of(&server)?;
                self.projections = projections;
                self.known.set_tables(server.tables().map(Table::name));
                return Ok(if client == self.client { Step::Skip } else { Step::Close(reason::ERROR) });
            }
        };
        self.known.expire(&event);
        let seen = match event {
            Event::Row(row) if self.known.covers(&row) => None,
            Event::Row(row) => self.projections[row.table].as_ref().map(|own| Event::Row(own.row(&row, buffers))),
            Event::ClearDeleted(table, rev) => {
                self.projections[table].as_ref().map(|own| Event::ClearDeleted(own.index, rev))
            }
            Event::Begin => Some(Event::Begin),
            Event::Commit => Some(Event::Commit),
            Event::Life(life, flags) => Some(Event::Life(life, flags)),
            Event::Online | Event::State(_) => None,
        };
        Ok(seen.map_or(Step::Skip, |event| Step::Deliver(Message::Stream(event))))
    }
}

impl Opening for Replay {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.descriptors
    }

    fn step<'b>(&mut self, buffers: &'b mut Buffers) -> Result<Step<'b>, Fault> {
        Ok(match self.phase {
            Phase::LifeNum => self.enter(Phase::Open, Message::Stream(Event::Life(self.progress.life(), 0))),
            Phase::Open => self.enter(Phase::Snapshot, Message::Open),
            Phase::Snapshot if self.progress.is_past_snapshot => {
                self.enter(Phase::Online, Message::Stream(Event::Online))
            }
            Phase::Online if self.mode == Mode::Snapshot => Step::Close(reason::SNAPSHOT_DONE),
            _ => self.play(buffers)?,
        })
    }

    fn farewell(&mut self) -> Vec<Farewell> {
        vec![Farewell::State(resume::state(self.progress.life(), self.settled, &self.known))]
    }
}
