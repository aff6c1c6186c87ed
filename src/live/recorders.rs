//! Drives the recorders of one connection, each to its own end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use schemetool_recording::Recorder;

use super::run::Run;
use super::settings::Live;
use super::supervisor::{Stage, Supervisor};
use crate::{Diagnostic, Error};

/// What the recorders that have ended leave behind.
#[derive(Default)]
pub(super) struct Tally {
    /// The records of all recorders, for the thread that shows progress.
    pub total: Arc<AtomicU64>,
    records: u64,
    warnings: Vec<Diagnostic>,
    errors: Vec<Error>,
    /// Whether every stream has opened. Until then, one failure ends them all.
    has_started: bool,
}

impl Tally {
    /// Records each listener, given by its URL, until all have ended.
    pub fn record(
        mut self,
        live: &Live,
        supervisor: &Supervisor,
        recorders: Vec<(String, Recorder)>,
    ) -> Result<Vec<Diagnostic>, Error> {
        let mut run = match Run::start(live, supervisor) {
            Ok(run) => run,
            Err(error) => return Err(self.refuse(recorders, error)),
        };
        self.warnings.extend(run.warnings());
        for (url, recorder) in recorders {
            run.listen(&url, recorder);
        }
        let mut failure = self.follow(&mut run, supervisor).err();
        let is_refused = failure.is_some() && !self.has_started;
        while run.consumers().len() > 0 {
            let recorder = run.close(0);
            let finished = self.finish(recorder, is_refused);
            failure = failure.or(finished.err());
        }
        self.total.store(self.records, Ordering::Relaxed);
        self.errors.extend(failure);
        let mut errors = self.errors.into_iter();
        let Some(first) = errors.next() else { return Ok(self.warnings) };
        for other in errors {
            self.warnings.extend_from_slice(other.diagnostics());
        }
        Err(first.after(self.warnings))
    }

    /// Ends recorders that never got to listen.
    pub fn refuse(mut self, recorders: Vec<(String, Recorder)>, error: Error) -> Error {
        for (_, recorder) in recorders {
            _ = self.finish(recorder, true);
        }
        error.after(self.warnings)
    }

    /// Its error is one that ends every recorder that is left.
    fn follow(&mut self, run: &mut Run<'_, Recorder>, supervisor: &Supervisor) -> Result<(), Error> {
        while run.consumers().len() > 0 {
            run.turn()?;
            self.total.store(self.records + run.consumers().map(Recorder::records).sum::<u64>(), Ordering::Relaxed);
            self.has_started |= run.consumers().all(|recorder| recorder.has_opened);
            if self.has_started {
                supervisor.lift_deadline(&Vec::from_iter(run.consumers().map(Recorder::address)).join(", "));
            }
            self.end_those_over(run, supervisor)?;
            if !self.has_started {
                supervisor.check()?;
            }
        }
        Ok(())
    }

    fn end_those_over(&mut self, run: &mut Run<'_, Recorder>, supervisor: &Supervisor) -> Result<(), Error> {
        let is_stopped = self.has_started && supervisor.is_cancelled();
        let mut at = 0;
        while at < run.consumers().len() {
            let outcome = match run.consumer(at).and_then(|recorder| is_over(recorder, is_stopped)) {
                Ok(false) => {
                    at += 1;
                    continue;
                }
                Err(error) if !self.has_started => return Err(error),
                over => over,
            };
            let recorder = run.close(at);
            let address = recorder.address().into();
            let Err(error) = outcome.and(self.finish(recorder, false)) else { continue };
            if !is_stopped && run.consumers().len() > 0 {
                supervisor.show_once(Stage::StreamFailed { address, error: error.clone() });
            }
            self.errors.push(error);
        }
        Ok(())
    }

    fn finish(&mut self, recorder: Recorder, is_refused: bool) -> Result<(), Error> {
        self.records += recorder.records();
        let (warnings, finished) = if is_refused { recorder.give_up() } else { recorder.finish() };
        self.warnings.extend(warnings);
        finished
    }
}

fn is_over(recorder: &mut Recorder, is_stopped: bool) -> Result<bool, Error> {
    if recorder.poll()? {
        return Ok(true);
    }
    if is_stopped {
        recorder.check_caught_up()?;
    }
    Ok(is_stopped)
}
