//! Runs the library on a thread of its own, so that a call that blocks cannot outlast the timeout.

use std::collections::VecDeque;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Diagnostic, Error};

const TICK: Duration = Duration::from_millis(80);

/// How long the library gets to close once the work is over.
const GRACE_AFTER_TIMEOUT: Duration = Duration::from_millis(500);
const GRACE_AFTER_CANCEL: Duration = Duration::from_secs(5);

/// How far the way to a live stream has come.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Loading the client library.
    Library,
    /// Opening its environment.
    Environment,
    /// Connecting to the router at this address.
    Connection(String),
    /// Opening the listener with this address.
    Stream(String),
    /// Recording from the listener with this address. Those of several are joined with `, `.
    Receiving(String),
    /// One of several streams has failed for good, and the others go on. It is shown once.
    #[non_exhaustive]
    StreamFailed {
        /// Its listener's address.
        address: String,
        /// The error with which the recording will end.
        error: Error,
    },
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Library => f.write_str("library"),
            Self::Environment => f.write_str("environment"),
            Self::Connection(address) => write!(f, "connection to {address}"),
            Self::Receiving(address) => write!(f, "recording {address}"),
            Self::Stream(address) => write!(f, "stream {address}"),
            Self::StreamFailed { address, .. } => write!(f, "stream {address} has failed"),
        }
    }
}

impl Stage {
    fn likely_cause(&self) -> &'static str {
        match self {
            Self::Library => "another fetch may still hold the library",
            Self::Environment => "check the key (--key or CGATE_KEY) and the settings in --env",
            Self::Connection(_) => {
                "check the URL, that the router is running, its local_pass, and that no other program has this app_name"
            }
            Self::Stream(_) | Self::Receiving(_) | Self::StreamFailed { .. } => {
                "check the stream's name, that your login may read it, and that the exchange serves it now"
            }
        }
    }
}

struct Status {
    stage: Stage,
    /// Those that the caller is to see even if they are over by then.
    unseen: VecDeque<Stage>,
    deadline: Option<Instant>,
    is_cancelled: bool,
    /// The last failure at each place that was tried.
    failures: Vec<(Stage, String)>,
}

/// What the worker and its caller share.
pub(super) struct Supervisor {
    timeout: Duration,
    status: Mutex<Status>,
}

impl Supervisor {
    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn enter(&self, stage: Stage) {
        self.status().stage = stage;
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.status().deadline
    }

    /// Every stream has opened, so the timeout has done its job.
    #[cfg(feature = "recording")]
    pub fn lift_deadline(&self, address: &str) {
        let mut status = self.status();
        if status.deadline.take().is_some() {
            status.unseen.push_back(Stage::Receiving(address.into()));
        }
        if let Stage::Stream(_) | Stage::Receiving(_) = status.stage {
            status.stage = Stage::Receiving(address.into());
        }
    }

    #[cfg(feature = "recording")]
    pub fn show_once(&self, stage: Stage) {
        self.status().unseen.push_back(stage);
    }

    #[cfg(feature = "recording")]
    pub fn is_cancelled(&self) -> bool {
        self.status().is_cancelled
    }

    /// Notes a failure that will be retried.
    pub fn note(&self, stage: Stage, failure: impl Into<String>) {
        let failures = &mut self.status().failures;
        failures.retain(|(earlier, _)| *earlier != stage);
        failures.push((stage, failure.into()));
    }

    /// Fails once the time is up or the caller has cancelled.
    pub fn check(&self) -> Result<(), Error> {
        let Status { stage, deadline, is_cancelled, failures, .. } = &*self.status();
        if *is_cancelled {
            return Err(Error::new(format!("{stage}: interrupted")));
        } else if deadline.is_none_or(|deadline| Instant::now() < deadline) {
            return Ok(());
        }
        let failures: String = failures.iter().map(|(stage, failure)| format!("{stage}: {failure}\n")).collect();
        let fault = Diagnostic::error(format!("{stage}: timed out after {:?}", self.timeout));
        Err(fault.with_help(failures + stage.likely_cause()).into())
    }
}

/// `progress` runs on the calling thread, several times a second, and may cancel the work. A worker
/// that is stuck in the library is left behind; it closes everything when the library returns.
pub(super) fn run<T: Send + 'static>(
    timeout: Duration,
    mut progress: impl FnMut(&Stage) -> ControlFlow<()>,
    work: impl FnOnce(&Supervisor) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let status = Status {
        stage: Stage::Library,
        unseen: VecDeque::new(),
        deadline: Some(Instant::now() + timeout),
        is_cancelled: false,
        failures: Vec::new(),
    };
    let supervisor = Arc::new(Supervisor { timeout, status: Mutex::new(status) });
    let (sender, receiver) = mpsc::channel();
    let shared = Arc::clone(&supervisor);
    let worker = thread::Builder::new().spawn(move || drop(sender.send(work(&shared))));
    let worker = worker.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?;
    let mut overdue = None;
    let result = loop {
        let unseen = supervisor.status().unseen.pop_front();
        let stage = unseen.unwrap_or_else(|| supervisor.status().stage.clone());
        let is_cancelled = progress(&stage).is_break();
        supervisor.status().is_cancelled |= is_cancelled;
        let wait = match supervisor.check() {
            Ok(()) => TICK,
            Err(error) => {
                overdue = Some(error);
                if is_cancelled { GRACE_AFTER_CANCEL } else { GRACE_AFTER_TIMEOUT }
            }
        };
        match (receiver.recv_timeout(wait), overdue.take()) {
            (Ok(result), _) => break result,
            (Err(RecvTimeoutError::Disconnected), _) => break Err(Error::new(format!("{stage}: the worker panicked"))),
            (Err(RecvTimeoutError::Timeout), Some(error)) => return Err(error),
            (Err(RecvTimeoutError::Timeout), None) => {}
        }
    };
    // The library may have left destructors on that thread; they finish before the process goes on.
    _ = worker.join();
    result
}
