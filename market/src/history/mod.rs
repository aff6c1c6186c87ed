//! Order logs that no exchange wrote. The market matches them as it does a real one.

mod levels;
mod log_builder;
mod made_up;

pub use levels::{LevelHistory, PublicDeal};
pub use log_builder::HistoryStep;
pub use made_up::{MadeUp, MadeUpMarket};
