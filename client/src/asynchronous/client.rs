use schemetool_runtime::cgate::url::Url;

use super::channel::{Promise, UpdateSender, Updates};
use super::publisher::AsyncPublisher;
use super::subscription::AsyncSubscriptionBuilder;
use super::worker::Jobs;
use crate::builder::Builder;
use crate::commands::PublisherBuilder;
use crate::error::Error;
use crate::event::LinkEvent;

/// A handle to a [`Client`](crate::Client) on a thread of its own. It is `Send`, and a clone is cheap.
///
/// The thread ends when every handle, publisher and stream of updates is gone, or at [`close`](Self::close).
/// It also ends at an error that is no subscription's, such as a refused login; every stream then gives that error.
#[derive(Clone, Debug)]
pub struct AsyncClient(Jobs);

impl AsyncClient {
    /// Starts the thread, and waits for it to load the library.
    ///
    /// # Errors
    /// As for [`Builder::open`].
    pub fn spawn(builder: Builder<()>) -> Result<Self, Error> {
        Jobs::spawn(builder).map(Self)
    }

    /// Starts a subscription to a stream, by its name or a listener's whole URL.
    pub fn subscribe<T: Send + 'static>(&self, stream: &str) -> AsyncSubscriptionBuilder<T> {
        AsyncSubscriptionBuilder::new(self.0.clone(), stream.into())
    }

    /// As [`Handle::order_book`](crate::Handle::order_book).
    pub fn order_book<T: Send + 'static>(&self, log: &str, snapshot: &str) -> AsyncSubscriptionBuilder<T> {
        self.subscribe(&Url::complete("p2ordbook", log)).setting("snapshot", snapshot)
    }

    /// Opens a publisher, which `configure` gives its scheme and other settings.
    ///
    /// # Errors
    /// As for [`PublisherBuilder::open`].
    pub async fn publisher(
        &self,
        service: &str,
        configure: impl FnOnce(PublisherBuilder<()>) -> PublisherBuilder<()> + Send + 'static,
    ) -> Result<AsyncPublisher, Error> {
        AsyncPublisher::open(self.0.clone(), service.into(), configure).await
    }

    /// What happens to the connection from now on. Up to `capacity` events may wait.
    pub fn link_events(&self, capacity: usize) -> Updates<LinkEvent> {
        let (sender, events) = UpdateSender::new(capacity, self.0.exit_cause.clone(), self.0.clone());
        self.0.add(move |worker| worker.link_readers.add(sender));
        events
    }

    /// As [`Handle::disconnect`](crate::Handle::disconnect).
    pub fn disconnect(&self) {
        self.0.add(|worker| worker.client.disconnect());
    }

    /// As [`Handle::connect`](crate::Handle::connect).
    pub fn connect(&self) {
        self.0.add(|worker| worker.client.connect());
    }

    /// Closes the client for every handle. Wait for this before the process exits, so that the connection ends cleanly.
    pub fn close(&self) -> impl Future<Output = ()> + Send + use<> {
        let (promise, closed) = Promise::new(());
        self.0.add(move |worker| worker.closers.push(promise));
        closed
    }
}
