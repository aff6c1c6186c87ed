//! History from `orders_aggr` and `deal`, merged into one order.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemetool_market::depth::Depth;
use schemetool_market::history::{HistoryStep, LevelHistory, PublicDeal};
use schemetool_market::id_map::IdMap;
use schemetool_market::instrument::Instrument;
use schemetool_market::slots::SlotReader;
use schemetool_market::spectra::tables::{DEAL, ORDERS_AGGR};
use schemetool_market::spectra::{Name, Record, read};

use super::feed_reader::{FeedReader, Item, Repeats};
use super::kind::{History, Part};
use crate::error::FeedError;
use crate::feeds::stream_log::StreamLog;

/// When something arrived, and when the exchange says that it happened.
#[derive(Clone, Copy)]
struct Times {
    arrival: i64,
    moment: i64,
    part: Part,
}

struct NextDeal {
    deal: PublicDeal,
    book: usize,
    session: i32,
    times: Times,
}

pub struct Levels {
    places: IdMap<usize>,
    levels: FeedReader,
    slots: SlotReader,
    books: Vec<Depth>,
    /// The transaction that `books` already have, and the estimate not yet.
    next_levels: Option<Times>,
    changed: BTreeSet<usize>,
    deals: FeedReader,
    repeats: Repeats,
    next_deal: Option<NextDeal>,
    estimate: LevelHistory,
    /// Of what the estimate took last.
    last: Times,
    session: i32,
}

fn read_deal(record: &Record<'_>, book: usize, mut times: Times) -> Result<Option<NextDeal>, String> {
    let Some(deal) = read::public_deal(record)? else { return Ok(None) };
    times.moment = record.moment()?.unwrap_or(times.arrival);
    Ok(Some(NextDeal { deal, book, session: record.narrow(Name::SessionId)?, times }))
}

impl Levels {
    pub fn new(
        levels: &Arc<StreamLog>,
        deals: &Arc<StreamLog>,
        depth: usize,
        instruments: &[Instrument],
    ) -> Result<Self, FeedError> {
        let isin_ids = || instruments.iter().map(|instrument| instrument.isin_id);
        let mut history = Self {
            places: isin_ids().map(i64::from).zip(0..).collect(),
            levels: FeedReader::new(levels, &[(&ORDERS_AGGR, read::SLOT)])?,
            slots: SlotReader::default(),
            books: vec![Depth::default(); instruments.len()],
            next_levels: None,
            changed: BTreeSet::new(),
            deals: FeedReader::new(deals, &[(&DEAL, read::PUBLIC_DEAL)])?,
            repeats: Repeats::default(),
            next_deal: None,
            estimate: LevelHistory::new(isin_ids(), depth),
            last: Times { arrival: 0, moment: i64::MIN, part: Part::Snapshot },
            session: 0,
        };
        history.next_levels = history.read_levels()?;
        history.next_deal = history.read_deal()?;
        history.session = history.next_deal.as_ref().map_or(0, |next| next.session);
        history.estimate.set_session(history.session);
        Ok(history)
    }

    fn read_deal(&mut self) -> Result<Option<NextDeal>, FeedError> {
        loop {
            let part = Part::after(self.deals.online);
            match self.deals.next()? {
                None => return Ok(None),
                Some((arrival, Item::Row { rev, record, .. })) if !read::is_deleted(&record) => {
                    let Some(&book) = self.places.get(&record.integer(Name::IsinId)) else { continue };
                    let next = read_deal(&record, book, Times { arrival, moment: arrival, part });
                    let next = next.map_err(|cause| self.deals.fault(rev, &cause))?;
                    if let Some(next) = next.filter(|next| !self.repeats.is_repeat(next.times.moment)) {
                        return Ok(Some(next));
                    }
                }
                Some((_, Item::Removal(removal))) => self.repeats.note(removal),
                Some(_) => {}
            }
        }
    }

    /// The next transaction that changes a book. A snapshot that is sent again counts as one, or every queue would start anew.
    fn read_levels(&mut self) -> Result<Option<Times>, FeedError> {
        let mut times: Option<Times> = None;
        let mut moment = None;
        let mut is_resending = false;
        loop {
            let part = Part::after(self.levels.online);
            let Some((arrival, item)) = self.levels.next()? else { break };
            match item {
                Item::Row { rev, record, .. } => {
                    let repl_id = record.integer(Name::ReplId);
                    self.changed.extend(self.slots.empty(repl_id, &mut self.books).map(|(book, _)| book));
                    if let Some(&book) = self.places.get(&record.integer(Name::IsinId)) {
                        let read = read::slot(&record).and_then(|slot| Ok((slot, record.moment()?)));
                        let (slot, its_moment) = read.map_err(|cause| self.levels.fault(rev, &cause))?;
                        moment = moment.max(its_moment);
                        if let Some(slot) = slot {
                            self.slots.fill(repl_id, rev, slot, book, &mut self.books);
                            self.changed.insert(book);
                        }
                    }
                    times = Some(Times { arrival, moment: moment.unwrap_or(arrival), part });
                }
                Item::Removal(removal) => {
                    self.slots.clear(|rev| removal.takes(rev), &mut self.books);
                    self.changed.extend(0..self.books.len());
                    is_resending |= removal.takes(i64::MAX) && part != Part::Snapshot;
                }
                Item::Commit if is_resending => {}
                Item::Commit | Item::Online if times.is_some() && !self.changed.is_empty() => break,
                Item::Online => is_resending = false,
                Item::Commit | Item::Other => {}
            }
        }
        Ok(times)
    }

    fn follow_levels(&mut self) {
        for book in std::mem::take(&mut self.changed) {
            self.estimate.follow_levels(self.last.moment, book, &self.books[book]);
        }
    }

    fn pass(&mut self, times: Times) {
        self.last = Times { moment: times.moment.max(self.last.moment), ..times };
    }
}

impl History for Levels {
    fn next_step(&mut self, step: &mut HistoryStep) -> Result<Option<Part>, FeedError> {
        loop {
            if let Some(next) = self.estimate.next_step() {
                *step = next;
                return Ok(Some(self.last.part));
            }
            // Levels that came first would pass a deal off as a cancel, and then the deal would shorten the queue again.
            let levels = self.next_levels;
            let is_first = |next: &mut NextDeal| {
                levels.is_none_or(|levels| next.times.arrival < levels.arrival || next.times.moment <= levels.moment)
            };
            if let Some(NextDeal { deal, book, session, times }) = self.next_deal.take_if(is_first) {
                self.pass(times);
                if session > self.session {
                    self.session = session;
                    self.estimate.set_session(session);
                    self.changed.extend(0..self.books.len());
                }
                self.estimate.follow_deal(self.last.moment, book, &deal);
                self.next_deal = self.read_deal()?;
            } else if let Some(times) = levels {
                self.pass(times);
                self.follow_levels();
                self.next_levels = self.read_levels()?;
            } else {
                return Ok(None);
            }
        }
    }
}
