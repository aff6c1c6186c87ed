//! A listener's events to a recording, so that no committed row is lost or doubled.

mod duplicates;
pub(crate) mod output;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use schemetool_client::LinkEvent;
use schemetool_client::internal::{ListenerId, Observer, OwnedEvent, ResumeTracker, SessionEvent};
use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Resume};

use self::duplicates::{DuplicateFilter, Verdict};
use self::output::Output;
use crate::file::{EntryWriter, ListenerIdentity};

const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Observes a session that has one listener.
pub struct Recorder {
    address: String,
    subscription: ListenerIdentity,
    tracker: ResumeTracker,
    output: Output,
    duplicates: Option<DuplicateFilter>,
    flushed: Instant,
    /// Whether the stream has ever opened.
    pub has_opened: bool,
    /// Why it last went down.
    outage: String,
    warnings: Vec<Diagnostic>,
}

impl Recorder {
    /// Locks the file, which must be new or a recording of the listener at `url`.
    pub fn open(path: &Path, url: &str, mode: Mode) -> Result<Self, Error> {
        let subscription = ListenerIdentity::of_url(url);
        let (writer, position, cut_tail) = EntryWriter::open(path, &subscription)?;
        Ok(Self {
            address: Url::address(url).into(),
            subscription,
            tracker: ResumeTracker::new(url, mode, position),
            output: Output::new(writer),
            duplicates: None,
            flushed: Instant::now(),
            has_opened: false,
            outage: String::new(),
            warnings: Vec::from_iter(cut_tail),
        })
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
        Diagnostic::error(format!("stream {}: {cause}", self.address)).with_help(help.to_owned()).into()
    }

    /// Ends the file at its last commit. It gives the warnings, also with a failure.
    pub fn finish(mut self) -> (Vec<Diagnostic>, Result<(), Error>) {
        (self.warnings, self.output.finish())
    }

    fn opened(&mut self, layout: &Layout) -> Result<(), Error> {
        let (scheme, warnings) = self.subscription.scheme(layout)?;
        let tables = layout.tables.iter().map(|table| table.name.as_str());
        if self.tracker.opened(tables, &mut |change| self.output.apply(change)) {
            self.has_opened = true;
            if self.output.set_scheme(scheme) {
                self.warnings.extend(warnings);
            }
        }
        Ok(())
    }

    #[inline]
    fn event(&mut self, event: Event<'_>) -> Result<(), Error> {
        if self.tracker.is_done() && !self.tracker.can_resume() {
            return Ok(());
        } else if let (Event::Life(life, _), Some(saved)) = (event, self.tracker.position().life())
            && life < saved
        {
            let remark = format!("the file has life {saved}, above the stream's {life}, so all rows are recorded anew");
            self.warnings.push(Diagnostic::warning(format!("stream {}: {remark}", self.address)));
        }
        self.tracker.event(event, &mut |change| self.output.apply(change)).map_err(Error::new)
    }

    /// Takes an event that the file may have already.
    #[cold]
    fn doubtful_event(
        &mut self,
        id: ListenerId,
        event: Event<'_>,
        mut duplicates: DuplicateFilter,
    ) -> Result<(), Error> {
        match duplicates.compare(&event)? {
            Verdict::Unrelated => self.event(event)?,
            Verdict::Ignore => {}
            Verdict::Hold => duplicates.held.push(OwnedEvent::new(SessionEvent::Message(id, Message::Stream(event)))),
            Verdict::Repeated => return Ok(()),
            Verdict::New => {
                duplicates.held.into_iter().try_for_each(|kept| kept.lend(|event| self.take(event)))?;
                return self.event(event);
            }
        }
        self.duplicates = Some(duplicates);
        Ok(())
    }

    #[inline]
    fn take(&mut self, event: SessionEvent<'_>) -> Result<(), Error> {
        match event {
            SessionEvent::Message(id, Message::Stream(event)) if self.duplicates.is_some() => {
                return self.duplicates.take().map_or(Ok(()), |duplicates| self.doubtful_event(id, event, duplicates));
            }
            SessionEvent::Message(_, Message::Stream(event)) => return self.event(event),
            SessionEvent::Opened(_, layout) => return self.opened(&layout),
            SessionEvent::Message(_, Message::Close(why)) => {
                self.duplicates = None;
                self.outage = format!("it closed with reason {why}");
                self.tracker.closed(why, &mut |change| self.output.apply(change));
                self.output.flush();
            }
            SessionEvent::Failed(_) => return self.tracker.failed().map_err(|cause| self.shortfall(cause)),
            SessionEvent::Stopped(_, error) => return Err(Error::new(error.to_string())),
            SessionEvent::Down(_, cause) => {
                self.outage = cause;
                self.tracker.down(&mut |change| self.output.apply(change));
            }
            SessionEvent::Link(event @ (LinkEvent::Lost { .. } | LinkEvent::Failed { .. })) => {
                self.outage = event.to_string()
            }
            SessionEvent::Message(..) | SessionEvent::Link(_) => {}
        }
        Ok(())
    }
}

impl Observer for Recorder {
    fn open_settings(&mut self, _: ListenerId) -> String {
        self.duplicates = None;
        if let Resume::Revisions(life, revisions) = self.tracker.resume() {
            self.duplicates = self.output.duplicates(life, &revisions);
        }
        self.tracker.open()
    }

    fn must_reopen(&mut self, _: ListenerId) -> bool {
        self.tracker.must_reopen()
    }

    #[inline]
    fn on_event(&mut self, event: SessionEvent<'_>) -> ControlFlow<()> {
        // Closing still sends a state, which would skip what could not be written.
        if self.output.failure.is_none()
            && let Err(error) = self.take(event)
        {
            self.output.failure.get_or_insert(error);
        }
        ControlFlow::Continue(())
    }
}
