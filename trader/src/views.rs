//! The values that a strategy is given.

use std::time::SystemTime;

use schemetool_market::instrument::{Money, Valuation};
use schemetool_market::own::{Ledger, Request, Role, Stage, Tracked};
use schemetool_market::{Price, Side};
use schemetool_runtime::Decimal;

/// Names an instrument of one trader. [`Trader::instrument`](crate::Trader::instrument) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instrument(pub(crate) usize);

/// Whether an instrument trades. The session's state overrides the instrument's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TradingState {
    /// Trading has not begun.
    Scheduled,
    /// Only in this state does the trader place orders.
    Running,
    /// Orders may only be cancelled.
    Suspended,
    /// Trading is over, or the instrument is not in this session.
    Ended,
    /// Such as an auction, with the exchange's number.
    Other(i64),
}

impl TradingState {
    pub(crate) fn of(number: i64) -> Self {
        match number {
            0 => Self::Scheduled,
            1 => Self::Running,
            2 | 5 => Self::Suspended,
            3 | 4 => Self::Ended,
            other => Self::Other(other),
        }
    }
}

/// What the reference data says of an instrument in the current session.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Specification {
    /// The exchange's id of the instrument.
    pub isin_id: i32,
    /// The session's id.
    pub sess_id: i32,
    /// Every price is a multiple of it.
    pub min_step: Price,
    /// What one price step is worth, in roubles.
    pub step_price: Decimal,
    /// The lowest price that the exchange takes.
    pub lowest_price: Option<Price>,
    /// The highest one.
    pub highest_price: Option<Price>,
    /// Whether it trades.
    pub state: TradingState,
}

/// Names an order while this trader runs. A move keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OrderId {
    pub(crate) instrument: Instrument,
    pub(crate) key: u64,
}

impl OrderId {
    /// The order's instrument.
    pub fn instrument(self) -> Instrument {
        self.instrument
    }
}

/// What is under way for an order. In any of these states it may still trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OrderState {
    /// It has not been sent yet.
    Queued,
    /// It has been sent, and the order log has yet to show it.
    Placing,
    /// It rests in the book, and no command for it is in flight.
    Working,
    /// A move is in flight.
    Moving,
    /// A cancel is in flight, or the order log has yet to show how the order ended.
    Cancelling,
    /// A command for it got no reply. The order log will tell what happened.
    Unknown,
}

/// A live order of the account.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Order {
    /// The trader's name for it.
    pub id: OrderId,
    /// The exchange's id, while the order rests. A move changes it.
    pub exchange_id: Option<i64>,
    /// Its side.
    pub side: Side,
    /// Where it rests. If it does not, where it is going.
    pub price: Price,
    /// The contracts that have not traded.
    pub rest: i64,
    /// What is under way.
    pub state: OrderState,
    /// Whether it is the order of a [quote](crate::Market::quote).
    pub is_quote: bool,
    /// Whether another program, or another login, has placed it.
    pub is_foreign: bool,
}

impl Order {
    pub(crate) fn new(instrument: Instrument, tracked: &Tracked) -> Self {
        let state = match tracked.pending.map(|pending| (pending.stage, pending.request)) {
            None if tracked.resting.is_none() => OrderState::Queued,
            None => OrderState::Working,
            Some((Stage::InDoubt | Stage::Revoking(_) | Stage::Revoked, _)) => OrderState::Unknown,
            Some((_, Request::Add(_))) => OrderState::Placing,
            Some((_, Request::Move(_) | Request::Resize(_))) => OrderState::Moving,
            Some((_, Request::Cancel)) => OrderState::Cancelling,
        };
        let resting = tracked.resting.map(|resting| (resting.price, resting.rest));
        let (price, rest) = resting.or(tracked.target().map(|target| (target.price, target.size))).unwrap_or_default();
        Self {
            id: OrderId { instrument, key: tracked.key },
            exchange_id: tracked.resting.map(|resting| resting.id),
            side: tracked.side,
            price,
            rest,
            state,
            is_quote: tracked.role == Role::Quote,
            is_foreign: tracked.role == Role::Foreign,
        }
    }
}

fn roubles(kopecks: Money) -> Decimal {
    Decimal::new(kopecks, 2)
}

/// The account's position in one instrument. It counts from the start of the session in which the trader started.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// A short position is negative.
    pub contracts: i64,
    /// The average price at which those contracts were got.
    pub average_price: Price,
    /// The exchange's estimate of the fees so far, in roubles.
    pub fees: Decimal,
    /// After fees.
    cash: Money,
    valuation: Option<Valuation>,
    mark: Price,
}

impl Position {
    pub(crate) fn new(ledger: &Ledger, mark: Option<Price>) -> Self {
        let position = &ledger.position;
        Self {
            contracts: position.contracts(),
            average_price: position.average_price,
            fees: roubles(ledger.fees),
            cash: position.cash - ledger.fees,
            valuation: ledger.valuation(),
            mark: mark.unwrap_or(position.average_price),
        }
    }

    /// In roubles and after fees. The contracts are valued at the middle of the book, without your orders.
    ///
    /// While the book is stale or empty, as it is after the run, they are valued at the last middle that it had.
    pub fn profit(&self) -> Decimal {
        self.profit_at(self.mark)
    }

    /// The same, with the contracts valued at this price.
    pub fn profit_at(&self, price: Price) -> Decimal {
        roubles(self.cash + self.valuation.map_or(0, |valuation| valuation.value(price)) * i128::from(self.contracts))
    }
}

/// One trade of the account.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fill {
    /// Its instrument.
    pub instrument: Instrument,
    /// Its order, if the trader knew that.
    pub order: Option<OrderId>,
    /// The exchange's id of the deal.
    pub deal_id: i64,
    /// The account's side.
    pub side: Side,
    /// The deal's price.
    pub price: Price,
    /// The number of contracts.
    pub amount: i64,
    /// The exchange's time of the deal.
    pub time: SystemTime,
}

/// What [`Trader::on_event`](crate::Trader::on_event) hears of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Every stream has caught up: at first, and after each break.
    Ready,
    /// A stream or the connection is down. Resting orders stay, and whatever waited to be placed is dropped.
    Paused,
    /// It comes once for each fill. Fills from before the trader was first ready are only in the position.
    Fill(Fill),
    /// The exchange has refused a command.
    #[non_exhaustive]
    Refused {
        /// The order that it was for.
        order: OrderId,
        /// The exchange's code.
        code: i64,
        /// Its words.
        message: String,
    },
    /// A command got no reply, so the order's state is [`OrderState::Unknown`].
    InDoubt(OrderId),
    /// An add or a move was never executed, and will not be. It could not be sent in time, or it was lost.
    Dropped(OrderId),
    /// The exchange's `position` has differed from the sum of the fills for five seconds. The limit then holds for both.
    #[non_exhaustive]
    PositionDiffers {
        /// Its instrument.
        instrument: Instrument,
        /// By the fills.
        own: i64,
        /// By the exchange.
        exchange: i64,
    },
}
