use std::fmt;

use schemetool_market::Price;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is missing or impossible, or the exchange has no such instrument.
    Settings,
    /// The folder of state cannot be read or written, or another trader has it.
    Journal,
    /// A scheme lacks a table or a field, or a row cannot be read.
    Scheme,
    /// The client has failed. The error's `source` is the client's own.
    Client,
    /// One of your handlers returned an error; see [`Error::downcast_ref`].
    Strategy,
    /// The history ended before the strategy could run.
    NeverReady,
    /// The trader has stopped, but could not make sure that all of its orders are cancelled.
    OrdersLeft,
}

type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why a trader did not open, or has stopped. `Debug` prints like `Display`, so that `?` in `main` stays readable.
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Source>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), source: None }
    }

    pub(crate) fn of_strategy(error: Source) -> Self {
        Self { kind: ErrorKind::Strategy, message: error.to_string(), source: Some(error) }
    }

    pub(crate) fn of_client(error: schemetool_client::Error) -> Self {
        let kind = match error.kind() {
            schemetool_client::ErrorKind::Layout => ErrorKind::Scheme,
            schemetool_client::ErrorKind::Handler => ErrorKind::Strategy,
            _ => ErrorKind::Client,
        };
        Self { kind, message: error.to_string(), source: Some(error.into()) }
    }

    /// Adds what went wrong afterwards.
    pub(crate) fn and(self, later: &Self) -> Self {
        Self { message: format!("{self}; then {later}"), ..self }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error that a handler returned, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        let source = self.source.as_ref()?;
        source.downcast_ref().or_else(|| source.downcast_ref::<schemetool_client::Error>()?.downcast_ref())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&**self.source.as_ref()?)
    }
}

/// Why the trader will not send an order. Nothing has reached the exchange.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// A stream has not caught up, the instrument's book is stale, or the trader is stopping.
    NotReady,
    /// The session or the instrument is not running.
    NotTrading,
    /// This size is below 1, or above the limit of one order.
    Size(i64),
    /// With the working orders, it could pass the position limit. There is room for so many contracts.
    Position(i64),
    /// This price is not a multiple of the price step.
    OffTheStep(Price),
    /// This price is beyond the exchange's limits.
    BeyondLimits(Price),
    /// This price is outside your own price band, or there is no price to measure the band from.
    OutsideBand(Price),
    /// The order has ended, or it is not one that may be moved.
    NoSuchOrder,
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the order was not sent: ")?;
        match self {
            Self::NotReady => f.write_str("the trader is not ready"),
            Self::NotTrading => f.write_str("the instrument is not trading"),
            Self::Size(size) => write!(f, "the size {size} is not from 1 to the limit of one order"),
            Self::Position(room) => write!(f, "the position limit has room for only {room} contracts"),
            Self::OffTheStep(price) => write!(f, "the price {price} is not a multiple of the price step"),
            Self::BeyondLimits(price) => write!(f, "the price {price} is beyond the exchange's limits"),
            Self::OutsideBand(price) => write!(f, "the price {price} is outside the price band"),
            Self::NoSuchOrder => f.write_str("there is no such order to move"),
        }
    }
}

impl std::error::Error for Rejection {}
