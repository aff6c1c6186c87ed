//! The running figures of each instrument, and of all together.

use schemetool_market::instrument::Money;
use schemetool_market::{Price, Side};

use super::curve::Curve;
use super::orders::OrderCounts;
use super::timeline::Timeline;

#[derive(Default)]
pub struct Tally {
    pub profit: Money,
    peak: Money,
    pub drawdown: Money,
    pub fees: Money,
    pub turnover: Money,
    pub contracts: i64,
    pub fills: u64,
    /// Long and short contracts alike.
    held: i64,
    pub largest_position: i64,
    pub orders: OrderCounts,
    pub profits: Curve,
}

impl Tally {
    fn sample(&mut self, place: i64) {
        self.peak = self.peak.max(self.profit);
        self.drawdown = self.drawdown.max(self.peak - self.profit);
        self.largest_position = self.largest_position.max(self.held);
        self.profits.push(place, self.profit as f64 / 100.0);
    }
}

#[derive(Default)]
pub struct Instrument {
    pub tally: Tally,
    /// The sum over the accounts.
    pub position: i64,
    pub last_price: Option<Price>,
    pub positions: Curve,
    pub prices: Curve,
    /// By side.
    pub fills: [Curve; 2],
}

#[derive(Default)]
pub struct Totals {
    pub all: Tally,
    /// By ticker, since two simulated days may give one id to different instruments.
    pub instruments: indexmap::IndexMap<String, Instrument>,
    pub timeline: Timeline,
}

impl Totals {
    /// The instrument's index, which the other methods take.
    pub fn index(&mut self, ticker: &str) -> usize {
        let entry = self.instruments.entry(ticker.into());
        let index = entry.index();
        entry.or_default();
        index
    }

    pub fn tallies(&mut self, index: usize) -> [&mut Tally; 2] {
        [&mut self.all, &mut self.instruments[index].tally]
    }

    pub fn earn(&mut self, index: usize, money: Money) {
        for tally in self.tallies(index) {
            tally.profit += money;
        }
    }

    /// Changes one account's position.
    pub fn hold(&mut self, index: usize, position: &mut i64, contracts: i64) {
        for tally in self.tallies(index) {
            tally.held += contracts.abs() - position.abs();
        }
        self.instruments[index].position += contracts - *position;
        *position = contracts;
    }

    pub fn show_price(&mut self, index: usize, price: Price) {
        let instrument = &mut self.instruments[index];
        instrument.last_price = Some(price);
        instrument.prices.push(self.timeline.end, price.to_f64());
    }

    pub fn show_fill(&mut self, index: usize, side: Side, price: Price) {
        self.instruments[index].fills[side as usize].push(self.timeline.end, price.to_f64());
    }

    /// Call it when all of a change is in, so that a half-made one sets no record.
    pub fn sample(&mut self, index: usize) {
        let place = self.timeline.end;
        self.all.sample(place);
        let instrument = &mut self.instruments[index];
        instrument.tally.sample(place);
        instrument.positions.push(place, instrument.position as f64);
    }
}
