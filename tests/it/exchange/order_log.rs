//! Order logs as the tests read and write them. The matcher here shares no code with the product's.

use std::collections::BTreeMap;
use std::fmt;

use super::desk::{BUY, Desk, Row, SELL, Stream, TEN, short};
use super::exchange;

pub const CANCEL: i64 = 0;
pub const ADD: i64 = 1;
pub const FILL: i64 = 2;
const ACTIONS: [&str; 3] = ["cancel", "add", "fill"];

pub mod bit {
    pub const DAY: i64 = 1;
    pub const IMMEDIATE: i64 = 2;
    pub const OFF_BOOK: i64 = 4;
    pub const END: i64 = 1 << 12;
    pub const SELF_TRADE: i64 = 1 << 13;
    pub const FILL_OR_KILL: i64 = 1 << 19;
    pub const MOVED: i64 = 1 << 20;
    pub const CANCELLED: i64 = 1 << 21;
    pub const MASS_CANCELLED: i64 = 1 << 22;
    pub const TAKER: i64 = 1 << 41;
    pub const MAKER: i64 = 1 << 42;
    pub const BOOK_OR_CANCEL: i64 = 1 << 60;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    pub id: i64,
    pub action: i64,
    pub dir: i32,
    pub price: i64,
    pub amount: i64,
    pub rest: i64,
    pub deal: i64,
    pub deal_price: i64,
    pub status: i64,
    pub isin: i64,
    pub session: i64,
    pub time: i64,
}

impl Entry {
    pub fn of(row: &Row) -> Self {
        let or_zero = |field| row.fields.get(field).map_or(0, |_| row.number(field));
        Self {
            id: row.number("public_order_id"),
            action: row.number("public_action"),
            dir: row.number("dir") as i32,
            price: row.number("price"),
            amount: row.number("public_amount"),
            rest: row.number("public_amount_rest"),
            deal: or_zero("id_deal"),
            deal_price: or_zero("deal_price"),
            status: row.number("xstatus"),
            isin: row.number("isin_id"),
            session: row.number("sess_id"),
            time: row.number("moment_ns") / 1_000_000 - TEN,
        }
    }

    /// The lower, the sooner it trades.
    pub fn rank(&self) -> i64 {
        if self.dir == BUY { -self.price } else { self.price }
    }

    pub fn reaches(&self, other: &Self) -> bool {
        self.isin == other.isin && self.dir != other.dir && self.rank() + other.rank() <= 0
    }
}

/// Such as `11 fill sell 100 2 0 1@100 0x1 maker`: the price, the amount, what is left, and the deal with its price.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { price, amount, rest, deal, deal_price, status, .. } = *self;
        let side = if self.dir == BUY { "buy" } else { "sell" };
        write!(f, "{} {} {side} {price} {amount} {rest}", short(self.id), ACTIONS[self.action as usize])?;
        if deal != 0 {
            write!(f, " {deal}@{deal_price}")?;
        }
        write!(f, " {:#x}", status & !(bit::TAKER | bit::MAKER))?;
        let roles = [(bit::TAKER, " taker"), (bit::MAKER, " maker")];
        roles.iter().filter(|(bit, _)| status & bit != 0).try_for_each(|(_, role)| f.write_str(role))
    }
}

impl Stream {
    pub fn entries(&self) -> Vec<Entry> {
        self.table("orders_log").map(Entry::of).collect()
    }

    pub fn log(&self) -> Vec<String> {
        self.entries().iter().map(Entry::to_string).collect()
    }

    pub fn deals(&self) -> Vec<String> {
        self.show("deal", "public_order_id_buy public_order_id_sell xamount price")
    }
}

impl Desk {
    /// The rows of the anonymous log since the last call.
    pub fn news(&mut self) -> Vec<String> {
        self.wait_until(self.now() + 1);
        std::mem::take(&mut self.seen.get_mut("ORDLOG").unwrap().rows)
            .iter()
            .filter(|row| row.table == "orders_log")
            .map(|row| Entry::of(row).to_string())
            .collect()
    }
}

pub fn stamp(time: i64) -> String {
    let time = 36_000_000 + time;
    format!("2024-03-01T{:02}:{:02}:{:02}.{:03}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000)
}

/// A history in the making. Its steps are at the time that `at` has set, and each ends with the next `at`.
pub struct History {
    pub entries: Vec<Entry>,
    /// The oldest first.
    pub book: Vec<Entry>,
    /// By order: how many more times an iceberg is refilled.
    pub refills: BTreeMap<i64, i64>,
    /// The next order that meets this one is its owner's, and cancels it.
    pub owners_order: Option<i64>,
    pub isin: i64,
    pub session: i64,
    time: i64,
    last_id: i64,
    last_deal: i64,
    /// Rows such as `[online]`, each with the number of entries before it.
    directives: Vec<(usize, String)>,
}

impl History {
    /// It is in its snapshot, a second before ten. Its orders are numbered from 11, and its deals from 501.
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            book: Vec::new(),
            refills: BTreeMap::new(),
            owners_order: None,
            isin: 7,
            session: 40,
            time: -1000,
            last_id: 10,
            last_deal: 500,
            directives: Vec::new(),
        }
    }

    pub fn at(&mut self, time: i64) -> &mut Self {
        if let Some(last) = self.entries.last_mut() {
            last.status |= bit::END;
        }
        if self.time < 0 && time >= 0 {
            self.directive(format!("[online]\t{}", stamp(0)));
        }
        self.time = time;
        self
    }

    /// Each is a side, an amount and a price, and a step of its own.
    pub fn with_orders(orders: &[(i32, i64, i64)]) -> Self {
        let mut history = Self::new();
        for &(dir, amount, price) in orders {
            history.at(-1000).add(dir, amount, price, bit::DAY);
        }
        history
    }

    pub fn directive(&mut self, row: String) {
        self.directives.push((self.entries.len(), row));
    }

    fn write(&mut self, order: Entry, action: i64, bits: i64) {
        let rest = if action == CANCEL { 0 } else { order.rest };
        let amount = if action == FILL { order.amount } else { order.rest };
        self.entries.push(Entry { action, amount, rest, status: order.status | bits, time: self.time, ..order });
    }

    fn new_order(&mut self, dir: i32, amount: i64, price: i64, bits: i64) -> Entry {
        self.last_id += 1;
        let order = Entry { id: self.last_id, isin: self.isin, session: self.session, ..Entry::default() };
        let order = Entry { dir, price, amount, rest: amount, status: bits & !bit::MOVED, ..order };
        self.write(order, ADD, bits);
        order
    }

    fn trade(&mut self, [taker, maker]: [&mut Entry; 2]) {
        let (amount, deal_price) = (taker.rest.min(maker.rest), maker.price);
        self.last_deal += 1;
        for (order, role) in [(taker, bit::TAKER), (maker, bit::MAKER)] {
            order.rest -= amount;
            self.write(Entry { amount, deal: self.last_deal, deal_price, ..*order }, FILL, role);
        }
    }

    pub fn add(&mut self, dir: i32, amount: i64, price: i64, bits: i64) -> i64 {
        let mut taker = self.new_order(dir, amount, price, bits);
        while taker.rest > 0
            && let Some(at) =
                (0..self.book.len()).filter(|&at| taker.reaches(&self.book[at])).min_by_key(|&at| self.book[at].rank())
        {
            let mut maker = self.book[at];
            if self.owners_order == Some(maker.id) {
                self.cancel(maker.id, bit::SELF_TRADE);
                continue;
            }
            self.trade([&mut taker, &mut maker]);
            self.book[at] = maker;
            self.book.retain(|order| order.rest > 0);
            if let Some(&refills @ 1..) = self.refills.get(&maker.id).filter(|_| maker.rest == 0) {
                let refill = self.new_order(maker.dir, maker.amount, maker.price, bit::DAY);
                self.refills.insert(refill.id, refills - 1);
                self.book.push(refill);
            }
        }
        if taker.rest > 0 && bits & bit::IMMEDIATE != 0 {
            self.write(taker, CANCEL, 0);
        } else if taker.rest > 0 {
            self.book.push(taker);
        }
        taker.id
    }

    fn remove(&mut self, id: i64) -> Entry {
        self.book.remove(self.book.iter().position(|order| order.id == id).unwrap())
    }

    pub fn cancel(&mut self, id: i64, bits: i64) {
        let order = self.remove(id);
        self.write(order, CANCEL, bits);
    }

    /// Each is an order's id and its new price. The first does not meet the second where that was.
    pub fn move_pair(&mut self, legs: [(i64, i64); 2]) {
        let orders = legs.map(|(id, price)| (self.remove(id), price));
        for (old, price) in orders {
            self.write(old, CANCEL, bit::MOVED);
            self.add(old.dir, old.rest, price, bit::DAY | bit::MOVED);
        }
    }

    pub fn negotiate(&mut self, amount: i64, price: i64) {
        let [mut seller, mut buyer] = [SELL, BUY].map(|dir| self.new_order(dir, amount, price, bit::OFF_BOOK));
        self.trade([&mut buyer, &mut seller]);
    }

    pub fn start_session(&mut self) {
        self.session += 1;
        self.book.clear();
    }

    pub fn end(&mut self) -> &mut Self {
        self.at(self.time.max(0))
    }

    pub fn table(&self) -> String {
        let mut lines = Vec::new();
        for Entry { id, action, dir, price, amount, rest, deal, deal_price, status, isin, session, time } in
            &self.entries
        {
            let time = stamp(*time);
            lines.push(format!(
                "orders_log,{time},{time},{id},{action},{dir},{price},{amount},{rest},{deal},{deal_price},{status},{isin},{session}"
            ));
        }
        for (at, row) in self.directives.iter().rev() {
            lines.insert(*at.min(&lines.len()), row.clone());
        }
        let header = "TOPIC,TIME,moment,public_order_id,public_action,dir,price,public_amount,public_amount_rest,\
            id_deal,deal_price,xstatus,isin_id,sess_id";
        format!("{header}\n{}\n", lines.join("\n")).replace(',', "\t")
    }

    pub fn exchange(&mut self, more: &str) -> cgate::Builder {
        exchange(more).file("FORTS_ORDLOG_REPL.tsv", self.end().table())
    }
}

/// A history of five price levels and of deals, from ten o'clock on.
pub struct LevelTables {
    levels: String,
    deals: String,
}

impl LevelTables {
    /// A level is an instrument, a side, a price and a volume.
    pub fn new(snapshot: &[(i64, i32, i64, i64)]) -> Self {
        let online = format!("[online],{}\n", stamp(0));
        let mut tables = Self {
            levels: "TOPIC,TIME,moment,replID,isin_id,dir,price,volume\n".into(),
            deals: format!(
                "TOPIC,TIME,moment,isin_id,sess_id,id_deal,xamount,price,xstatus_buy,xstatus_sell\n{online}"
            ),
        };
        tables.show(-1000, snapshot).levels += &online;
        tables
    }

    pub fn show(&mut self, time: i64, levels: &[(i64, i32, i64, i64)]) -> &mut Self {
        let time = stamp(time);
        for slot in 0..20 {
            let (isin, dir, price, volume) = levels.get(slot).unwrap_or(&(7, BUY, 0, 0));
            self.levels += &format!("orders_aggr,{time},{time},{},{isin},{dir},{price},{volume}\n", slot + 1);
        }
        self
    }

    pub fn deal(&mut self, time: i64, isin: i64, taker: i32, amount: i64, price: i64) -> &mut Self {
        let (time, id) = (stamp(time), 499 + self.deals.lines().count());
        let [buy, sell] = [BUY, SELL].map(|dir| if dir == taker { bit::TAKER } else { bit::MAKER });
        self.deals += &format!("deal,{time},{time},{isin},40,{id},{amount},{price},{buy},{sell}\n");
        self
    }

    pub fn files(&self) -> [(&'static str, String); 2] {
        [("FORTS_AGGR5_REPL.tsv", &self.levels), ("FORTS_DEALS_REPL.tsv", &self.deals)]
            .map(|(name, table)| (name, table.replace(',', "\t")))
    }

    pub fn exchange(&self, more: &str) -> cgate::Builder {
        self.files().into_iter().fold(exchange(more), |builder, (name, table)| builder.file(name, table))
    }
}
