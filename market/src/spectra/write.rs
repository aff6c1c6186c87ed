//! The market's values as rows of SPECTRA's tables.

use super::names::Name;
use super::writer::Writer;
use crate::book::Totals;
use crate::instrument::{Instrument, TradingState};
use crate::market::{Listing, Session};
use crate::order::{Account, Action, LogRow, Order, Owner};
use crate::position::Position;
use crate::price::Price;
use crate::side::Side;
use crate::slots::Slot;
use crate::statistics::Statistics;
use crate::step::{Deal, EventKind, SystemEvent};

/// Every stream of the simulated exchange has this one life.
pub const LIFE: u32 = 1;

#[inline]
pub fn dir(side: Side) -> i64 {
    side as i64 + 1
}

#[inline]
pub fn replication(out: &mut Writer, id: i64, revision: i64, is_deleted: bool) {
    out.integer(Name::ReplId, id);
    out.integer(Name::ReplRev, revision);
    out.integer(Name::ReplAct, if is_deleted { revision } else { 0 });
}

#[inline]
pub fn log_row(out: &mut Writer, row: &LogRow) {
    out.integer(Name::OrderId, row.order_id);
    out.integer(Name::SessionId, row.session);
    out.integer(Name::IsinId, row.isin_id);
    out.integer(Name::Amount, row.amount);
    out.integer(Name::Rest, row.rest);
    out.integer(Name::DealId, row.deal_id);
    out.integer(Name::Status, row.status);
    out.price(Name::Price, row.price);
    out.moment(row.time);
    out.integer(Name::Dir, dir(row.side));
    out.integer(Name::Action, row.action as i64);
    out.price(Name::DealPrice, row.deal_price);
}

/// There are no icebergs, so the private fields equal the public ones.
pub fn own_row(out: &mut Writer, row: &LogRow, owner: &Owner) {
    log_row(out, row);
    out.text(Name::ClientCode, owner.account.code());
    out.text(Name::Comment, owner.comment.as_bytes());
    out.integer(Name::ExtId, owner.ext_id);
    out.integer(Name::FirstOrderId, owner.first_id);
    out.integer(Name::PrivateOrderId, row.order_id);
    out.integer(Name::PrivateAmount, row.amount);
    out.integer(Name::PrivateRest, row.rest);
    out.integer(Name::PrivateAction, row.action as i64);
    if let Some(expiry) = owner.expiry {
        out.time(Name::Expiry, expiry);
    }
}

/// A row of a snapshot. An order that has traded comes as one fill of all that it has lost.
pub fn order(out: &mut Writer, order: &Order, isin_id: i32, session: i32, owner: Option<&Owner>) {
    let mut row = order.row(Action::Add, isin_id, session, order.placed);
    if order.rest < order.amount {
        row = LogRow { action: Action::Fill, amount: order.amount - order.rest, ..row };
    }
    match owner {
        Some(owner) => own_row(out, &row, owner),
        None => log_row(out, &row),
    }
    for (moment, amount) in
        [(Name::InitialMoment, Name::InitialAmount), (Name::PrivateInitialMoment, Name::PrivateInitialAmount)]
    {
        out.time(moment, order.placed);
        out.integer(amount, order.amount);
    }
}

/// The `info` of a snapshot or of positions: the last revision of the log that they include.
pub fn info(out: &mut Writer, log_revision: i64, time: i64) {
    out.integer(Name::InfoId, 1);
    out.integer(Name::PublicationState, 1);
    out.integer(Name::LogRevision, log_revision);
    out.integer(Name::LogLife, LIFE);
    out.time(Name::Moment, time);
    out.time(Name::ServerTime, time);
}

/// The fields of one side of a deal.
pub(super) struct PartyNames {
    pub order_id: Name,
    pub private_order_id: Name,
    pub status: Name,
    pub ext_id: Name,
    pub account: Name,
    pub comment: Name,
    pub fee: Name,
}

pub(super) const PARTIES: [PartyNames; 2] = [
    PartyNames {
        order_id: Name::BuyOrderId,
        private_order_id: Name::BuyPrivateOrderId,
        status: Name::BuyStatus,
        ext_id: Name::BuyExtId,
        account: Name::BuyAccount,
        comment: Name::BuyComment,
        fee: Name::BuyFee,
    },
    PartyNames {
        order_id: Name::SellOrderId,
        private_order_id: Name::SellPrivateOrderId,
        status: Name::SellStatus,
        ext_id: Name::SellExtId,
        account: Name::SellAccount,
        comment: Name::SellComment,
        fee: Name::SellFee,
    },
];

/// Only `user_deal` has the fields of an owner.
pub fn deal(out: &mut Writer, deal: &Deal) {
    out.integer(Name::SessionId, deal.session);
    out.integer(Name::IsinId, deal.isin_id);
    out.integer(Name::DealId, deal.id);
    out.integer(Name::Contracts, deal.amount);
    out.price(Name::Price, deal.price);
    out.moment(deal.time);
    out.integer(Name::OffBook, deal.is_off_book);
    for (party, names) in deal.parties.iter().zip(&PARTIES) {
        out.integer(names.order_id, party.order_id);
        out.integer(names.status, party.status);
        if let Some((owner, fee)) = &party.own {
            out.integer(names.private_order_id, party.order_id);
            out.integer(names.ext_id, owner.ext_id);
            out.text(names.account, owner.account.code());
            out.text(names.comment, owner.comment.as_bytes());
            out.money(names.fee, *fee);
        }
    }
}

#[inline]
pub fn slot(out: &mut Writer, isin_id: i32, slot: &Slot, time: i64) {
    out.integer(Name::IsinId, isin_id);
    out.price(Name::Price, slot.price);
    out.integer(Name::Volume, slot.volume);
    out.moment(time);
    out.integer(Name::Dir, dir(slot.side));
    out.integer(Name::SyntheticVolume, 0);
}

/// The `account_type` of a client's own row. A broker's sum has another.
pub(super) const CLIENT_ACCOUNT: i64 = 2;

pub fn position(out: &mut Writer, account: Account, isin_id: i32, position: &Position) {
    out.text(Name::ClientCode, account.code());
    out.integer(Name::IsinId, isin_id);
    out.integer(Name::Position, position.contracts());
    out.integer(Name::Bought, position.bought);
    out.integer(Name::Sold, position.sold);
    out.integer(Name::Opening, position.opening);
    out.integer(Name::DayOpening, position.opening);
    out.price(Name::AveragePrice, position.average_price);
    out.money(Name::Cash, position.cash);
    out.integer(Name::LastDealId, position.last_deal_id);
    out.integer(Name::AccountType, CLIENT_ACCOUNT);
}

/// What a row of `common` shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Summary {
    session: i32,
    sides: [(Option<(Price, i64)>, Totals); 2],
    statistics: Option<Statistics>,
}

impl Summary {
    pub fn of(listing: &Listing, session: i32) -> Self {
        let sides = Side::BOTH.map(|side| (listing.book.levels(side).next(), listing.book.totals(side)));
        Self { session, sides, statistics: listing.statistics }
    }
}

pub fn common(out: &mut Writer, instrument: &Instrument, summary: &Summary, time: i64) {
    out.integer(Name::SessionId, summary.session);
    out.integer(Name::IsinId, instrument.isin_id);
    let names = [
        [Name::BestBid, Name::BestBidVolume, Name::BuyOrders, Name::BuyVolume],
        [Name::BestAsk, Name::BestAskVolume, Name::SellOrders, Name::SellVolume],
    ];
    for ((best, totals), [price, volume, all_orders, all_volume]) in summary.sides.iter().zip(names) {
        if let Some((best, _)) = best {
            out.price(price, *best);
        }
        out.integer(volume, best.map_or(0, |(_, volume)| volume));
        out.integer(all_orders, totals.orders);
        out.integer(all_volume, totals.volume);
    }
    out.integer(Name::DealCount, summary.statistics.map_or(0, |trades| trades.deals));
    out.integer(Name::ContractCount, summary.statistics.map_or(0, |trades| trades.contracts));
    out.money(Name::Turnover, summary.statistics.map_or(0, |trades| trades.turnover));
    if let Some(trades) = &summary.statistics {
        out.price(Name::OpenPrice, trades.first_price);
        out.price(Name::Price, trades.last_price);
        out.price(Name::MinPrice, trades.lowest);
        out.price(Name::MaxPrice, trades.highest);
        out.price(Name::MeanPrice, trades.average_price());
        out.integer(Name::Contracts, trades.last_amount);
        out.time(Name::DealTime, trades.last_time);
        out.integer(Name::DealTimeNs, trades.last_time);
    }
    if let Some(price) = instrument.settlement_price {
        out.price(Name::OpeningSettlementPrice, price);
    }
    out.time(Name::ChangeTime, time);
    out.integer(Name::ChangeTimeNs, time);
}

fn state_number(state: TradingState) -> i64 {
    match state {
        TradingState::Scheduled => 0,
        TradingState::Running => 1,
        TradingState::Suspended => 2,
        TradingState::Ended => 4,
    }
}

/// The number that an instrument's row shows. The session's state overrides its own.
pub fn instrument_state(listing: &Listing, session: &Session) -> i64 {
    const ONLY_THIS_SUSPENDED: i64 = 5;
    match (session.state, listing.state) {
        (TradingState::Running, TradingState::Suspended) => ONLY_THIS_SUSPENDED,
        (TradingState::Running, state) | (state, _) => state_number(state),
    }
}

/// For `fut_sess_contents` and `instrument_state`.
pub fn instrument(out: &mut Writer, instrument: &Instrument, session: i32, state: i64) {
    out.integer(Name::SessionId, session);
    out.integer(Name::IsinId, instrument.isin_id);
    for name in [Name::Ticker, Name::ShortTicker, Name::FullName] {
        out.text(name, instrument.ticker.as_bytes());
    }
    out.text(Name::BaseContract, instrument.base_contract.as_bytes());
    out.integer(Name::Places, instrument.min_step.to_decimal().normalize().scale());
    out.price(Name::MinStep, instrument.min_step);
    out.price(Name::StepPrice, instrument.step_price);
    for (name, price) in [
        (Name::SettlementPrice, instrument.settlement_price),
        (Name::OpeningSettlementPrice, instrument.settlement_price),
        (Name::LimitUp, instrument.limit_up),
        (Name::LimitDown, instrument.limit_down),
    ] {
        if let Some(price) = price {
            out.price(name, price);
        }
    }
    out.integer(Name::State, state);
    out.integer(Name::PublicState, state);
}

/// For `session` and `session_state`.
pub fn session(out: &mut Writer, session: &Session, end: i64) {
    out.integer(Name::SessionId, session.id);
    out.time(Name::Begin, session.begin);
    out.time(Name::End, end);
    out.integer(Name::State, state_number(session.state));
    out.integer(Name::PublicState, state_number(session.state));
}

pub fn event(out: &mut Writer, event: &SystemEvent) {
    let word = match event.kind {
        EventKind::SessionDataReady => "session_data_ready",
        EventKind::ClearingStarted => "clearing_started",
    };
    out.integer(Name::EventId, event.id);
    out.integer(Name::SessionId, event.session);
    out.integer(Name::EventType, event.kind as i64);
    out.text(Name::Message, word.as_bytes());
    out.time(Name::ServerTime, event.time);
}

pub fn heartbeat(out: &mut Writer, time: i64) {
    out.time(Name::ServerTime, time);
}
