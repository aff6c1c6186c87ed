//! An exchange's state. Each method that changes it is one step, which [`Market::step`] then tells.

mod commands;
mod matching;
mod rematch;
mod session;

use std::collections::BTreeMap;

use crate::book::Book;
use crate::id_map::{IdMap, IdSet};
use crate::instrument::{Instrument, TradingState};
use crate::order::{Account, Action, FIRST_OWN_ID, LogRow, Order, Owner, status};
use crate::position::Position;
use crate::statistics::Statistics;
use crate::step::{Step, SystemEvent};

/// An instrument as it is traded.
pub struct Listing {
    pub instrument: Instrument,
    /// Its own. The session's state overrides it.
    pub state: TradingState,
    pub book: Book,
    pub statistics: Option<Statistics>,
    /// Orders that history still has, and the book no longer does.
    taken: IdSet,
    /// Once a user has placed an order, the book may differ from history's.
    has_had_users: bool,
}

pub struct Session {
    pub id: i32,
    pub state: TradingState,
    pub begin: i64,
    /// The event that announced it.
    pub ready: Option<SystemEvent>,
    /// How many of users' deals came before it.
    pub earlier_own_deals: i64,
}

pub struct Holding {
    pub account: Account,
    pub listing: usize,
    pub position: Position,
}

/// How many of each there have been. They are the revisions of the logs.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub rows: i64,
    pub own_rows: i64,
    pub own_deals: i64,
    events: i64,
}

/// History's own ids, until one has to be made. From then on they only rise, so none comes twice.
#[derive(Default)]
struct DealIds {
    highest: i64,
    has_made_one: bool,
}

impl DealIds {
    fn next(&mut self, historical: Option<i64>) -> i64 {
        self.has_made_one |= historical.is_none();
        let id = match historical {
            Some(id) if !self.has_made_one || id > self.highest => id,
            _ => self.highest.saturating_add(1),
        };
        self.highest = self.highest.max(id);
        id
    }
}

pub struct Market {
    listings: Vec<Listing>,
    by_isin_id: IdMap<usize>,
    session: Session,
    /// Users' live orders by id, each with its listing.
    own: BTreeMap<i64, (usize, Owner)>,
    holdings: Vec<Holding>,
    holding_places: BTreeMap<(Account, usize), usize>,
    next_own_id: i64,
    deal_ids: DealIds,
    counts: Counts,
    step: Step,
    /// The time that new rows get.
    moment: i64,
    /// What history says that orders have left, as listing, id and remainder, until the excess is cancelled.
    limits: Vec<(usize, i64, i64)>,
    first_disagreement: Option<i64>,
    /// Whether any step of history has had the mark of its end.
    history_marks_steps: bool,
}

impl Market {
    /// No session has started. No two instruments have one id.
    pub fn new(instruments: &[Instrument]) -> Self {
        let listing = |instrument: &Instrument| Listing {
            instrument: instrument.clone(),
            state: TradingState::Running,
            book: Book::default(),
            statistics: None,
            taken: IdSet::default(),
            has_had_users: false,
        };
        Self {
            listings: instruments.iter().map(listing).collect(),
            by_isin_id: instruments.iter().map(|instrument| instrument.isin_id.into()).zip(0..).collect(),
            session: Session { id: 0, state: TradingState::Scheduled, begin: 0, ready: None, earlier_own_deals: 0 },
            own: BTreeMap::new(),
            holdings: Vec::new(),
            holding_places: BTreeMap::new(),
            next_own_id: FIRST_OWN_ID,
            deal_ids: DealIds::default(),
            counts: Counts::default(),
            step: Step::default(),
            moment: 0,
            limits: Vec::new(),
            first_disagreement: None,
            history_marks_steps: false,
        }
    }

    /// What the last step did.
    #[inline]
    pub fn step(&self) -> &Step {
        &self.step
    }

    #[inline]
    pub fn listings(&self) -> &[Listing] {
        &self.listings
    }

    #[inline]
    pub fn place_of(&self, isin_id: i32) -> Option<usize> {
        self.by_isin_id.get(&isin_id.into()).copied()
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn holdings(&self) -> &[Holding] {
        &self.holdings
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Users' live orders by id, each with its listing.
    pub fn own_orders(&self) -> impl Iterator<Item = (&Listing, &Order, &Owner)> {
        self.own.iter().filter_map(|(&id, (at, owner))| {
            let listing = &self.listings[*at];
            Some((listing, listing.book.get(id)?, owner))
        })
    }

    /// When the matcher first traded otherwise than history, in a book that no user had touched.
    pub fn first_disagreement(&self) -> Option<i64> {
        self.first_disagreement
    }

    /// A step in which nothing happens.
    pub fn pass(&mut self, time: i64) {
        self.start_step(time);
    }

    #[inline]
    fn start_step(&mut self, time: i64) {
        self.step.start(time);
        self.moment = time;
    }

    /// Marks the last row.
    #[inline]
    fn end_step(&mut self) {
        if let Some(last) = self.step.rows.last_mut() {
            last.status |= status::END_OF_STEP;
        }
    }

    #[inline]
    fn row_of(&self, at: usize, order: &Order, action: Action) -> LogRow {
        order.row(action, self.listings[at].instrument.isin_id, self.session.id, self.moment)
    }

    /// A user's order is forgotten with the row that ends it.
    #[inline]
    fn publish(&mut self, at: usize, row: LogRow) {
        if row.order_id >= FIRST_OWN_ID {
            let own = if row.rest == 0 { self.own.remove(&row.order_id) } else { self.own.get(&row.order_id).copied() };
            self.step.own_rows.extend(own.map(|(_, owner)| (self.step.rows.len(), owner)));
            self.counts.own_rows += 1;
        }
        if !self.step.listings.contains(&at) {
            self.step.listings.push(at);
        }
        self.counts.rows += 1;
        self.step.rows.push(LogRow { session: self.session.id, status: row.status & !status::END_OF_STEP, ..row });
    }

    /// An add or a cancel, with these bits beside the order's own.
    #[inline]
    fn publish_order(&mut self, at: usize, order: &Order, action: Action, bits: i64) {
        self.publish(at, LogRow { status: order.status | bits, ..self.row_of(at, order, action) });
    }
}
