use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use schemetool_client::Library;
use schemetool_model::Error;
use schemetool_recording::instant::from_nanos;
use schemetool_runtime::Message;

use crate::api::sent::Sent;
use crate::error::lock;
use crate::ffi::InProcess;
use crate::objects::connection::Connection;
use crate::objects::environment::Environment;
use crate::options::{Options, is_speed};

/// The gateway inside this process. Two of them share nothing; a clone is the same one.
///
/// A reference to it converts into the client's [`Library`].
#[derive(Clone)]
pub struct Gateway(Arc<Environment>);

impl Gateway {
    /// Starts with no feeds, at full speed. No variable is read.
    pub fn builder() -> Builder {
        Builder(Options::default())
    }

    /// Every command that has been posted, in order; also those that flood control refused.
    pub fn sent(&self) -> Vec<Sent> {
        lock(&self.0.sent).clone()
    }

    /// Those of them that are an `M`.
    pub fn sent_of<M: Message>(&self) -> Vec<M> {
        lock(&self.0.sent).iter().filter_map(Sent::read).collect()
    }

    /// Whether a backtest is over: every open stream has been played to its end, and no reply is on its way.
    pub fn is_played_out(&self) -> bool {
        self.0.memory.has_reached_an_end.load(Ordering::Relaxed)
            && self.connections().all(|connection| connection.is_played_out())
    }

    /// The feeds' time, as far as they have been played: in a handler, when its row arrived.
    pub fn time(&self) -> Option<SystemTime> {
        self.connections().filter_map(|connection| connection.time()).max().map(from_nanos)
    }

    fn connections(&self) -> impl Iterator<Item = Arc<Connection>> {
        self.0.objects().into_iter().flat_map(|handle| handle.get())
    }

    /// How many connections, listeners and publishers there are.
    #[doc(hidden)]
    pub fn objects(&self) -> usize {
        self.0.objects().len()
    }
}

impl From<&Gateway> for Library {
    fn from(gateway: &Gateway) -> Self {
        Self::embedded(Arc::new(InProcess(Arc::clone(&gateway.0))))
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").finish_non_exhaustive()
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

    /// Breaks the connection once, after so many records.
    pub fn drop_after(mut self, records: u64) -> Self {
        self.0.drop_after = records;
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
        self.0.is_strict = true;
        self
    }

    #[doc(hidden)]
    pub fn idle_limit(mut self, limit: std::time::Duration) -> Self {
        self.0.idle_limit = Some(limit);
        self
    }

    /// Feeds are read only when a stream or service opens.
    ///
    /// # Errors
    /// If the folder is none, or the speed is no positive number.
    pub fn open(self) -> Result<Gateway, Error> {
        if !self.0.speed.is_none_or(is_speed) {
            return Err(Error::new("the speed must be a positive number"));
        }
        Environment::new(self.0, None).map(Arc::new).map(Gateway).map_err(Error::new)
    }
}
