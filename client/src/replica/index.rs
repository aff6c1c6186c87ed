//! A replica's rows by a key of the user's.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Bound;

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

/// A key, or a first part alone, which sorts ahead of every key that has it. So a search needs no lowest second part.
trait Probe<A> {
    fn rank(&self) -> (&A, bool);
}

struct Start<'a, A>(&'a A);

impl<A> Probe<A> for Start<'_, A> {
    fn rank(&self) -> (&A, bool) {
        (self.0, false)
    }
}

impl<K: FirstPart> Probe<K::First> for Key<K> {
    fn rank(&self) -> (&K::First, bool) {
        (self.0.first_part(), true)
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

pub struct Index<T, K> {
    key: fn(&T) -> K,
    /// The places of each key's rows, in the order of their last change.
    places: BTreeMap<Key<K>, Vec<usize>>,
}

impl<T, K: Ord> Index<T, K> {
    pub fn new(key: fn(&T) -> K) -> Self {
        Self { key, places: BTreeMap::new() }
    }

    pub fn emptied(&self) -> Self {
        Self::new(self.key)
    }

    pub fn insert(&mut self, row: &T, place: usize) {
        self.places.entry(Key((self.key)(row))).or_default().push(place);
    }

    pub fn remove(&mut self, row: &T, place: usize) {
        let key = (self.key)(row);
        let Some(places) = self.places.get_mut(&key) else { return };
        places.retain(|&other| other != place);
        if places.is_empty() {
            self.places.remove(&key);
        }
    }

    pub fn find(&self, key: &K) -> Option<usize> {
        self.places.get(key)?.last().copied()
    }

    pub fn starting_with<'a>(&'a self, first: &'a K::First) -> impl Iterator<Item = usize> + 'a
    where
        K: FirstPart,
    {
        let start: &dyn Probe<K::First> = &Start(first);
        let from_there = self.places.range::<dyn Probe<K::First>, _>((Bound::Included(start), Bound::Unbounded));
        from_there.take_while(move |(key, _)| key.0.first_part() == first).flat_map(|(_, places)| places).copied()
    }
}
