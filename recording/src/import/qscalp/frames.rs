//! The frames of a QScalp order log, as rows.

use schemetool_model::Error;
use schemetool_runtime::UtcOffset;

use super::bytes::Bytes;
use super::header::{Header, Instrument};
use super::row::{Action, Millis, Price, Row};
use crate::import::files::Input;

/// The bits of a frame's mask: which fields it has.
mod has {
    pub const MOMENT: u8 = 1;
    pub const ORDER_ID: u8 = 1 << 1;
    pub const PRICE: u8 = 1 << 2;
    pub const AMOUNT: u8 = 1 << 3;
    pub const REST: u8 = 1 << 4;
    pub const DEAL_ID: u8 = 1 << 5;
    pub const DEAL_PRICE: u8 = 1 << 6;
    pub const OPEN_INTEREST: u8 = 1 << 7;
    pub const FIELDS_OF_FILL: u8 = REST | DEAL_ID | DEAL_PRICE | OPEN_INTEREST;
}

mod flag {
    pub const DELETED: u16 = 1;
    pub const NEW_SESSION: u16 = 1 << 1;
    pub const ADD: u16 = 1 << 2;
    pub const FILL: u16 = 1 << 3;
    pub const BUY: u16 = 1 << 4;
    pub const SELL: u16 = 1 << 5;
    pub const SNAPSHOT: u16 = 1 << 6;
    pub const OFF_BOOK: u16 = 1 << 9;
}

/// The bit of a flag, and its bit in `xstatus`.
const XSTATUS_BITS: [(u8, u8); 9] = [
    (7, 0),   // day order
    (8, 1),   // immediate or cancel
    (9, 2),   // off book
    (10, 12), // end of a step
    (11, 19), // fill or kill
    (12, 20), // moved
    (13, 21), // cancel
    (14, 22), // mass cancel
    (15, 29), // cross trade
];

/// The last value of each field, in the file's units.
#[derive(Default)]
struct Fields {
    arrival: i64,
    moment: i64,
    added_id: i64,
    order_id: i64,
    price: i64,
    amount: i64,
    rest: i64,
    deal_id: i64,
    deal_price: i64,
}

pub struct Frames<'a> {
    pub bytes: Bytes<'a>,
    pub instrument: Instrument,
    /// How many rows have been left out, since their `replAct` is not 0.
    pub deleted: u64,
    last: Fields,
}

impl<'a> Frames<'a> {
    pub fn open(input: &'a dyn Input) -> Result<Self, Error> {
        let mut bytes = Bytes::open(input)?;
        let Header { start, instrument } = Header::read(&mut bytes)?;
        Ok(Self { bytes, instrument, deleted: 0, last: Fields { arrival: start, ..Fields::default() } })
    }

    pub fn next(&mut self) -> Result<Option<Row>, Error> {
        let mut session_flag = 0;
        while self.bytes.start_frame()? {
            let flags = self.read_fields()?;
            session_flag |= flags & flag::NEW_SESSION;
            if flags & flag::DELETED == 0 {
                return self.row(flags | session_flag).map(Some).map_err(|cause| self.bytes.fault(cause));
            }
            self.deleted += 1;
        }
        Ok(None)
    }

    /// Gives the frame's flags.
    fn read_fields(&mut self) -> Result<u16, Error> {
        let Self { bytes, last, .. } = self;
        last.arrival = bytes.growing(last.arrival)?;
        let [mask] = bytes.array()?;
        let flags = u16::from_le_bytes(bytes.array()?);
        if mask & has::FIELDS_OF_FILL != 0 && flags & flag::FILL == 0 {
            return Err(bytes.fault("the row is not a fill, but has the fields of one"));
        }
        if mask & has::MOMENT != 0 {
            last.moment = bytes.growing(last.moment)?;
        }
        if mask & has::ORDER_ID == 0 {
            last.order_id = last.added_id;
        } else if flags & flag::ADD != 0 {
            last.added_id = bytes.growing(last.added_id)?;
            last.order_id = last.added_id;
        } else {
            last.order_id = bytes.relative(last.added_id)?;
        }
        if mask & has::PRICE != 0 {
            last.price = bytes.relative(last.price)?;
        }
        if mask & has::AMOUNT != 0 {
            last.amount = bytes.signed()?;
        }
        if mask & has::REST != 0 {
            last.rest = bytes.signed()?;
        }
        if mask & has::DEAL_ID != 0 {
            last.deal_id = bytes.growing(last.deal_id)?;
        }
        if mask & has::DEAL_PRICE != 0 {
            last.deal_price = bytes.relative(last.deal_price)?;
        }
        if mask & has::OPEN_INTEREST != 0 {
            // The order log has no field for it.
            bytes.signed()?;
        }
        Ok(flags)
    }

    fn row(&self, flags: u16) -> Result<Row, &'static str> {
        let last = &self.last;
        let is = |flag| flags & flag != 0;
        let (action, rest) = match (is(flag::ADD), is(flag::FILL)) {
            (true, true) => return Err("the row is both an add and a fill"),
            (true, false) => (Action::Add, last.amount),
            (false, true) => (Action::Fill, last.rest),
            (false, false) => (Action::Cancel, 0),
        };
        let dir = match (is(flag::BUY), is(flag::SELL)) {
            (true, false) => 1,
            (false, true) => 2,
            (false, false) if is(flag::OFF_BOOK) => 0,
            _ => return Err("the row must be either a buy or a sell"),
        };
        if last.amount < 0 || rest < 0 {
            return Err("the amount or the remainder is negative");
        }
        let is_deal = action == Action::Fill && !is(flag::SNAPSHOT);
        let (deal_id, deal_price) = if is_deal { (last.deal_id, last.deal_price) } else { (0, 0) };
        Ok(Row {
            arrival: Millis::new(last.arrival, UtcOffset::UTC)
                .ok_or("the time of arrival is not within the years 1970 to 2261")?,
            moment: Millis::new(last.moment, UtcOffset::MOSCOW)
                .ok_or("the exchange's time is not within the years 1970 to 2261")?,
            starts_session: is(flag::NEW_SESSION),
            is_snapshot: is(flag::SNAPSHOT),
            order_id: last.order_id,
            action,
            dir,
            price: self.price(last.price).ok_or("the price does not fit `d16.5`")?,
            amount: last.amount,
            rest,
            deal_id,
            deal_price: self.price(deal_price).ok_or("the deal's price does not fit `d16.5`")?,
            xstatus: XSTATUS_BITS.iter().map(|(from, to)| i64::from(flags >> from & 1) << to).sum(),
        })
    }

    fn price(&self, steps: i64) -> Option<Price> {
        let step = self.instrument.step;
        Price::from_mantissa(step.mantissa() * i128::from(steps), step.scale()).ok()
    }
}
