use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use schemetool_model::Error;
use schemetool_recording::instant::to_nanos;

use super::gateway::Gateway;
use crate::exchange::memory::Memory;
use crate::log::Host;
use crate::objects::environment::Environment;
use crate::options::{ClockMode, Options, is_speed};
use crate::strict::rules::Strictness;

impl Gateway {
    /// Starts with no feeds, at full speed. No variable is read.
    pub fn builder() -> Builder {
        Builder(Options::default())
    }
}

/// The settings of a [`Gateway`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder(Options);

impl Builder {
    /// Starts from the `SCHEMETOOL_…` variables, as the C library does.
    ///
    /// # Errors
    /// If one has a value that it does not take.
    pub fn from_variables() -> Result<Self, Error> {
        Options::from_variables().map(Self).map_err(Error::new)
    }

    /// The folder of feeds.
    pub fn feeds(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.feeds = Some(folder.into());
        self
    }

    /// A feed's file as a value, such as `TRADES.tsv` and its text. It hides one of that name in the folder.
    pub fn file(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.0.files.insert(name.into(), content.into());
        self
    }

    /// Serves a stream from this recording, whatever the folder has.
    pub fn recording(mut self, stream: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.0.recordings.insert(stream.into(), path.into());
        self
    }

    /// A ratio to the recorded pace.
    pub fn speed(mut self, ratio: f64) -> Self {
        self.0.speed = Some(ratio);
        self
    }

    /// Runs on the feeds' time alone. A client of this gateway takes that as its clock, for timers, limits, pauses
    /// and timeouts, and never sleeps. All connections share the clock.
    ///
    /// It starts at the earliest time at which a feed with live rows goes online, unless [`start_at`](Self::start_at) gives another.
    pub fn virtual_time(mut self) -> Self {
        self.0.clocks = ClockMode::Virtual;
        self
    }

    /// Starts the clock at this time. Every row that is dated earlier is in its stream's snapshot.
    pub fn start_at(mut self, time: SystemTime) -> Self {
        self.0.start = Some(to_nanos(time));
        self
    }

    /// Ends every feed at this time. Rows that are dated at it or later are not played.
    pub fn stop_at(mut self, time: SystemTime) -> Self {
        self.0.stop = Some(to_nanos(time));
        self
    }

    /// Holds the clock until each of these streams has been online, for a program that opens its streams one by one.
    pub fn hold_until_online<T: Into<String>>(mut self, streams: impl IntoIterator<Item = T>) -> Self {
        self.0.hold.extend(streams.into_iter().map(Into::into));
        self
    }

    /// Lets the seed choose among the behaviours that the library's documents allow, where the gateway
    /// would otherwise always make the same guess. The seed is printed, so a test that fails shows it.
    pub fn vary(mut self, seed: u64) -> Self {
        self.0.seed = Some(seed);
        self
    }

    /// Has the simulated exchange write recordings of one's own orders, deals and positions, the reference data
    /// and `common` into this folder. They are whole once the run is over, or a connection has closed.
    pub fn record(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.record = Some(folder.into());
        self
    }

    /// Breaks the connection once, after so many records.
    pub fn drop_after(mut self, records: u64) -> Self {
        self.0.drop_after = NonZeroU64::new(records);
        self
    }

    /// The encoding of feed tables, such as `windows-1251`, in place of UTF-8.
    ///
    /// # Errors
    /// If that is no encoding's name.
    pub fn encoding(mut self, name: &str) -> Result<Self, Error> {
        self.0.encoding = name.parse().map_err(Error::new)?;
        Ok(self)
    }

    /// A call that the library forbids fails, where it would otherwise warn.
    pub fn strict(mut self) -> Self {
        self.0.strictness = Strictness::Fail;
        self
    }

    /// All connections follow one clock.
    #[doc(hidden)]
    pub fn share_clock(mut self) -> Self {
        self.0.clocks = ClockMode::Shared;
        self
    }

    /// Feeds are read only when a stream or service opens; in virtual time, also now, to find where the clock starts.
    /// With an `exchange.ini` among them, the gateway is a simulated exchange, and reads the start of its history now.
    ///
    /// # Errors
    /// If the folder does not exist, the speed is not a positive number or is given with virtual time, the stop is not after the start, or a stream to hold for has no feed.
    /// Also for a fault in `exchange.ini` or at the start of its history, and if the folder to record into cannot be written.
    pub fn open(self) -> Result<Gateway, Error> {
        if !self.0.speed.is_none_or(is_speed) {
            return Err(Error::new("the speed must be a positive number"));
        }
        if self.0.speed.is_some() && self.0.clocks == ClockMode::Virtual {
            return Err(Error::new("virtual time has no speed: it never waits"));
        }
        let environment = Environment::new(self.0, Host::InProcess, Memory::default()).map_err(Error::new)?;
        Ok(Gateway(Arc::new(environment)))
    }
}
