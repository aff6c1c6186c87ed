//! What a report reads in the recordings of one's own streams, for every account that they have.

use super::binding::TableSpec;
use super::names::Name;
use super::own::{self, Contents};
use super::record::Record;
use super::tables;
use super::write::{CLIENT_ACCOUNT, PARTIES};
use crate::order::{Account, LogRow, MAX_AMOUNT, status};
use crate::own::OwnFill;
use crate::price::Price;
use crate::side::Side;
use crate::step::EventKind;

/// A table, the fields that it must have, and how to read a row that arrived at some time. `None` is a row that tells nothing.
pub struct Reading<T> {
    pub table: &'static TableSpec,
    pub required: &'static [Name],
    pub read: fn(&Record<'_>, i64) -> Result<Option<T>, String>,
}

pub enum Fact {
    Deal(Deal),
    Order(Account, LogRow),
    Position(Held),
    Future(Contents),
    Option {
        isin_id: i32,
    },
    /// The session had begun by this time.
    Session {
        id: i32,
        time: i64,
    },
}

#[derive(Clone, Copy)]
pub struct Deal {
    pub isin_id: i32,
    pub session: i32,
    pub time: i64,
    pub price: Price,
    pub is_off_book: bool,
    /// Both sides may be one's own.
    pub fills: [Option<(Account, OwnFill)>; 2],
}

/// A row of `position`.
#[derive(Clone, Copy)]
pub struct Held {
    pub account: Account,
    pub isin_id: i32,
    pub opening: i64,
    pub contracts: i64,
    pub has_traded: bool,
    pub arrival: i64,
}

#[derive(Clone, Copy)]
pub struct LastTrade {
    pub isin_id: i32,
    pub time: i64,
    pub price: Price,
}

pub const DEALS: Reading<Deal> = Reading { table: &tables::USER_DEAL, required: own::USER_DEAL, read: deal };

pub const LAST_TRADES: Reading<LastTrade> =
    Reading { table: &tables::COMMON, required: &[Name::IsinId, Name::Price], read: last_trade };

/// In each of these lists, a stream must have the first table.
pub const TRADE: &[Reading<Fact>] = &[
    Reading { table: DEALS.table, required: DEALS.required, read: |row, at| Ok(deal(row, at)?.map(Fact::Deal)) },
    Reading { table: &tables::OWN_ORDERS_LOG, required: ORDER, read: order },
    EVENTS,
];

pub const POSITIONS: &[Reading<Fact>] =
    &[Reading { table: &tables::POSITION, required: own::POSITION, read: position }, EVENTS];

pub const REFERENCE: &[Reading<Fact>] = &[
    Reading {
        table: &tables::SESSION_CONTENTS,
        required: &[Name::SessionId, Name::IsinId, Name::Ticker, Name::MinStep, Name::StepPrice],
        read: |row, _| Ok(Some(Fact::Future(own::contents(row)?))),
    },
    Reading {
        table: &TableSpec { name: "opt_sess_contents", fields: &[&[(Name::ReplAct, "i8"), (Name::IsinId, "i4")]] },
        required: &[],
        read: |row, _| Ok(Some(Fact::Option { isin_id: row.narrow(Name::IsinId)? })),
    },
    Reading { table: &tables::SESSION, required: &[], read: |row, _| session(row, Name::Begin) },
    EVENTS,
];

const EVENTS: Reading<Fact> = Reading { table: &tables::SYS_EVENTS, required: &[], read: event };

const ORDER: &[Name] = &[
    Name::OrderId,
    Name::SessionId,
    Name::IsinId,
    Name::Dir,
    Name::Action,
    Name::Amount,
    Name::Rest,
    Name::Status,
    Name::DealId,
    Name::ClientCode,
];

fn account(record: &Record<'_>, name: Name) -> Result<Account, String> {
    let code = record.text(name);
    let fault = || record.fault(name, format_args!("`{}` is not 7 letters and digits", code.escape_ascii()));
    Account::from_code(code).ok_or_else(fault)
}

fn deal(record: &Record<'_>, arrival: i64) -> Result<Option<Deal>, String> {
    let mut fills = [None; 2];
    for side in Side::BOTH {
        let name = PARTIES[side as usize].account;
        if !record.text(name).is_empty() {
            let account = account(record, name)?;
            fills[side as usize] = own::fill_in_deal(record, side, account, arrival)?.map(|fill| (account, fill));
        }
    }
    let Some((_, OwnFill { deal_id, session, time, price, .. })) = fills[0].or(fills[1]) else {
        return Err(record.fault(Name::BuyAccount, "neither side of the deal has an account"));
    };
    if deal_id == 0 {
        return Err(record.fault(Name::DealId, "the deal has no id"));
    }
    if !record.has(Name::Price) {
        return Err(record.fault(Name::Price, "the deal has no price"));
    }
    let is_off_book = record.integer(Name::OffBook) != 0;
    Ok(Some(Deal { isin_id: record.narrow(Name::IsinId)?, session, time, price, is_off_book, fills }))
}

fn order(record: &Record<'_>, arrival: i64) -> Result<Option<Fact>, String> {
    if record.integer(Name::Status) & status::OFF_BOOK != 0 {
        return Ok(None);
    }
    Ok(Some(Fact::Order(account(record, Name::ClientCode)?, own::own_row(record, arrival)?.0)))
}

fn position(record: &Record<'_>, arrival: i64) -> Result<Option<Fact>, String> {
    if record.has(Name::AccountType) && record.integer(Name::AccountType) != CLIENT_ACCOUNT {
        return Ok(None);
    }
    let size = |name| match record.integer(name) {
        size if (-MAX_AMOUNT..=MAX_AMOUNT).contains(&size) => Ok(size),
        size => Err(record.fault(name, format_args!("{size} is more than {MAX_AMOUNT} contracts"))),
    };
    let (opening, contracts) = (size(Name::Opening)?, size(Name::Position)?);
    Ok(Some(Fact::Position(Held {
        account: account(record, Name::ClientCode)?,
        isin_id: record.narrow(Name::IsinId)?,
        opening,
        contracts,
        has_traded: opening != contracts || record.integer(Name::Bought) != 0 || record.integer(Name::Sold) != 0,
        arrival,
    })))
}

fn session(record: &Record<'_>, time: Name) -> Result<Option<Fact>, String> {
    let id = record.narrow(Name::SessionId)?;
    Ok(record.time(time)?.map(|time| Fact::Session { id, time }))
}

fn event(record: &Record<'_>, _: i64) -> Result<Option<Fact>, String> {
    let is_start = record.integer(Name::EventType) == EventKind::SessionDataReady as i64;
    if is_start { session(record, Name::ServerTime) } else { Ok(None) }
}

fn last_trade(record: &Record<'_>, arrival: i64) -> Result<Option<LastTrade>, String> {
    let time = match record.integer(Name::DealTimeNs) {
        ..=0 => record.time(Name::DealTime)?,
        nanos => Some(nanos),
    };
    let price = record.price(Name::Price)?;
    // Before the first trade, the price may be NULL or zero.
    if !record.has(Name::Price) || (price == Price::ZERO && record.integer(Name::DealCount) == 0) {
        return Ok(None);
    }
    Ok(Some(LastTrade { isin_id: record.narrow(Name::IsinId)?, time: time.unwrap_or(arrival), price }))
}
