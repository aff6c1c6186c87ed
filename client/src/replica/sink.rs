//! Holds a transaction's rows, and applies them to a replica at the commit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::slice;
use std::sync::{Arc, Mutex, PoisonError};

use schemetool_runtime::stream::{Removal, Row};
use schemetool_runtime::{Layout, LayoutError, StreamRow};

use super::{Completeness, Replica};
use crate::status::Status;

/// What a replica is told.
#[derive(Clone, Copy)]
pub enum SinkEvent<'a> {
    /// It starts empty, and follows this subscription.
    Attach(&'a Arc<Status>),
    Commit,
    /// A clear inside a transaction, which is also staged for the rows that came before it.
    Clear(Removal),
    Reset,
    Complete,
    Incomplete,
}

/// Keeps a replica. It holds the open transaction, which it applies at the commit.
pub trait TransactionSink<S> {
    fn bind(&mut self, layout: &Layout) -> Result<usize, LayoutError>;
    fn stage_row(&mut self, row: &Row<'_>);
    fn stage_removal(&mut self, removal: Removal);
    fn abort(&mut self);
    fn update(&mut self, state: &mut S, update: SinkEvent<'_>);
}

enum Staged<T> {
    Row(T),
    Removal(Removal),
}

#[inline]
fn apply<T: StreamRow, K: Ord>(changes: &mut slice::Iter<'_, Staged<T>>, replica: &mut Replica<T, K>) {
    for change in changes {
        match change {
            Staged::Row(row) if row.is_deleted() => replica.delete(row.repl_id()),
            Staged::Row(row) => replica.put(row),
            Staged::Removal(removal) => replica.remove(*removal),
        }
    }
}

/// Finds a replica in the user's state, and holds its open transaction.
pub struct ReplicaSink<T, F> {
    find: F,
    staged: Vec<Staged<T>>,
}

impl<T, F> ReplicaSink<T, F> {
    pub fn new(find: F) -> Self {
        Self { find, staged: Vec::new() }
    }
}

impl<S, T: StreamRow, K: Ord + 'static, F: FnMut(&mut S) -> &mut Replica<T, K>> TransactionSink<S>
    for ReplicaSink<T, F>
{
    fn bind(&mut self, layout: &Layout) -> Result<usize, LayoutError> {
        layout.locate::<T>()
    }

    /// The row's length has been checked against the table that `bind` verified.
    fn stage_row(&mut self, row: &Row<'_>) {
        if let Ok(row) = T::read_from_bytes(row.data) {
            self.staged.push(Staged::Row(row));
        }
    }

    fn stage_removal(&mut self, removal: Removal) {
        self.staged.push(Staged::Removal(removal));
    }

    fn abort(&mut self) {
        self.staged.clear();
    }

    fn update(&mut self, state: &mut S, update: SinkEvent<'_>) {
        let replica = (self.find)(state);
        match update {
            SinkEvent::Commit => {
                let mut rest = self.staged.iter();
                let mut first_panic = None;
                // A key function that panics for one row must not cost the rows after it.
                while let Err(panic) = catch_unwind(AssertUnwindSafe(|| apply(&mut rest, replica))) {
                    first_panic.get_or_insert(panic);
                }
                self.staged.clear();
                replica.end_transaction();
                if let Some(panic) = first_panic {
                    resume_unwind(panic);
                }
            }
            SinkEvent::Clear(removal) => replica.remove_before_commit(removal),
            SinkEvent::Attach(status) => {
                replica.subscription = Some(Arc::clone(status));
                replica.reset();
            }
            SinkEvent::Reset => replica.reset(),
            SinkEvent::Complete => replica.completeness = Completeness::Complete,
            SinkEvent::Incomplete => replica.completeness = Completeness::Incomplete,
        }
    }
}

type Itself<T, K> = fn(&mut Replica<T, K>) -> &mut Replica<T, K>;

/// Keeps a replica that is not in the user's state.
pub struct SharedSink<T, K> {
    sink: ReplicaSink<T, Itself<T, K>>,
    replica: Arc<Mutex<Replica<T, K>>>,
}

impl<T, K> SharedSink<T, K> {
    pub fn new(replica: Arc<Mutex<Replica<T, K>>>) -> Self {
        Self { sink: ReplicaSink::new(|replica| replica), replica }
    }
}

impl<S, T: StreamRow, K: Ord + 'static> TransactionSink<S> for SharedSink<T, K> {
    fn bind(&mut self, layout: &Layout) -> Result<usize, LayoutError> {
        self.sink.bind(layout)
    }

    fn stage_row(&mut self, row: &Row<'_>) {
        self.sink.stage_row(row);
    }

    fn stage_removal(&mut self, removal: Removal) {
        self.sink.stage_removal(removal);
    }

    fn abort(&mut self) {
        self.sink.abort();
    }

    fn update(&mut self, _: &mut S, update: SinkEvent<'_>) {
        self.sink.update(&mut self.replica.lock().unwrap_or_else(PoisonError::into_inner), update);
    }
}
