//! A market that is made up from a seed. It looks like one, and tells nothing about any real one.

use super::log_builder::{HistoryStep, LogBuilder};
use crate::instrument::Instrument;
use crate::order::status;
use crate::price::Price;
use crate::random::Random;
use crate::side::Side;
use crate::time::{MILLISECOND, SECOND};

/// About so many orders rest in each book.
const USUAL_ORDERS: i64 = 60;

/// How far from the fair price an order may be, in price steps.
const FARTHEST: i64 = 25;

/// How far the fair price may go where the instrument has no limit, in price steps.
const WIDEST: i64 = 2000;

#[derive(Clone, Copy, Debug)]
pub struct MadeUp {
    pub seed: u64,
    /// Steps in a second, over all instruments. It is from 1 to 1,000,000.
    pub activity: i64,
    pub begin: i64,
    pub end: i64,
}

/// One instrument. Its prices are counted in price steps.
struct Walk {
    min_step: Price,
    lowest: i64,
    highest: i64,
    fair: i64,
    /// Some of them may have traded.
    orders: Vec<i64>,
}

impl Walk {
    fn new(instrument: &Instrument) -> Self {
        let step = instrument.min_step.mantissa();
        let fair = instrument.settlement_price.unwrap_or_default().mantissa().div_euclid(step);
        let (lowest, highest) = instrument.band();
        let most = Price::MAX.mantissa() / step;
        let lowest = lowest.map_or((fair - WIDEST).max(fair.min(1)), |price| -(-price.mantissa()).div_euclid(step));
        let highest = highest.map_or(fair + WIDEST, |price| price.mantissa().div_euclid(step));
        let lowest = lowest.clamp(-most, most);
        Self { min_step: instrument.min_step, lowest, highest: highest.clamp(lowest, most), fair, orders: Vec::new() }
    }

    /// Most orders are near the fair price.
    fn resting_price(&self, side: Side, random: &mut Random) -> Price {
        let reach = random.choose(&[3, 3, 8, FARTHEST]);
        let steps = self.fair - side.sign() * (1 + random.below(reach));
        self.min_step * steps.clamp(self.lowest, self.highest)
    }
}

pub struct MadeUpMarket {
    settings: MadeUp,
    random: Random,
    builder: LogBuilder,
    walks: Vec<Walk>,
    /// Of the last step.
    time: i64,
    /// How many of the first books' orders are still to come.
    unplaced: usize,
}

impl MadeUpMarket {
    /// There is at least one instrument, and each has a settlement price.
    pub fn new(instruments: &[Instrument], settings: MadeUp) -> Self {
        Self {
            settings,
            random: Random::new(settings.seed),
            builder: LogBuilder::new(instruments.iter().map(|instrument| instrument.isin_id)),
            walks: instruments.iter().map(Walk::new).collect(),
            time: settings.begin,
            unplaced: instruments.len() * USUAL_ORDERS as usize,
        }
    }

    /// False at the end. The first books are filled a second before the beginning.
    pub fn next_step(&mut self, step: &mut HistoryStep) -> bool {
        step.rows.clear();
        if self.unplaced > 0 {
            self.unplaced -= 1;
            step.time = self.settings.begin - SECOND;
            self.add(self.unplaced % self.walks.len(), step);
            return true;
        }
        self.time += 1 + self.random.below(2 * SECOND / self.settings.activity);
        step.time = self.time - self.time.rem_euclid(MILLISECOND);
        if self.time >= self.settings.end {
            return false;
        }
        let at = self.random.below(self.walks.len() as i64) as usize;
        let walk = &mut self.walks[at];
        if self.random.one_in(40) {
            walk.fair = (walk.fair + self.random.choose(&[-1, 1])).clamp(walk.lowest, walk.highest);
        }
        let is_crowded = self.random.below(2 * USUAL_ORDERS) < walk.orders.len() as i64;
        if self.random.one_in(16) {
            self.take(at, step);
        } else if is_crowded {
            self.cancel_or_move(at, step);
        }
        if step.rows.is_empty() {
            self.add(at, step);
        }
        true
    }

    fn amount(&mut self) -> i64 {
        let most = self.random.choose(&[2, 5, 5, 20]);
        1 + self.random.below(most)
    }

    fn add(&mut self, at: usize, step: &mut HistoryStep) {
        let side = self.random.choose(&Side::BOTH);
        let price = self.walks[at].resting_price(side, &mut self.random);
        let amount = self.amount();
        let id = self.builder.add(at, side, price, amount, status::DAY, step);
        self.walks[at].orders.push(id);
    }

    fn take(&mut self, at: usize, step: &mut HistoryStep) {
        let side = self.random.choose(&Side::BOTH);
        let Some(best) = self.builder.books[at].1.first(side.opposite()).map(|order| order.price) else { return };
        let amount = self.amount() + self.amount();
        self.builder.add(at, side, best, amount, status::IMMEDIATE_OR_CANCEL, step);
    }

    fn cancel_or_move(&mut self, at: usize, step: &mut HistoryStep) {
        let walk = &mut self.walks[at];
        let id = walk.orders.swap_remove(self.random.below(walk.orders.len() as i64) as usize);
        if self.random.one_in(2) {
            self.builder.cancel(at, id, status::CANCELLED, step);
        } else if let Some(old) = self.builder.cancel(at, id, status::MOVED, step) {
            let price = walk.resting_price(old.side, &mut self.random);
            walk.orders.push(self.builder.add(at, old.side, price, old.rest, status::DAY | status::MOVED, step));
        }
    }
}
