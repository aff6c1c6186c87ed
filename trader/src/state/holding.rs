//! The account's side of one instrument.

use schemetool_market::Side;
use schemetool_market::own::{Ledger, OwnOrders, Room};

use crate::views::Instrument;

/// Seconds after which a difference between two positions is no longer taken for one stream's lag.
const LASTING: u8 = 5;

/// The exchange's row of `position`.
#[derive(Clone, Copy, Default)]
pub struct ExchangePosition {
    pub repl_id: i64,
    pub revision: i64,
    pub contracts: i64,
    pub opening: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    /// They have not been equal yet, or have differed for long. The limit holds for both.
    Doubtful,
    Trusted,
}

pub struct Holding {
    pub isin_id: i32,
    /// If the strategy has asked for it.
    pub instrument: Option<Instrument>,
    pub orders: OwnOrders,
    pub ledger: Ledger,
    pub exchange: ExchangePosition,
    agreement: Agreement,
    /// The last difference, and for how many seconds it has stood.
    difference: (i64, u8),
}

impl Holding {
    pub fn new(isin_id: i32) -> Self {
        Self {
            isin_id,
            instrument: None,
            orders: OwnOrders::default(),
            ledger: Ledger::default(),
            exchange: ExchangePosition::default(),
            agreement: Agreement::Doubtful,
            difference: (0, 0),
        }
    }

    #[inline]
    pub fn room(&self, limit: i64) -> Room {
        let own = self.ledger.position.contracts();
        let other = if self.agreement == Agreement::Trusted { own } else { self.exchange.contracts };
        Side::BOTH.map(|side| limit.saturating_sub((side.sign() * own).max(side.sign() * other)))
    }

    /// Each second. Tells whether a difference has just become a lasting one.
    pub fn compare_positions(&mut self) -> bool {
        let difference = self.ledger.position.contracts() - self.exchange.contracts;
        let seconds = if difference == self.difference.0 { self.difference.1.saturating_add(1) } else { 0 };
        self.difference = (difference, seconds);
        self.trust_if_equal();
        let is_lasting = difference != 0 && seconds == LASTING;
        if is_lasting {
            self.agreement = Agreement::Doubtful;
        }
        is_lasting
    }

    pub fn trust_if_equal(&mut self) {
        if self.ledger.position.contracts() == self.exchange.contracts {
            self.agreement = Agreement::Trusted;
        }
    }
}
