use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::{FromMessage, Message, NullMap, StreamRow};

use super::any_row::AnyRow;
use super::handlers::{PatternHandler, RowHandler, StructHandler, Takes, TypedHandler};
use super::restored_rows::RestoredHandler;
use super::start::Start;
use super::store::{Backing, SharedStore};
use super::subscriber::{ClearDeleted, Subscriber};
use super::subscription::Subscription;
use crate::clock::Clock;
use crate::error::{Error, ErrorKind, HandlerResult};
use crate::handlers::queue::Queue;
use crate::replica::Replica;
use crate::replica::sink::ReplicaSink;
use crate::status::Statuses;

/// The handlers of a subscription. Each method may be called any number of times.
///
/// A row goes to the handlers of its table in the order in which they were added. At a commit, an
/// ONLINE, a reset or a clear, replicas change first, and then the handlers for that event run.
#[must_use = "it does nothing until `open` or `snapshot`"]
pub struct SubscriptionBuilder<S> {
    subscriber: Subscriber<S>,
    requests: Queue<Subscriber<S>>,
    statuses: Statuses,
    clock: Clock,
}

impl<S: 'static> SubscriptionBuilder<S> {
    pub(crate) fn new(url: String, requests: Queue<Subscriber<S>>, statuses: Statuses, clock: Clock) -> Self {
        Self { subscriber: Subscriber::new(url), requests, statuses, clock }
    }

    /// Asks the server for only these tables.
    pub fn tables<T: AsRef<str>>(self, names: impl IntoIterator<Item = T>) -> Self {
        let names: Vec<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self.setting("tables", &names.join(","))
    }

    /// Opens with a client scheme, such as a generated module's `SCHEME_STRING`.
    pub fn scheme(self, scheme: &str) -> Self {
        self.setting("scheme", scheme)
    }

    /// Any other setting of the listener's URL, such as an order book's `snapshot.scheme`.
    pub fn setting(mut self, key: &str, value: &str) -> Self {
        self.subscriber.url = Settings(&self.subscriber.url).with(key, value);
        self
    }

    /// Where the stream starts, at first and after a break. The last call counts.
    pub fn start(mut self, start: Start) -> Self {
        self.subscriber.start = start;
        self
    }

    /// Keeps a replica in your state, which starts empty. Its table is verified as for [`on`](Self::on).
    pub fn replicate<T: StreamRow, K: Ord + 'static>(
        mut self,
        replica: impl FnMut(&mut S) -> &mut Replica<T, K> + 'static,
    ) -> Self {
        self.subscriber.replicas.push(Box::new(ReplicaSink::new(replica)));
        self
    }

    /// Keeps the stream in a `schemetool_recording::Store`. At the first `poll` the replicas are
    /// rebuilt from it, and are stale until the stream has resumed from where it ends. Only
    /// [`on_restored`](Self::on_restored) gets the stored rows.
    pub fn store(mut self, store: impl Into<Backing>) -> Self {
        let mut backing = store.into();
        backing.0.set_clock(self.clock.clone());
        self.subscriber.store = Some(SharedStore::new(backing));
        self
    }

    /// Each current row of `T`'s table in the store, by revision, once the replicas are rebuilt and before
    /// the stream opens. It gets no row that was replaced, deleted or cleared, and none of an earlier life.
    pub fn on_restored<T: StreamRow>(mut self, handler: impl FnMut(&mut S, &T) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_restored.push(Box::new(RestoredHandler::new(handler)));
        self
    }

    fn with(mut self, handler: impl RowHandler<S> + 'static, takes: Takes) -> Self {
        self.subscriber.handlers.push((Box::new(handler), takes));
        self
    }

    /// A handler that finds its tables and fields by itself.
    #[doc(hidden)]
    pub fn on_rows(self, handler: impl RowHandler<S> + 'static) -> Self {
        self.with(handler, Takes::Every)
    }

    /// Each row of `T`'s table, deleting ones too, borrowed from the library. At each OPEN the table
    /// is found by name, and must be as it was compiled.
    ///
    /// The row lasts only for the call, so copy one to keep it:
    ///
    /// ```compile_fail,E0521
    /// # schemetool_runtime::doc_example!();
    /// # let client = schemetool_client::Client::builder().open().unwrap();
    /// client.subscribe("QUOTES").on(|kept: &mut Vec<&'static Quote>, quote: &Quote| Ok(kept.push(quote)));
    /// ```
    pub fn on<T: Message>(self, mut handler: impl FnMut(&mut S, &T) -> HandlerResult + 'static) -> Self {
        self.with(TypedHandler::new(move |state: &mut S, row: &T, _: &[u8]| handler(state, row)), Takes::Every)
    }

    /// Like [`on`](Self::on), but only for rows that come while the stream is online. It never gets a row of
    /// a snapshot, of the catch-up after a break, or of a new life before its ONLINE. So it misses rows.
    ///
    /// An order book's log starts where its snapshot was taken, so its first rows after ONLINE can be minutes old.
    pub fn on_live<T: Message>(self, mut handler: impl FnMut(&mut S, &T) -> HandlerResult + 'static) -> Self {
        self.with(TypedHandler::new(move |state: &mut S, row: &T, _: &[u8]| handler(state, row)), Takes::Live)
    }

    /// Like [`on`](Self::on), with the row's NULL map.
    pub fn on_with_nulls<T: Message>(
        self,
        mut handler: impl FnMut(&mut S, &T, NullMap<'_, T>) -> HandlerResult + 'static,
    ) -> Self {
        self.with(
            TypedHandler::new(move |state: &mut S, row: &T, nulls: &[u8]| handler(state, row, NullMap::new(nulls)?)),
            Takes::Every,
        )
    }

    /// Each row as a struct that derives `FromMessage`. Its fields are found by name, so others may
    /// come, go and move. A row that does not convert is an error from `poll`.
    pub fn on_struct<T: FromMessage + 'static>(
        self,
        mut handler: impl FnMut(&mut S, T) -> HandlerResult + 'static,
    ) -> Self {
        self.on_converted(move |state, row| handler(state, row?))
    }

    pub(crate) fn on_converted<T: FromMessage + 'static>(
        self,
        handler: impl FnMut(&mut S, Result<T, Error>) -> HandlerResult + 'static,
    ) -> Self {
        self.with(StructHandler { handler, reader: None }, Takes::Every)
    }

    /// Each row of the tables whose names fit a pattern such as `orders_*`.
    pub fn on_matching(
        self,
        pattern: &str,
        handler: impl FnMut(&mut S, &AnyRow<'_>) -> HandlerResult + 'static,
    ) -> Self {
        self.with(PatternHandler { pattern: pattern.into(), handler }, Takes::Every)
    }

    /// Each row of the tables that no other handler or replica of this subscription takes.
    pub fn on_other(self, handler: impl FnMut(&mut S, &AnyRow<'_>) -> HandlerResult + 'static) -> Self {
        self.with(PatternHandler { pattern: "*".into(), handler }, Takes::Unclaimed)
    }

    /// The end of a transaction. Only here do a stream's tables agree.
    pub fn on_commit(mut self, handler: impl FnMut(&mut S) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_commit.push(Box::new(handler));
        self
    }

    /// The stream has caught up: after the snapshot, and again after each break or new life.
    pub fn on_online(mut self, handler: impl FnMut(&mut S) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_online.push(Box::new(handler));
        self
    }

    /// It was online, and is no longer.
    pub fn on_offline(mut self, handler: impl FnMut(&mut S) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_offline.push(Box::new(handler));
        self
    }

    /// Forget every row so far: all will come anew.
    pub fn on_reset(mut self, handler: impl FnMut(&mut S) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_reset.push(Box::new(handler));
        self
    }

    /// The stream's life number, ahead of that life's rows. Revisions count only in their life, so keep it
    /// for [`Start::after`]. The life that you start in, by that or by a store, is not told again.
    pub fn on_life(mut self, handler: impl FnMut(&mut S, u32) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_life.push(Box::new(handler));
        self
    }

    /// The stream has taken away old rows of a table. Any opening may bring one for each table.
    pub fn on_clear_deleted(
        mut self,
        handler: impl FnMut(&mut S, ClearDeleted<'_>) -> HandlerResult + 'static,
    ) -> Self {
        self.subscriber.on_clear.push(Box::new(handler));
        self
    }

    #[cfg(feature = "async")]
    pub(crate) fn replicate_shared<T: StreamRow, K: Ord + 'static>(
        mut self,
        replica: Arc<std::sync::Mutex<Replica<T, K>>>,
    ) -> Self {
        self.subscriber.replicas.push(Box::new(crate::replica::sink::SharedSink::new(replica)));
        self
    }

    #[cfg(feature = "async")]
    pub(crate) fn on_refused(mut self, handler: impl FnMut(Error) + 'static) -> Self {
        self.subscriber.on_refused = Some(Box::new(handler));
        self
    }

    pub(crate) fn on_end(mut self, handler: impl FnOnce(&mut S, Result<(), Error>) -> HandlerResult + 'static) -> Self {
        self.subscriber.on_end = Some(Box::new(handler));
        self
    }

    fn settle_settings(&mut self) -> Result<(), Error> {
        let Subscriber { url, start, deadline, store, on_restored, .. } = &mut self.subscriber;
        if store.is_none() && !on_restored.is_empty() {
            return Err(Error::new(ErrorKind::Settings, "it has `on_restored`, but no `store`"));
        }
        start.take_from_url(url, deadline.is_some())?;
        start.check(url, deadline.is_some(), store.is_some())
    }

    /// Subscribes: the whole snapshot, then what follows, across any break.
    ///
    /// # Errors
    /// If its settings contradict each other, or the client is gone. What stops it later is an error from `poll`.
    pub fn open(mut self) -> Result<Subscription, Error> {
        let place = format!("stream {}", Url::address(&self.subscriber.url));
        self.settle_settings().map_err(|error| error.at(place))?;
        let subscription = Subscription::new(Arc::clone(&self.subscriber.status), self.subscriber.store.clone());
        self.statuses.add(&self.subscriber.url, self.subscriber.deadline.is_some(), &self.subscriber.status);
        self.requests.push(self.subscriber).map(|()| subscription)
    }

    /// Takes only the snapshot. After its rows, `on_end` is told once that it is whole, or of an
    /// error, or that `timeout` has passed. Dropping the result cancels the request.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn snapshot(
        mut self,
        timeout: Duration,
        on_end: impl FnOnce(&mut S, Result<(), Error>) -> HandlerResult + 'static,
    ) -> Result<Subscription, Error> {
        self.subscriber.deadline = Some((self.clock.after(timeout), timeout));
        self.on_end(on_end).open()
    }
}

impl<S> fmt::Debug for SubscriptionBuilder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SubscriptionBuilder").field(&Url::address(&self.subscriber.url)).finish_non_exhaustive()
    }
}
