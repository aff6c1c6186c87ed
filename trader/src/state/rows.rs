//! What each row does to the state.

use std::time::{Duration, SystemTime};

use schemetool_market::order::{Action, LogRow, status};
use schemetool_market::own::{OwnFill, OwnRow, Role};
use schemetool_market::spectra::tables::*;
use schemetool_market::spectra::{Name, Record, TableSpec, own, read};
use schemetool_market::step::EventKind;
use schemetool_market::time::SECOND;
use schemetool_market::{Price, Side};

use super::books::{Books, Validity};
use super::holding::ExchangePosition;
use super::{Feed, FeedState, State};
use crate::views::{Event, Fill, OrderId, TradingState};

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    OwnLog,
    UserDeal,
    OwnEvent,
    OwnHeartbeat,
    Position,
    Contents,
    Session,
    Slot,
    SlotEvent,
    Log,
    Order,
    LogEvent,
    LogHeartbeat,
}

pub struct WantedTable {
    pub table: Table,
    pub spec: &'static TableSpec,
    pub fields: &'static [Name],
    /// Whether a stream must have it. A client scheme of 2024 lacks the others.
    pub is_required: bool,
}

/// The time of a row that has none. A book has then always reached it.
const UNDATED: i64 = i64::MIN;

impl State {
    pub fn tables_of(&self, feed: Feed) -> Vec<WantedTable> {
        let required = |table, spec, fields| WantedTable { table, spec, fields, is_required: true };
        let optional = |table, spec, fields| WantedTable { table, spec, fields, is_required: false };
        match feed {
            Feed::OwnLog => {
                let mut tables = vec![
                    required(Table::OwnLog, &OWN_ORDERS_LOG, own::OWN_ROW),
                    required(Table::UserDeal, &USER_DEAL, own::USER_DEAL),
                    optional(Table::OwnEvent, &SYS_EVENTS, own::EVENT),
                ];
                // Only books from the order log need the exchange's time, to tell when they have caught up.
                if self.source == Books::OrderLog {
                    tables.push(optional(Table::OwnHeartbeat, &HEARTBEAT, &[]));
                }
                tables
            }
            Feed::Positions => vec![required(Table::Position, &POSITION, own::POSITION)],
            Feed::Reference => {
                vec![
                    required(Table::Contents, &SESSION_CONTENTS, own::CONTENTS),
                    optional(Table::Session, &SESSION, own::SESSION),
                ]
            }
            Feed::Books if self.source == Books::OrderLog => vec![
                required(Table::Log, &ORDERS_LOG, read::LOG_ROW),
                required(Table::Order, &ORDERS, read::LOG_ROW),
                optional(Table::LogEvent, &SYS_EVENTS, own::EVENT),
                optional(Table::LogHeartbeat, &HEARTBEAT, &[]),
            ],
            Feed::Books => vec![
                required(Table::Slot, &ORDERS_AGGR, read::SLOT),
                optional(Table::SlotEvent, &SYS_EVENTS, own::EVENT),
            ],
        }
    }

    /// At each opening, with the tables that the stream has.
    pub fn on_open(&mut self, tables: &[Table]) {
        if tables.contains(&Table::Slot) {
            self.books.validity =
                if tables.contains(&Table::SlotEvent) { Validity::AwaitsEvent } else { Validity::Valid };
        }
    }

    #[inline(always)]
    pub fn on_row(&mut self, feed: Feed, table: Table, revision: i64, record: &Record<'_>) -> Result<(), String> {
        let state = &mut self.feeds[feed as usize];
        if *state == FeedState::Online {
            *state = FeedState::Changing;
        }
        match table {
            Table::Slot => self.on_slot(revision, record),
            Table::Position => self.on_position(revision, record),
            Table::Contents | Table::Session => self.on_reference(table, revision, record),
            // A log's row is deleted only to trim its history.
            _ if read::is_deleted(record) => Ok(()),
            Table::Log | Table::Order => self.on_public_row(table, record),
            Table::OwnLog => self.on_own_row(record),
            Table::UserDeal => self.on_user_deal(record),
            Table::OwnEvent | Table::SlotEvent | Table::LogEvent => self.on_event(table, record),
            Table::OwnHeartbeat => {
                self.exchange_time = self.exchange_time.max(record.time(Name::ServerTime)?);
                Ok(())
            }
            Table::LogHeartbeat => {
                self.books.progress.advance(record.time(Name::ServerTime)?.unwrap_or(UNDATED));
                Ok(())
            }
        }
    }

    /// The place of a book that the subscription keeps.
    #[inline(always)]
    fn book_of(&self, record: &Record<'_>) -> Option<usize> {
        self.watched_places.get(&record.integer(Name::IsinId)).copied().filter(|&at| at < self.books.depths.len())
    }

    #[inline(always)]
    fn on_slot(&mut self, revision: i64, record: &Record<'_>) -> Result<(), String> {
        let repl_id = record.integer(Name::ReplId);
        let book = self.book_of(record).filter(|_| !read::is_deleted(record));
        if book.is_some() {
            self.books.progress.advance(record.moment()?.unwrap_or(i64::MAX));
        }
        if let Some((at, old)) = self.books.slots.empty(repl_id, &mut self.books.depths) {
            self.note_level(at, old.side, old.price);
        }
        if let Some(at) = book
            && let Some(slot) = read::slot(record)?
        {
            self.books.slots.fill(repl_id, revision, slot, at, &mut self.books.depths);
            self.note_level(at, slot.side, slot.price);
        }
        Ok(())
    }

    #[inline(always)]
    fn note_level(&mut self, book: usize, side: Side, price: Price) {
        self.books.progress.note_level(book, side, price);
        self.note_change(book);
    }

    #[inline(always)]
    fn on_public_row(&mut self, table: Table, record: &Record<'_>) -> Result<(), String> {
        // A step may end on another instrument's row, or on one that is not in the book.
        self.books.is_within_step = table == Table::Log && record.integer(Name::Status) & status::END_OF_STEP == 0;
        self.note_session_of_books(record.narrow(Name::SessionId)?);
        let Some(at) = self.book_of(record) else {
            if self.books.validity == Validity::CatchingUp {
                self.books.progress.advance(record.moment()?.unwrap_or(UNDATED));
            }
            return Ok(());
        };
        let mut row = read::log_row(record, i64::MAX)?;
        if table == Table::Order {
            row = LogRow { action: Action::Add, ..row };
        }
        self.books.progress.advance(row.time);
        self.books.log.apply(&row, at, &mut self.books.depths);
        self.note_level(at, row.side, row.price);
        Ok(())
    }

    #[inline(always)]
    fn note_session_of_books(&mut self, session: i32) {
        if self.books.log.note_session(session, &mut self.books.depths) {
            self.note_change_of_all();
        }
    }

    /// The own log is truly online, so its heartbeat tells the exchange's time. Without one, the client's clock has to do.
    #[inline]
    pub fn check_books_caught_up(&mut self, now: impl FnOnce() -> i64) {
        if self.books.validity == Validity::CatchingUp
            && self.is_online(Feed::Books)
            && self.is_online(Feed::OwnLog)
            && self.books.progress.time() >= self.exchange_time.unwrap_or_else(|| now() - SECOND)
        {
            self.books.validity = Validity::Valid;
        }
    }

    fn on_event(&mut self, table: Table, record: &Record<'_>) -> Result<(), String> {
        let session = record.narrow(Name::SessionId)?;
        if record.integer(Name::EventType) != EventKind::SessionDataReady as i64 {
            return Ok(());
        }
        match (table, self.books.validity) {
            (Table::SlotEvent, Validity::Declared(earlier)) if earlier > session => {}
            (Table::SlotEvent, _) => self.books.validity = Validity::Declared(session),
            (Table::LogEvent, _) => self.note_session_of_books(session),
            _ if session <= self.session_in_log => {}
            _ => {
                self.session_in_log = session;
                for place in 0..self.holdings.len() {
                    self.holdings[place].orders.on_session_in_log(session);
                    self.note_holding(place);
                }
            }
        }
        Ok(())
    }

    fn on_own_row(&mut self, record: &Record<'_>) -> Result<(), String> {
        if record.text(Name::ClientCode) != self.account.code() {
            return Ok(());
        }
        let (row, visible) = own::own_row(record, UNDATED)?;
        let ext_id = record.narrow(Name::ExtId)?;
        let comment = record.text(Name::Comment);
        let role =
            [Role::Quote, Role::Plain].into_iter().find(|&role| self.comment(role) == comment).unwrap_or(Role::Foreign);
        if role != Role::Foreign && row.action == Action::Add {
            self.logged_ext_id = self.logged_ext_id.max(Some(ext_id));
        }
        let place = self.holding(row.isin_id);
        // First, while the order is still known.
        if let Some(fill) = own::fill_in_log(&row) {
            self.count(place, &fill);
        }
        self.holdings[place].orders.on_row(&OwnRow { row, visible, ext_id, role });
        self.note_holding(place);
        Ok(())
    }

    fn on_user_deal(&mut self, record: &Record<'_>) -> Result<(), String> {
        for side in Side::BOTH {
            if let Some(fill) = own::fill_in_deal(record, side, self.account, UNDATED)? {
                let place = self.holding(record.narrow(Name::IsinId)?);
                self.count(place, &fill);
                self.note_holding(place);
            }
        }
        Ok(())
    }

    fn count(&mut self, place: usize, fill: &OwnFill) {
        let holding = &mut self.holdings[place];
        let (true, Some(instrument)) = (holding.ledger.add(fill), holding.instrument) else { return };
        let &OwnFill { deal_id, side, price, amount, .. } = fill;
        let order = holding.orders.key_of(fill.order_id).map(|key| OrderId { instrument, key });
        let time = SystemTime::UNIX_EPOCH + Duration::from_nanos(fill.time.max(0) as u64);
        self.events.push_back(Event::Fill(Fill { instrument, order, deal_id, side, price, amount, time }));
    }

    fn on_position(&mut self, revision: i64, record: &Record<'_>) -> Result<(), String> {
        let repl_id = record.integer(Name::ReplId);
        self.has_new_positions = true;
        self.forget_positions(|known| known.repl_id == repl_id);
        if !read::is_deleted(record) && record.text(Name::ClientCode) == self.account.code() {
            let place = self.holding(record.narrow(Name::IsinId)?);
            let [contracts, opening] = [record.narrow(Name::Position)?, record.narrow(Name::Opening)?].map(i64::from);
            self.holdings[place].exchange = ExchangePosition { repl_id, revision, contracts, opening };
        }
        Ok(())
    }

    fn forget_positions(&mut self, is_gone: impl Fn(&ExchangePosition) -> bool) {
        for holding in self.holdings.iter_mut().filter(|holding| is_gone(&holding.exchange)) {
            holding.exchange = ExchangePosition::default();
        }
    }

    fn on_reference(&mut self, table: Table, revision: i64, record: &Record<'_>) -> Result<(), String> {
        let repl_id = record.integer(Name::ReplId);
        let reference = &mut self.reference;
        reference.has_changed = true;
        match (table, read::is_deleted(record)) {
            (Table::Session, true) => _ = reference.sessions.remove(&repl_id),
            (Table::Session, false) => {
                let session = (record.narrow(Name::SessionId)?, TradingState::of(record.integer(Name::State)));
                reference.sessions.insert(repl_id, (revision, session));
            }
            (_, true) => _ = reference.contents.remove(&repl_id),
            (_, false) => _ = reference.contents.insert(repl_id, (revision, own::contents(record)?)),
        }
        Ok(())
    }

    /// Rows of a table have gone. In a log that only trims the history, and ends no order.
    pub fn on_clear(&mut self, table: Table, is_gone: impl Fn(i64) -> bool) {
        match table {
            Table::Slot => {
                self.books.slots.clear(is_gone, &mut self.books.depths);
                self.note_change_of_all();
            }
            Table::Position => self.forget_positions(|known| is_gone(known.revision)),
            Table::Contents => self.reference.contents.retain(|_, (revision, _)| !is_gone(*revision)),
            Table::Session => self.reference.sessions.retain(|_, (revision, _)| !is_gone(*revision)),
            _ => {}
        }
        self.reference.has_changed |= matches!(table, Table::Contents | Table::Session);
    }

    /// Every row will come again. The own log may simply repeat itself.
    pub fn on_reset(&mut self, feed: Feed) {
        if feed == Feed::Books {
            return self.reset_books();
        }
        for wanted in self.tables_of(feed) {
            self.on_clear(wanted.table, |_| true);
        }
    }
}
