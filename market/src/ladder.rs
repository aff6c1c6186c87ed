use crate::price::Price;
use crate::side::Side;

/// The price levels of one side. The best is last, since most changes are near it.
#[derive(Clone, Debug)]
pub struct Ladder<T> {
    side: Side,
    pub levels: Vec<(Price, T)>,
}

impl<T> Ladder<T> {
    /// For a buy and for a sell.
    pub fn both() -> [Self; 2] {
        Side::BOTH.map(|side| Self { side, levels: Vec::new() })
    }

    /// The place of the level, or else where it would go.
    #[inline]
    pub fn search(&self, price: Price) -> Result<usize, usize> {
        /// Most changes are within so many levels of the best, where a plain loop is quickest.
        const NEAR: usize = 8;
        let rank = self.side.rank(price);
        let far = self.levels.len().saturating_sub(NEAR);
        if far > 0 && self.side.rank(self.levels[far].0) > rank {
            return self.levels[..far].binary_search_by_key(&rank, |&(price, _)| self.side.rank(price));
        }
        match self.levels.iter().rposition(|&(other, _)| self.side.rank(other) <= rank) {
            Some(at) if self.levels[at].0 == price => Ok(at),
            Some(at) => Err(at + 1),
            None => Err(0),
        }
    }
}
