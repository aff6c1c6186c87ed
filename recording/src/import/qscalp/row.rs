//! A row of the order log, in the exchange's terms.

use schemetool_runtime::{Bcd, Time, UtcOffset};

pub type Price = Bcd<16, 5, 11>;

/// The bit of `xstatus` on the last row of a step.
pub const END_OF_STEP: i64 = 1 << 12;

/// The bits of `xstatus` that tell an order's type, and not what has happened to it.
const ORDER_TYPE: i64 = 0b111 | 1 << 19;

/// Milliseconds since 1970 UTC, within the years that a recording can hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(i64);

impl Millis {
    /// From milliseconds since the year 1, on a clock at `offset`.
    pub fn new(since_year_1: i64, offset: UtcOffset) -> Option<Self> {
        const YEAR_1970: i64 = 62_135_596_800_000;
        const YEARS_TO_2262: i64 = 9_214_646_400_000;
        let millis = since_year_1.checked_sub(YEAR_1970 + i64::from(offset.seconds()) * 1000)?;
        (1..YEARS_TO_2262).contains(&millis).then_some(Self(millis))
    }

    pub fn nanos(self) -> i64 {
        self.0 * 1_000_000
    }

    pub fn in_moscow(self) -> Time {
        Time::from_unix_millis(self.0, UtcOffset::MOSCOW).unwrap_or(Time::NONE)
    }

    /// The date in Moscow, as `2024-03-01`. Such texts are in the order of their days.
    pub fn date(self) -> String {
        let time = self.in_moscow();
        format!("{}-{:02}-{:02}", time.year(), time.month(), time.day())
    }
}

/// `public_action`
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Cancel = 0,
    Add = 1,
    Fill = 2,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub arrival: Millis,
    pub moment: Millis,
    pub starts_session: bool,
    pub is_snapshot: bool,
    pub order_id: i64,
    pub action: Action,
    pub dir: u8,
    pub price: Price,
    pub amount: i64,
    pub rest: i64,
    pub deal_id: i64,
    pub deal_price: Price,
    pub xstatus: i64,
}

impl Row {
    pub fn ends_step(&self) -> bool {
        self.xstatus & END_OF_STEP != 0
    }

    /// A step that adds what is left of the order.
    pub fn as_add(self) -> Self {
        Self { action: Action::Add, amount: self.rest, xstatus: self.xstatus & ORDER_TYPE | END_OF_STEP, ..self }
    }
}
