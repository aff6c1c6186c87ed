//! From the client's thread to a task.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::error::{Error, ErrorKind};

/// The error that ended the client's thread, if one has.
#[derive(Clone, Debug, Default)]
pub(super) struct ExitCause(Arc<OnceLock<Error>>);

impl ExitCause {
    pub fn set(&self, error: Error) {
        _ = self.0.set(error);
    }

    /// Puts the cause in place of a bare "closed".
    pub fn explain(&self, error: Error) -> Error {
        self.0.get().filter(|_| error.kind() == ErrorKind::Closed).map_or(error, Error::copy)
    }
}

struct ChannelState<T> {
    items: VecDeque<T>,
    is_closed: bool,
    waker: Option<Waker>,
}

struct Channel<T>(Mutex<ChannelState<T>>);

impl<T> Channel<T> {
    fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::new(ChannelState { items: VecDeque::new(), is_closed: false, waker: None })))
    }

    fn lock(&self) -> MutexGuard<'_, ChannelState<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The task is woken outside the lock, since an executor may run it at once.
    fn change(&self, change: impl FnOnce(&mut ChannelState<T>)) {
        let mut inner = self.lock();
        if !inner.is_closed {
            change(&mut inner);
        }
        let waker = inner.waker.take();
        drop(inner);
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    fn poll(&self, context: &Context<'_>) -> Poll<Option<T>> {
        let mut inner = self.lock();
        if inner.items.is_empty() && !inner.is_closed {
            inner.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(inner.items.pop_front())
    }
}

/// Gives one value: the last that it was set to when it is dropped.
pub(super) struct Promise<T> {
    shared: Arc<Channel<T>>,
    value: Option<T>,
}

impl<T: Send + 'static> Promise<T> {
    pub fn new(if_dropped: T) -> (Self, impl Future<Output = T> + Send + Unpin + use<T>) {
        let shared = Channel::new();
        let promise = Self { shared: Arc::clone(&shared), value: Some(if_dropped) };
        (
            promise,
            poll_fn(move |context| {
                if let Poll::Ready(Some(value)) = shared.poll(context) { Poll::Ready(value) } else { Poll::Pending }
            }),
        )
    }

    pub fn set(&mut self, value: T) {
        self.value = Some(value);
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.shared.change(|inner| inner.items.extend(self.value.take()));
    }
}

/// The sending end of [`Updates`]. Dropping it ends them with an error.
pub(super) struct UpdateSender<T> {
    shared: Arc<Channel<Result<T, Error>>>,
    capacity: usize,
    exit_cause: ExitCause,
}

impl<T> UpdateSender<T> {
    /// `keeps_alive` is dropped with the reader.
    pub fn new(capacity: usize, exit_cause: ExitCause, keeps_alive: impl Any + Send + Sync) -> (Self, Updates<T>) {
        let shared = Channel::new();
        (
            Self { shared: Arc::clone(&shared), capacity, exit_cause },
            Updates { shared, _keeps_alive: Box::new(keeps_alive) },
        )
    }

    pub fn push(&self, item: T) {
        self.shared.change(|inner| {
            inner.is_closed = inner.items.len() >= self.capacity;
            let lagged =
                || Error::new(ErrorKind::Lagged, format!("the reader fell more than {} updates behind", self.capacity));
            inner.items.push_back(if inner.is_closed { Err(lagged()) } else { Ok(item) });
        });
    }

    pub fn end(&self, outcome: Result<(), Error>) {
        self.shared.change(|inner| {
            inner.is_closed = true;
            inner.items.extend(outcome.err().map(|error| Err(self.exit_cause.explain(error))));
        });
    }

    pub fn is_closed(&self) -> bool {
        self.shared.lock().is_closed
    }
}

impl<T> Drop for UpdateSender<T> {
    fn drop(&mut self) {
        self.end(Err(Error::closed()));
    }
}

/// A stream with no gaps: if anything would be missed, an error comes instead, and is its last item.
/// Dropping it unsubscribes.
#[must_use = "dropping it unsubscribes"]
pub struct Updates<T> {
    shared: Arc<Channel<Result<T, Error>>>,
    _keeps_alive: Box<dyn Any + Send + Sync>,
}

impl<T> Updates<T> {
    /// The next item, without an extension trait. Dropping the future loses none.
    pub async fn next(&mut self) -> Option<Result<T, Error>> {
        poll_fn(|context| self.shared.poll(context)).await
    }
}

impl<T> futures_core::Stream for Updates<T> {
    type Item = Result<T, Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.shared.poll(context)
    }
}

impl<T> Drop for Updates<T> {
    fn drop(&mut self) {
        self.shared.lock().is_closed = true;
    }
}

impl<T> fmt::Debug for Updates<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Updates").field("waiting", &self.shared.lock().items.len()).finish_non_exhaustive()
    }
}
