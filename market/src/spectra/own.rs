//! What a trader reads and writes: its own rows, the reference data, and its commands.

use schemetool_runtime::{Text, ValueError};

use super::messages::CommandKind;
use super::names::Name;
use super::read::{amount, log_row};
use super::record::Record;
use super::write::{PARTIES, dir};
use super::writer::Writer;
use crate::command::Regime;
use crate::order::{Account, Action, LogRow};
use crate::own::{OwnFill, Task};
use crate::price::Price;
use crate::side::Side;

pub const OWN_ROW: &[Name] = &[
    Name::OrderId,
    Name::SessionId,
    Name::IsinId,
    Name::Dir,
    Name::Action,
    Name::Price,
    Name::Amount,
    Name::Rest,
    Name::Status,
    Name::DealId,
    Name::DealPrice,
    Name::ClientCode,
    Name::ExtId,
    Name::Comment,
];

/// An iceberg keeps its private id, and the private fields have all of its size. Its refill reads as an add.
/// Also gives what the public book has left of the order.
pub fn own_row(record: &Record<'_>, arrival: i64) -> Result<(LogRow, i64), String> {
    let row = log_row(record, arrival)?;
    let private_id = record.integer(Name::PrivateOrderId);
    if private_id == 0 {
        return Ok((row, row.rest));
    }
    let rest = if record.has(Name::PrivateRest) { amount(record, Name::PrivateRest, 0)? } else { row.rest };
    Ok((LogRow { order_id: private_id, rest, ..row }, row.rest))
}

pub fn fill_in_log(row: &LogRow) -> Option<OwnFill> {
    let &LogRow { deal_id, order_id, session, side, deal_price: price, amount, time, .. } = row;
    (row.action == Action::Fill && deal_id != 0).then_some(OwnFill {
        deal_id,
        order_id,
        session,
        side,
        price,
        amount,
        time,
        fee: None,
    })
}

pub const USER_DEAL: &[Name] = &[
    Name::SessionId,
    Name::IsinId,
    Name::DealId,
    Name::Contracts,
    Name::Price,
    Name::BuyAccount,
    Name::SellAccount,
    Name::BuyFee,
    Name::SellFee,
];

/// `None` unless that side is the account's.
pub fn fill_in_deal(
    record: &Record<'_>,
    side: Side,
    account: Account,
    arrival: i64,
) -> Result<Option<OwnFill>, String> {
    let names = &PARTIES[side as usize];
    if record.text(names.account) != account.code() {
        return Ok(None);
    }
    let fee = record.decimal(names.fee)?.round(2).rescale(2).map_err(|cause| record.fault(names.fee, cause))?;
    if i64::try_from(fee.mantissa()).is_err() {
        return Err(record.fault(names.fee, ValueError::Overflow));
    }
    let private_id = record.integer(names.private_order_id);
    Ok(Some(OwnFill {
        deal_id: record.integer(Name::DealId),
        order_id: if private_id == 0 { record.integer(names.order_id) } else { private_id },
        session: record.narrow(Name::SessionId)?,
        side,
        price: record.price(Name::Price)?,
        amount: amount(record, Name::Contracts, 1)?,
        time: record.moment()?.unwrap_or(arrival),
        fee: Some(fee.mantissa()),
    }))
}

pub const POSITION: &[Name] = &[Name::ReplId, Name::ClientCode, Name::IsinId, Name::Position, Name::Opening];

pub const SESSION: &[Name] = &[Name::ReplId, Name::SessionId, Name::State];

pub const EVENT: &[Name] = &[Name::SessionId, Name::EventType];

pub const CONTENTS: &[Name] = &[
    Name::ReplId,
    Name::SessionId,
    Name::IsinId,
    Name::Ticker,
    Name::MinStep,
    Name::StepPrice,
    Name::SettlementPrice,
    Name::LimitUp,
    Name::LimitDown,
    Name::State,
];

/// A row of `fut_sess_contents`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contents {
    pub session: i32,
    pub isin_id: i32,
    pub ticker: Text<26>,
    pub min_step: Price,
    pub step_price: Price,
    /// That which the session began with.
    pub opening_price: Option<Price>,
    pub lowest: Option<Price>,
    pub highest: Option<Price>,
    pub state: i64,
}

pub fn contents(record: &Record<'_>) -> Result<Contents, String> {
    let price = |name| record.has(name).then(|| record.price(name)).transpose();
    let settlement = price(Name::SettlementPrice)?;
    // An instrument with no limits may have zeros for them.
    let limit = |name, sign| {
        Ok::<_, String>(
            settlement
                .zip(price(name)?)
                .filter(|&(_, distance)| distance != Price::ZERO)
                .map(|(from, distance)| from + distance * sign),
        )
    };
    Ok(Contents {
        session: record.narrow(Name::SessionId)?,
        isin_id: record.narrow(Name::IsinId)?,
        ticker: record.short_text(Name::Ticker).unwrap_or_default(),
        min_step: record.price(Name::MinStep)?,
        step_price: record.price(Name::StepPrice)?,
        opening_price: price(Name::OpeningSettlementPrice)?.or(settlement),
        lowest: limit(Name::LimitDown, -1)?,
        highest: limit(Name::LimitUp, 1)?,
        state: record.integer(Name::State),
    })
}

/// The fields that a trader fills, and those that it reads in the reply.
pub fn command_fields(kind: CommandKind) -> (&'static [Name], &'static [Name]) {
    use Name::*;
    match kind {
        CommandKind::Add => {
            (&[IsinId, ClientCode, Dir, Kind, CommandAmount, Price, ExtId, Comment], &[Code, CommandOrderId])
        }
        CommandKind::Cancel => (&[CommandOrderId], &[Code]),
        CommandKind::Move => (&[Regime, OrderId1, Amount1, Price1, ExtId1], &[Code, OrderId1]),
        CommandKind::CancelAll => (&[BuySell, Code, ExtId], &[Code]),
    }
}

#[inline]
pub fn kind_of(task: &Task) -> CommandKind {
    match task {
        Task::Add(..) => CommandKind::Add,
        Task::Move(..) | Task::Resize(..) => CommandKind::Move,
        Task::Cancel(_) => CommandKind::Cancel,
        Task::Revoke(_) => CommandKind::CancelAll,
    }
}

/// Whose order a task is for.
pub struct Addressing<'a> {
    pub account: Account,
    pub isin_id: i32,
    pub side: Side,
    /// For an order that it places.
    pub ext_id: i32,
    pub comment: &'a [u8],
}

#[inline]
pub fn write_command(out: &mut Writer, task: &Task, to: &Addressing<'_>) {
    const BOTH_SIDES: i64 = 3;
    const FUTURES: i64 = 1;
    out.text(Name::BrokerCode, to.account.broker());
    out.text(Name::ClientCode, to.account.client());
    out.integer(Name::IsinId, to.isin_id);
    match *task {
        Task::Add(target, kind) => {
            out.integer(Name::Dir, dir(to.side));
            out.integer(Name::Kind, kind as i64);
            out.integer(Name::CommandAmount, target.size);
            out.price_as_text(Name::Price, target.price);
            out.integer(Name::ExtId, to.ext_id);
            out.text(Name::Comment, to.comment);
        }
        Task::Move(order_id, target) | Task::Resize(order_id, target) => {
            let regime = if matches!(task, Task::Move(..)) { Regime::WhatIsLeft } else { Regime::AmountSent };
            out.integer(Name::Regime, regime as i64);
            out.integer(Name::OrderId1, order_id);
            out.integer(Name::Amount1, target.size);
            out.price_as_text(Name::Price1, target.price);
            out.integer(Name::ExtId1, to.ext_id);
            out.text(Name::Price2, b"0");
        }
        Task::Cancel(order_id) => out.integer(Name::CommandOrderId, order_id),
        Task::Revoke(ext_id) => {
            out.integer(Name::BuySell, BOTH_SIDES);
            out.text(Name::Code, to.account.client());
            out.integer(Name::ExtId, ext_id);
            out.integer(Name::InstrumentMask, FUTURES);
        }
    }
}
