//! One subscription's handlers, and the order in which they run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemetool_runtime::cgate::url::Url;
use schemetool_runtime::stream::{Mode, RESTART, Removal, Revisions, Row};
use schemetool_runtime::{Layout, LayoutError, TableLayout};

use super::handlers::{RowHandler, Takes};
use super::restored_rows::RestoredRows;
use super::start::Start;
use super::store::SharedStore;
use crate::error::{Error, ErrorKind, HandlerResult};
use crate::event::SEE_THE_LOG;
use crate::handlers::{HandlerRunner, Hook};
use crate::replica::sink::{SinkEvent, TransactionSink};
use crate::status::Status;

/// Rows of one table that the stream has taken away, with no deleting row for each.
#[derive(Clone, Copy, Debug)]
pub struct ClearDeleted<'a> {
    pub(super) table: &'a str,
    pub(super) removal: Removal,
}

impl<'a> ClearDeleted<'a> {
    /// The table's name.
    pub fn table(&self) -> &'a str {
        self.table
    }

    /// Rows below this revision are gone. `None` empties the table, whose revisions then start again.
    pub fn below(&self) -> Option<i64> {
        Some(self.removal.below).filter(|&below| below != RESTART)
    }

    /// Whether a row of the table with this `replRev` is gone.
    pub fn removes(&self, revision: i64) -> bool {
        self.removal.takes(revision)
    }
}

pub type ClearHook<S> = Box<dyn FnMut(&mut S, ClearDeleted<'_>) -> HandlerResult>;
pub type LifeHook<S> = Box<dyn FnMut(&mut S, u32) -> HandlerResult>;
pub type EndHook<S> = Box<dyn FnOnce(&mut S, Result<(), Error>) -> HandlerResult>;

/// Who takes a table, as indices.
#[derive(Clone, Default)]
struct Route {
    replicas: Vec<usize>,
    handlers: Vec<usize>,
}

impl Route {
    fn is_empty(&self) -> bool {
        self.replicas.is_empty() && self.handlers.is_empty()
    }
}

/// What a subscription must be told when a table whose rows it has had is sent again.
#[derive(PartialEq)]
pub(super) enum Resend {
    /// No handler gets those rows again, or none listens for a reset.
    NoReset,
    /// It has had no other table's rows, so all that it has had does come anew.
    Reset,
    /// A reset is true only if its other tables are sent again too.
    ResetOfStream,
}

pub struct Subscriber<S> {
    pub(super) url: String,
    pub(super) start: Start,
    pub(super) status: Arc<Status>,
    /// Only a snapshot request has one: when it is, and how long the request had.
    pub(super) deadline: Option<(Instant, Duration)>,
    pub(super) replicas: Vec<Box<dyn TransactionSink<S>>>,
    pub(super) handlers: Vec<(Box<dyn RowHandler<S>>, Takes)>,
    pub(super) on_restored: Vec<Box<dyn RestoredRows<S>>>,
    pub(super) on_commit: Vec<Hook<S>>,
    pub(super) on_online: Vec<Hook<S>>,
    pub(super) on_offline: Vec<Hook<S>>,
    pub(super) on_reset: Vec<Hook<S>>,
    pub(super) on_life: Vec<LifeHook<S>>,
    pub(super) on_clear: Vec<ClearHook<S>>,
    /// Without it, an error goes to `poll`.
    pub(super) on_end: Option<EndHook<S>>,
    /// Without it, a refusal goes to `poll`.
    pub(super) on_refused: Option<Box<dyn FnMut(Error)>>,
    pub(super) store: Option<SharedStore>,
    routes: Vec<Route>,
}

fn run_all<S>(hooks: &mut [Hook<S>], status: &Status, runner: &mut HandlerRunner<'_, S>) {
    for hook in hooks {
        if status.is_active() {
            runner.run(hook);
        }
    }
}

impl<S> Subscriber<S> {
    pub(super) fn new(url: String) -> Self {
        Self {
            url,
            start: Start::default(),
            status: Arc::default(),
            deadline: None,
            replicas: Vec::new(),
            handlers: Vec::new(),
            on_restored: Vec::new(),
            on_commit: Vec::new(),
            on_online: Vec::new(),
            on_offline: Vec::new(),
            on_reset: Vec::new(),
            on_life: Vec::new(),
            on_clear: Vec::new(),
            on_end: None,
            on_refused: None,
            store: None,
            routes: Vec::new(),
        }
    }

    pub fn has_store(&self) -> bool {
        self.store.is_some()
    }

    pub(super) fn mode(&self) -> Mode {
        if self.deadline.is_some() { Mode::Snapshot } else { Mode::Both }
    }

    /// Tells whether it is a snapshot request whose time is up.
    pub(super) fn end_if_overdue(&mut self, now: Instant, runner: &mut HandlerRunner<'_, S>) -> bool {
        let Some((_, timeout)) = self.deadline.filter(|&(deadline, _)| now >= deadline) else { return false };
        let cause = format!("stream {}: the snapshot did not end in {timeout:?}", Url::address(&self.url));
        let error = Error::new(ErrorKind::Timeout, cause);
        let has_opened = !self.routes.is_empty();
        let error =
            if has_opened { error } else { error.with_help(format!("if the stream was refused, {SEE_THE_LOG}")) };
        self.end(Err(error), runner);
        true
    }

    /// After an error, no table is taken.
    pub(super) fn bind_replicas(&mut self, layout: &Layout) -> Result<(), LayoutError> {
        self.routes.clear();
        let mut routes = vec![Route::default(); layout.tables.len()];
        for (at, replica) in self.replicas.iter_mut().enumerate() {
            routes[replica.bind(layout)?].replicas.push(at);
        }
        self.routes = routes;
        Ok(())
    }

    pub(super) fn bind(&mut self, layout: &Layout) -> Result<(), String> {
        self.bind_replicas(layout).map_err(|difference| difference.to_string())?;
        let mut routes = std::mem::take(&mut self.routes);
        for (at, (handler, _)) in
            self.handlers.iter_mut().enumerate().filter(|(_, (_, takes))| *takes != Takes::Unclaimed)
        {
            for table in handler.bind(layout)? {
                routes[table].handlers.push(at);
            }
        }
        for route in routes.iter_mut().filter(|route| route.is_empty()) {
            route.handlers.extend((0..self.handlers.len()).filter(|&at| self.handlers[at].1 == Takes::Unclaimed));
        }
        self.routes = routes;
        Ok(())
    }

    pub(super) fn begin_restore(&mut self) {
        self.replicas.extend(self.on_restored.iter().map(|handler| handler.sink()));
    }

    pub(super) fn end_restore(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.replicas.truncate(self.replicas.len() - self.on_restored.len());
        self.routes.clear();
        for mut handler in std::mem::take(&mut self.on_restored) {
            handler.deliver(&self.status, runner);
        }
    }

    /// A row that `is_repeated` has reached the handlers, in a transaction that then broke.
    #[inline]
    pub(super) fn row(
        &mut self,
        table: &TableLayout,
        row: &Row<'_>,
        is_repeated: bool,
        runner: &mut HandlerRunner<'_, S>,
    ) {
        let Some(route) = self.routes.get(row.table) else { return };
        for &at in &route.replicas {
            self.replicas[at].stage_row(row);
        }
        for &at in &route.handlers {
            let (handler, takes) = &mut self.handlers[at];
            let is_wanted = if *takes == Takes::Live { self.status.is_online() } else { self.status.is_active() };
            if is_wanted && !is_repeated {
                runner.run(|state| handler.handle(state, table, row));
            }
        }
    }

    pub(super) fn stage_row(&mut self, row: &Row<'_>) {
        let Some(route) = self.routes.get(row.table) else { return };
        for &at in &route.replicas {
            self.replicas[at].stage_row(row);
        }
    }

    pub(super) fn stage_removal(&mut self, table: usize, removal: Removal) {
        let Some(route) = self.routes.get(table) else { return };
        for &at in &route.replicas {
            self.replicas[at].stage_removal(removal);
        }
    }

    #[inline]
    pub(super) fn update_replicas(&mut self, update: SinkEvent<'_>, runner: &mut HandlerRunner<'_, S>) {
        for replica in self.replicas.iter_mut().filter(|_| self.status.is_active()) {
            runner.run(|state| {
                replica.update(state, update);
                Ok(())
            });
        }
    }

    pub(super) fn update_replicas_of(
        &mut self,
        table: usize,
        update: SinkEvent<'_>,
        runner: &mut HandlerRunner<'_, S>,
    ) {
        let Some(route) = self.routes.get(table) else { return };
        for &at in route.replicas.iter().filter(|_| self.status.is_active()) {
            runner.run(|state| {
                self.replicas[at].update(state, update);
                Ok(())
            });
        }
    }

    pub(super) fn resend_of(&self, table: usize, delivered: &Revisions) -> Resend {
        let gets_old_rows = |&at: &usize| self.handlers[at].1 != Takes::Live;
        let has_handlers = self.routes.get(table).is_some_and(|route| route.handlers.iter().any(gets_old_rows));
        if !has_handlers || self.on_reset.is_empty() || !self.status.is_active() {
            return Resend::NoReset;
        }
        let has_had = |other: usize| !self.routes[other].is_empty() && delivered.of(other).is_some();
        let has_had_others = (0..self.routes.len()).any(|other| other != table && has_had(other));
        if has_had_others { Resend::ResetOfStream } else { Resend::Reset }
    }

    #[inline]
    pub(super) fn committed(&mut self, runner: &mut HandlerRunner<'_, S>) {
        run_all(&mut self.on_commit, &self.status, runner);
    }

    pub(super) fn cleared(&mut self, clear: ClearDeleted<'_>, runner: &mut HandlerRunner<'_, S>) {
        for hook in &mut self.on_clear {
            if self.status.is_active() {
                runner.run(|state| hook(state, clear));
            }
        }
    }

    pub(super) fn life_began(&mut self, life: u32, runner: &mut HandlerRunner<'_, S>) {
        for hook in &mut self.on_life {
            if self.status.is_active() {
                runner.run(|state| hook(state, life));
            }
        }
    }

    /// A snapshot request is not told, since its timeout ends it.
    pub(super) fn refused(&mut self, error: Error, runner: &mut HandlerRunner<'_, S>) {
        if self.status.is_active() && self.deadline.is_none() {
            match &mut self.on_refused {
                Some(hook) => hook(error),
                None => runner.fail(error),
            }
        }
    }

    pub(super) fn was_reset(&mut self, runner: &mut HandlerRunner<'_, S>) {
        run_all(&mut self.on_reset, &self.status, runner);
    }

    pub(super) fn came_online(&mut self, runner: &mut HandlerRunner<'_, S>) {
        run_all(&mut self.on_online, &self.status, runner);
        if self.deadline.is_some() {
            self.end(Ok(()), runner);
        }
    }

    pub(super) fn go_offline(&mut self, runner: &mut HandlerRunner<'_, S>) {
        if self.status.go_offline() {
            run_all(&mut self.on_offline, &self.status, runner);
        }
    }

    pub fn end(&mut self, outcome: Result<(), Error>, runner: &mut HandlerRunner<'_, S>) {
        if outcome.is_err() {
            self.go_offline(runner);
        }
        if self.status.is_active() {
            self.stop();
            match (self.on_end.take(), outcome) {
                (Some(hook), outcome) => runner.run(|state| hook(state, outcome)),
                (None, Err(error)) => runner.fail(error),
                (None, Ok(())) => {}
            }
        }
    }

    /// A store must not go on, since no handler would ever get the rows that it keeps.
    fn stop(&self) {
        self.status.end();
        if let Some(store) = &self.store {
            store.close();
        }
    }

    /// The client is closing. That is an error only for one who waits for the end.
    pub fn close(&mut self, runner: &mut HandlerRunner<'_, S>) {
        self.end(if self.on_end.is_some() { Err(Error::closed()) } else { Ok(()) }, runner);
    }
}

impl<S> Drop for Subscriber<S> {
    fn drop(&mut self) {
        self.stop();
    }
}
