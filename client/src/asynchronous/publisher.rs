use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use schemetool_runtime::Request;

use super::channel::Promise;
use super::worker::Jobs;
use crate::commands::{Failure, MaybeExecuted, NotExecuted, PublisherBuilder};
use crate::error::Error;

/// Like [`Publisher`](crate::Publisher), for any thread or task.
///
/// A command is on its way when the method returns. Dropping its future does not call it back.
#[derive(Clone, Debug)]
pub struct AsyncPublisher(Arc<PublisherKey>);

/// Names the publisher on the client's thread.
#[derive(Debug)]
struct PublisherKey {
    id: u64,
    jobs: Jobs,
}

impl Drop for PublisherKey {
    fn drop(&mut self) {
        let id = self.id;
        self.jobs.add(move |worker| _ = worker.publishers.remove(&id));
    }
}

impl AsyncPublisher {
    pub(super) async fn open(
        jobs: Jobs,
        service: String,
        configure: impl FnOnce(PublisherBuilder<()>) -> PublisherBuilder<()> + Send + 'static,
    ) -> Result<Self, Error> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let id = MADE.fetch_add(1, Ordering::Relaxed);
        let (mut promise, opened) = Promise::new(Err(Error::closed()));
        jobs.add(move |worker| {
            let publisher = configure(worker.client.publisher(&service)).open();
            promise.set(publisher.map(|publisher| _ = worker.publishers.insert(id, publisher)));
        });
        let publisher = Self(Arc::new(PublisherKey { id, jobs }));
        opened.await.map_err(|error| publisher.0.jobs.exit_cause.explain(error))?;
        Ok(publisher)
    }

    /// Waits until it is open, with its reply listener.
    ///
    /// # Errors
    /// If the client ends first.
    pub fn ready(&self) -> impl Future<Output = Result<(), Error>> + Send + use<> {
        let id = self.0.id;
        let (promise, ready) = Promise::new(Err(Error::closed()));
        self.0.jobs.add(move |worker| worker.waiting.push((id, promise)));
        let exit_cause = self.0.jobs.exit_cause.clone();
        async move { ready.await.map_err(|error| exit_cause.explain(error)) }
    }

    /// Sends a request, once, and gives its one outcome.
    ///
    /// # Errors
    /// As for [`Publisher::post`](crate::Publisher::post) and its outcome.
    pub fn post<R>(&self, request: &R) -> impl Future<Output = Result<R::Reply, Failure>> + Send + use<R>
    where
        R: Request<Reply: Send> + Send,
    {
        let id = self.0.id;
        let request = *request;
        let (mut promise, outcome) = Promise::new(Err(NotExecuted::Closed.into()));
        self.0.jobs.add(move |worker| {
            let Some(publisher) = worker.publishers.get(&id) else { return };
            promise.set(Err(MaybeExecuted::LinkLost.into()));
            let promise = Rc::new(RefCell::new(promise));
            let kept = Rc::clone(&promise);
            let posted = publisher.post(&request, move |(), outcome| {
                kept.borrow_mut().set(outcome);
                Ok(())
            });
            if let Err(cause) = posted {
                promise.borrow_mut().set(Err(cause.into()));
            }
        });
        outcome
    }

    /// Sends a command, once, and asks for no reply.
    ///
    /// # Errors
    /// As for [`Publisher::send`](crate::Publisher::send).
    pub fn send<R: Request + Send>(&self, command: &R) -> impl Future<Output = Result<(), Failure>> + Send + use<R> {
        let id = self.0.id;
        let command = *command;
        let (mut promise, outcome) = Promise::new(Err(NotExecuted::Closed.into()));
        self.0.jobs.add(move |worker| {
            if let Some(publisher) = worker.publishers.get(&id) {
                promise.set(publisher.send(&command));
            }
        });
        outcome
    }
}
