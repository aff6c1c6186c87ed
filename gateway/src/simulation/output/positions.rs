//! `position`, and its `info`.

use schemetool_market::market::Market;
use schemetool_market::spectra::tables::{POSITION, POSITION_INFO};
use schemetool_market::spectra::write;

use super::content::{Changed, Content};
use super::transaction::{Change, Transaction};
use crate::error::FeedError;

pub struct Positions {
    changed: Changed,
    /// The session that `info` tells of.
    session: Option<i32>,
}

impl Positions {
    pub fn new(market: &Market) -> Self {
        Self { changed: Changed::all(market.holdings().len()), session: None }
    }
}

impl Content for Positions {
    fn note(&mut self, market: &Market, _: &mut Transaction) -> Result<bool, FeedError> {
        Ok(self.changed.add(&market.step().positions))
    }

    fn publish(&mut self, market: &Market, _: i64, out: &mut Transaction) -> Result<(), FeedError> {
        for at in self.changed.take() {
            let holding = &market.holdings()[at];
            let isin_id = market.listings()[holding.listing].instrument.isin_id;
            let change = Change::Put(at as i64 + 1);
            out.write(&POSITION, change, |writer| {
                write::position(writer, holding.account, isin_id, &holding.position)
            })?;
        }
        let session = market.session();
        if self.session.replace(session.id) != Some(session.id) {
            out.write(&POSITION_INFO, Change::Put(1), |writer| {
                write::info(writer, session.earlier_own_deals, session.begin)
            })?;
        }
        Ok(())
    }
}
