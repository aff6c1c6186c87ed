//! The streams that are logs.

use schemetool_market::market::Market;
use schemetool_market::spectra::tables::{DEAL, ORDERS_LOG, OWN_ORDERS_LOG, USER_DEAL};
use schemetool_market::spectra::write;

use super::content::Content;
use super::transaction::{Change, Transaction};
use crate::error::FeedError;

pub struct OrderLog;

impl Content for OrderLog {
    fn note(&mut self, market: &Market, out: &mut Transaction) -> Result<bool, FeedError> {
        for row in &market.step().rows {
            out.write(&ORDERS_LOG, Change::Append, |writer| write::log_row(writer, row))?;
        }
        Ok(false)
    }
}

pub struct Deals;

impl Content for Deals {
    fn note(&mut self, market: &Market, out: &mut Transaction) -> Result<bool, FeedError> {
        for deal in &market.step().deals {
            out.write(&DEAL, Change::Append, |writer| write::deal(writer, deal))?;
        }
        Ok(false)
    }
}

pub struct OwnLog;

impl Content for OwnLog {
    fn note(&mut self, market: &Market, out: &mut Transaction) -> Result<bool, FeedError> {
        let step = market.step();
        for (at, owner) in &step.own_rows {
            out.write(&OWN_ORDERS_LOG, Change::Append, |writer| write::own_row(writer, &step.rows[*at], owner))?;
        }
        for deal in step.deals.iter().filter(|deal| deal.is_own()) {
            out.write(&USER_DEAL, Change::Append, |writer| write::deal(writer, deal))?;
        }
        Ok(false)
    }
}
