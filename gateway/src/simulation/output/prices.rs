//! `orders_aggr` and `common`.

use schemetool_market::market::Market;
use schemetool_market::slots::{Slot, SlotWriter};
use schemetool_market::spectra::tables::{COMMON, ORDERS_AGGR};
use schemetool_market::spectra::write::{self, Summary};

use super::content::{Changed, Content};
use super::transaction::{Change, Transaction};
use crate::error::FeedError;

pub struct Levels {
    depth: usize,
    changed: Changed,
    /// By listing.
    writers: Vec<SlotWriter>,
    slots: Vec<(usize, Slot)>,
}

impl Levels {
    pub fn new(market: &Market, depth: usize) -> Self {
        let writers: Vec<_> = market.listings().iter().map(|_| SlotWriter::new(depth)).collect();
        Self { depth, changed: Changed::all(writers.len()), writers, slots: Vec::new() }
    }
}

impl Content for Levels {
    fn note(&mut self, market: &Market, _: &mut Transaction) -> Result<bool, FeedError> {
        let step = market.step();
        if step.changes_session {
            for writer in &mut self.writers {
                writer.note_all();
            }
            return Ok(self.changed.add(&step.listings));
        }
        for row in &step.rows {
            let at = if let [only] = step.listings[..] { Some(only) } else { market.place_of(row.isin_id) };
            if let Some(at) = at.filter(|&at| self.writers[at].note(row.side, row.price)) {
                self.changed.add(&[at]);
            }
        }
        Ok(self.changed.add(&[]))
    }

    fn publish(&mut self, market: &Market, time: i64, out: &mut Transaction) -> Result<(), FeedError> {
        for at in self.changed.take() {
            let listing = &market.listings()[at];
            self.writers[at].update(&listing.book, &mut self.slots);
            for (number, slot) in &self.slots {
                let id = (at * 2 * self.depth + number + 1) as i64;
                out.write(&ORDERS_AGGR, Change::Put(id), |writer| {
                    write::slot(writer, listing.instrument.isin_id, slot, time)
                })?;
            }
        }
        Ok(())
    }
}

pub struct Common {
    changed: Changed,
    /// By listing.
    published: Vec<Option<Summary>>,
}

impl Common {
    pub fn new(market: &Market) -> Self {
        let count = market.listings().len();
        Self { changed: Changed::all(count), published: vec![None; count] }
    }
}

impl Content for Common {
    fn note(&mut self, market: &Market, _: &mut Transaction) -> Result<bool, FeedError> {
        Ok(self.changed.add(&market.step().listings))
    }

    fn publish(&mut self, market: &Market, time: i64, out: &mut Transaction) -> Result<(), FeedError> {
        for at in self.changed.take() {
            let listing = &market.listings()[at];
            let summary = Summary::of(listing, market.session().id);
            if self.published[at].replace(summary) != Some(summary) {
                out.write(&COMMON, Change::Put(at as i64 + 1), |writer| {
                    write::common(writer, &listing.instrument, &summary, time)
                })?;
            }
        }
        Ok(())
    }
}
