//! A listener's events to a recording, so that no committed row is lost or doubled.

pub(crate) mod clock;
pub(crate) mod output;
mod sink;
pub(crate) mod tail;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use schemetool_client::LinkEvent;
use schemetool_client::internal::{ListenerId, Observer, ResumeTracker, SessionEvent, StreamError};
use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Position};

use self::clock::ArrivalClock;
use self::output::Output;
use self::sink::Sink;
use crate::dump::Dump;
use crate::file::{EntryWriter, ListenerIdentity};

const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Observes one listener of a session.
pub struct Recorder {
    address: String,
    tracker: ResumeTracker,
    output: Output,
    flushed: Instant,
    /// Whether the stream has ever opened.
    pub has_opened: bool,
    /// Why it last went down.
    outage: String,
}

impl Recorder {
    /// Locks the file, which must be new or a recording of the listener at `url`.
    pub fn open(path: &Path, url: &str, mode: Mode) -> Result<Self, Error> {
        Self::with_clock(path, url, mode, ArrivalClock::default())
    }

    /// The same, on a clock that other recorders may share.
    pub fn with_clock(path: &Path, url: &str, mode: Mode, clock: ArrivalClock) -> Result<Self, Error> {
        let subscription = ListenerIdentity::of_url(url);
        let (writer, position, cut_tail) = EntryWriter::open(path, &subscription)?;
        let mut output = Output::new(writer, subscription, clock);
        output.warnings.extend(cut_tail);
        Ok(Self::new(url, mode, position, output))
    }

    /// With no file: it prints to `out` what `dump` would print of one.
    pub fn printing(dump: &Dump, out: Box<dyn Write + Send>, url: &str, mode: Mode) -> Result<Self, Error> {
        let sink = Sink::Printer(dump.printer(out)?.into());
        let output = Output::with_sink(sink, ListenerIdentity::of_url(url), ArrivalClock::default());
        Ok(Self::new(url, mode, Position::default(), output))
    }

    fn new(url: &str, mode: Mode, position: Position, output: Output) -> Self {
        Self {
            address: Url::address(url).into(),
            tracker: ResumeTracker::new(url, mode, position),
            output,
            flushed: Instant::now(),
            has_opened: false,
            outage: String::new(),
        }
    }

    /// The listener's URL without its settings.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The committed records that it has added.
    pub fn records(&self) -> u64 {
        self.output.records
    }

    /// To be called between turns. Tells whether the snapshot that was asked for is whole.
    pub fn poll(&mut self) -> Result<bool, Error> {
        if self.has_opened && self.flushed.elapsed() >= FLUSH_EVERY {
            self.flushed = Instant::now();
            self.output.flush();
        }
        self.output.failure.clone().map_or(Ok(self.tracker.is_done()), Err)
    }

    /// Fails if stopping now leaves the file behind the stream.
    pub fn check_caught_up(&self) -> Result<(), Error> {
        match self.tracker.is_open() {
            _ if self.tracker.is_done() || self.tracker.is_online() => Ok(()),
            true => Err(self.shortfall("the snapshot is unfinished")),
            false => Err(self.shortfall(&format!("it is down at the end: {}", self.outage))),
        }
    }

    fn shortfall(&self, cause: &str) -> Error {
        let help = "what was committed is in the file; record to it again to go on from there";
        let help = self.output.is_file().then(|| help.to_owned());
        Diagnostic::error(format!("stream {}: {cause}", self.address)).with_help(help).into()
    }

    /// Ends the file at its last commit. It gives the warnings, also with a failure.
    pub fn finish(mut self) -> (Vec<Diagnostic>, Result<(), Error>) {
        let finished = self.output.finish();
        (self.output.warnings, finished)
    }

    /// Like [`finish`](Self::finish), but a file that it made and that has no row is removed.
    pub fn give_up(mut self) -> (Vec<Diagnostic>, Result<(), Error>) {
        if self.records() == 0 {
            self.output.forget_scheme();
        }
        self.finish()
    }

    #[inline]
    fn record(&mut self, event: SessionEvent<'_>) -> Result<(), Error> {
        match &event {
            // An order book takes no `mode`, so it goes on after its snapshot.
            SessionEvent::Message(_, Message::Stream(_)) if self.tracker.is_done() && !self.tracker.can_resume() => {
                return Ok(());
            }
            SessionEvent::Message(_, Message::Stream(Event::Life(life, _))) => self.warn_of_lower_life(*life),
            SessionEvent::Message(_, Message::Close(why)) => self.outage = format!("it closed with reason {why}"),
            SessionEvent::Down(_, cause) => self.outage.clone_from(cause),
            SessionEvent::Link(event @ (LinkEvent::Lost { .. } | LinkEvent::Failed { .. })) => {
                self.outage = event.to_string()
            }
            _ => {}
        }
        let outcome = self.tracker.on_event(event, &mut |change| self.output.apply(change));
        self.has_opened |= self.tracker.is_open();
        outcome.map_err(|error| match error {
            StreamError::CutShort => self.shortfall(&error.to_string()),
            StreamError::Store(error) => match error.source.downcast() {
                Ok(own) => *own,
                Err(_) => Error::new(error.message),
            },
            _ => Error::new(format!("stream {}: {error}", self.address)),
        })
    }

    fn warn_of_lower_life(&mut self, life: u32) {
        if let Some(saved) = self.tracker.position().life().filter(|&saved| life < saved) {
            let remark = if self.output.is_file() {
                format!("the file's life number {saved} is above the stream's {life}, so all rows are recorded anew")
            } else {
                format!("its life number fell from {saved} to {life}, so all rows were printed anew")
            };
            self.output.warnings.push(Diagnostic::warning(format!("stream {}: {remark}", self.address)));
        }
    }
}

impl Observer for Recorder {
    fn open_settings(&mut self, _: ListenerId) -> String {
        self.tracker.open(|life, revisions| self.output.stored_after(life, revisions))
    }

    fn reopen_at(&mut self, _: ListenerId, now: Instant) -> Option<Instant> {
        self.tracker.reopen_at(now)
    }

    #[inline]
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        // Closing still sends a state, which would skip what could not be written.
        if self.output.failure.is_none()
            && let Err(error) = self.record(event)
        {
            self.output.failure.get_or_insert(error);
        }
        ControlFlow::Continue(())
    }
}
