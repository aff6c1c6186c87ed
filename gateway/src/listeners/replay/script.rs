//! A listener's place among the `[drop]` and `[wait]` rows of its feed.

use schemetool_recording::feed::{Action, ScriptStep};

use crate::exchange::memory::Memory;
use crate::feeds::stream_log::StreamLog;

pub struct ScriptCursor {
    next: usize,
}

/// Whether a drop has happened, or a wait has had its command.
pub fn is_done(log: &StreamLog, at: usize, memory: &Memory) -> bool {
    match &log.script()[at].action {
        Action::Drop => memory.drops.contains(&(log.name.clone(), at)),
        Action::Wait(request, posts) => memory.posts(request) >= *posts,
    }
}

impl ScriptCursor {
    /// For a listener that starts after so many of the log's entries.
    pub fn new(log: &StreamLog, entries: u64) -> Self {
        Self { next: log.script().partition_point(|step| step.after < entries) }
    }

    /// The step that has to happen before the log's next entry.
    #[inline]
    pub fn pending<'a>(&mut self, log: &'a StreamLog, entries: u64, memory: &Memory) -> Option<&'a ScriptStep> {
        while let Some(step) = log.script().get(self.next).filter(|step| step.after <= entries) {
            if !is_done(log, self.next, memory) {
                return Some(step);
            }
            self.next += 1;
        }
        None
    }

    /// The pending drop happens.
    pub fn note_drop(&self, log: &StreamLog, memory: &mut Memory) {
        memory.drops.insert((log.name.clone(), self.next));
    }

    /// How many of the log's entries come before the next wait that holds.
    pub fn next_wait(&self, log: &StreamLog, memory: &Memory) -> Option<u64> {
        let script = log.script();
        let holds = |&at: &usize| matches!(script[at].action, Action::Wait(..)) && !is_done(log, at, memory);
        (self.next..script.len()).find(holds).map(|at| script[at].after)
    }
}
