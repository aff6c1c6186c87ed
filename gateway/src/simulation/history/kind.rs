//! What every kind of history does.

use schemetool_market::history::{HistoryStep, MadeUpMarket};

use crate::error::FeedError;

/// Which part of its feed a step is from.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// All of a feed that has no ONLINE is so too.
    Snapshot,
    /// After an ONLINE that arrived at this time.
    Live(i64),
}

impl Part {
    pub fn after(online: Option<i64>) -> Self {
        online.map_or(Self::Snapshot, Self::Live)
    }
}

pub trait History: Send {
    /// Replaces the step with the next, which has at least one row. `None` at the end.
    fn next_step(&mut self, step: &mut HistoryStep) -> Result<Option<Part>, FeedError>;
}

pub struct NoHistory;

impl History for NoHistory {
    fn next_step(&mut self, _: &mut HistoryStep) -> Result<Option<Part>, FeedError> {
        Ok(None)
    }
}

impl History for MadeUpMarket {
    fn next_step(&mut self, step: &mut HistoryStep) -> Result<Option<Part>, FeedError> {
        Ok(MadeUpMarket::next_step(self, step).then_some(Part::Snapshot))
    }
}
