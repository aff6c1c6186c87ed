use std::fmt;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemetool_runtime::{FromMessage, Message, NullMap, StreamRow};

use super::channel::{UpdateSender, Updates};
use super::panics;
use super::worker::Jobs;
use crate::error::{Error, HandlerResult};
use crate::replica::Replica;
use crate::streams::{AnyRow, Backing, Start, SubscriptionBuilder};

/// What a subscription gives. The events are those of [`SubscriptionBuilder`]'s handlers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update<T> {
    /// What was made of a row.
    Row(T),
    /// A transaction has ended.
    Commit,
    /// The stream has caught up.
    Online,
    /// It was online, and is no longer.
    Offline,
    /// Forget every row so far.
    Reset,
    /// A table's old rows are gone.
    #[non_exhaustive]
    ClearDeleted {
        /// Its name.
        table: String,
        /// As [`ClearDeleted::below`](crate::ClearDeleted::below).
        below: Option<i64>,
    },
    /// The stream has not opened in several tries, and the client keeps trying. The text says how to learn why.
    Refused(String),
}

/// Adds an update, in a handler.
struct RowSender<T>(Rc<UpdateSender<Update<T>>>);

impl<T> RowSender<T> {
    fn push(&self, update: Update<T>) -> HandlerResult {
        self.0.push(update);
        Ok(())
    }

    /// A panic in the user's function ends these updates, and no others.
    fn push_made(&self, make: impl FnOnce() -> T) -> HandlerResult {
        match panics::catch(make) {
            Ok(made) => self.0.push(Update::Row(made)),
            Err(error) => self.0.end(Err(error)),
        }
        Ok(())
    }
}

type Step<T> = Box<dyn FnOnce(SubscriptionBuilder<()>, RowSender<T>) -> SubscriptionBuilder<()> + Send>;

/// Says what to make of each table's rows: a `T`, which may be an enum of several tables. The
/// functions run on the client's thread.
#[must_use = "it does nothing until `open` or `snapshot`"]
pub struct AsyncSubscriptionBuilder<T> {
    jobs: Jobs,
    stream: String,
    steps: Vec<Step<T>>,
}

impl<T: Send + 'static> AsyncSubscriptionBuilder<T> {
    pub(super) fn new(jobs: Jobs, stream: String) -> Self {
        Self { jobs, stream, steps: Vec::new() }
            .step(|builder, out| builder.on_commit(move |()| out.push(Update::Commit)))
            .step(|builder, out| builder.on_online(move |()| out.push(Update::Online)))
            .step(|builder, out| builder.on_offline(move |()| out.push(Update::Offline)))
            .step(|builder, out| builder.on_reset(move |()| out.push(Update::Reset)))
            .step(|builder, out| builder.on_refused(move |error| out.0.push(Update::Refused(error.to_string()))))
            .step(|builder, out| {
                builder.on_clear_deleted(move |(), clear| {
                    out.push(Update::ClearDeleted { table: clear.table().into(), below: clear.below() })
                })
            })
    }

    fn step(
        mut self,
        step: impl FnOnce(SubscriptionBuilder<()>, RowSender<T>) -> SubscriptionBuilder<()> + Send + 'static,
    ) -> Self {
        self.steps.push(Box::new(step));
        self
    }

    /// As [`SubscriptionBuilder::tables`].
    pub fn tables<N: AsRef<str>>(self, names: impl IntoIterator<Item = N>) -> Self {
        let names: Vec<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        self.step(|builder, _| builder.tables(names))
    }

    /// As [`SubscriptionBuilder::scheme`].
    pub fn scheme(self, scheme: &str) -> Self {
        self.setting("scheme", scheme)
    }

    /// As [`SubscriptionBuilder::start`].
    pub fn start(self, start: Start) -> Self {
        self.step(|builder, _| builder.start(start))
    }

    /// As [`SubscriptionBuilder::store`].
    pub fn store(self, store: impl Into<Backing>) -> Self {
        let backing = store.into();
        self.step(|builder, _| builder.store(backing))
    }

    /// Keeps a replica that your tasks share. The client's thread locks it for each commit, so hold it only
    /// briefly, and never across an `await`. It may be ahead of the updates that you have read.
    pub fn replicate<M: StreamRow + Send, K: Ord + Send + 'static>(self, replica: &Arc<Mutex<Replica<M, K>>>) -> Self {
        let replica = Arc::clone(replica);
        self.step(|builder, _| builder.replicate_shared(replica))
    }

    /// As [`SubscriptionBuilder::setting`].
    pub fn setting(self, key: &str, value: &str) -> Self {
        let [key, value] = [key, value].map(String::from);
        self.step(move |builder, _| builder.setting(&key, &value))
    }

    /// Takes the rows of `M`'s table, as [`SubscriptionBuilder::on`] does.
    pub fn on<M: Message>(self, mut make: impl FnMut(&M) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on(move |(), row: &M| out.push_made(|| make(row))))
    }

    /// Takes only those that come while the stream is online, as [`SubscriptionBuilder::on_live`] does.
    /// They still wait for the reader, so a slow one gets them late.
    pub fn on_live<M: Message>(self, mut make: impl FnMut(&M) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on_live(move |(), row: &M| out.push_made(|| make(row))))
    }

    /// Takes them with their NULL maps.
    pub fn on_with_nulls<M: Message>(self, mut make: impl FnMut(&M, NullMap<'_, M>) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on_with_nulls(move |(), row: &M, nulls| out.push_made(|| make(row, nulls))))
    }

    /// Takes those that the store holds, as [`SubscriptionBuilder::on_restored`] does. They all come at once.
    pub fn on_restored<M: StreamRow>(self, mut make: impl FnMut(&M) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on_restored(move |(), row: &M| out.push_made(|| make(row))))
    }

    /// Takes them as a struct that derives `FromMessage`. A row that does not convert ends the updates.
    pub fn on_struct<M: FromMessage + 'static>(self, mut make: impl FnMut(M) -> T + Send + 'static) -> Self {
        self.step(|builder, out| {
            builder.on_converted(move |(), row| {
                match row {
                    Ok(row) => return out.push_made(|| make(row)),
                    Err(error) => out.0.end(Err(error)),
                }
                Ok(())
            })
        })
    }

    /// Takes the rows of the tables whose names fit a pattern such as `orders_*`.
    pub fn on_matching(self, pattern: &str, mut make: impl FnMut(&AnyRow<'_>) -> T + Send + 'static) -> Self {
        let pattern = pattern.to_owned();
        self.step(move |builder, out| builder.on_matching(&pattern, move |(), row| out.push_made(|| make(row))))
    }

    /// Takes the rows of the tables that no other function or replica of this subscription takes.
    pub fn on_other(self, mut make: impl FnMut(&AnyRow<'_>) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on_other(move |(), row| out.push_made(|| make(row))))
    }

    /// Takes each life number, as [`SubscriptionBuilder::on_life`] does. It comes as an [`Update::Row`].
    pub fn on_life(self, mut make: impl FnMut(u32) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on_life(move |(), life| out.push_made(|| make(life))))
    }

    /// Subscribes. A reader that lets more than `capacity` updates wait gets those, and then an error.
    /// A snapshot comes as fast as the library gives it, so leave room for one.
    pub fn open(self, capacity: usize) -> Updates<Update<T>> {
        self.subscribe(capacity, None)
    }

    /// Takes only the snapshot. The updates end after [`Update::Online`], or with an error.
    pub fn snapshot(self, capacity: usize, timeout: Duration) -> Updates<Update<T>> {
        self.subscribe(capacity, Some(timeout))
    }

    fn subscribe(self, capacity: usize, timeout: Option<Duration>) -> Updates<Update<T>> {
        let Self { jobs, stream, steps } = self;
        let (sender, updates) = UpdateSender::new(capacity, jobs.exit_cause.clone(), jobs.clone());
        jobs.add(move |worker| {
            let sender = Rc::new(sender);
            let mut builder = worker.client.subscribe(&stream);
            for step in steps {
                builder = step(builder, RowSender(Rc::clone(&sender)));
            }
            let ended = Rc::clone(&sender);
            let on_end = move |(): &mut (), outcome: Result<(), Error>| {
                ended.end(outcome);
                Ok(())
            };
            let opened = match timeout {
                Some(timeout) => builder.snapshot(timeout, on_end),
                None => builder.on_end(on_end).open(),
            };
            match opened {
                Ok(subscription) => worker.keep(sender, subscription),
                Err(error) => sender.end(Err(error)),
            }
        });
        updates
    }
}

impl<T> fmt::Debug for AsyncSubscriptionBuilder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncSubscriptionBuilder").finish_non_exhaustive()
    }
}
