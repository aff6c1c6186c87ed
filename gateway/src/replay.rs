//! One opening of a `p2repl` listener.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemetool_model::Scheme;
use schemetool_recording::file::{Event, RESTART, Reader};
use schemetool_runtime::cgate::{kind, reason};

use crate::descriptors::Descriptors;
use crate::environment::Environment;
use crate::message::{Message, Step};
use crate::projection::Projection;
use crate::resume::{self, FIRST_LIFE, Start};
use crate::subscription::Subscription;
use crate::url::Settings;
use crate::{Result, invalid};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Snapshot,
    Online,
    Both,
}

impl Mode {
    pub fn of(settings: &Settings<'_>) -> Result<Self> {
        match settings.get("mode") {
            Some("snapshot") => Ok(Self::Snapshot),
            Some("online") => Ok(Self::Online),
            Some("snapshot+online") | None => Ok(Self::Both),
            Some(other) => Err(invalid(format_args!("`mode` is snapshot, online or snapshot+online, not `{other}`"))),
        }
    }
}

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
    fn skip(reader: &mut Reader, events: u64, to_online: bool) -> Result<Self> {
        let mut progress = Self::default();
        while progress.events < events || progress.server.is_none() || (to_online && !progress.is_past_snapshot) {
            match reader.next_event().map_err(invalid)? {
                None => break,
                Some((_, Event::Scheme(scheme))) => progress.server = Some(scheme),
                Some((_, Event::LifeNum(life, _))) => progress.life = Some(life),
                Some((_, Event::Online)) => progress.is_past_snapshot = true,
                Some((_, event @ (Event::Begin | Event::Commit))) => {
                    progress.in_transaction = matches!(event, Event::Begin)
                }
                Some(_) => {}
            }
            progress.events += 1;
        }
        Ok(progress)
    }
}

pub struct Replay {
    subscription: Arc<Subscription>,
    reader: Reader,
    pub descriptors: Arc<Descriptors>,
    client: Scheme,
    server: Arc<Scheme>,
    projections: Vec<Option<Projection>>,
    mode: Mode,
    phase: Phase,
    is_past_snapshot: bool,
    life: u32,
    events: u64,
    /// The events up to the last commit.
    settled: u64,
    in_transaction: bool,
    known_revisions: BTreeMap<String, i64>,
    speed: Option<f64>,
    /// A time in the feed, and when it was played.
    origin: Option<(i64, Instant)>,
}

impl Replay {
    pub fn open(subscription: &Arc<Subscription>, environment: &Environment, settings: &Settings<'_>) -> Result<Self> {
        let (mode, mut reader) = (Mode::of(settings)?, subscription.open_feed(environment)?);
        let mut start = resume::find(&mut reader, settings, |table| subscription.takes(table))?;
        let mut progress = Progress::skip(&mut reader, start.events, false)?;
        if start.life.is_some_and(|life| life != progress.life.unwrap_or(FIRST_LIFE)) {
            start = Start::default();
        } else if progress.events < start.events || progress.in_transaction {
            return Err(invalid("the feed has changed: `replstate` is no longer at one of its commits"));
        }
        if mode == Mode::Online || start.events == 0 {
            reader.rewind().map_err(invalid)?;
            progress = Progress::skip(&mut reader, start.events, mode == Mode::Online)?;
        }
        let server = progress
            .server
            .ok_or_else(|| invalid(format_args!("the recording of {} has no scheme yet", subscription.stream)))?;
        let ((client, projections), life) = (subscription.view_of(&server)?, progress.life.unwrap_or(FIRST_LIFE));
        Ok(Self {
            subscription: Arc::clone(subscription),
            descriptors: Arc::new(Descriptors::new(&client)),
            phase: if start.life == Some(life) { Phase::Open } else { Phase::LifeNum },
            is_past_snapshot: progress.is_past_snapshot,
            events: progress.events,
            settled: progress.events,
            in_transaction: false,
            known_revisions: start.revisions,
            speed: environment.speed,
            origin: None,
            reader,
            client,
            server,
            projections,
            mode,
            life,
        })
    }

    pub fn state(&self) -> String {
        resume::state(self.life, self.settled, &self.known_revisions)
    }

    #[inline]
    pub fn step(&mut self, message: &mut Message) -> Step {
        loop {
            let step = match self.phase {
                Phase::LifeNum => {
                    self.enter(Phase::Open, message.set(kind::LIFENUM, &[&self.life.to_le_bytes(), &[0; 4]]))
                }
                Phase::Open => self.enter(Phase::Snapshot, message.set(kind::OPEN, &[])),
                Phase::Snapshot if self.is_past_snapshot => self.enter(Phase::Online, message.set(kind::ONLINE, &[])),
                Phase::Online if self.mode == Mode::Snapshot => Some(Step::Close(reason::SNAPSHOT_DONE)),
                _ => self.play(message).unwrap_or(Some(Step::Close(reason::ERROR))),
            };
            if let Some(step) = step {
                return step;
            }
        }
    }

    fn enter(&mut self, phase: Phase, step: Step) -> Option<Step> {
        self.phase = phase;
        Some(step)
    }

    /// When the next event is due, unless that is now.
    fn due(&mut self, speed: f64) -> Result<Option<Step>> {
        // Rows with no time are not paced.
        let Some(time) = self.reader.next_time().map_err(invalid)?.filter(|&time| time != 0) else { return Ok(None) };
        let &mut (first, started) = self.origin.get_or_insert_with(|| (time, Instant::now()));
        let delay = Duration::try_from_secs_f64(time.saturating_sub(first).max(0) as f64 / 1e9 / speed);
        let due = delay.ok().and_then(|delay| started.checked_add(delay));
        Ok(due.is_none_or(|due| due > Instant::now()).then_some(Step::Wait(due)))
    }

    /// Takes one event from the feed. `None` if the program does not get it.
    #[inline]
    fn play(&mut self, message: &mut Message) -> Result<Option<Step>> {
        if let Some(wait) = self.speed.map_or(Ok(None), |speed| self.due(speed))? {
            return Ok(Some(wait));
        }
        let Some((_, event)) = self.reader.next_event().map_err(invalid)? else {
            self.is_past_snapshot = true;
            return Ok((self.phase == Phase::Online).then_some(Step::Wait(None)));
        };
        self.events += 1;
        let name = |table| self.server.table_at(table).map_or("", |table| table.name());
        let step = match event {
            Event::Row(row) => {
                let is_known = !self.known_revisions.is_empty()
                    && self.known_revisions.get(name(row.table)).is_some_and(|&known| row.rev <= known);
                self.projections[row.table].as_ref().filter(|_| !is_known).map(|projection| {
                    projection.data(row.data, &mut message.data);
                    projection.nulls(row.nulls, &mut message.nulls);
                    message.set_table(&self.descriptors, projection.index);
                    (message.kind, message.rev) = (kind::STREAM_DATA, row.rev);
                    Step::Deliver
                })
            }
            Event::Begin | Event::Commit => {
                self.in_transaction = matches!(event, Event::Begin);
                Some(message.set(if self.in_transaction { kind::TN_BEGIN } else { kind::TN_COMMIT }, &[]))
            }
            Event::ClearDeleted(table, rev) => {
                self.known_revisions.retain(|known, _| rev != RESTART || known != name(table));
                let index = self.projections[table].as_ref().map(|projection| projection.index as u32);
                index.map(|index| message.set(kind::CLEARDELETED, &[&index.to_le_bytes(), &rev.to_le_bytes(), &[0; 4]]))
            }
            Event::LifeNum(life, flags) => {
                (self.life, self.known_revisions) = (life, BTreeMap::new());
                Some(message.set(kind::LIFENUM, &[&life.to_le_bytes(), &flags.to_le_bytes()]))
            }
            Event::Online => {
                self.is_past_snapshot = true;
                None
            }
            Event::State(_) => None,
            // A program learns of another scheme only by opening again.
            Event::Scheme(server) => {
                let (client, projections) = self.subscription.view_of(&server)?;
                (self.server, self.projections) = (server, projections);
                (client != self.client).then_some(Step::Close(reason::ERROR))
            }
        };
        if !self.in_transaction {
            self.settled = self.events;
        }
        Ok(step)
    }
}
