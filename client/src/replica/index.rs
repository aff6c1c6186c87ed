//! A replica's rows by a key of the user's.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::{Bound, RangeBounds};

/// A key that can be listed by its first part. It must sort by that part first, as a tuple does.
pub trait FirstPart {
    /// The part's type.
    type First: Ord;

    /// The part.
    fn first_part(&self) -> &Self::First;
}

macro_rules! tuples {
    ($(($($rest:ident),*))*) => {$(
        impl<A: Ord, $($rest),*> FirstPart for (A, $($rest),*) {
            type First = A;

            fn first_part(&self) -> &A {
                &self.0
            }
        }
    )*};
}
tuples!((B)(B, C)(B, C, D));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<K>(K);

impl<K> Borrow<K> for Key<K> {
    fn borrow(&self) -> &K {
        &self.0
    }
}

/// Where a probe sorts among the keys that have its first part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    Before,
    Among,
    After,
}

/// A key, or a first part alone. So a search needs no lowest or highest second part.
trait Probe<A> {
    fn rank(&self) -> (&A, Side);
}

struct Edge<'a, A>(&'a A, Side);

impl<A> Probe<A> for Edge<'_, A> {
    fn rank(&self) -> (&A, Side) {
        (self.0, self.1)
    }
}

impl<K: FirstPart> Probe<K::First> for Key<K> {
    fn rank(&self) -> (&K::First, Side) {
        (self.0.first_part(), Side::Among)
    }
}

impl<'a, A, K: FirstPart<First = A> + 'a> Borrow<dyn Probe<A> + 'a> for Key<K> {
    fn borrow(&self) -> &(dyn Probe<A> + 'a) {
        self
    }
}

impl<A: Ord> Ord for dyn Probe<A> + '_ {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl<A: Ord> PartialOrd for dyn Probe<A> + '_ {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<A: Ord> PartialEq for dyn Probe<A> + '_ {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl<A: Ord> Eq for dyn Probe<A> + '_ {}

/// A row's neighbours among the rows with its key, in the order of their last change.
/// At either end the row is its own neighbour, which keeps a link small.
#[derive(Clone, Copy, PartialEq)]
struct Link {
    previous: usize,
    next: usize,
}

impl Link {
    /// Of a place with no row, or with one for which the key function panicked.
    const NONE: Self = Self { previous: usize::MAX, next: usize::MAX };
}

/// The places of the first and the last row with a key.
#[derive(Clone, Copy)]
struct Ends {
    first: usize,
    last: usize,
}

/// The places of one key's rows.
struct Places<'a> {
    links: &'a [Link],
    left: Option<Ends>,
}

impl Iterator for Places<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let Ends { first, last } = self.left.take()?;
        if first != last {
            self.left = Some(Ends { first: self.links[first].next, last });
        }
        Some(first)
    }
}

impl DoubleEndedIterator for Places<'_> {
    fn next_back(&mut self) -> Option<usize> {
        let Ends { first, last } = self.left.take()?;
        if first != last {
            self.left = Some(Ends { first, last: self.links[last].previous });
        }
        Some(last)
    }
}

/// Each key's rows are a linked list, so that a change takes no longer when many rows share a key.
pub struct Index<T, K> {
    key: fn(&T) -> K,
    ends: BTreeMap<Key<K>, Ends>,
    /// By place.
    links: Vec<Link>,
    rows_without_key: usize,
}

impl<T, K: Ord> Index<T, K> {
    pub fn new(key: fn(&T) -> K) -> Self {
        Self { key, ends: BTreeMap::new(), links: Vec::new(), rows_without_key: 0 }
    }

    pub fn emptied(&self) -> Self {
        Self::new(self.key)
    }

    pub fn insert(&mut self, row: &T, place: usize) {
        if self.links.len() <= place {
            self.links.resize(place + 1, Link::NONE);
        }
        // It stays counted if the key function panics.
        self.rows_without_key += 1;
        let previous = match self.ends.entry(Key((self.key)(row))) {
            Entry::Occupied(mut ends) => std::mem::replace(&mut ends.get_mut().last, place),
            Entry::Vacant(ends) => {
                ends.insert(Ends { first: place, last: place });
                place
            }
        };
        self.rows_without_key -= 1;
        self.links[previous].next = place;
        self.links[place] = Link { previous, next: place };
    }

    pub fn remove(&mut self, row: &T, place: usize) {
        let link @ Link { previous, next } = std::mem::replace(&mut self.links[place], Link::NONE);
        if link == Link::NONE {
            self.rows_without_key -= 1;
            return;
        }
        let is_first = previous == place;
        let is_last = next == place;
        if !is_first {
            self.links[previous].next = if is_last { previous } else { next };
        }
        if !is_last {
            self.links[next].previous = if is_first { next } else { previous };
        }
        // Only a row at an end has to be read for its key.
        if (is_first || is_last)
            && let Entry::Occupied(mut ends) = self.ends.entry(Key((self.key)(row)))
        {
            match (is_first, is_last) {
                (true, true) => _ = ends.remove(),
                (true, false) => ends.get_mut().first = next,
                (false, _) => ends.get_mut().last = previous,
            }
        }
    }

    fn places(&self, ends: Ends) -> Places<'_> {
        Places { links: &self.links, left: Some(ends) }
    }

    pub fn has_every_row(&self) -> bool {
        self.rows_without_key == 0
    }

    pub fn find(&self, key: &K) -> Option<usize> {
        self.ends.get(key).map(|ends| ends.last)
    }

    pub fn range<R: RangeBounds<K>>(&self, keys: R) -> impl DoubleEndedIterator<Item = usize> {
        // A map panics at these.
        let is_backward = match (keys.start_bound(), keys.end_bound()) {
            (Bound::Unbounded, _) | (_, Bound::Unbounded) => false,
            (Bound::Included(start), Bound::Included(end)) => start > end,
            (Bound::Included(start) | Bound::Excluded(start), Bound::Included(end) | Bound::Excluded(end)) => {
                start >= end
            }
        };
        let found = if is_backward { Default::default() } else { self.ends.range::<K, _>(keys) };
        found.flat_map(|(_, &ends)| self.places(ends))
    }

    pub fn starting_with<'a>(&'a self, first: &'a K::First) -> impl DoubleEndedIterator<Item = usize> + 'a
    where
        K: FirstPart,
    {
        let start: &dyn Probe<K::First> = &Edge(first, Side::Before);
        let end: &dyn Probe<K::First> = &Edge(first, Side::After);
        let found = self.ends.range::<dyn Probe<K::First>, _>((Bound::Included(start), Bound::Included(end)));
        found.flat_map(|(_, &ends)| self.places(ends))
    }
}
