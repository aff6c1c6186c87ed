use std::collections::HashMap;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use schemetool_recording::file::NewFolders;
use schemetool_recording::{ArrivalClock, Dump, Recorder};
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::Mode;

use super::recorders::Tally;
use super::settings::Live;
use super::supervisor::{self, Stage};
use crate::{Diagnostic, Error};

/// How long [`Live::record`] goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// Until each stream has sent all that it has now.
    SnapshotEnds,
    /// Until `progress` breaks.
    Stopped,
}

impl Until {
    fn mode(self) -> Mode {
        if self == Self::SnapshotEnds { Mode::Snapshot } else { Mode::Both }
    }
}

/// What [`Live::record`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recorded {
    /// The committed records that it added.
    pub records: u64,
    /// What was doubtful on the way.
    pub warnings: Vec<Diagnostic>,
}

impl Live {
    /// Appends a stream's events to the recording at `path`, from where that left off.
    ///
    /// `progress` gets the stage and the number of records several times a second, and may break
    /// to stop. The timeout bounds the first opening; after that a lost connection is retried for ever.
    ///
    /// # Errors
    /// As for [`fetch`](Self::fetch); or if the file is damaged, is of another stream, is being
    /// written by another process, or cannot be written; or if it is stopped while the snapshot is
    /// unfinished or the stream is down. The file stays readable, and can be resumed.
    /// A gateway in virtual time is refused, since a recording has the real times of arrival.
    pub fn record(
        &self,
        stream: &str,
        path: impl AsRef<Path>,
        until: Until,
        progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        let file = (Url::complete("p2repl", stream), path.as_ref().into());
        self.record_files(vec![file], &ArrivalClock::default(), until, progress)
    }

    /// Like [`record`](Self::record), for several streams on one connection. Each goes to `NAME.rec`
    /// in `folder`, which the offline gateway replays in the order in which the events arrived.
    ///
    /// Until every stream has opened, one failure ends them all. After that the others go on, and
    /// `progress` gets [`Stage::StreamFailed`].
    ///
    /// # Errors
    /// As for `record`, of every stream that failed, with the kind of the first. Also if two streams
    /// would have the same file.
    pub fn record_folder(
        &self,
        streams: &[impl AsRef<str>],
        folder: impl AsRef<Path>,
        until: Until,
        progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        let folder = folder.as_ref();
        let files = files_in(folder, streams)?;
        let _folders = NewFolders::create(folder)
            .map_err(|cause| Error::io(format!("cannot make the folder {}", folder.display()), cause))?;
        self.record_files(files, &ArrivalClock::rising(), until, progress)
    }

    /// Like [`record`](Self::record), but each transaction is printed to `out` as it commits.
    #[doc(hidden)]
    pub fn watch(
        &self,
        stream: &str,
        dump: &Dump,
        out: impl Write + Send + 'static,
        until: Until,
        progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        self.require_real_time()?;
        let url = Url::complete("p2repl", stream);
        let recorder = Recorder::printing(dump, Box::new(out), &url, until.mode())?;
        self.run_recorders(vec![(url, recorder)], progress)
    }

    fn record_files(
        &self,
        files: Vec<(String, PathBuf)>,
        clock: &ArrivalClock,
        until: Until,
        progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        self.require_real_time()?;
        let mut recorders = Vec::new();
        for (url, path) in files {
            match Recorder::with_clock(&path, &url, until.mode(), clock.clone()) {
                Ok(recorder) => recorders.push((url, recorder)),
                Err(error) => return Err(Tally::default().refuse(recorders, error)),
            }
        }
        self.run_recorders(recorders, progress)
    }

    fn require_real_time(&self) -> Result<(), Error> {
        if self.settings.library.clock().is_some() {
            let refusal = Diagnostic::error("cannot record from a gateway in virtual time");
            let help = "a recording has the real times of arrival; open the gateway without `virtual_time`";
            return Err(refusal.with_help(help.to_owned()).into());
        }
        Ok(())
    }

    fn run_recorders(
        &self,
        recorders: Vec<(String, Recorder)>,
        mut progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        let tally = Tally::default();
        let live = self.clone();
        let records = Arc::clone(&tally.total);
        let work = move |supervisor: &supervisor::Supervisor| tally.record(&live, supervisor, recorders);
        let warnings = supervisor::run(self.timeout, |stage| progress(stage, records.load(Ordering::Relaxed)), work)?;
        Ok(Recorded { records: records.load(Ordering::Relaxed), warnings })
    }
}

/// Each listener's URL, and the file in which the gateway looks for its stream.
fn files_in(folder: &Path, streams: &[impl AsRef<str>]) -> Result<Vec<(String, PathBuf)>, Error> {
    if streams.is_empty() {
        return Err(Error::new("there is no stream to record"));
    }
    let mut files = Vec::new();
    // Some systems ignore the case of a file's name.
    let mut taken = HashMap::new();
    for stream in streams {
        let url = Url::complete("p2repl", stream.as_ref());
        let address = Url::address(&url);
        let name = Url::parse(address).map_or("", |url| url.name);
        if name.is_empty() || name.contains(['/', '\\', ':']) {
            return Err(Error::new(format!("`{name}` is not the name of a stream")));
        }
        let path = folder.join(format!("{name}.rec"));
        if let Some(other) = taken.insert(name.to_lowercase(), address.to_owned()) {
            let refusal = Diagnostic::error(format!("{other} and {address} would both go to {}", path.display()));
            return Err(refusal.with_help("record one of them to another folder".to_owned()).into());
        }
        files.push((url, path));
    }
    Ok(files)
}
