//! All that the streams have said.

mod books;
mod holding;
mod reference;
mod rows;

use std::collections::VecDeque;

use schemetool_market::Price;
use schemetool_market::id_map::IdMap;
use schemetool_market::instrument::Valuation;
use schemetool_market::order::Account;
use schemetool_market::own::{Role, Target};

pub use self::books::Books;
use self::books::{PublicBooks, Validity};
use self::holding::ExchangePosition;
pub use self::holding::Holding;
use self::reference::Reference;
pub use self::rows::{Table, WantedTable};
use crate::book::Book;
use crate::error::{Error, ErrorKind, Rejection};
use crate::limits::Limits;
use crate::views::{Event, Instrument, Specification, TradingState};

/// The streams that a trader follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    OwnLog,
    Positions,
    Reference,
    Books,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FeedState {
    Offline,
    Online,
    /// Online, with a transaction open.
    Changing,
}

/// An instrument that the strategy has asked for.
pub struct Watched {
    pub ticker: String,
    /// With the place of its holding, once the reference data has had it.
    pub found: Option<(Specification, usize)>,
    opening_price: Option<Price>,
    /// The last that its book has shown since that price was set.
    last_book_price: Option<Price>,
    /// Whether its handlers are to run.
    pub has_changed: bool,
}

pub struct State {
    pub account: Account,
    /// Those of the orders of a quote, and of the others.
    comments: [String; 2],
    pub source: Books,
    pub limits: Limits,
    pub feeds: [FeedState; 4],
    pub watched: Vec<Watched>,
    /// The places of those that have changed.
    pub changed: Vec<usize>,
    /// By `isin_id`.
    watched_places: IdMap<usize>,
    pub holdings: Vec<Holding>,
    holding_places: IdMap<usize>,
    /// The holdings that may have something to send or to tell.
    pub busy: Vec<usize>,
    /// Those with a change that the public book has yet to show.
    unshown: Vec<usize>,
    reference: Reference,
    has_new_positions: bool,
    session: i32,
    /// The latest that the own log has announced.
    session_in_log: i32,
    books: PublicBooks,
    /// That of the own log's last heartbeat.
    exchange_time: Option<i64>,
    /// The last that the log shows for an order of this trader.
    pub logged_ext_id: Option<i32>,
    pub events: VecDeque<Event>,
}

fn add_once(places: &mut Vec<usize>, place: usize) {
    if !places.contains(&place) {
        places.push(place);
    }
}

impl State {
    pub fn new(account: Account, name: &str, source: Books, limits: Limits) -> Self {
        Self {
            account,
            comments: ["quote", "order"].map(|role| format!("{name} {role}")),
            source,
            limits,
            feeds: [FeedState::Offline; 4],
            watched: Vec::new(),
            changed: Vec::new(),
            watched_places: IdMap::default(),
            holdings: Vec::new(),
            holding_places: IdMap::default(),
            busy: Vec::new(),
            unshown: Vec::new(),
            reference: Reference::default(),
            has_new_positions: false,
            session: 0,
            session_in_log: 0,
            books: PublicBooks::new(0, Validity::AwaitsEvent),
            exchange_time: None,
            logged_ext_id: None,
            events: VecDeque::new(),
        }
    }

    /// By it, the trader knows its orders in the log.
    #[inline]
    pub fn comment(&self, role: Role) -> &[u8] {
        self.comments[usize::from(role != Role::Quote)].as_bytes()
    }

    pub fn watch(&mut self, ticker: &str) -> Instrument {
        let known = self.watched.iter().position(|watched| watched.ticker == ticker);
        Instrument(known.unwrap_or_else(|| {
            self.watched.push(Watched {
                ticker: ticker.into(),
                found: None,
                opening_price: None,
                last_book_price: None,
                has_changed: false,
            });
            self.reference.has_changed = true;
            self.watched.len() - 1
        }))
    }

    /// Gives its place.
    pub fn holding(&mut self, isin_id: i32) -> usize {
        *self.holding_places.entry(isin_id.into()).or_insert_with(|| {
            let mut holding = Holding::new(isin_id);
            holding.orders.on_session_in_log(self.session_in_log);
            self.holdings.push(holding);
            self.holdings.len() - 1
        })
    }

    #[inline]
    pub fn found(&self, Instrument(at): Instrument) -> Option<&(Specification, usize)> {
        self.watched.get(at)?.found.as_ref()
    }

    #[inline]
    pub fn is_online(&self, feed: Feed) -> bool {
        self.feeds[feed as usize] != FeedState::Offline
    }

    /// Whether every stream that is online is between transactions, and the books between steps.
    #[inline]
    pub fn is_consistent(&self) -> bool {
        let is_within_step = self.books.is_within_step && self.is_online(Feed::Books);
        !is_within_step && !self.feeds.contains(&FeedState::Changing)
    }

    /// The stream that the strategy waits for.
    #[inline]
    pub fn awaited(&self) -> Option<Feed> {
        let offline = [Feed::OwnLog, Feed::Positions, Feed::Reference, Feed::Books]
            .into_iter()
            .find(|&feed| !self.is_online(feed));
        offline.or((!self.has_books() || !self.books.are_valid(self.session)).then_some(Feed::Books))
    }

    /// Whether the subscription to the books is for all of the instruments.
    #[inline]
    pub fn has_books(&self) -> bool {
        self.books.depths.len() == self.watched.len()
    }

    #[inline]
    pub fn book(&self, instrument: Instrument) -> Book<'_> {
        let is_valid = self.is_online(Feed::Books) && self.books.are_valid(self.session);
        let own = self.found(instrument).map(|&(_, place)| self.holdings[place].orders.shown());
        Book::new(self.books.depths.get(instrument.0).zip(own).filter(|_| is_valid))
    }

    /// The middle of the book without one's own orders, or else its one side.
    #[inline]
    fn book_price(&self, instrument: Instrument) -> Option<Price> {
        let book = self.book(instrument).without_own();
        let one_side =
            || schemetool_market::Side::BOTH.into_iter().find_map(|side| book.best(side)).map(|level| level.price);
        book.middle().or_else(one_side)
    }

    /// The book's price, or else the settlement price.
    fn fair_price(&self, instrument: Instrument) -> Option<Price> {
        self.book_price(instrument).or(self.watched.get(instrument.0)?.opening_price)
    }

    /// The price at which open contracts are valued. It must not jump when the book goes stale or empty.
    pub fn mark_price(&self, instrument: Instrument) -> Option<Price> {
        let watched = self.watched.get(instrument.0)?;
        self.book_price(instrument).or(watched.last_book_price).or(watched.opening_price)
    }

    #[inline]
    pub fn remember_book_price(&mut self, at: usize) {
        if let Some(price) = self.book_price(Instrument(at)) {
            self.watched[at].last_book_price = Some(price);
        }
    }

    #[inline]
    pub fn check(&self, instrument: Instrument, target: Target) -> Result<(), Rejection> {
        let (specification, _) = self.found(instrument).ok_or(Rejection::NotReady)?;
        self.limits.check(target, specification, || self.fair_price(instrument))
    }

    #[inline]
    pub fn note_change(&mut self, at: usize) {
        if !std::mem::replace(&mut self.watched[at].has_changed, true) {
            self.changed.push(at);
        }
    }

    pub fn note_change_of_all(&mut self) {
        for at in 0..self.watched.len() {
            self.note_change(at);
        }
    }

    #[inline]
    pub fn note_busy(&mut self, place: usize) {
        add_once(&mut self.busy, place);
    }

    /// After anything that has happened to its orders or its position.
    pub fn note_holding(&mut self, place: usize) {
        self.note_busy(place);
        add_once(&mut self.unshown, place);
        if let Some(Instrument(at)) = self.holdings[place].instrument {
            self.note_change(at);
        }
    }

    #[inline]
    pub fn show_own_orders(&mut self) {
        let Self { unshown, holdings, books, .. } = self;
        let progress = &books.progress;
        unshown.retain(|&place| {
            let Holding { instrument, orders, .. } = &mut holdings[place];
            let has_changed = |side, price| instrument.is_none_or(|book| progress.has_changed(book.0, side, price));
            orders.follow_book(progress.time(), has_changed)
        });
    }

    /// Takes what the reference data now says of each instrument.
    #[inline]
    pub fn follow_reference(&mut self) -> Result<(), Error> {
        if self.reference.has_changed && self.feeds[Feed::Reference as usize] == FeedState::Online {
            self.reference.has_changed = false;
            let (session, state) = self.reference.session().unwrap_or((0, TradingState::Ended));
            self.session = session;
            // The orders in the other instruments are still to be cancelled after an error.
            let mut outcome = Ok(());
            for at in 0..self.watched.len() {
                outcome = outcome.and(self.specify(at, state));
            }
            return outcome;
        }
        Ok(())
    }

    /// Takes what the exchange's positions now say. Every stream is online.
    #[inline]
    pub fn follow_positions(&mut self) {
        if !std::mem::take(&mut self.has_new_positions) {
            return;
        }
        for at in 0..self.watched.len() {
            let Some((specification, place)) = self.watched[at].found else { continue };
            let ExchangePosition { opening, revision, .. } = self.holdings[place].exchange;
            // A row that goes at the end of the session may come back only in the next.
            let is_told = revision != 0 || specification.state == TradingState::Scheduled;
            if is_told && opening != self.holdings[place].ledger.position.opening {
                let price = self.opening_price(at);
                self.holdings[place].ledger.set_opening(self.session, opening, price);
                self.note_change(at);
            }
            // The limit may count the exchange's number.
            self.note_busy(place);
        }
    }

    fn opening_price(&self, at: usize) -> Price {
        self.watched[at].opening_price.or_else(|| self.fair_price(Instrument(at))).unwrap_or_default()
    }

    #[cold]
    fn specify(&mut self, at: usize, session_state: TradingState) -> Result<(), Error> {
        let Watched { ticker, found, .. } = &self.watched[at];
        let refuse = |cause: String| Err(Error::new(ErrorKind::Settings, cause));
        let contents = match (self.reference.find(ticker, self.session), *found) {
            (Some(contents), _) => contents,
            (None, Some((old, place))) => {
                self.watched[at].found = Some((Specification { state: TradingState::Ended, ..old }, place));
                return Ok(());
            }
            // The day's data may not have come yet.
            (None, None) if self.reference.contents.is_empty() => return Ok(()),
            (None, None) => {
                return refuse(format!(
                    "the exchange has no instrument `{ticker}`; it has {}",
                    self.reference.tickers_like(ticker)
                ));
            }
        };
        if Valuation::new(contents.min_step, contents.step_price).is_none() {
            return refuse(format!(
                "`{ticker}` has the price step {}, worth {}, which is impossible",
                contents.min_step, contents.step_price
            ));
        } else if found.is_some_and(|(old, _)| old.isin_id != contents.isin_id) {
            return refuse(format!(
                "the `isin_id` of `{ticker}` has changed to {}; start the trader again",
                contents.isin_id
            ));
        }
        let specification = Specification {
            isin_id: contents.isin_id,
            sess_id: self.session,
            min_step: contents.min_step,
            step_price: contents.step_price.to_decimal().normalize(),
            lowest_price: contents.lowest,
            highest_price: contents.highest,
            state: match session_state {
                _ if contents.session != self.session => TradingState::Ended,
                TradingState::Running => TradingState::of(contents.state),
                other => other,
            },
        };
        let place = self.holding(contents.isin_id);
        self.holdings[place].instrument = Some(Instrument(at));
        self.watched_places.insert(contents.isin_id.into(), at);
        if std::mem::replace(&mut self.watched[at].opening_price, contents.opening_price) != contents.opening_price {
            self.watched[at].last_book_price = None;
        }
        if self.watched[at].found.replace((specification, place)) != Some((specification, place)) {
            self.holdings[place].orders.on_session_elsewhere(self.session);
            self.note_holding(place);
            if self.holdings[place].ledger.valuation().is_some() {
                self.start_ledger(at);
            }
        }
        Ok(())
    }

    /// Whether the reference data has had every instrument.
    pub fn knows_instruments(&self) -> bool {
        self.watched.iter().all(|watched| watched.found.is_some())
    }

    fn start_ledger(&mut self, at: usize) {
        let Some((specification, place)) = self.watched[at].found else { return };
        let price = self.opening_price(at);
        let step_price = specification.step_price.try_into().unwrap_or_default();
        let holding = &mut self.holdings[place];
        if let Some(valuation) = Valuation::new(specification.min_step, step_price) {
            holding.ledger.start(self.session, holding.exchange.opening, price, valuation);
        }
    }

    /// Every stream has caught up, so the positions can be counted.
    pub fn on_ready(&mut self) {
        for at in 0..self.watched.len() {
            self.start_ledger(at);
        }
        for place in 0..self.holdings.len() {
            self.holdings[place].trust_if_equal();
            self.holdings[place].orders.on_session_elsewhere(self.session);
            self.note_holding(place);
        }
    }

    /// For a new subscription, or one that starts anew.
    pub fn reset_books(&mut self) {
        let validity = match self.books.validity {
            _ if self.source == Books::OrderLog => Validity::CatchingUp,
            Validity::Valid => Validity::Valid,
            _ => Validity::AwaitsEvent,
        };
        self.books = PublicBooks::new(self.watched.len(), validity);
        self.feeds[Feed::Books as usize] = FeedState::Offline;
    }
}
