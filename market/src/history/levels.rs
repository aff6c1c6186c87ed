//! An order log that is estimated from price levels and deals.
//!
//! Levels do not tell whose order left, so the estimate goes against a user who waits in the queue:
//! volume leaves from the back, and only a deal shortens the front.

use std::collections::VecDeque;

use super::log_builder::{HistoryStep, LogBuilder};
use crate::book::{Book, Queueing};
use crate::depth::Depth;
use crate::order::{MAX_AMOUNT, status};
use crate::price::Price;
use crate::side::Side;

/// A row of `deal`, of a trade in the book.
#[derive(Clone, Copy, Debug)]
pub struct PublicDeal {
    pub id: i64,
    pub price: Price,
    pub amount: i64,
    /// If the row tells it.
    pub taker: Option<Side>,
}

pub struct LevelHistory {
    builder: LogBuilder,
    /// How many levels of a side the stream shows.
    depth: usize,
    /// For each book and side, the worst price that was shown, if worse ones may have been hidden.
    edges: Vec<[Option<Price>; 2]>,
    steps: VecDeque<HistoryStep>,
}

impl LevelHistory {
    pub fn new(isin_ids: impl Iterator<Item = i32>, depth: usize) -> Self {
        let builder = LogBuilder::new(isin_ids);
        Self { edges: vec![[None; 2]; builder.books.len()], builder, depth, steps: VecDeque::new() }
    }

    /// The steps so far, one by one.
    pub fn next_step(&mut self) -> Option<HistoryStep> {
        self.steps.pop_front()
    }

    fn keep(&mut self, step: HistoryStep) {
        self.steps.extend(Some(step).filter(|step| !step.rows.is_empty()));
    }

    /// The market drops its orders in a new session, so the next levels are added whole.
    pub fn set_session(&mut self, session: i32) {
        if session > self.builder.session && self.builder.session != 0 {
            for (_, book) in &mut self.builder.books {
                *book = Book::default();
            }
        }
        self.builder.session = self.builder.session.max(session);
    }

    /// Brings a book to these levels. Crossed ones, as in an auction, are passed over.
    pub fn follow_levels(&mut self, time: i64, at: usize, levels: &Depth) {
        if levels.is_crossed() {
            return;
        }
        let mut step = HistoryStep { time, ..HistoryStep::default() };
        for side in Side::BOTH {
            for (price, _) in Vec::from_iter(self.builder.books[at].1.levels(side)) {
                self.builder.cut_to(at, side, price, levels.volume_at(side, price), &mut step);
            }
        }
        // A level that comes into view was there before, perhaps before a user's order.
        let mut revealed = HistoryStep { time, rows: Vec::new(), queueing: Queueing::Front };
        for side in Side::BOTH {
            let edge = &mut self.edges[at][side as usize];
            for (price, volume) in levels.levels(side) {
                let was_hidden = edge.is_some_and(|edge| side.rank(price) < side.rank(edge));
                let shortfall = (volume - self.builder.books[at].1.volume_at(side, price)).min(MAX_AMOUNT);
                if shortfall > 0 {
                    let step = if was_hidden { &mut revealed } else { &mut step };
                    self.builder.add(at, side, price, shortfall, status::DAY, step);
                }
            }
            *edge = levels.levels(side).nth(self.depth - 1).map(|(price, _)| price);
        }
        self.keep(step);
        self.keep(revealed);
    }

    /// The levels lag, so the book is first made one in which this deal can happen.
    pub fn follow_deal(&mut self, time: i64, at: usize, deal: &PublicDeal) {
        let book = &self.builder.books[at].1;
        let distance = |side| book.first(side).map_or(i64::MAX, |best| side.rank(deal.price) - side.rank(best.price));
        let nearer = if distance(Side::Sell) <= distance(Side::Buy) { Side::Sell } else { Side::Buy };
        let maker = deal.taker.map_or(nearer, Side::opposite);
        let mut step = HistoryStep { time, ..HistoryStep::default() };
        for side in Side::BOTH {
            while let Some(&best) = self.builder.books[at].1.first(side)
                && side.reaches(best.price, deal.price)
                && (side, best.price) != (maker, deal.price)
            {
                self.builder.cancel(at, best.id, status::CANCELLED, &mut step);
            }
        }
        let shortfall = deal.amount - self.builder.books[at].1.volume_at(maker, deal.price);
        if shortfall > 0 {
            self.builder.add(at, maker, deal.price, shortfall, status::DAY, &mut step);
        }
        self.keep(step);
        let mut step = HistoryStep { time, ..HistoryStep::default() };
        self.builder.last_deal_id = self.builder.last_deal_id.max(deal.id.saturating_sub(1));
        self.builder.add(at, maker.opposite(), deal.price, deal.amount, status::IMMEDIATE_OR_CANCEL, &mut step);
        self.keep(step);
    }
}
