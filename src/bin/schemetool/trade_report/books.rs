//! The positions of one run, and what each session, deal and price does to them.

use std::collections::BTreeMap;

use schemetool_market::Price;
use schemetool_market::instrument::Valuation;
use schemetool_market::order::Account;
use schemetool_market::spectra::report::{Deal, LastTrade};

use super::run::Run;
use super::seen::Seen;
use super::totals::Totals;

pub struct Books<'a> {
    run: &'a Run,
    session: Option<i32>,
    by_instrument: BTreeMap<i32, Book<'a>>,
}

struct Book<'a> {
    ticker: &'a str,
    /// In the totals.
    index: usize,
    valuation: Valuation,
    /// The price at which the open contracts are valued, and its time.
    mark: Option<Price>,
    marked: i64,
    accounts: BTreeMap<Account, Holding>,
}

#[derive(Default)]
struct Holding {
    contracts: i64,
    /// By side.
    deals: [Seen; 2],
}

impl Book<'_> {
    fn revalue(&mut self, price: Price, totals: &mut Totals) {
        let rise = self.valuation.value(price) - self.valuation.value(self.mark.unwrap_or(price));
        let contracts: i64 = self.accounts.values().map(|holding| holding.contracts).sum();
        totals.earn(self.index, rise * i128::from(contracts));
        totals.show_price(self.index, price);
        self.mark = Some(price);
    }
}

impl<'a> Books<'a> {
    pub fn new(run: &'a Run, totals: &mut Totals) -> Self {
        let mut by_instrument = BTreeMap::new();
        for &(isin_id, account) in &run.holders {
            let Some(terms) = run.terms.get(&isin_id).and_then(|terms| terms.values().next()) else { continue };
            let book = by_instrument.entry(isin_id).or_insert_with(|| Book {
                ticker: &terms.ticker,
                index: totals.index(&terms.ticker),
                valuation: terms.valuation,
                mark: None,
                marked: i64::MIN,
                accounts: BTreeMap::new(),
            });
            book.accounts.insert(account, Holding::default());
        }
        for ((session, isin_id), &counts) in &run.orders {
            if let Some(book) = by_instrument.get(isin_id).filter(|_| run.sessions.contains_key(session)) {
                for tally in totals.tallies(book.index) {
                    tally.orders += counts;
                }
            }
        }
        Self { run, session: None, by_instrument }
    }

    pub fn start_session(&mut self, id: i32, totals: &mut Totals, warnings: &mut Vec<String>) {
        self.check(warnings);
        let is_first = self.session.replace(id).is_none();
        let session = &self.run.sessions[&id];
        totals.timeline.advance(session.start);
        if !self.run.is_simulated {
            if !is_first && !session.follows {
                warnings.push(format!("the session before {id} is missing; what was earned in it is left out"));
            }
            self.clear(id, totals, warnings);
        }
        self.sample(totals);
    }

    /// Settles what is carried, and takes the new session's positions and terms. The simulated exchange has no such step.
    fn clear(&mut self, id: i32, totals: &mut Totals, warnings: &mut Vec<String>) {
        let session = &self.run.sessions[&id];
        for (&isin_id, book) in &mut self.by_instrument {
            let ticker = book.ticker;
            let terms = self.run.terms[&isin_id].get(&id);
            let settlement = terms.and_then(|terms| terms.opening_price);
            let mut openings = Vec::new();
            for (&account, holding) in &mut book.accounts {
                let carried = if session.follows { holding.contracts } else { 0 };
                let opening = match &session.positions {
                    Some(positions) => positions.get(&(isin_id, account)).map_or(0, |held| held.opening),
                    None => carried,
                };
                if session.follows && opening != carried {
                    warnings.push(format!(
                        "{account} opens session {id} with {opening} of {ticker}, but the deals before it leave {carried}"
                    ));
                }
                totals.hold(book.index, &mut holding.contracts, if opening == carried { carried } else { 0 });
                openings.push(opening);
            }
            match settlement {
                Some(price) => book.revalue(price, totals),
                None if !session.follows => book.mark = None,
                None => {}
            }
            if settlement.is_none() && openings.iter().any(|&opening| opening != 0) {
                let price = if book.mark.is_some() { "the last price before it" } else { "its first trade" };
                warnings.push(format!(
                    "{ticker} has no settlement price in session {id}, so the opening position is valued at {price}"
                ));
            }
            for (holding, opening) in book.accounts.values_mut().zip(openings) {
                totals.hold(book.index, &mut holding.contracts, opening);
            }
            book.valuation = terms.map_or(book.valuation, |terms| terms.valuation);
            book.marked = session.start;
        }
    }

    pub fn deal(&mut self, deal: &Deal, totals: &mut Totals) {
        let is_covered = self.run.sessions.contains_key(&deal.session);
        let Some(book) = self.by_instrument.get_mut(&deal.isin_id).filter(|_| is_covered) else { return };
        let mut fills = deal.fills;
        for own in &mut fills {
            own.take_if(|(account, fill)| {
                !book.accounts.entry(*account).or_default().deals[fill.side as usize].is_new(fill.session, fill.deal_id)
            });
        }
        if fills.iter().all(Option::is_none) {
            return;
        }
        totals.timeline.advance(deal.time);
        // One's own deal is a trade of the market too, and `common` may never show it.
        if book.mark.is_none() || (!deal.is_off_book && deal.time >= book.marked) {
            book.revalue(deal.price, totals);
            book.marked = deal.time;
        }
        let [value, marked_value] =
            [deal.price, book.mark.unwrap_or(deal.price)].map(|price| book.valuation.value(price));
        for (account, fill) in fills.into_iter().flatten() {
            let (bought, fee) = (fill.side.sign() * fill.amount, fill.fee.unwrap_or(0));
            for tally in totals.tallies(book.index) {
                tally.profit += (marked_value - value) * i128::from(bought) - fee;
                tally.fees += fee;
                tally.turnover += value.abs() * i128::from(fill.amount);
                tally.contracts += fill.amount;
                tally.fills += 1;
            }
            let position = &mut book.accounts.entry(account).or_default().contracts;
            let contracts = *position + bought;
            totals.hold(book.index, position, contracts);
            totals.show_fill(book.index, fill.side, fill.price);
        }
        totals.sample(book.index);
    }

    pub fn last_trade(&mut self, trade: &LastTrade, totals: &mut Totals) {
        if let Some(book) = self.by_instrument.get_mut(&trade.isin_id).filter(|book| trade.time >= book.marked) {
            totals.timeline.advance(trade.time);
            book.revalue(trade.price, totals);
            book.marked = trade.time;
            totals.sample(book.index);
        }
    }

    /// Holds the present session's positions to the exchange's.
    pub fn check(&self, warnings: &mut Vec<String>) {
        let Some(id) = self.session else { return };
        let Some(positions) = &self.run.sessions[&id].positions else { return };
        for (&isin_id, book) in &self.by_instrument {
            for (&account, holding) in &book.accounts {
                let told = positions.get(&(isin_id, account)).map_or(0, |held| held.contracts);
                if told != holding.contracts {
                    warnings.push(format!(
                        "{}: in session {id}, the deals of {account} add up to {} of {}, but the exchange's position is {told}",
                        self.run.name(),
                        holding.contracts,
                        book.ticker,
                    ));
                }
            }
        }
    }

    /// Drops the open contracts at their last price, since the next simulated day starts flat.
    pub fn close(mut self, totals: &mut Totals) {
        for book in self.by_instrument.values_mut() {
            for holding in book.accounts.values_mut() {
                totals.hold(book.index, &mut holding.contracts, 0);
            }
        }
        self.sample(totals);
    }

    fn sample(&self, totals: &mut Totals) {
        for book in self.by_instrument.values() {
            totals.sample(book.index);
        }
    }
}
