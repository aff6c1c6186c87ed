//! Rows of SPECTRA's tables as the market's values. Each reader has a list of the fields that it cannot do without.

use super::names::Name;
use super::record::Record;
use super::write::PARTIES;
use crate::history::PublicDeal;
use crate::order::{Action, LogRow, MAX_AMOUNT, status};
use crate::side::Side;
use crate::slots::Slot;

#[inline(always)]
pub fn is_deleted(record: &Record<'_>) -> bool {
    record.integer(Name::ReplAct) != 0
}

#[inline(always)]
fn side(record: &Record<'_>) -> Result<Side, String> {
    match record.integer(Name::Dir) {
        1 => Ok(Side::Buy),
        2 => Ok(Side::Sell),
        other => Err(record.fault(Name::Dir, format_args!("{other} is neither 1 (buy) nor 2 (sell)"))),
    }
}

#[inline(always)]
pub(super) fn amount(record: &Record<'_>, name: Name, least: i64) -> Result<i64, String> {
    match record.integer(name) {
        amount if (least..=MAX_AMOUNT).contains(&amount) => Ok(amount),
        other => Err(record.fault(name, format_args!("{other} is not from {least} to {MAX_AMOUNT}"))),
    }
}

pub const LOG_ROW: &[Name] =
    &[Name::OrderId, Name::IsinId, Name::Dir, Name::Action, Name::Price, Name::Amount, Name::Rest, Name::Status];

/// For `orders_log` and `orders`. A row with no moment of its own gets the time of its `arrival`.
#[inline]
pub fn log_row(record: &Record<'_>, arrival: i64) -> Result<LogRow, String> {
    let action = match record.integer(Name::Action) {
        0 => Action::Cancel,
        1 => Action::Add,
        2 => Action::Fill,
        other => return Err(record.fault(Name::Action, format_args!("{other} is not 0 (cancel), 1 (add) or 2 (fill)"))),
    };
    let status = record.integer(Name::Status);
    let deal_id = record.integer(Name::DealId);
    let may_be_empty = status & status::OFF_BOOK != 0 || (action != Action::Add && deal_id == 0);
    let amount = amount(record, Name::Amount, if may_be_empty { 0 } else { 1 })?;
    let rest = self::amount(record, Name::Rest, 0)?;
    Ok(LogRow {
        order_id: record.integer(Name::OrderId),
        session: record.narrow(Name::SessionId)?,
        isin_id: record.narrow(Name::IsinId)?,
        side: side(record)?,
        action,
        price: record.price(Name::Price)?,
        amount,
        rest: if action == Action::Add && rest == 0 { amount } else { rest },
        deal_id,
        deal_price: record.price(Name::DealPrice)?,
        status,
        time: record.moment()?.unwrap_or(arrival),
    })
}

pub const SLOT: &[Name] = &[Name::ReplId, Name::IsinId, Name::Dir, Name::Price, Name::Volume];

/// `None` if it is empty or deleted.
#[inline]
pub fn slot(record: &Record<'_>) -> Result<Option<Slot>, String> {
    if is_deleted(record) || record.integer(Name::Volume) == 0 {
        return Ok(None);
    }
    Ok(Some(Slot { side: side(record)?, price: record.price(Name::Price)?, volume: amount(record, Name::Volume, 1)? }))
}

pub const PUBLIC_DEAL: &[Name] = &[Name::IsinId, Name::Price, Name::Contracts];

/// `None` if it was not made in the book.
pub fn public_deal(record: &Record<'_>) -> Result<Option<PublicDeal>, String> {
    let [buy, sell] = PARTIES.each_ref().map(|names| (record.integer(names.status), record.integer(names.order_id)));
    if record.integer(Name::OffBook) != 0 || (buy.0 | sell.0) & status::OFF_BOOK != 0 {
        return Ok(None);
    }
    // Where no side is marked, the later order took the earlier one.
    let lateness = |(bits, order_id)| (bits & status::TAKER, order_id);
    let taker = match lateness(buy).cmp(&lateness(sell)) {
        std::cmp::Ordering::Greater => Some(Side::Buy),
        std::cmp::Ordering::Less => Some(Side::Sell),
        std::cmp::Ordering::Equal => None,
    };
    let id = record.integer(Name::DealId);
    Ok(Some(PublicDeal { id, price: record.price(Name::Price)?, amount: amount(record, Name::Contracts, 1)?, taker }))
}
