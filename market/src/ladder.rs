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
        self.levels.binary_search_by_key(&self.side.rank(price), |&(price, _)| self.side.rank(price))
    }
}
