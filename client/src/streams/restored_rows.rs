//! A handler for the rows that a store holds.

use std::sync::{Arc, Mutex, PoisonError};

use schemetool_runtime::StreamRow;

use crate::error::HandlerResult;
use crate::handlers::HandlerRunner;
use crate::replica::Replica;
use crate::replica::sink::{SharedSink, TransactionSink};
use crate::status::Status;

pub trait RestoredRows<S> {
    /// It is to get the store's events, as a replica does.
    fn sink(&self) -> Box<dyn TransactionSink<S>>;

    /// Gives the handler the rows that those events have left.
    fn deliver(&mut self, status: &Status, runner: &mut HandlerRunner<'_, S>);
}

pub struct RestoredHandler<T, F> {
    /// The store also has rows that were replaced, deleted or cleared, and those of earlier lives.
    current: Arc<Mutex<Replica<T>>>,
    handler: F,
}

impl<T, F> RestoredHandler<T, F> {
    pub fn new(handler: F) -> Self {
        Self { current: Arc::default(), handler }
    }
}

impl<S, T: StreamRow, F: FnMut(&mut S, &T) -> HandlerResult> RestoredRows<S> for RestoredHandler<T, F> {
    fn sink(&self) -> Box<dyn TransactionSink<S>> {
        Box::new(SharedSink::new(Arc::clone(&self.current)))
    }

    fn deliver(&mut self, status: &Status, runner: &mut HandlerRunner<'_, S>) {
        let current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rows: Vec<_> = current.iter().collect();
        rows.sort_by_key(|row| row.repl_rev());
        for row in rows.into_iter().take_while(|_| status.is_active()) {
            runner.run(|state| (self.handler)(state, row));
        }
    }
}
