//! The report as data. Its JSON is version 1 of a format that `docs/report.md` promises.

use schemetool_market::instrument::Money;
use schemetool_recording::summary::Summary;
use schemetool_runtime::Decimal;
use serde::Serialize;

use super::run::Run;
use super::totals::{Tally, Totals};

/// Beyond so many, warnings are only counted.
const MOST_WARNINGS: usize = 50;

const NO_ORDERS: &str = "the recordings have no order and no fill of yours; a refused command leaves no row in them, \
    so check the replies that your program got";

#[derive(Serialize)]
pub struct Report {
    version: u32,
    pub simulated: bool,
    pub folders: Vec<String>,
    pub sessions: usize,
    pub from: Option<String>,
    pub to: Option<String>,
    pub total: Figures,
    pub instruments: Vec<InstrumentFigures>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Figures {
    profit: String,
    fees: String,
    drawdown: String,
    turnover: String,
    contracts: i64,
    fills: u64,
    largest_position: i64,
    orders: u64,
    moves: u64,
    orders_filled: u64,
    percent_filled: Option<String>,
}

#[derive(Serialize)]
pub struct InstrumentFigures {
    pub ticker: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub position: i64,
    pub last_price: Option<String>,
}

impl Figures {
    fn of(tally: &Tally) -> Self {
        let roubles = |kopecks: Money| Decimal::new(kopecks, 2).to_string();
        let orders = tally.orders;
        let hundredths = (orders.filled * 10_000 + orders.placed / 2).checked_div(orders.placed);
        Self {
            profit: roubles(tally.profit),
            fees: roubles(tally.fees),
            drawdown: roubles(tally.drawdown),
            turnover: roubles(tally.turnover),
            contracts: tally.contracts,
            fills: tally.fills,
            largest_position: tally.largest_position,
            orders: orders.placed,
            moves: orders.moves,
            orders_filled: orders.filled,
            percent_filled: hundredths.map(|hundredths| Decimal::new(hundredths.into(), 2).to_string()),
        }
    }

    /// What a table shows under [`HEADINGS`].
    fn cells(&self, name: &str, position: String) -> [String; HEADINGS.len()] {
        [
            name.into(),
            self.profit.clone(),
            self.fees.clone(),
            self.drawdown.clone(),
            self.turnover.clone(),
            self.fills.to_string(),
            self.largest_position.to_string(),
            position,
            self.orders.to_string(),
            self.percent_filled.as_ref().map_or("-".into(), |percent| format!("{percent}%")),
        ]
    }
}

pub const HEADINGS: [&str; 10] = [
    "instrument",
    "profit",
    "fees",
    "drawdown",
    "turnover",
    "fills",
    "largest position",
    "at the end",
    "orders",
    "filled",
];

impl Report {
    pub fn new(runs: &[Run], totals: &Totals, mut warnings: Vec<String>) -> Self {
        let mut instruments = Vec::from_iter(totals.instruments.iter().map(|(ticker, instrument)| InstrumentFigures {
            ticker: ticker.clone(),
            figures: Figures::of(&instrument.tally),
            position: instrument.position,
            last_price: instrument.last_price.map(|price| price.to_string()),
        }));
        instruments.sort_by(|a, b| a.ticker.cmp(&b.ticker));
        if totals.all.orders.placed == 0 && totals.all.fills == 0 {
            warnings.push(NO_ORDERS.into());
        }
        if warnings.len() > MOST_WARNINGS {
            let more = warnings.drain(MOST_WARNINGS..).count();
            warnings.push(format!("and {more} more"));
        }
        let [from, to] = [0, 1].map(|end| totals.timeline.span().map(|span| Summary::time_text(span[end])));
        Self {
            version: 1,
            simulated: runs.iter().any(|run| run.is_simulated),
            folders: runs.iter().flat_map(|run| &run.folders).map(|(folder, _)| folder.name.clone()).collect(),
            sessions: runs.iter().map(|run| run.sessions.len()).sum(),
            from,
            to,
            total: Figures::of(&totals.all),
            instruments,
            warnings,
        }
    }

    /// A row for each instrument, and then the total.
    pub fn table(&self) -> Vec<[String; HEADINGS.len()]> {
        let rows = self.instruments.iter().map(|one| one.figures.cells(&one.ticker, one.position.to_string()));
        rows.chain([self.total.cells("total", String::new())]).collect()
    }

    /// What the report covers, in words.
    pub fn scope(&self) -> String {
        let kind = if self.simulated { "simulated " } else { "" };
        let plural = if self.sessions == 1 { "" } else { "s" };
        let second = |time: &str| time[.."2024-03-01T10:00:00".len()].replace('T', " ");
        let span = match (&self.from, &self.to) {
            (Some(from), Some(to)) => format!(", from {} to {} in Moscow", second(from), second(to)),
            _ => String::new(),
        };
        format!("{} {kind}session{plural}{span}. Money is in roubles, and profit is after fees.", self.sessions)
    }
}
