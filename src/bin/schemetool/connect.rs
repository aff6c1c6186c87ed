//! The options that reach a live stream.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use schemetool::{Live, Scheme, Selection};
use schemetool_model::internal::Encoding;

use crate::library_log::LibraryLog;
use crate::progress::Progress;
use crate::report;

/// The gateway takes any, and opens no socket.
const OFFLINE_ROUTER: &str = "p2tcp://offline";

#[derive(clap::Args)]
#[command(next_help_heading = "Live streams", group = clap::ArgGroup::new("live").args(["conn", "feeds"]).multiple(true))]
pub struct Connect {
    /// The URL of a router, such as `p2tcp://127.0.0.1:4001;app_name=stool` (repeatable; routers are tried in order)
    #[arg(long, value_name = "URL")]
    conn: Vec<String>,

    /// Read streams from the files in this folder, through the built-in offline gateway; --conn is then optional
    #[arg(long, value_name = "DIR", conflicts_with = "cgate_lib")]
    feeds: Option<PathBuf>,

    /// The encoding of scheme files, such as windows-1251. For a stream, it is the encoding of the offline gateway's
    /// feed tables
    #[arg(long, help_heading = None, value_name = "NAME", value_parser = str::parse::<Encoding>)]
    encoding: Option<Encoding>,

    /// The name of a stream, such as FORTS_POS_REPL (repeatable)
    #[arg(long, value_name = "NAME", requires = "live")]
    stream: Vec<String>,

    /// The whole URL of a listener, which you can give instead of --stream
    #[arg(long, value_name = "URL", requires = "live")]
    lsn: Vec<String>,

    /// The application key [default: $CGATE_KEY]
    #[arg(long)]
    key: Option<String>,

    /// The client library's file or folder [default: $CGATE_LIB, then $CGATE_HOME, then the system's path]
    #[arg(long, value_name = "PATH")]
    cgate_lib: Option<PathBuf>,

    /// Pass these further settings to cg_env_open, written as `key=value;…`
    #[arg(long, value_name = "SETTINGS")]
    env: Vec<String>,

    /// Fail if the connection and the streams have not opened after this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,

    #[arg(long, value_name = "PLUGIN", hide = true)]
    load: Option<String>,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

impl Connect {
    pub fn streams(&self) -> Vec<&String> {
        self.stream.iter().chain(&self.lsn).collect()
    }

    pub fn has_feeds_in(&self, folder: &Path) -> bool {
        let is_same = |feeds| same_file::is_same_file(feeds, folder).unwrap_or(false);
        folder.is_dir() && self.feeds.as_ref().is_some_and(is_same)
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding.unwrap_or_default()
    }

    /// `None` if no live stream is asked for.
    pub fn live(&self) -> Result<Option<Live>> {
        if let Some(plugin) = &self.load {
            bail!(
                "--load {plugin}: plug-ins are not supported, since how the client library loads them is not documented"
            );
        }
        let offline = self.feeds.as_ref().map(|_| OFFLINE_ROUTER);
        let mut routers = self.conn.iter().map(String::as_str);
        let Some(first) = routers.next().or(offline) else { return Ok(None) };
        if self.streams().is_empty() {
            bail!("--{} needs --stream NAME or --lsn URL", if offline.is_some() { "feeds" } else { "conn" });
        }
        if let Some(encoding) = self.encoding {
            // SAFETY: no other thread has started yet. A variable also reaches a gateway that is loaded as a library.
            #[allow(unsafe_code)]
            unsafe {
                std::env::set_var("SCHEMETOOL_ENCODING", encoding.name());
            }
        }
        let live = routers.fold(Live::new(first).timeout(self.timeout), Live::or_router);
        let live = self.env.iter().fold(self.key.iter().fold(live, Live::key), Live::environment);
        Ok(Some(match &self.feeds {
            Some(folder) => live.through(&cgate::Builder::from_variables()?.feeds(folder).open()?),
            None => self.cgate_lib.iter().fold(live, Live::library),
        }))
    }

    /// Fetches the streams' schemes, and prints their warnings.
    pub fn fetch(&self, live: &Live, selection: &Selection, verbose: bool) -> Result<Vec<Scheme>> {
        let fetched = {
            let _log = LibraryLog::divert(live)?;
            let mut progress = Progress::start(verbose)?;
            live.fetch_watched(&self.streams(), selection, |stage| progress.show(&stage.to_string(), ""))?
        };
        report::diagnostics(&fetched.warnings);
        Ok(fetched.schemes)
    }
}
