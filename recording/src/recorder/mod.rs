//! A listener's events to a recording, so that no committed row is lost or doubled.

mod duplicates;
pub(crate) mod output;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use schemetool_client::LinkEvent;
use schemetool_client::internal::{Cursor, Kept, ListenerId, Observer, Signal};
use schemetool_model::{Diagnostic, Error};
use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Event, Mode, Resume};

use self::duplicates::{Echo, Verdict};
use self::output::Output;
use crate::file::{EntryWriter, ListenerIdentity};

const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Observes a session that has one listener.
pub struct Recorder {
    address: String,
    subscription: ListenerIdentity,
    cursor: Cursor,
    output: Output,
    echo: Option<Echo>,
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
            cursor: Cursor::new(url, mode, position),
            output: Output::new(writer),
            echo: None,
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
        self.output.failure.clone().map_or(Ok(self.cursor.is_done()), Err)
    }

    /// Fails if stopping now leaves the file behind the stream.
    pub fn check_caught_up(&self) -> Result<(), Error> {
        match self.cursor.is_open() {
            _ if self.cursor.is_done() || self.cursor.is_online() => Ok(()),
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
        if self.cursor.opened(tables, &mut |change| self.output.apply(change)) {
            self.has_opened = true;
            if self.output.set_scheme(scheme) {
                self.warnings.extend(warnings);
            }
        }
        Ok(())
    }

    #[inline]
    fn event(&mut self, event: Event<'_>) -> Result<(), Error> {
        if self.cursor.is_done() && !self.cursor.can_resume() {
            return Ok(());
        } else if let (Event::Life(life, _), Some(saved)) = (event, self.cursor.position().life())
            && life < saved
        {
            let remark = format!("the file has life {saved}, above the stream's {life}, so all rows are recorded anew");
            self.warnings.push(Diagnostic::warning(format!("stream {}: {remark}", self.address)));
        }
        self.cursor.event(event, &mut |change| self.output.apply(change)).map_err(Error::new)
    }

    /// Takes an event that the file may have already.
    #[cold]
    fn doubtful_event(&mut self, id: ListenerId, event: Event<'_>, mut echo: Echo) -> Result<(), Error> {
        match echo.compare(&event)? {
            Verdict::Unrelated => self.event(event)?,
            Verdict::Ignore => {}
            Verdict::Hold => echo.held.push(Kept::new(Signal::Message(id, Message::Stream(event)))),
            Verdict::Repeated => return Ok(()),
            Verdict::New => {
                echo.held.into_iter().try_for_each(|kept| kept.lend(|signal| self.signal(signal)))?;
                return self.event(event);
            }
        }
        self.echo = Some(echo);
        Ok(())
    }

    #[inline]
    fn signal(&mut self, signal: Signal<'_>) -> Result<(), Error> {
        match signal {
            Signal::Message(id, Message::Stream(event)) if self.echo.is_some() => {
                return self.echo.take().map_or(Ok(()), |echo| self.doubtful_event(id, event, echo));
            }
            Signal::Message(_, Message::Stream(event)) => return self.event(event),
            Signal::Opened(_, layout) => return self.opened(&layout),
            Signal::Message(_, Message::Close(why)) => {
                self.echo = None;
                self.outage = format!("it closed with reason {why}");
                self.cursor.closed(why, &mut |change| self.output.apply(change));
                self.output.flush();
            }
            Signal::Failed(_) => return self.cursor.failed().map_err(|cause| self.shortfall(cause)),
            Signal::Stopped(_, error) => return Err(Error::new(error.to_string())),
            Signal::Down(_, cause) => {
                self.outage = cause;
                self.cursor.down(&mut |change| self.output.apply(change));
            }
            Signal::Link(event @ (LinkEvent::Lost { .. } | LinkEvent::Failed { .. })) => {
                self.outage = event.to_string()
            }
            Signal::Message(..) | Signal::Link(_) => {}
        }
        Ok(())
    }
}

impl Observer for Recorder {
    fn open_settings(&mut self, _: ListenerId) -> String {
        self.echo = None;
        if let Resume::Revisions(life, revisions) = self.cursor.resume() {
            self.echo = self.output.echo(life, &revisions);
        }
        self.cursor.open()
    }

    fn must_reopen(&mut self, _: ListenerId) -> bool {
        self.cursor.must_reopen()
    }

    #[inline]
    fn on_signal(&mut self, signal: Signal<'_>) -> ControlFlow<()> {
        // Closing still sends a state, which would skip what could not be written.
        if self.output.failure.is_none()
            && let Err(error) = self.signal(signal)
        {
            self.output.failure.get_or_insert(error);
        }
        ControlFlow::Continue(())
    }
}
