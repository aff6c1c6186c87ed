//! The second reading: the sessions, deals and prices of all folders, merged in the order of time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use anyhow::Result;
use schemetool_market::spectra::report::{DEALS, Deal, LAST_TRADES, LastTrade};

use super::books::Books;
use super::folder::Rows;
use super::run::Run;
use super::totals::Totals;

/// A file is opened only when its time comes, so that a year of folders is not open at once.
enum Source<'a> {
    Session(i32),
    ClosedDeals(&'a Path),
    Deals(Box<Rows<Deal>>, Deal),
    ClosedPrices(&'a Path),
    Prices(Box<Rows<LastTrade>>, LastTrade),
}

impl Source<'_> {
    /// What comes first at one time. `common` shows the last of the trades that share a time.
    fn rank(&self) -> u8 {
        match self {
            Self::Session(_) => 0,
            Self::ClosedDeals(_) | Self::ClosedPrices(_) => 1,
            Self::Deals(..) => 2,
            Self::Prices(..) => 3,
        }
    }

    /// The source with its next row, and that row's time.
    fn advance(self, warnings: &mut Vec<String>) -> Result<Option<(i64, Self)>> {
        let deals = |mut rows: Box<Rows<Deal>>| Ok(rows.next()?.map(|deal| (deal.time, Self::Deals(rows, deal))));
        let mut prices = |mut rows: Box<Rows<LastTrade>>| {
            let Some(trade) = rows.next()? else {
                warnings.extend(rows.warning());
                return Ok(None);
            };
            Ok(Some((trade.time, Self::Prices(rows, trade))))
        };
        match self {
            Self::Session(_) => Ok(None),
            Self::ClosedDeals(path) => deals(Box::new(Rows::open(path, &[DEALS])?)),
            Self::Deals(rows, _) => deals(rows),
            Self::ClosedPrices(path) => prices(Box::new(Rows::open(path, &[LAST_TRADES])?)),
            Self::Prices(rows, _) => prices(rows),
        }
    }
}

fn sources_of(run: &Run) -> Vec<(i64, Source<'_>)> {
    let mut sources = Vec::from_iter(run.sessions.iter().map(|(&id, session)| (session.start, Source::Session(id))));
    for (folder, earliest) in &run.folders {
        sources.push((*earliest, Source::ClosedDeals(&folder.trade)));
        sources.extend(folder.common.as_deref().map(|path| (*earliest, Source::ClosedPrices(path))));
    }
    sources
}

pub fn replay(runs: &[Run], warnings: &mut Vec<String>) -> Result<Totals> {
    let mut totals = Totals::default();
    let mut queue = BinaryHeap::new();
    let mut sources = Vec::new();
    // For each run, its books and the number of its sources that have not ended.
    let mut open = Vec::new();
    for (run_index, run) in runs.iter().enumerate() {
        let own = sources_of(run);
        open.push(Some((Books::new(run, &mut totals), own.len())));
        for (time, source) in own {
            queue.push(Reverse((time, source.rank(), sources.len())));
            sources.push(Some((run_index, source)));
        }
    }
    let mut ended: Vec<Books<'_>> = Vec::new();
    while let Some(Reverse((_, _, index))) = queue.pop() {
        let (run_index, source) = sources[index].take().expect("a queued source is there");
        let (books, sources_left) = open[run_index].as_mut().expect("a run with a source is open");
        match &source {
            Source::Session(id) => {
                for earlier in ended.drain(..) {
                    earlier.close(&mut totals);
                }
                books.start_session(*id, &mut totals, warnings);
            }
            Source::Deals(_, deal) => books.deal(deal, &mut totals),
            Source::Prices(_, trade) => books.last_trade(trade, &mut totals),
            Source::ClosedDeals(_) | Source::ClosedPrices(_) => {}
        }
        if let Some((time, source)) = source.advance(warnings)? {
            queue.push(Reverse((time, source.rank(), index)));
            sources[index] = Some((run_index, source));
        } else if *sources_left > 1 {
            *sources_left -= 1;
        } else {
            books.check(warnings);
            ended.extend(open[run_index].take().map(|(books, _)| books));
        }
    }
    Ok(totals)
}
