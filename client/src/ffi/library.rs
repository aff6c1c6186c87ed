use std::ffi::CStr;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use schemetool_runtime::cgate::api::{Handle, Listening, Name, Offline, Publishing, Symbols};

use crate::clock::{Clock, TimeSource};
use crate::status::Status;

/// Which client library to use: the path of its file or folder, or an offline gateway in this process.
///
/// By default it is `CGATE_LIB`, or else under `CGATE_HOME`, or else on the system's search path or in `/opt/moex/cgate`.
#[derive(Clone, Default)]
pub struct Library {
    pub(super) path: Option<PathBuf>,
    pub(super) embedded: Option<Arc<dyn Embedded>>,
}

impl Library {
    #[doc(hidden)]
    pub fn embedded(library: Arc<dyn Embedded>) -> Self {
        Self { path: None, embedded: Some(library) }
    }

    #[doc(hidden)]
    pub fn is_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    pub(crate) fn await_stream(&self, status: &Arc<Status>) {
        if let Some(gateway) = &self.embedded {
            gateway.await_stream(Arc::clone(status));
        }
    }

    /// The clock of an offline gateway that runs in virtual time.
    #[doc(hidden)]
    pub fn clock(&self) -> Option<Clock> {
        self.embedded.as_ref()?.virtual_time().map(Clock::virtual_time)
    }
}

impl From<PathBuf> for Library {
    fn from(path: PathBuf) -> Self {
        Self { path: Some(path), embedded: None }
    }
}

impl From<&Path> for Library {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<&str> for Library {
    fn from(path: &str) -> Self {
        Path::new(path).into()
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").field("path", &self.path).field("embedded", &self.embedded.is_some()).finish()
    }
}

/// Why the offline gateway has ended a free run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FreeRunEnd {
    /// The clock is at the deadline, or the client has asked for its turn.
    Turn,
    /// The run needs ordinary turns, as near its end.
    Unusual,
}

/// How far the offline gateway's feeds have come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FeedProgress {
    /// More will come by itself.
    Running,
    /// Nothing comes until the program does what this says.
    Waiting(String),
    /// Only what the program's own commands have caused is still to come.
    Ending,
    /// All of them have been played to their ends.
    Over,
}

/// A library that is compiled in. It is its own environment, which is always open.
///
/// # Safety
/// Its functions keep to the library's interface, on the handles that `new_connection` leads to.
pub unsafe trait Embedded: Send + Sync + RefUnwindSafe {
    /// Its functions for connections and listeners.
    fn listening(&self) -> Listening;

    /// Those for publishers.
    fn publishing(&self) -> Publishing;

    /// The offline gateway's own.
    fn offline(&self) -> Offline;

    /// Its clock, if it runs in virtual time.
    fn virtual_time(&self) -> Option<Arc<dyn TimeSource>>;

    /// How the feeds of a connection's open listeners stand.
    fn progress(&self, connection: Handle) -> FeedProgress;

    /// In virtual time: moves the clock and calls back, as `cg_conn_process` would for each moment up to the deadline.
    /// It asks `wants_turn` before the clock moves. That function must not call the gateway, not even for the time.
    fn run_free(
        &self,
        _connection: Handle,
        _deadline: Instant,
        _wants_turn: &dyn Fn() -> bool,
    ) -> Result<FreeRunEnd, u32> {
        Ok(FreeRunEnd::Unusual)
    }

    /// A backtest is not over while this subscription waits for its stream.
    fn await_stream(&self, status: Arc<Status>);

    /// `cg_conn_new`
    fn new_connection(&self, url: &CStr) -> Result<Handle, u32>;
}

pub(super) struct Loaded(libloading::Library);

impl Loaded {
    pub fn open(path: &Path) -> Result<Self, libloading::Error> {
        // Windows looks for a library's own dependencies beside it only when told to, and by its whole path.
        #[cfg(windows)]
        if let Some(whole) = std::path::absolute(path).ok().filter(|_| path.parent() != Some(Path::new(""))) {
            use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
            // SAFETY: as below.
            return unsafe { Library::load_with_flags(whole.as_os_str(), LOAD_WITH_ALTERED_SEARCH_PATH) }
                .map(|own| Self(own.into()));
        }
        // SAFETY: loading runs the library's initialisers, which is what the user asked for.
        unsafe { libloading::Library::new(path.as_os_str()) }.map(Self)
    }
}

impl Symbols for Loaded {
    fn function<F: Copy>(&self, name: Name<F>) -> Option<F> {
        // SAFETY: a `Name` carries its function's documented type. Calling the result is itself
        // unsafe, and is done only while `self` keeps the code mapped.
        unsafe { self.0.get::<F>(name.as_str()) }.ok().map(|symbol| *symbol)
    }
}
