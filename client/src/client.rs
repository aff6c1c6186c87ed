use std::cell::Cell;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;
use std::time::{Duration, Instant};

use schemetool_runtime::Request;

use crate::clock;
use crate::commands::{Failure, NotExecuted, Publisher};
use crate::error::Error;
use crate::event_loop::EventLoop;
use crate::handle::Handle;

/// A connection that stays open, with its subscriptions, publishers and timers.
///
/// It lends your state `S` to each handler, from inside [`poll`](Self::poll). Subscribe and the rest
/// are methods of its [`Handle`]. It stays on the thread that opened it:
///
/// ```compile_fail,E0277
/// let client = schemetool_client::Client::<()>::builder().open().unwrap();
/// std::thread::spawn(move || drop(client));
/// ```
pub struct Client<S>(pub(crate) EventLoop<S>);

impl<S: 'static> Client<S> {
    /// For handlers that subscribe, set timers or disconnect.
    pub fn handle(&self) -> Handle<S> {
        self.0.handle.clone()
    }

    /// Connects, reopens and runs handlers. It returns once anything has happened, or after `wait`.
    /// Call it at least every 10 seconds. A handler cannot:
    ///
    /// ```compile_fail,E0382
    /// let mut client = schemetool_client::Client::<()>::builder().open().unwrap();
    /// client.subscribe("QUOTES").on_online(move |state| Ok(client.poll(state, Default::default())?)).open();
    /// client.poll(&mut (), Default::default());
    /// ```
    ///
    /// # Errors
    /// What a handler returned, what stopped a subscription or publisher, or settings that the
    /// library refuses. A lost connection is not an error. Polling may go on: no row is lost or repeated.
    ///
    /// # Panics
    /// If a handler did, once the library has returned.
    pub fn poll(&mut self, state: &mut S, wait: Duration) -> Result<(), Error> {
        self.0.pending.raise()?;
        let mut now = self.clock.now();
        let deadline = clock::after(now, wait);
        while !self.0.turn(state, now, deadline) {
            now = self.clock.now();
            if now >= deadline {
                break;
            }
        }
        self.0.pending.raise()
    }

    /// Polls until `is_done`, and tells whether that came within `timeout`.
    ///
    /// # Errors
    /// As for [`poll`](Self::poll).
    pub fn poll_until(
        &mut self,
        state: &mut S,
        timeout: Duration,
        mut is_done: impl FnMut(&S) -> bool,
    ) -> Result<bool, Error> {
        let deadline = self.clock.after(timeout);
        while !is_done(state) {
            self.0.pending.raise()?;
            let now = self.clock.now();
            if now > deadline {
                return Ok(false);
            }
            let has_happened = self.0.turn(state, now, deadline);
            self.0.pending.raise()?;
            // A virtual clock stops at the deadline, and what is due just then still counts.
            if now == deadline && !has_happened {
                return Ok(is_done(state));
            }
        }
        Ok(true)
    }

    /// Polls until every stream that was asked for is over, and every command has its outcome.
    ///
    /// A stream is over when an offline gateway in this process has played its feed to the end, or when its
    /// subscription has ended. Timers stop once all of them are, while the last commands get their outcomes. In virtual
    /// time with a stop, the streams are over at that time, neither earlier nor later.
    ///
    /// # Errors
    /// As for [`poll`](Self::poll), and the run may then go on. One of kind [`Stalled`](crate::ErrorKind::Stalled)
    /// names the line of a script that waits for a command, if the client has nothing left to do, or has not
    /// posted that command in an hour of its clock. A stream that never opens is [`Refused`](crate::ErrorKind::Refused).
    pub fn run_to_end(&mut self, state: &mut S) -> Result<(), Error> {
        self.0.run_to_end(state)
    }

    /// Posts a request and waits for its outcome, while streams and timers go on. A publisher that
    /// has never been ready first gets its timeout to become so.
    ///
    /// Errors of handlers meanwhile are kept for the next [`poll`](Self::poll), so that the outcome is not lost.
    ///
    /// # Errors
    /// As for [`Publisher::post`] and its outcome. A publisher of another client counts as closed.
    pub fn call<R: Request>(
        &mut self,
        state: &mut S,
        publisher: &Publisher<S>,
        request: &R,
    ) -> Result<R::Reply, Failure> {
        if !self.0.serves(publisher) {
            return Err(NotExecuted::Closed.into());
        }
        if let Some(timeout) = publisher.time_to_start() {
            let deadline = self.clock.after(timeout);
            while publisher.time_to_start().is_some() && self.clock.now() < deadline {
                self.turn_keeping_errors(state, deadline);
            }
        }
        let outcome = Rc::new(Cell::new(None));
        let slot = Rc::clone(&outcome);
        publisher.post(request, move |_, outcome| {
            slot.set(Some(outcome));
            Ok(())
        })?;
        // The publisher's own deadlines end the wait.
        let never = self.clock.after(Duration::MAX);
        loop {
            if let Some(outcome) = outcome.take() {
                return outcome;
            }
            self.turn_keeping_errors(state, never);
        }
    }

    /// Errors that wait would end the turn at once, so they are set aside for it.
    fn turn_keeping_errors(&mut self, state: &mut S, deadline: Instant) {
        let mut errors = std::mem::take(&mut self.0.pending.errors);
        let now = self.clock.now();
        self.0.turn(state, now, deadline);
        errors.append(&mut self.0.pending.errors);
        self.0.pending.errors = errors;
        self.0.pending.resume_panic();
    }

    /// Closes the connection, and gives each open command and snapshot request its outcome. Dropping
    /// the client closes it too, but runs no handler.
    ///
    /// # Errors
    /// The first that `poll` would have returned.
    pub fn close(mut self, state: &mut S) -> Result<(), Error> {
        self.0.close(state);
        self.0.pending.raise()
    }
}

impl<S> Deref for Client<S> {
    type Target = Handle<S>;

    fn deref(&self) -> &Handle<S> {
        &self.0.handle
    }
}

impl<S> fmt::Debug for Client<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.0.handle).finish()
    }
}
