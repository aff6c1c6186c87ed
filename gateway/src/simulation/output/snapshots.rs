//! The two snapshots of live orders. Each is published as its difference from the one before.

use std::collections::BTreeMap;

use schemetool_market::Side;
use schemetool_market::market::{Listing, Market};
use schemetool_market::order::{Order, Owner};
use schemetool_market::spectra::tables::{ORDERS, ORDERS_INFO};
use schemetool_market::spectra::write;

use super::content::Content;
use super::transaction::{Change, Transaction};
use crate::error::FeedError;

#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Everyones,
    Users,
}

pub struct Snapshot {
    whose: Whose,
    /// By instrument and id: each order's `replID`, and what was published of it.
    published: BTreeMap<(i32, i64), (i64, Order)>,
    last_repl_id: i64,
    session: i32,
}

impl Snapshot {
    pub fn new(whose: Whose) -> Self {
        Self { whose, published: BTreeMap::new(), last_repl_id: 0, session: 0 }
    }

    fn orders<'a>(&self, market: &'a Market) -> BTreeMap<(i32, i64), (&'a Order, Option<&'a Owner>)> {
        let key = |listing: &Listing, order: &Order| (listing.instrument.isin_id, order.id);
        if self.whose == Whose::Users {
            return market
                .own_orders()
                .map(|(listing, order, owner)| (key(listing, order), (order, Some(owner))))
                .collect();
        }
        let mut orders = BTreeMap::new();
        for listing in market.listings() {
            for side in Side::BOTH {
                orders.extend(listing.book.orders(side).map(|order| (key(listing, order), (order, None))));
            }
        }
        orders
    }
}

impl Content for Snapshot {
    fn note(&mut self, market: &Market, _: &mut Transaction) -> Result<bool, FeedError> {
        let step = market.step();
        Ok(step.changes_session
            || if self.whose == Whose::Users { !step.own_rows.is_empty() } else { !step.rows.is_empty() })
    }

    fn publish(&mut self, market: &Market, time: i64, out: &mut Transaction) -> Result<(), FeedError> {
        let orders = self.orders(market);
        let session = market.session().id;
        let is_new_session = std::mem::replace(&mut self.session, session) != session;
        for (_, (repl_id, _)) in self.published.extract_if(.., |key, _| is_new_session || !orders.contains_key(key)) {
            out.write(&ORDERS, Change::Delete(repl_id), |_| {})?;
        }
        for (key @ (isin_id, _), (order, owner)) in orders {
            let repl_id = match self.published.get(&key) {
                Some((_, published)) if published == order => continue,
                Some(&(repl_id, _)) => repl_id,
                None => self.last_repl_id + 1,
            };
            self.last_repl_id = self.last_repl_id.max(repl_id);
            self.published.insert(key, (repl_id, *order));
            out.write(&ORDERS, Change::Put(repl_id), |writer| write::order(writer, order, isin_id, session, owner))?;
        }
        let counts = market.counts();
        let revision = if self.whose == Whose::Users { counts.own_rows } else { counts.rows };
        out.write(&ORDERS_INFO, Change::Put(1), |writer| write::info(writer, revision, time))
    }
}
