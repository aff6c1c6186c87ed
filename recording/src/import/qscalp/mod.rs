//! QScalp's order logs, as a history for the simulated exchange.
//!
//! Each module feeds the next: `bytes`, `header` and `frames`, `steps`, `merge`, `order_log`.

mod bytes;
mod frames;
mod header;
mod merge;
mod order_log;
mod row;
mod settings;
mod steps;

use schemetool_model::{Diagnostic, Error};

use super::files::{Input, Output};
use merge::Merge;
use order_log::OrderLog;
pub use order_log::STREAM;
pub use settings::Settings;

/// What an import has found.
pub struct Imported {
    pub settings: Settings,
    pub warnings: Vec<Diagnostic>,
}

/// Writes the logs as one recording of [`STREAM`].
pub fn import(inputs: &[&dyn Input], mut output: Output<'_>) -> Result<Imported, Error> {
    let mut merge = Merge::new(inputs)?;
    let mut log = OrderLog::new()?;
    while let Some(placed) = merge.next()? {
        log.push(placed, &mut output)?;
    }
    let day = log.finish(&mut output)?;
    Ok(Imported { settings: Settings { day, instruments: merge.instruments }, warnings: merge.warnings })
}
