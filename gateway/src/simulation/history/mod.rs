//! Where the other traders' orders come from.

mod feed_reader;
mod kind;
mod levels;
mod order_log;

use std::sync::Arc;

use schemetool_market::history::{HistoryStep, MadeUp, MadeUpMarket};
use schemetool_market::instrument::Instrument;
use schemetool_market::spectra::streams::Stream;
use schemetool_market::time::MILLISECOND;

pub use self::kind::History;
use self::kind::{NoHistory, Part};
use super::layouts::built_in_scheme;
use super::settings::Settings;
use crate::error::FeedError;
use crate::feeds::catalog::Catalog;
use crate::feeds::stream_log::StreamLog;
use crate::log::{self, Host};
use crate::schedule::UNDATED;

pub enum Source {
    Nothing,
    MadeUp(MadeUp),
    OrderLog(Arc<StreamLog>),
    Levels { levels: Arc<StreamLog>, deals: Arc<StreamLog>, depth: usize },
}

/// The feed of the stream, under any of its names.
fn feed(stream: Stream, catalog: &mut Catalog) -> Result<Option<Arc<StreamLog>>, FeedError> {
    let Some(name) = stream.names().find(|name| catalog.has_rows(name)) else { return Ok(None) };
    let log = catalog.stream_with(&name, Some(built_in_scheme(&stream.scheme_file(&name))))?;
    log.freeze()?;
    if let Some(step) = log.script().first() {
        log::warn(&format!(
            "{}: this row has no effect in a history; exchange.ini has a timetable",
            log.place_of(step)
        ));
    }
    Ok(Some(log))
}

impl Source {
    /// It says so where the history is not a real order log.
    pub fn find(settings: &Settings, catalog: &mut Catalog, host: Host) -> Result<Self, FeedError> {
        let recorded = Self::recorded(catalog)?;
        match (settings.made_up, &recorded) {
            (Some(_), Self::OrderLog(log) | Self::Levels { levels: log, .. }) => {
                return Err(FeedError(format!(
                    "exchange.ini asks for a made-up market, but the feeds have a history in {}",
                    log.name
                )));
            }
            (Some(made_up), _) => {
                host.announce(&format!(
                    "this market is made up, from the seed {}; it tells nothing about a real one",
                    made_up.seed
                ));
                return Ok(Self::MadeUp(made_up));
            }
            (None, Self::Levels { .. }) => {
                host.announce(
                    "the history has only price levels and deals, so an order's place in its queue is an estimate",
                );
            }
            (None, _) => {}
        }
        Ok(recorded)
    }

    fn recorded(catalog: &mut Catalog) -> Result<Self, FeedError> {
        if let Some(log) = feed(Stream::OrderLog, catalog)? {
            return Ok(Self::OrderLog(log));
        }
        let lacks =
            |log: &StreamLog, other: &str| FeedError(format!("a history in {} also needs a feed of {other}", log.name));
        let deals = feed(Stream::Deals, catalog)?;
        for depth in [50, 20, 5] {
            if let Some(levels) = feed(Stream::Levels(depth), catalog)? {
                let deals = deals.ok_or_else(|| lacks(&levels, &Stream::Deals.name()))?;
                return Ok(Self::Levels { levels, deals, depth });
            }
        }
        deals.map_or(Ok(Self::Nothing), |deals| {
            Err(lacks(&deals, &format!("price levels, such as {}", Stream::Levels(50).name())))
        })
    }

    /// From its first step.
    pub fn open(&self, instruments: &[Instrument]) -> Result<Box<dyn History>, FeedError> {
        Ok(match self {
            Self::Nothing => Box::new(NoHistory),
            Self::MadeUp(made_up) => Box::new(MadeUpMarket::new(instruments, *made_up)),
            Self::OrderLog(log) => Box::new(order_log::OrderLog::new(log, instruments)?),
            Self::Levels { levels, deals, depth } => Box::new(levels::Levels::new(levels, deals, *depth, instruments)?),
        })
    }

    /// When its snapshot is over. With nothing after a snapshot, all of it is played.
    pub fn start(&self, settings: &Settings) -> Result<i64, FeedError> {
        let (Self::OrderLog(log) | Self::Levels { levels: log, .. }) = self else { return Ok(settings.begin) };
        let mut history = self.open(&settings.instruments)?;
        let mut step = HistoryStep::default();
        let mut has_steps = false;
        let mut first = None;
        let mut last = i64::MIN;
        while let Some(part) = history.next_step(&mut step)? {
            has_steps = true;
            match part {
                _ if step.time == UNDATED => continue,
                Part::Live(UNDATED) => return Ok(step.time.max(last.saturating_add(MILLISECOND))),
                Part::Live(online) => return Ok(online.min(step.time).max(last.saturating_add(MILLISECOND))),
                Part::Snapshot => last = last.max(step.time),
            }
            first.get_or_insert(step.time);
        }
        if !has_steps {
            log::warn(&format!(
                "{} has no row with the `isin_id` of an instrument of exchange.ini, so the books are empty",
                log.name
            ));
        }
        Ok(first.unwrap_or(settings.begin))
    }
}
