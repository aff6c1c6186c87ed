use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use schemetool_recording::file::Subscription;
use schemetool_recording::file::Writer;

use super::recorder::Recorder;
use super::session::with_session;
use super::settings::listener_url;
use super::{Live, Stage, fetch, watch};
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
    /// written by another process, or cannot be written. It stays readable.
    pub fn record(
        &self,
        stream: &str,
        path: impl AsRef<Path>,
        until: Until,
        mut progress: impl FnMut(&Stage, u64) -> ControlFlow<()>,
    ) -> Result<Recorded, Error> {
        let (live, url, records) = (self.clone(), listener_url(stream), Arc::new(AtomicU64::new(0)));
        let options = url.split_once(';').map_or("", |(_, options)| options).into();
        let subscription = Subscription { stream: fetch::scheme_name(&url), options };
        let (writer, cut_tail) = Writer::open(path.as_ref(), &subscription)?;
        let counted = Arc::clone(&records);
        let work = move |watch: &watch::Watch| {
            let recorder = RefCell::new(Recorder::new(subscription, writer, until, watch, &counted));
            let listened = with_session(&live, watch, |session| match session.listen(&url, &recorder) {
                Err(_) if watch.is_cancelled() && recorder.borrow().may_stop() => Ok(()),
                other => other,
            });
            let finished = recorder.into_inner().finish();
            Ok([Vec::from_iter(cut_tail), listened?, finished?].concat())
        };
        let warnings = watch::run(self.timeout, |stage| progress(stage, records.load(Ordering::Relaxed)), work)?;
        Ok(Recorded { records: records.load(Ordering::Relaxed), warnings })
    }
}
