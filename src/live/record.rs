use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use schemetool_recording::Recorder;
use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::Mode;

use super::run::Run;
use super::settings::Live;
use super::watch::{self, Stage};
use crate::{Diagnostic, Error};

/// How long [`Live::record`] goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// Until the stream has sent all that it has now.
    SnapshotEnds,
    /// Until `progress` breaks.
    Stopped,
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
    pub fn record(
        &self,
        stream: &str,
        path: impl AsRef<Path>,
        until: Until,
        mut progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        let live = self.clone();
        let url = Url::complete("p2repl", stream);
        let mode = if until == Until::SnapshotEnds { Mode::Snapshot } else { Mode::Both };
        let mut recorder = Recorder::open(path.as_ref(), &url, mode)?;
        let records = Arc::new(AtomicU64::new(0));
        let counted = Arc::clone(&records);
        let work = move |watch: &watch::Watch| {
            let is_done = |recorder: &mut Recorder| {
                counted.store(recorder.records(), Ordering::Relaxed);
                if recorder.has_opened {
                    watch.lift_deadline(Url::address(&url));
                }
                let is_stopped = recorder.has_opened && watch.is_cancelled();
                if recorder.poll()? {
                    return Ok(true);
                }
                if is_stopped {
                    recorder.check_caught_up()?;
                }
                Ok(is_stopped)
            };
            let listened = Run::start(&live, watch)
                .and_then(|mut run| run.listen(&url, &mut recorder, is_done).map(|()| run.warnings()));
            let (warnings, finished) = recorder.finish();
            let outcome = listened.and_then(|others| finished.map(|()| others));
            match outcome {
                Ok(others) => Ok([warnings, others].concat()),
                Err(error) => Err(error.after(warnings)),
            }
        };
        let warnings = watch::run(self.timeout, |stage| progress(stage, records.load(Ordering::Relaxed)), work)?;
        Ok(Recorded { records: records.load(Ordering::Relaxed), warnings })
    }
}
