//! What every stream's content does.

use schemetool_market::market::Market;

use super::transaction::Transaction;
use crate::error::FeedError;

/// A log writes its rows at each step. A stream of state notes what has changed, and writes it when it is published.
/// To a new one, everything has changed.
pub trait Content: Send {
    /// After each step. Tells whether there is state to publish.
    fn note(&mut self, market: &Market, out: &mut Transaction) -> Result<bool, FeedError>;

    fn publish(&mut self, _market: &Market, _time: i64, _out: &mut Transaction) -> Result<(), FeedError> {
        Ok(())
    }
}

/// The places of what has changed, each once.
pub struct Changed {
    places: Vec<usize>,
    is_listed: Vec<bool>,
}

impl Changed {
    pub fn all(count: usize) -> Self {
        Self { places: (0..count).collect(), is_listed: vec![true; count] }
    }

    /// Tells whether anything has changed.
    #[inline]
    pub fn add(&mut self, places: &[usize]) -> bool {
        for &at in places {
            if self.is_listed.len() <= at {
                self.is_listed.resize(at + 1, false);
            }
            if !std::mem::replace(&mut self.is_listed[at], true) {
                self.places.push(at);
            }
        }
        !self.places.is_empty()
    }

    #[inline]
    pub fn take(&mut self) -> impl Iterator<Item = usize> {
        self.places.drain(..).inspect(|&at| self.is_listed[at] = false)
    }
}
