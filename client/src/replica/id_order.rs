//! A map from `replID` to a row's place, in the order of the ids.
//!
//! New ids mostly rise, and often have no gaps. So sorted blocks take a new id at their end and find an old one
//! by subtraction, where a tree would search at each of its levels.

/// An id that comes out of order moves at most so many others.
const BLOCK: usize = 256;

#[derive(Default)]
pub struct IdOrder {
    /// Ids with their places. No block is empty.
    blocks: Vec<Vec<(i64, usize)>>,
    /// For each block but the first, the lowest id that belongs in it.
    starts: Vec<i64>,
    len: usize,
}

impl IdOrder {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The id's block, and where the id is in it or else belongs.
    #[inline]
    fn search(&self, id: i64) -> (usize, Result<usize, usize>) {
        let block = match self.starts.last() {
            Some(&last) if id < last => self.starts.partition_point(|&start| start <= id),
            _ => self.starts.len(),
        };
        let Some(entries) = self.blocks.get(block) else { return (0, Err(0)) };
        let without_gaps = id.wrapping_sub(entries[0].0) as usize;
        let at = if entries.get(without_gaps).is_some_and(|entry| entry.0 == id) {
            Ok(without_gaps)
        } else if id > entries[entries.len() - 1].0 {
            Err(entries.len())
        } else {
            entries.binary_search_by_key(&id, |entry| entry.0)
        };
        (block, at)
    }

    #[inline]
    pub fn get(&self, id: i64) -> Option<usize> {
        let (block, at) = self.search(id);
        Some(self.blocks.get(block)?[at.ok()?].1)
    }

    /// The id's place. A new id gets `vacant`.
    #[inline]
    pub fn get_or_insert(&mut self, id: i64, vacant: usize) -> usize {
        let (block, at) = match self.search(id) {
            (block, Ok(at)) => return self.blocks[block][at].1,
            (block, Err(at)) => (block, at),
        };
        match self.blocks.get_mut(block) {
            Some(entries) if entries.len() < BLOCK => entries.insert(at, (id, vacant)),
            Some(_) => self.split(block, at, (id, vacant)),
            None => self.blocks.push(vec![(id, vacant)]),
        }
        self.len += 1;
        vacant
    }

    /// Adds an entry to a block that is full.
    #[cold]
    fn split(&mut self, block: usize, at: usize, entry: (i64, usize)) {
        // Rising ids leave full blocks behind them.
        let is_highest = at == BLOCK && block == self.starts.len();
        let kept = if is_highest { BLOCK } else { BLOCK / 2 };
        let lower = &mut self.blocks[block];
        let mut upper = Vec::with_capacity(BLOCK);
        upper.extend(lower.drain(kept..));
        if at < kept {
            lower.insert(at, entry);
        } else {
            upper.insert(at - kept, entry);
        }
        self.starts.insert(block, upper[0].0);
        self.blocks.insert(block + 1, upper);
    }

    pub fn remove(&mut self, id: i64) -> Option<usize> {
        let (block, at) = self.search(id);
        let entries = self.blocks.get_mut(block)?;
        let (_, place) = entries.remove(at.ok()?);
        self.len -= 1;
        if entries.is_empty() {
            self.blocks.remove(block);
            if !self.starts.is_empty() {
                self.starts.remove(block.saturating_sub(1));
            }
        } else if entries.len() < entries.capacity() / 8 {
            // One row that lives long must not keep a whole block's memory.
            entries.shrink_to(2 * entries.len());
        }
        Some(place)
    }

    /// The places, by id.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = usize> + ExactSizeIterator {
        Counted { items: self.blocks.iter().flatten().map(|entry| entry.1), left: self.len }
    }
}

/// An iterator whose length is known.
struct Counted<I> {
    items: I,
    left: usize,
}

impl<I: Iterator> Iterator for Counted<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        self.items.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Counted<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        self.items.next_back()
    }
}

impl<I: Iterator> ExactSizeIterator for Counted<I> {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::IdOrder;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Each run adds or removes ids at even steps, up or down, and may wrap around the ends of `i64`.
        #[test]
        fn it_answers_as_a_tree_does(
            runs in vec((prop_oneof![4 => -600..600i64, 1 => Just(i64::MAX - 99)], -3..4i64, 0..900i64, any::<bool>()), 1..14),
        ) {
            let mut order = IdOrder::default();
            let mut tree = BTreeMap::new();
            let mut vacant = 0;
            for (start, step, count, adds) in runs {
                for id in (0..count).map(|at| start.wrapping_add(at * step)) {
                    prop_assert_eq!(order.get(id), tree.get(&id).copied());
                    if adds {
                        vacant += 1;
                        prop_assert_eq!(order.get_or_insert(id, vacant), *tree.entry(id).or_insert(vacant));
                    } else {
                        prop_assert_eq!(order.remove(id), tree.remove(&id));
                    }
                }
                prop_assert!(order.values().eq(tree.values().copied()));
                let mut places = order.values();
                let mut expected = tree.values().copied();
                prop_assert_eq!((places.next_back(), places.next()), (expected.next_back(), expected.next()));
                prop_assert_eq!((places.len(), order.len()), (expected.len(), tree.len()));
            }
            for (id, place) in tree {
                prop_assert_eq!(order.remove(id), Some(place));
            }
            prop_assert!(order.blocks.is_empty() && order.starts.is_empty());
        }
    }
}
