//! Plain feeds, with no simulated exchange behind them. Times are milliseconds from ten o'clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use cgate::Gateway;

pub const TRADE: &str = "FORTS_TRADE_REPL";
pub const POS: &str = "FORTS_POS_REPL";
pub const REFDATA: &str = "FORTS_REFDATA_REPL";
pub const AGGR: &str = "FORTS_AGGR20_REPL";
pub const ORDLOG: &str = "FORTS_ORDLOG_REPL";
pub const ORDBOOK: &str = "FORTS_ORDBOOK_REPL";
pub const SERVICE: &str = "FORTS_SRV";

/// The time of rows in a snapshot.
pub const EARLIER: i64 = -1000;

pub const BUY: i64 = 1;
pub const SELL: i64 = 2;

pub const CANCEL: i64 = 0;
pub const ADD: i64 = 1;
pub const FILL: i64 = 2;

pub const OFF_BOOK: i64 = 1 << 2;
pub const END_OF_STEP: i64 = 1 << 12;
pub const MOVED: i64 = 1 << 20;

/// In a row's cells, `~` stands for a space.
pub const QUOTE: &str = "comment=schemetool~quote";
pub const PLAIN: &str = "comment=schemetool~order";

/// The instrument `SiH4` in session 1, with prices from 50 to 150.
pub const CONTENTS: &str = "fut_sess_contents replID=1 sess_id=1 isin_id=7 isin=SiH4 min_step=1 step_price=1 state=1 \
    settlement_price=100 settlement_price_open=100 limit_up=50 limit_down=50";

pub fn clock(time: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis((1_709_276_400_000 + time) as u64)
}

fn spell(time: i64) -> String {
    let time = 36_000_000 + time;
    format!("2024-03-01T{:02}:{:02}:{:02}.{:03}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000)
}

type Cells = BTreeMap<String, String>;

/// Of two cells with one name, the later counts.
fn cells(text: &str) -> Cells {
    let pairs = text.split_whitespace().map(|cell| cell.split_once('=').unwrap());
    pairs.map(|(name, value)| (name.into(), value.replace('~', " "))).collect()
}

fn table<'a>(rows: impl Iterator<Item = &'a Cells> + Clone) -> String {
    let names: BTreeSet<&str> = rows.clone().flat_map(|row| row.keys()).map(String::as_str).collect();
    let mut lines = vec![Vec::from_iter(names.iter().copied()).join("\t")];
    for row in rows {
        lines.push(Vec::from_iter(names.iter().map(|&name| row.get(name).map_or("", String::as_str))).join("\t"));
    }
    lines.join("\n") + "\n"
}

/// An order's id, the action, the side, the price, the amount and what is left.
pub type LogRow = [i64; 6];

fn log_cells([id, action, dir, price, amount, rest]: LogRow) -> String {
    format!(
        "sess_id=1 isin_id=7 public_order_id={id} public_action={action} dir={dir} price={price} public_amount={amount} \
         public_amount_rest={rest} xstatus=1 id_deal=0 deal_price=0"
    )
}

pub struct Script {
    streams: BTreeMap<&'static str, Vec<(i64, Cells)>>,
    replies: Vec<Cells>,
    pub schemes: BTreeMap<&'static str, String>,
}

impl Script {
    /// A running session, with a bid of 10 at 98 and an ask of 10 at 104.
    pub fn new() -> Self {
        let mut script = Self::without_levels();
        script.slot(EARLIER, 1, BUY, 98, 10).slot(EARLIER, 2, SELL, 104, 10);
        script.row(AGGR, EARLIER, "sys_events sess_id=1 event_type=1");
        script
    }

    pub fn without_levels() -> Self {
        let mut script = Self { streams: BTreeMap::new(), replies: Vec::new(), schemes: BTreeMap::new() };
        for name in [TRADE, POS, REFDATA, AGGR, ORDLOG, ORDBOOK, SERVICE] {
            let path = format!("{}/../schemes/exchange/{name}.ini", env!("CARGO_MANIFEST_DIR"));
            script.schemes.insert(name, std::fs::read_to_string(path).unwrap());
            if name != SERVICE {
                script.row(name, 0, "[online]");
            }
        }
        script.row(REFDATA, EARLIER, "session replID=1 sess_id=1 state=1").row(REFDATA, EARLIER, CONTENTS);
        script.row(TRADE, EARLIER, &format!("heartbeat server_time={}", spell(EARLIER)));
        script.row(TRADE, 600_000, "heartbeat");
        script
    }

    /// `text` is a table's name, and then its cells. Rows of one time are one transaction.
    pub fn row(&mut self, stream: &'static str, time: i64, text: &str) -> &mut Self {
        let row = cells(&format!("TIME={} TOPIC={text}", spell(time)));
        let rows = self.streams.entry(stream).or_default();
        rows.insert(rows.partition_point(|(earlier, _)| *earlier <= time), (time, row));
        self
    }

    pub fn slot(&mut self, time: i64, slot: i64, dir: i64, price: i64, volume: i64) -> &mut Self {
        let level = format!("replID={slot} isin_id=7 dir={dir} price={price} volume={volume}");
        self.row(AGGR, time, &format!("orders_aggr {level} moment={}", spell(time)))
    }

    pub fn own(&mut self, time: i64, row: LogRow, more: &str) -> &mut Self {
        let row = log_cells(row);
        self.row(TRADE, time, &format!("orders_log {row} moment={} client_code=A100001 ext_id=0 {more}", spell(time)))
    }

    pub fn public(&mut self, time: i64, row: LogRow, more: &str) -> &mut Self {
        self.row(ORDLOG, time, &format!("orders_log {} moment={} {more}", log_cells(row), spell(time)))
    }

    pub fn public_snapshot(&mut self, rows: &[LogRow]) -> &mut Self {
        for &row in rows {
            let row = log_cells(row).replace(" id_deal=0 deal_price=0", "");
            self.row(ORDBOOK, EARLIER, &format!("orders {row} moment={}", spell(EARLIER)));
        }
        self.row(ORDBOOK, EARLIER, "info publication_state=1 trades_rev=0 trades_lifenum=1")
    }

    /// A purchase of the account.
    pub fn user_deal(&mut self, time: i64, id: i64, price: i64, amount: i64, fee: &str) -> &mut Self {
        let deal = format!("id_deal={id} price={price} xamount={amount} code_buy=A100001 fee_buy={fee}");
        self.row(TRADE, time, &format!("user_deal sess_id=1 isin_id=7 {deal}"))
    }

    pub fn position(&mut self, time: i64, opening: i64, contracts: i64) -> &mut Self {
        let numbers = format!("xopen_qty={opening} xpos={contracts}");
        self.row(POS, time, &format!("position replID=1 client_code=A100001 isin_id=7 {numbers}"))
    }

    /// `text` is the request, the reply's name, and then its cells.
    pub fn reply(&mut self, text: &str) -> &mut Self {
        self.replies.push(cells(&format!("REQUEST={}", text.replacen(' ', " TOPIC=", 1))));
        self
    }

    pub fn gateway(&self) -> Gateway {
        let mut builder = Gateway::builder().virtual_time().strict();
        for (name, scheme) in &self.schemes {
            builder = builder.file(format!("{name}.ini"), scheme.clone());
        }
        for (name, rows) in &self.streams {
            builder = builder.file(format!("{name}.tsv"), table(rows.iter().map(|(_, row)| row)));
        }
        if !self.replies.is_empty() {
            builder = builder.file(format!("{SERVICE}.tsv"), table(self.replies.iter()));
        }
        builder.open().unwrap()
    }
}
