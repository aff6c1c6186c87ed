//! Posted records as commands, and outcomes as replies.

use schemetool_runtime::{Decimal, Text, Time, ValueError};

use super::messages::CommandKind;
use super::names::Name;
use super::record::Record;
use super::writer::Writer;
use crate::command::{Accounts, Command, Done, Filter, InstrumentName, Leg, NewOrder, Outcome, Refusal, Regime, Scope};
use crate::order::{Account, OrderKind, Owner};
use crate::price::Price;
use crate::side::Side;
use crate::time::from_moscow;

/// The fields without which a command means nothing.
pub fn required(kind: CommandKind) -> &'static [Name] {
    match kind {
        CommandKind::Add => &[Name::ClientCode, Name::Dir, Name::Kind, Name::CommandAmount, Name::Price],
        CommandKind::Cancel => &[Name::CommandOrderId],
        CommandKind::Move => &[Name::Regime, Name::OrderId1, Name::Amount1, Name::Price1],
        CommandKind::CancelAll => &[Name::BuySell],
    }
}

/// `broker` is the login's own, for a command that names none.
pub fn read(kind: CommandKind, record: &Record<'_>, broker: &[u8]) -> Result<Command, Refusal> {
    let broker = Some(record.text(Name::BrokerCode)).filter(|code| !code.is_empty()).unwrap_or(broker);
    // The cancels and moves of 2020 name no client.
    let client = record.has(Name::ClientCode).then(|| record.text(Name::ClientCode));
    let scope = || Ok(Scope { accounts: accounts(broker, client)?, instrument: instrument(record)? });
    Ok(match kind {
        CommandKind::Add => Command::Add(new_order(record, broker)?),
        CommandKind::Cancel => Command::Cancel { scope: scope()?, order_id: record.integer(Name::CommandOrderId) },
        CommandKind::Move => {
            let regime = Regime::ALL.into_iter().find(|&regime| regime as i64 == record.integer(Name::Regime));
            let second = || leg(record, [Name::OrderId2, Name::Price2, Name::Amount2, Name::ExtId2]);
            Command::Move {
                scope: scope()?,
                regime: regime.ok_or(Refusal::BadParameter("`regime` must be from 0 to 3"))?,
                first: leg(record, [Name::OrderId1, Name::Price1, Name::Amount1, Name::ExtId1])?,
                second: (record.integer(Name::OrderId2) != 0).then(second).transpose()?,
            }
        }
        CommandKind::CancelAll => Command::CancelAll(filter(record, broker)?),
    })
}

fn accounts(broker: &[u8], client: Option<&[u8]>) -> Result<Accounts, Refusal> {
    let accounts = match client {
        Some(client) => Account::new(broker, client).map(Accounts::One),
        None => Account::new(broker, b"000").map(Accounts::OfBroker),
    };
    accounts.ok_or(Refusal::BadAccount)
}

fn instrument(record: &Record<'_>) -> Result<Option<InstrumentName>, Refusal> {
    let name = if record.has(Name::IsinId) {
        record.narrow(Name::IsinId).ok().map(InstrumentName::Id)
    } else if record.has(Name::Ticker) {
        record.short_text(Name::Ticker).map(InstrumentName::Ticker)
    } else {
        return Ok(None);
    };
    name.map(Some).ok_or(Refusal::UnknownInstrument)
}

fn price(record: &Record<'_>, name: Name) -> Result<Price, Refusal> {
    let is_plain = |text: &&str| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+'));
    let number = str::from_utf8(record.text(name)).ok().filter(is_plain).and_then(|text| text.parse::<Decimal>().ok());
    match number.ok_or(Refusal::BadParameter("the price must be a number, such as 101.5"))?.try_into() {
        Ok(price) => Ok(price),
        Err(ValueError::LostDigits) => Err(Refusal::OffTheStep),
        Err(_) => Err(Refusal::BeyondLimits),
    }
}

fn ext_id(record: &Record<'_>, name: Name) -> Result<i32, Refusal> {
    record.narrow(name).map_err(|_| Refusal::BadParameter("`ext_id` must fit 32 bits"))
}

fn expiry(text: &[u8]) -> Option<i64> {
    let digits =
        str::from_utf8(text).ok().filter(|text| text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()))?;
    from_moscow(
        Time::new(digits[..4].parse().ok()?, digits[4..6].parse().ok()?, digits[6..].parse().ok()?, 0, 0, 0, 0).ok()?,
    )
}

fn new_order(record: &Record<'_>, broker: &[u8]) -> Result<NewOrder, Refusal> {
    if !record.text(Name::BrokerTo).is_empty() || !record.text(Name::MatchRef).is_empty() {
        return Err(Refusal::BadParameter("the simulated exchange has no negotiated orders"));
    }
    let side = Side::BOTH.into_iter().find(|&side| super::write::dir(side) == record.integer(Name::Dir));
    let kind = OrderKind::ALL.into_iter().find(|&kind| kind as i64 == record.integer(Name::Kind));
    let expiry = match record.text(Name::Expiry) {
        [] => None,
        text => Some(expiry(text).ok_or(Refusal::BadParameter("`date_exp` must be a date, such as 20240301"))?),
    };
    Ok(NewOrder {
        owner: Owner {
            account: Account::new(broker, record.text(Name::ClientCode)).ok_or(Refusal::BadAccount)?,
            ext_id: ext_id(record, Name::ExtId)?,
            comment: record.short_text(Name::Comment).ok_or(Refusal::BadParameter("the comment is too long"))?,
            expiry,
            first_id: 0,
        },
        instrument: instrument(record)?.ok_or(Refusal::UnknownInstrument)?,
        side: side.ok_or(Refusal::BadParameter("`dir` must be 1 or 2"))?,
        kind: kind.ok_or(Refusal::BadParameter("`type` must be from 1 to 4"))?,
        price: price(record, Name::Price)?,
        amount: record.integer(Name::CommandAmount),
    })
}

fn leg(record: &Record<'_>, [order_id, new_price, amount, new_ext_id]: [Name; 4]) -> Result<Leg, Refusal> {
    Ok(Leg {
        order_id: record.integer(order_id),
        price: price(record, new_price)?,
        amount: record.integer(amount),
        ext_id: ext_id(record, new_ext_id)?,
    })
}

fn filter(record: &Record<'_>, broker: &[u8]) -> Result<Filter, Refusal> {
    const FUTURES: i64 = 1;
    let client = Some(record.text(Name::Code)).filter(|code| !matches!(*code, b"" | b"%%%"));
    let every_instrument = [InstrumentName::Id(0), InstrumentName::Ticker(Text::default())];
    let instrument = instrument(record)?.filter(|name| !every_instrument.contains(name));
    let side = match record.integer(Name::BuySell) {
        1 => Some(Side::Buy),
        2 => Some(Side::Sell),
        3 => None,
        _ => return Err(Refusal::BadParameter("`buy_sell` must be from 1 to 3")),
    };
    let takes_book_orders = match record.integer(Name::NonSystem) {
        0 | 2 => true,
        1 => false,
        _ => return Err(Refusal::BadParameter("`non_system` must be from 0 to 2")),
    };
    let mask = if record.has(Name::InstrumentMask) { record.integer(Name::InstrumentMask) } else { FUTURES };
    if !(1..=7).contains(&mask) {
        return Err(Refusal::BadParameter("`instrument_mask` must be from 1 to 7"));
    }
    let base_contract =
        record.short_text(Name::BaseContract).ok_or(Refusal::BadParameter("the base contract is too long"))?;
    Ok(Filter {
        scope: Scope { accounts: accounts(broker, client)?, instrument },
        side,
        takes_book_orders,
        takes_futures: mask & FUTURES != 0,
        base_contract: Some(base_contract).filter(|code| !matches!(code.as_bytes(), b"" | b"%")),
        ext_id: ext_id(record, Name::ExtId)?,
    })
}

pub fn write_reply(out: &mut Writer, outcome: &Outcome) {
    let (code, words) = outcome.map_or_else(Refusal::parts, |_| (0, "done"));
    out.integer(Name::Code, code);
    out.text(Name::Message, words.as_bytes());
    match *outcome {
        Ok(Done::Added(order_id)) => out.integer(Name::CommandOrderId, order_id),
        Ok(Done::Cancelled(rest)) => out.integer(Name::CommandAmount, rest),
        Ok(Done::Moved([first, second])) => {
            out.integer(Name::OrderId1, first);
            out.integer(Name::OrderId2, second);
        }
        Ok(Done::CancelledAll(count)) => out.integer(Name::OrderCount, count),
        Err(_) => {}
    }
}
