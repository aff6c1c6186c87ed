//! `orders_aggr`. A row is a slot, which holds one price level or nothing. Any level may come in any slot.

use crate::book::Book;
use crate::depth::Depth;
use crate::id_map::IdMap;
use crate::price::Price;
use crate::side::Side;

/// With no volume it is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub side: Side,
    pub price: Price,
    pub volume: i64,
}

#[derive(Clone, Copy)]
struct Shown {
    price: Price,
    volume: i64,
    slot: usize,
}

/// The slots that show the best levels of one book.
pub struct SlotWriter {
    depth: usize,
    /// For each side, from the best.
    shown: [Vec<Shown>; 2],
    /// It is filled at the book's first order.
    free: Vec<usize>,
    /// For each side, whether a shown level may have changed.
    is_outdated: [bool; 2],
}

impl SlotWriter {
    pub fn new(depth: usize) -> Self {
        Self { depth, shown: Default::default(), free: Vec::new(), is_outdated: [true; 2] }
    }

    /// The book has changed at this price. Tells whether that can show.
    #[inline]
    pub fn note(&mut self, side: Side, price: Price) -> bool {
        let worst = self.shown[side as usize].get(self.depth - 1);
        let can_show = worst.is_none_or(|worst| side.reaches(price, worst.price));
        self.is_outdated[side as usize] |= can_show;
        can_show
    }

    /// The book may have changed at any price.
    pub fn note_all(&mut self) {
        self.is_outdated = [true; 2];
    }

    /// Replaces `changes` with the slots that differ from the last time, each with its number from 0.
    pub fn update(&mut self, book: &Book, changes: &mut Vec<(usize, Slot)>) {
        changes.clear();
        let has_slots = !self.free.is_empty() || !self.shown[0].is_empty();
        if !has_slots && Side::BOTH.iter().any(|&side| book.first(side).is_some()) {
            self.free.extend((0..2 * self.depth).rev());
            let side = |slot: usize| Side::BOTH[slot / self.depth];
            changes.extend(
                (0..2 * self.depth).map(|slot| (slot, Slot { side: side(slot), price: Price::ZERO, volume: 0 })),
            );
        }
        for side in Side::BOTH {
            if std::mem::take(&mut self.is_outdated[side as usize]) {
                self.update_side(book, side, changes);
            }
        }
    }

    fn update_side(&mut self, book: &Book, side: Side, changes: &mut Vec<(usize, Slot)>) {
        let mut change = |slot, price, volume| match changes.iter_mut().find(|(other, _)| *other == slot) {
            Some((_, earlier)) => *earlier = Slot { side, price, volume },
            None => changes.push((slot, Slot { side, price, volume })),
        };
        let shown = &mut self.shown[side as usize];
        let mut at = 0;
        for (price, volume) in book.levels(side).take(self.depth) {
            if shown.get(at).is_some_and(|old| (old.price, old.volume) == (price, volume)) {
                at += 1;
                continue;
            }
            while shown.get(at).is_some_and(|old| side.rank(old.price) > side.rank(price)) {
                let gone = shown.remove(at);
                change(gone.slot, Price::ZERO, 0);
                self.free.push(gone.slot);
            }
            match shown.get_mut(at) {
                Some(old) if old.price == price && old.volume == volume => {}
                Some(old) if old.price == price => {
                    old.volume = volume;
                    change(old.slot, price, volume);
                }
                _ => {
                    // In a full side, the worst level gives its slot to the newcomer.
                    let is_full = shown.len() == self.depth;
                    let slot = if is_full { shown.pop().map(|worst| worst.slot) } else { self.free.pop() };
                    let slot = slot.expect("each side has as many slots as levels");
                    shown.insert(at, Shown { price, volume, slot });
                    change(slot, price, volume);
                }
            }
            at += 1;
        }
        for gone in shown.drain(at..) {
            change(gone.slot, Price::ZERO, 0);
            self.free.push(gone.slot);
        }
    }
}

struct Held {
    book: usize,
    revision: i64,
    slot: Slot,
}

/// Books from slots. Read them only at a commit: inside a transaction, two slots may hold one price.
#[derive(Default)]
pub struct SlotReader {
    /// By `replID`. Empty slots are left out.
    held: IdMap<Held>,
}

impl SlotReader {
    /// Takes out what the slot held, and gives it with its book.
    #[inline]
    pub fn empty(&mut self, repl_id: i64, books: &mut [Depth]) -> Option<(usize, Slot)> {
        let Held { book, slot, .. } = self.held.remove(&repl_id)?;
        books[book].change(slot.side, slot.price, -slot.volume);
        Some((book, slot))
    }

    /// The slot is empty.
    #[inline]
    pub fn fill(&mut self, repl_id: i64, revision: i64, slot: Slot, book: usize, books: &mut [Depth]) {
        books[book].change(slot.side, slot.price, slot.volume);
        self.held.insert(repl_id, Held { book, revision, slot });
    }

    /// Empties the slots whose revisions are gone.
    pub fn clear(&mut self, is_gone: impl Fn(i64) -> bool, books: &mut [Depth]) {
        for (_, Held { book, slot, .. }) in self.held.extract_if(|_, held| is_gone(held.revision)) {
            books[book].change(slot.side, slot.price, -slot.volume);
        }
    }
}
