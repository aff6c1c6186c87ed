//! Runs handlers. One that fails or panics keeps no other from its turn, so none misses a row.

pub mod all_online;
pub mod queue;
pub mod timers;

use std::any::Any;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::error::{Error, ErrorKind, HandlerResult};

/// A handler that gets only the state.
pub type Hook<S> = Box<dyn FnMut(&mut S) -> HandlerResult>;

/// What `poll` has yet to return.
#[derive(Default)]
pub struct PendingErrors {
    pub errors: VecDeque<Error>,
    panic: Option<Box<dyn Any + Send>>,
}

impl PendingErrors {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty() && self.panic.is_none()
    }

    /// Adds those that came later.
    pub fn append(&mut self, mut later: Self) {
        self.errors.append(&mut later.errors);
        self.panic = self.panic.take().or(later.panic);
    }

    pub fn resume_panic(&mut self) {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
    }

    /// A refused stream only gets a line on standard error. A program that starts before the exchange does
    /// relies on `poll` to ride that out.
    pub fn raise(&mut self) -> Result<(), Error> {
        while let Some(refusal) = self.errors.pop_front_if(|error| error.kind() == ErrorKind::Refused) {
            _ = writeln!(io::stderr(), "schemetool client: {refusal}");
        }
        self.raise_any()
    }

    pub fn raise_any(&mut self) -> Result<(), Error> {
        self.resume_panic();
        self.errors.pop_front().map_or(Ok(()), Err)
    }
}

pub struct HandlerRunner<'a, S> {
    pub state: &'a mut S,
    pub pending: &'a mut PendingErrors,
}

impl<S> HandlerRunner<'_, S> {
    #[inline]
    pub fn run(&mut self, handler: impl FnOnce(&mut S) -> HandlerResult) {
        match catch_unwind(AssertUnwindSafe(|| handler(self.state))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.fail(Error::of_handler(error)),
            Err(panic) => _ = self.pending.panic.get_or_insert(panic),
        }
    }

    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.pending.errors.push_back(error);
    }
}
