//! The streams that carry the market.

use super::binding::TableSpec;
use super::tables::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// One's own orders and deals.
    Trade,
    OrderLog,
    Deals,
    /// With so many levels of each side.
    Levels(usize),
    Positions,
    Common,
    OrderBook,
    OwnOrderBook,
    Reference,
    SessionState,
    InstrumentState,
}

/// What stands between `FORTS_` and `_REPL`. A stream's name of today comes before its earlier one.
const NAMES: [(&str, Stream); 20] = [
    ("TRADE", Stream::Trade),
    ("ORDLOG", Stream::OrderLog),
    ("DEALS", Stream::Deals),
    ("AGGR5", Stream::Levels(5)),
    ("AGGR20", Stream::Levels(20)),
    ("AGGR50", Stream::Levels(50)),
    ("POS", Stream::Positions),
    ("COMMON", Stream::Common),
    ("ORDBOOK", Stream::OrderBook),
    ("USERORDERBOOK", Stream::OwnOrderBook),
    ("REFDATA", Stream::Reference),
    ("SESSIONSTATE", Stream::SessionState),
    ("INSTRUMENTSTATE", Stream::InstrumentState),
    ("FUTTRADE", Stream::Trade),
    ("FUTAGGR5", Stream::Levels(5)),
    ("FUTAGGR20", Stream::Levels(20)),
    ("FUTAGGR50", Stream::Levels(50)),
    ("FUTCOMMON", Stream::Common),
    ("FUTORDERBOOK", Stream::OwnOrderBook),
    ("FUTINFO", Stream::Reference),
];

/// The hint by which a recording's scheme says that no real exchange wrote it.
pub const SIMULATED: &str = "simulated";

/// The simulated exchange has one matching engine.
const ENGINE: &str = "_MATCH1";

impl Stream {
    pub fn named(name: &str) -> Option<Self> {
        let middle = name.strip_suffix(ENGINE).unwrap_or(name).strip_prefix("FORTS_")?.strip_suffix("_REPL")?;
        NAMES.iter().find(|(known, _)| *known == middle).map(|&(_, stream)| stream)
    }

    /// The first is its name of today.
    pub fn names(self) -> impl Iterator<Item = String> {
        let middles = NAMES.iter().filter(move |(_, stream)| *stream == self);
        middles.flat_map(|(middle, _)| ["", ENGINE].map(|engine| format!("FORTS_{middle}_REPL{engine}")))
    }

    pub fn name(self) -> String {
        self.names().next().unwrap_or_default()
    }

    pub fn tables(self) -> &'static [&'static TableSpec] {
        match self {
            Self::Trade => &[&OWN_ORDERS_LOG, &USER_DEAL, &HEARTBEAT, &SYS_EVENTS],
            Self::OrderLog => &[&ORDERS_LOG, &HEARTBEAT, &SYS_EVENTS],
            Self::Deals => &[&DEAL, &HEARTBEAT, &SYS_EVENTS],
            Self::Levels(_) => &[&ORDERS_AGGR, &SYS_EVENTS],
            Self::Positions => &[&POSITION, &POSITION_INFO, &SYS_EVENTS],
            Self::Common => &[&COMMON, &SYS_EVENTS],
            Self::OrderBook => &[&ORDERS, &ORDERS_INFO],
            Self::OwnOrderBook => &[&OWN_ORDERS, &ORDERS_INFO],
            Self::Reference => &[&SESSION_CONTENTS, &SESSION, &SYS_EVENTS],
            Self::SessionState => &[&SESSION_STATE, &SYS_EVENTS],
            Self::InstrumentState => &[&INSTRUMENT_STATE, &SYS_EVENTS],
        }
    }

    /// The built-in scheme, as a scheme file.
    pub fn scheme_file(self, name: &str) -> String {
        let mut text =
            format!("; Written for the simulated exchange. The real stream has more fields.\n[dbscheme:{name}]\n");
        text.extend(self.tables().iter().map(|table| format!("table={}\n", table.name)));
        text.extend(self.tables().iter().map(|table| table.section(name)));
        text
    }
}
