//! A table's current rows, in the user's state.

mod id_order;
mod index;
pub mod sink;

use std::fmt;
use std::ops::RangeBounds;
use std::sync::Arc;

use schemetool_runtime::StreamRow;
use schemetool_runtime::stream::{RESTART, Removal};

use self::id_order::IdOrder;
pub use self::index::FirstPart;
use self::index::Index;
use crate::status::Status;

/// What a [`Replica`] knows of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<T> {
    /// It is there.
    Found(T),
    /// The replica has its whole snapshot, and no such row.
    Absent,
    /// It may yet come with the snapshot.
    Unknown,
}

/// Whether a row that a replica lacks is known not to exist.
#[derive(Clone, Copy, PartialEq)]
enum Completeness {
    Incomplete,
    /// The open transaction has cleared rows, which it may bring again.
    AwaitingCommit,
    Complete,
}

/// A table's current row for each `replID`, as of the last commit.
///
/// Give it to [`replicate`](crate::SubscriptionBuilder::replicate). With [`keyed`](Self::keyed), it
/// also finds rows by a key `K` of your own.
pub struct Replica<T, K = ()> {
    /// For each `replID`, its place in `rows`.
    places: IdOrder,
    rows: Vec<T>,
    /// Places that no row has.
    free: Vec<usize>,
    /// No row has a lower revision, so most removals need no search.
    lowest_revision: i64,
    index: Option<Index<T, K>>,
    completeness: Completeness,
    subscription: Option<Arc<Status>>,
}

impl<T> Default for Replica<T> {
    fn default() -> Self {
        Self::with_index(None)
    }
}

impl<T, K> Replica<T, K> {
    fn with_index(index: Option<Index<T, K>>) -> Self {
        Self {
            places: IdOrder::default(),
            rows: Vec::new(),
            free: Vec::new(),
            lowest_revision: i64::MAX,
            index,
            completeness: Completeness::Incomplete,
            subscription: None,
        }
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows, by `replID`.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.places.values().map(|place| &self.rows[place])
    }

    /// The row with this `replID`. See also [`lookup`](Self::lookup).
    pub fn get(&self, repl_id: i64) -> Option<&T> {
        self.places.get(repl_id).map(|place| &self.rows[place])
    }

    /// Like [`get`](Self::get), but it tells "no such row" from "not known yet".
    pub fn lookup(&self, repl_id: i64) -> Lookup<&T> {
        self.to_lookup(self.get(repl_id))
    }

    fn to_lookup<'a>(&self, row: Option<&'a T>) -> Lookup<&'a T> {
        row.map_or(if self.is_complete() { Lookup::Absent } else { Lookup::Unknown }, Lookup::Found)
    }

    /// Whether it has had its whole snapshot, since it started, was reset, or its table was sent again.
    pub fn is_complete(&self) -> bool {
        self.completeness == Completeness::Complete
    }

    /// Whether the exchange may have newer rows: its stream is down or catching up, or its subscription has ended.
    pub fn is_stale(&self) -> bool {
        self.subscription.as_ref().is_none_or(|status| !status.is_online())
    }
}

impl<T: StreamRow, K: Ord> Replica<T, K> {
    /// An empty replica that also finds rows by `key`, such as `|row| (row.account(), row.isin_id())`.
    ///
    /// A row for which `key` panics is kept, but has no key. While it is there, [`find`](Self::find) never answers `Absent`.
    pub fn keyed(key: fn(&T) -> K) -> Self {
        Self::with_index(Some(Index::new(key)))
    }

    /// The row with this key. Of several, it is the last one to have changed.
    pub fn find(&self, key: &K) -> Lookup<&T> {
        let row = self.index.as_ref().and_then(|index| index.find(key)).map(|place| &self.rows[place]);
        let is_indexed = self.index.as_ref().is_none_or(Index::has_every_row);
        if row.is_none() && !is_indexed { Lookup::Unknown } else { self.to_lookup(row) }
    }

    /// The rows whose keys are in a range, by key. Rows with one key are in the order of their last change.
    /// So `range(..).next_back()` has the highest key. A range that ends before it starts is empty.
    pub fn range<R: RangeBounds<K>>(&self, keys: R) -> impl DoubleEndedIterator<Item = &T> {
        self.index.as_ref().map(|index| index.range(keys)).into_iter().flatten().map(|place| &self.rows[place])
    }

    /// The rows whose keys have this first part, in the same order.
    pub fn starting_with<'a>(&'a self, first: &'a K::First) -> impl DoubleEndedIterator<Item = &'a T>
    where
        K: FirstPart,
    {
        self.index.iter().flat_map(|index| index.starting_with(first)).map(|place| &self.rows[place])
    }

    fn put(&mut self, row: &T) {
        self.lowest_revision = self.lowest_revision.min(row.repl_rev());
        let vacant = self.free.last().copied().unwrap_or(self.rows.len());
        let place = self.places.get_or_insert(row.repl_id(), vacant);
        if place == vacant {
            self.free.pop();
        } else if let Some(index) = &mut self.index {
            index.remove(&self.rows[place], place);
        }
        match self.rows.get_mut(place) {
            Some(old) => *old = *row,
            None => self.rows.push(*row),
        }
        if let Some(index) = &mut self.index {
            index.insert(row, place);
        }
    }

    fn delete(&mut self, repl_id: i64) {
        let Some(place) = self.places.remove(repl_id) else { return };
        if let Some(index) = &mut self.index {
            index.remove(&self.rows[place], place);
        }
        self.free.push(place);
    }

    fn remove(&mut self, removal: Removal) {
        if removal.below == RESTART && self.is_stale() {
            // The table is being sent again.
            self.completeness = Completeness::Incomplete;
        }
        if removal.takes(self.lowest_revision) {
            let gone: Vec<_> = self.iter().filter(|row| removal.takes(row.repl_rev())).map(T::repl_id).collect();
            for repl_id in gone {
                self.delete(repl_id);
            }
            self.lowest_revision = self.iter().map(T::repl_rev).min().unwrap_or(i64::MAX);
        }
    }

    fn remove_before_commit(&mut self, removal: Removal) {
        let rows = self.len();
        self.remove(removal);
        if self.is_complete() && self.len() < rows {
            self.completeness = Completeness::AwaitingCommit;
        }
    }

    #[inline]
    fn end_transaction(&mut self) {
        // In a stream that is not online, the transaction that cleared the rows may have broken.
        if self.completeness == Completeness::AwaitingCommit && !self.is_stale() {
            self.completeness = Completeness::Complete;
        }
    }

    fn reset(&mut self) {
        *self = Self {
            subscription: self.subscription.take(),
            ..Self::with_index(self.index.as_ref().map(Index::emptied))
        };
    }
}

impl<T: fmt::Debug, K> fmt::Debug for Replica<T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
