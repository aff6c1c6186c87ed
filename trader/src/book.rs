use std::fmt;

use schemetool_market::depth::Depth;
use schemetool_market::{Price, Side};

/// All orders of one side at one price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// Their price.
    pub price: Price,
    /// Their contracts.
    pub volume: i64,
}

/// An instrument's book, between two steps of the exchange. A stale book shows no levels.
#[derive(Clone, Copy)]
pub struct Book<'a> {
    /// With the account's own part of it. `None` if it is stale.
    depths: Option<(&'a Depth, &'a Depth)>,
    hides_own: bool,
}

impl<'a> Book<'a> {
    #[inline]
    pub(crate) fn new(depths: Option<(&'a Depth, &'a Depth)>) -> Self {
        Self { depths, hides_own: false }
    }

    /// Whether its stream is down, is catching up, or has not yet been declared valid for this session.
    pub fn is_stale(&self) -> bool {
        self.depths.is_none()
    }

    /// The same book, less the account's own orders.
    ///
    /// Those come in another stream. If that is behind, a new order of yours looks like a stranger's until its row arrives.
    #[must_use]
    #[inline]
    pub fn without_own(self) -> Self {
        Self { hides_own: true, ..self }
    }

    /// From the best price on.
    #[inline]
    pub fn levels(&self, side: Side) -> impl Iterator<Item = Level> + use<'a> {
        let own = self.depths.filter(|_| self.hides_own).map(|(_, own)| own);
        let mut levels = self.depths.map(|(all, _)| all.levels(side));
        std::iter::from_fn(move || {
            levels.as_mut()?.find_map(|(price, volume)| {
                let volume = volume - own.map_or(0, |own| own.volume_at(side, price));
                (volume > 0).then_some(Level { price, volume })
            })
        })
    }

    /// The highest bid, or the lowest ask.
    #[inline]
    pub fn best(&self, side: Side) -> Option<Level> {
        self.levels(side).next()
    }

    /// Halfway between the best prices. It need not be a multiple of the price step.
    pub fn middle(&self) -> Option<Price> {
        let [bid, ask] = Side::BOTH.map(|side| self.best(side).map(|level| level.price.mantissa()));
        Some(Price::from_mantissa(bid?.midpoint(ask?)))
    }
}

impl fmt::Debug for Book<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [bids, asks] = Side::BOTH.map(|side| Vec::from_iter(self.levels(side)));
        f.debug_struct("Book").field("is_stale", &self.is_stale()).field("bids", &bids).field("asks", &asks).finish()
    }
}
