//! The simulated exchange. It reads no clock: `exchange/trading.rs` tells it when to take a step.
//!
//! A stream is written only once it is opened or recorded. A log that opens late needs the day so far, so
//! that is run again for it, from the same history and the journal of commands.

mod history;
mod journal;
mod layouts;
mod output;
mod recordings;
mod run;
mod settings;
mod venue;

use std::path::Path;
use std::sync::Arc;

use schemetool_market::random::Random;
use schemetool_market::spectra::Binding;
use schemetool_market::spectra::messages::CommandKind;
use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::write::LIFE;
use schemetool_market::time::{MILLISECOND, SECOND, to_moscow};
use schemetool_model::Scheme;
use schemetool_recording::file::Encoder;
use schemetool_runtime::stream::Event;

use self::history::Source;
use self::journal::Journal;
pub use self::journal::ReaderId;
pub use self::layouts::built_in_scheme;
use self::output::{Output, Pace, Sink};
pub use self::run::Happened;
use self::run::Inputs;
use self::settings::Settings;
use self::venue::Venue;
use crate::error::FeedError;
use crate::feeds::catalog::Catalog;
use crate::feeds::stream_log::{Recorded, StreamLog};
use crate::feeds::view::View;
use crate::log::{self, Host};
use crate::schedule::UNDATED;

/// How old a snapshot of the live orders may be.
const SNAPSHOT_PERIOD: i64 = 120 * SECOND;

/// `common` changes at nearly every step, and its rows are large. So its recording has them only so often.
const RECORDED_COMMON_PERIOD: i64 = 100 * MILLISECOND;

/// What a seed may add to a stream's latency, and over how long it may merge steps, in milliseconds.
const LAGS: [i64; 5] = [0, 0, 1, 3, 10];
const WINDOWS: [i64; 5] = [0, 0, 1, 5, 20];

pub struct Simulation {
    inputs: Inputs,
    venue: Venue,
    /// One for each name and scheme that a listener has asked for.
    logs: Vec<(Scheme, Arc<StreamLog>)>,
    last_opening: i64,
    /// Whether the recordings have all that has happened.
    is_saved: bool,
    /// After it, nothing more happens.
    fault: Option<FeedError>,
}

impl Simulation {
    /// `None` unless the feeds have an `exchange.ini`.
    pub fn new(
        catalog: &mut Catalog,
        start: Option<i64>,
        stop: Option<i64>,
        host: Host,
    ) -> Result<Option<Self>, FeedError> {
        let (file, Some(bytes)) = catalog.read("exchange", "ini")? else { return Ok(None) };
        let settings = Settings::parse(&file, &bytes)?;
        let source = Source::find(&settings, catalog, host)?;
        let start = start.map_or_else(|| source.start(&settings), Ok)?;
        let stop = stop.unwrap_or(i64::MAX);
        if start <= UNDATED || start >= stop {
            let start = to_moscow(start);
            return Err(FeedError(format!(
                "the simulated exchange starts at {start}, which must be after 1970 and before its stop"
            )));
        }
        let inputs = Inputs { settings, source, journal: Journal::default(), start, stop };
        let mut venue = Venue::new(&inputs)?;
        venue.run_to_start(&inputs)?;
        Ok(Some(Self { inputs, venue, logs: Vec::new(), last_opening: start, is_saved: false, fault: None }))
    }

    pub fn settings(&self) -> &Settings {
        &self.inputs.settings
    }

    pub fn start(&self) -> i64 {
        self.inputs.start
    }

    /// That of its last step.
    pub fn time(&self) -> i64 {
        self.venue.time
    }

    pub fn last_opening(&self) -> i64 {
        self.last_opening
    }

    /// Every step before this time has been taken.
    pub fn note_opening(&mut self, time: i64) {
        self.last_opening = time.max(self.venue.time);
    }

    pub fn has_streams(&self) -> bool {
        !self.logs.is_empty()
    }

    /// The timetable counts too.
    pub fn has_more_history(&self) -> bool {
        self.fault.is_none() && self.venue.run.has_more_to_play(&self.inputs)
    }

    /// Heartbeats, a login's silence and the next snapshot do not count: they only fill the time.
    #[inline]
    pub fn has_more_to_play(&self) -> bool {
        self.fault.is_none() && (self.venue.run.has_more_to_play(&self.inputs) || self.venue.is_awaited())
    }

    #[inline]
    pub fn next_time(&self) -> Option<i64> {
        self.venue.next_time().filter(|_| self.fault.is_none())
    }

    /// It also gives the earliest time at which a listener gets what the step has published.
    #[inline]
    pub fn advance(&mut self) -> (Happened, Option<i64>) {
        self.is_saved = false;
        self.venue.advance(&self.inputs).unwrap_or_else(|fault| {
            self.fail(fault);
            (Happened::Nothing, Some(self.venue.time))
        })
    }

    /// Each listener gets the fault after its last row.
    #[cold]
    pub fn fail(&mut self, fault: FeedError) {
        log::own(&format!("the simulated exchange has stopped: {fault}"));
        for (_, log) in &self.logs {
            _ = log.fault.set(fault.clone());
        }
        self.fault.get_or_insert(fault);
    }

    pub fn add_reader(&mut self, kind: CommandKind, binding: Binding) -> ReaderId {
        self.inputs.journal.add_reader(kind, binding)
    }

    /// With no command, it is only a sign of life.
    pub fn post(&mut self, time: i64, command: Option<(ReaderId, &[u8])>) {
        if command.is_none() && self.settings().cancel_on_disconnect.is_none() {
            return;
        }
        let arrival = time.max(self.venue.time).saturating_add(self.settings().order_latency);
        self.inputs.journal.add(arrival, command);
        if let Err(fault) = self.venue.run.look_for_commands(&self.inputs) {
            self.fail(fault);
        }
    }

    /// `random` has a seed's choices for the stream.
    pub fn open(
        &mut self,
        stream: Stream,
        name: &str,
        view: &View,
        random: Option<Random>,
        catalog: &mut Catalog,
    ) -> Result<Arc<StreamLog>, FeedError> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let scheme = layouts::of_stream(stream, name, view, catalog)?;
        if let Some((_, log)) = self.logs.iter().find(|(known, log)| log.name == name && *known == scheme) {
            return Ok(Arc::clone(log));
        }
        let mut encoder = Encoder::with_file_header();
        encoder.push(UNDATED, &Event::Life(LIFE, 0));
        encoder.push_scheme(UNDATED, &scheme);
        let log = catalog.new_log(name, Recorded::Simulated(encoder.into_bytes().into()));
        let mut pace = Pace { latency: self.settings().feed_latency, window: 0, is_awaited: true };
        if let Some(mut random) = random {
            pace.latency += random.choose(&LAGS) * MILLISECOND;
            pace.window = random.choose(&WINDOWS) * MILLISECOND;
        }
        if matches!(stream, Stream::OrderBook | Stream::OwnOrderBook) {
            pace = Pace { window: SNAPSHOT_PERIOD, is_awaited: false, ..pace };
        }
        self.attach(stream, name, &scheme, Sink::Log(Arc::clone(&log), Vec::new()), pace)?;
        self.logs.push((scheme, Arc::clone(&log)));
        Ok(log)
    }

    pub fn record(&mut self, folder: &Path, catalog: &mut Catalog) -> Result<(), FeedError> {
        let mut schemes = Vec::new();
        for stream in recordings::STREAMS {
            schemes.push((stream, layouts::of_stream(stream, &stream.name(), &View::Whole, catalog)?));
        }
        recordings::prepare(folder)?;
        for (stream, scheme) in schemes {
            let name = stream.name();
            let writer =
                recordings::create(folder, &name, &scheme, self.venue.run.market.session().begin.min(self.start()))?;
            let window = if stream == Stream::Common { RECORDED_COMMON_PERIOD } else { 0 };
            let pace = Pace { latency: self.settings().feed_latency, window, is_awaited: false };
            self.attach(stream, &name, &scheme, Sink::File(Box::new(writer)), pace)?;
        }
        self.save_recordings();
        self.fault.clone().map_or(Ok(()), Err)
    }

    fn attach(&mut self, stream: Stream, name: &str, scheme: &Scheme, sink: Sink, pace: Pace) -> Result<(), FeedError> {
        let Self { inputs, venue, .. } = self;
        let mut output = Output::new(stream, name, scheme, sink, &venue.run.market, &inputs.settings)?;
        if !output::is_log(stream) {
            output.publish_state(&venue.run.market, self.last_opening)?;
            output.go_online(self.last_opening, pace)?;
            venue.add(output);
            return Ok(());
        }
        let mut again = Venue::new(inputs)?;
        again.add(output);
        again.run_to_start(inputs)?;
        again.go_online(inputs.start, pace)?;
        again.catch_up(venue.run.steps, venue.time.max(self.last_opening - 1), inputs)?;
        venue.append(again);
        Ok(())
    }

    pub fn save_recordings(&mut self) {
        if std::mem::replace(&mut self.is_saved, true) {
            return;
        }
        if let Err(fault) = self.venue.save() {
            self.fail(fault);
        }
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.save_recordings();
    }
}
