//! A book that has only the volume of each price.

use crate::ladder::Ladder;
use crate::price::Price;
use crate::side::Side;

#[derive(Clone, Debug)]
pub struct Depth([Ladder<i64>; 2]);

impl Default for Depth {
    fn default() -> Self {
        Self(Ladder::both())
    }
}

impl Depth {
    /// A level that is left with nothing goes.
    #[inline]
    pub fn change(&mut self, side: Side, price: Price, change: i64) {
        let ladder = &mut self.0[side as usize];
        match ladder.search(price) {
            Ok(at) if ladder.levels[at].1 + change <= 0 => _ = ladder.levels.remove(at),
            Ok(at) => ladder.levels[at].1 += change,
            Err(at) if change > 0 => ladder.levels.insert(at, (price, change)),
            Err(_) => {}
        }
    }

    /// Prices and volumes, from the best.
    #[inline]
    pub fn levels(&self, side: Side) -> impl DoubleEndedIterator<Item = (Price, i64)> + ExactSizeIterator {
        self.0[side as usize].levels.iter().rev().copied()
    }

    pub fn volume_at(&self, side: Side, price: Price) -> i64 {
        let ladder = &self.0[side as usize];
        ladder.search(price).map_or(0, |at| ladder.levels[at].1)
    }

    pub fn is_crossed(&self) -> bool {
        self.levels(Side::Buy).next().zip(self.levels(Side::Sell).next()).is_some_and(|(bid, ask)| bid.0 >= ask.0)
    }

    pub fn clear(&mut self) {
        for ladder in &mut self.0 {
            ladder.levels.clear();
        }
    }
}
