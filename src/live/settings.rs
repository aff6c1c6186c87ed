use std::path::PathBuf;
use std::time::Duration;

use schemetool_client::internal::Settings;

/// How to reach the exchange through its client library, which is loaded at run time.
///
/// This has been tested against stand-ins only, never against the exchange's own library. That
/// library has one environment for the process, so do not use this while you hold it open yourself.
///
/// ```no_run
/// use schemetool::{Live, Selection};
///
/// let live = Live::new("p2tcp://127.0.0.1:4001;app_name=stool").key("11111111");
/// let fetched = live.fetch(&["FORTS_POS_REPL"], &Selection::new())?;
/// println!("{} tables", fetched.schemes[0].tables().len());
/// # Ok::<(), schemetool::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Live {
    pub(super) settings: Settings,
    pub(super) timeout: Duration,
}

impl Live {
    /// Connects to the router at this URL.
    pub fn new(router: impl Into<String>) -> Self {
        Self { settings: Settings::default(), timeout: Duration::from_secs(30) }.or_router(router)
    }

    /// Adds a router to try after the others.
    pub fn or_router(mut self, url: impl Into<String>) -> Self {
        self.settings.routers.push(url.into());
        self
    }

    /// The application key. Without it, `CGATE_KEY` is read.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.settings.key = Some(key.into());
        self
    }

    /// Adds `key=value;…` settings for `cg_env_open`. The library's log is off unless they have
    /// `log` or `ini`; `log=std` writes to this process's standard output.
    pub fn environment(mut self, settings: impl Into<String>) -> Self {
        self.settings.environment.push(settings.into());
        self
    }

    /// The library's file or folder, in place of `CGATE_LIB`. After it come `CGATE_HOME` and the
    /// system's search path.
    pub fn library(self, path: impl Into<PathBuf>) -> Self {
        self.through(path.into())
    }

    /// Like [`library`](Self::library), but it also takes an offline gateway in this process.
    pub fn through(mut self, library: impl Into<schemetool_client::Library>) -> Self {
        self.settings.library = library.into();
        self
    }

    /// Bounds a whole fetch. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        // A year, so that adding it to the clock cannot overflow.
        Self { timeout: timeout.min(Duration::from_secs(365 * 86_400)), ..self }
    }

    /// `text` without the key and the passwords, for a log that the library wrote.
    pub fn redact(&self, text: &str) -> String {
        self.settings.redact(text)
    }
}
