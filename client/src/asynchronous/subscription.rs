use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use schemetool_runtime::{FromMessage, Message};

use super::channel::{UpdateSender, Updates};
use super::panics;
use super::worker::Jobs;
use crate::error::{Error, HandlerResult};
use crate::streams::{AnyRow, SubscriptionBuilder};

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

    /// As [`SubscriptionBuilder::setting`]; for instance `tables` or `scheme`.
    pub fn setting(self, key: &str, value: &str) -> Self {
        let [key, value] = [key, value].map(String::from);
        self.step(move |builder, _| builder.setting(&key, &value))
    }

    /// Takes the rows of `M`'s table, as [`SubscriptionBuilder::on`] does.
    pub fn on<M: Message>(self, mut make: impl FnMut(&M) -> T + Send + 'static) -> Self {
        self.step(|builder, out| builder.on(move |(), row: &M| out.push_made(|| make(row))))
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

    /// Subscribes. A reader that lets more than `capacity` updates wait gets those, and then an error.
    /// A snapshot comes as fast as the library gives it, so leave room for one.
    pub fn open(self, capacity: usize) -> Updates<Update<T>> {
        self.start(capacity, None)
    }

    /// Takes only the snapshot. The updates end after [`Update::Online`], or with an error.
    pub fn snapshot(self, capacity: usize, timeout: Duration) -> Updates<Update<T>> {
        self.start(capacity, Some(timeout))
    }

    fn start(self, capacity: usize, timeout: Option<Duration>) -> Updates<Update<T>> {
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
            worker.keep(sender, opened.ok());
        });
        updates
    }
}

impl<T> fmt::Debug for AsyncSubscriptionBuilder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AsyncSubscriptionBuilder").finish_non_exhaustive()
    }
}
