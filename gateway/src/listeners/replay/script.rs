//! A listener's place among the `[drop]` and `[wait]` rows of its feed.

use schemetool_model::internal::did_you_mean;
use schemetool_recording::feed::{Action, ScriptStep};

use crate::exchange::{Context, Exchange};
use crate::feeds::stream_log::StreamLog;
use crate::schedule::UNDATED;

pub struct ScriptCursor {
    next: usize,
    /// The last wait whose request was looked up.
    checked: Option<usize>,
}

/// Whether a drop has happened, a wait has had its command, or either is dated outside the run.
fn is_done(log: &StreamLog, at: usize, exchange: &Exchange) -> bool {
    let step = &log.script()[at];
    let is_dated = ![UNDATED, i64::MAX].contains(&step.time);
    let is_outside =
        exchange.start.is_some_and(|start| step.time < start) || exchange.stop.is_some_and(|stop| step.time >= stop);
    match &step.action {
        _ if is_dated && is_outside => true,
        Action::Drop { .. } => exchange.memory.drops.contains(&(log.name.clone(), at)),
        Action::Wait(request, posts) => exchange.memory.posts(request) >= *posts,
    }
}

impl ScriptCursor {
    /// For a listener that starts after so many of the log's entries.
    pub fn new(log: &StreamLog, entries: u64) -> Self {
        Self { next: log.script().partition_point(|step| step.after < entries), checked: None }
    }

    /// The step that has to happen before the log's next entry.
    #[inline]
    pub fn pending<'a>(&mut self, log: &'a StreamLog, entries: u64, exchange: &Exchange) -> Option<&'a ScriptStep> {
        while let Some(step) = log.script().get(self.next).filter(|step| step.after <= entries) {
            if !is_done(log, self.next, exchange) {
                return Some(step);
            }
            self.next += 1;
        }
        None
    }

    /// Warns if the pending step waits for a request that nobody can post.
    #[cold]
    pub fn check_wait(&mut self, log: &StreamLog, exchange: &Exchange) {
        let step = &log.script()[self.next];
        let Action::Wait(request, _) = &step.action else { return };
        if self.checked.replace(self.next) == Some(self.next) || exchange.requests.contains(request) {
            return;
        }
        let in_files = exchange.catalog.message_names();
        if !in_files.contains(request) {
            let help = did_you_mean(request, in_files.union(&exchange.requests).map(String::as_str));
            let help = help.map(|help| format!("; {help}")).unwrap_or_default();
            let place = log.place_of(step);
            crate::log::warn(&format!(
                "{place}: no scheme file and no publisher so far has a request `{request}`{help}"
            ));
        }
    }

    pub fn describe_wait(&self, log: &StreamLog) -> Option<String> {
        let step = log.script().get(self.next)?;
        let Action::Wait(request, posts) = &step.action else { return None };
        let which = if *posts > 1 { format!("post number {posts} of ") } else { String::new() };
        Some(format!("{}: the script waits for {which}the command `{request}`", log.place_of(step)))
    }

    /// The pending step happens, if it is a drop.
    pub fn drop_connection(&self, log: &StreamLog, context: &mut Context<'_>) {
        let step = &log.script()[self.next];
        if let Action::Drop { lasts, .. } = step.action {
            context.exchange.memory.drops.insert((log.name.clone(), self.next));
            context.exchange.outage = context.clock.outage(step.time, lasts, context.now);
        }
    }

    /// How many of the log's entries a script says that this listener has missed.
    pub fn missed_entries(&self, log: &StreamLog, exchange: &Exchange) -> u64 {
        let mut missed = 0;
        for (at, step) in log.script().iter().enumerate() {
            if let Action::Drop { missed_until: Some(entries), .. } = step.action
                && (at < self.next || exchange.memory.drops.contains(&(log.name.clone(), at)))
            {
                missed = entries;
            }
        }
        missed
    }

    /// How many of the log's entries come before the next step.
    pub fn next_step(&self, log: &StreamLog) -> Option<u64> {
        log.script().get(self.next).map(|step| step.after)
    }

    /// How many of the log's entries come before the next wait that holds.
    pub fn next_wait(&self, log: &StreamLog, exchange: &Exchange) -> Option<u64> {
        let script = log.script();
        let holds = |&at: &usize| matches!(script[at].action, Action::Wait(..)) && !is_done(log, at, exchange);
        (self.next..script.len()).find(holds).map(|at| script[at].after)
    }
}

/// Tells of the first step that has not happened, among those that a listener passes over with so many entries.
pub fn warn_of_skipped(log: &StreamLog, entries: u64, exchange: &Exchange, cause: &str) {
    let skipped = log.script().iter().take_while(|step| step.after < entries);
    if let Some((_, step)) = skipped.enumerate().find(|&(at, _)| !is_done(log, at, exchange)) {
        crate::log::warn(&format!("{}: this row has no effect, since {cause}", log.place_of(step)));
    }
}
