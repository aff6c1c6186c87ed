//! A program that posts commands one by one, and keeps every row that it gets.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use cgate::Gateway;
use schemetool_client::{Client, Failure, MaybeExecuted, NotExecuted, Publisher, SubscriptionBuilder};
use schemetool_runtime::{Request, Value};

use super::commands::{self, AddOrder, DelOrder, DelUserOrders, MoveOrder};

pub const BUY: i32 = 1;
pub const SELL: i32 = 2;

pub const IMMEDIATE_OR_CANCEL: i32 = 2;
pub const FILL_OR_KILL: i32 = 3;
pub const BOOK_OR_CANCEL: i32 = 4;

/// The id of the user's order `#N` is this and N.
pub const OWN: i64 = 9_000_000_000_000_000_000;

/// Ten o'clock on the trading day. The tests count milliseconds from it.
pub const TEN: i64 = 1_709_276_400_000;

pub const PATIENCE: Duration = Duration::from_secs(600);

pub fn clock(time: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis((TEN + time) as u64)
}

fn since_ten(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_millis() as i64 - TEN
}

pub fn short(number: i64) -> String {
    if number > OWN { format!("#{}", number - OWN) } else { number.to_string() }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub table: String,
    /// Those that are not NULL.
    pub fields: BTreeMap<String, String>,
    pub arrival: i64,
    pub transaction: usize,
    pub is_live: bool,
}

impl Row {
    #[track_caller]
    pub fn number(&self, field: &str) -> i64 {
        self.fields[field].parse().unwrap()
    }

    /// `fields` are split at spaces.
    pub fn show(&self, fields: &str) -> String {
        let cell = |field| match self.fields.get(field) {
            Some(text) if text.len() == 19 => text.parse().map_or(text.clone(), short),
            Some(text) => text.clone(),
            None => "NULL".into(),
        };
        fields.split(' ').map(cell).collect::<Vec<_>>().join(" ")
    }
}

#[derive(Default)]
pub struct Stream {
    pub rows: Vec<Row>,
    pub commits: usize,
    pub resets: usize,
    pub onlines: Vec<i64>,
    is_online: bool,
}

impl Stream {
    pub fn table(&self, table: &'static str) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.table == table)
    }

    pub fn show(&self, table: &'static str, fields: &str) -> Vec<String> {
        self.table(table).map(|row| row.show(fields)).collect()
    }

    /// The last row of each `replID`, unless that deletes it.
    pub fn latest(&self, table: &'static str) -> Vec<&Row> {
        let by_id: BTreeMap<_, _> = self.table(table).map(|row| (row.number("replID"), row)).collect();
        by_id.into_values().filter(|row| row.number("replAct") == 0).collect()
    }

    pub fn show_latest(&self, table: &'static str, fields: &str) -> Vec<String> {
        self.latest(table).iter().map(|row| row.show(fields)).collect()
    }
}

pub type Seen = BTreeMap<&'static str, Stream>;

/// A reply's code, and then its other numbers.
pub trait Answer {
    fn numbers(&self) -> Vec<i64>;
}

macro_rules! answer {
    ($reply:ty, $variant:ident, $($field:ident),+) => {
        impl super::desk::Answer for $reply {
            fn numbers(&self) -> Vec<i64> {
                let Self::$variant(reply) = self else { panic!("{self:?}") };
                vec![reply.code().into(), $(reply.$field().into()),+]
            }
        }
    };
}
pub(super) use answer;

answer!(commands::AddOrderReply, FortsMsg179, order_id);
answer!(commands::DelOrderReply, FortsMsg177, amount);
answer!(commands::MoveOrderReply, FortsMsg176, order_id1, order_id2);
answer!(commands::DelUserOrdersReply, FortsMsg186, num_orders);

pub fn describe(outcome: Result<impl Answer, Failure>) -> String {
    match outcome.map(|reply| reply.numbers()) {
        Ok(numbers) if numbers[0] != 0 => format!("code {}", numbers[0]),
        Ok(numbers) => numbers[1..].iter().copied().map(short).collect::<Vec<_>>().join(" "),
        Err(Failure::MaybeExecuted(MaybeExecuted::Timeout)) => "timeout".into(),
        Err(Failure::MaybeExecuted(MaybeExecuted::SystemError { code, .. })) => format!("system error {code}"),
        Err(Failure::NotExecuted(NotExecuted::FloodControl { penalty, .. })) => format!("flood {penalty:?}"),
        Err(other) => format!("{other:?}"),
    }
}

pub struct Desk {
    pub client: Client<Seen>,
    pub service: Publisher<Seen>,
    pub seen: Seen,
    pub gateway: Gateway,
}

impl Desk {
    /// In virtual time. `streams` are the middles of their names.
    pub fn open(builder: cgate::Builder, streams: &'static str) -> Self {
        Self::at(builder.virtual_time().open().unwrap(), streams)
    }

    pub fn at(gateway: Gateway, streams: &'static str) -> Self {
        let client = Client::builder().library(&gateway).open().unwrap();
        let service = client.publisher("FORTS_SRV").scheme(commands::SCHEME_STRING).category("FORTS_MSG");
        let mut desk = Self { service: service.open().unwrap(), client, seen: Seen::new(), gateway };
        desk.listen(streams);
        desk
    }

    pub fn listen(&mut self, streams: &'static str) {
        for name in streams.split_whitespace() {
            self.keep(name, self.client.subscribe(&format!("FORTS_{name}_REPL")));
        }
        self.catch_up();
    }

    pub fn keep(&mut self, name: &'static str, subscription: SubscriptionBuilder<Seen>) {
        self.seen.insert(name, Stream::default());
        let [for_rows, for_online] = [self.client.handle(), self.client.handle()];
        let update = move |seen: &mut Seen, change: &dyn Fn(&mut Stream)| {
            change(seen.get_mut(name).unwrap());
            Ok(())
        };
        subscription
            .on_other(move |seen, row| {
                let mut fields = BTreeMap::new();
                for field in &row.layout().fields {
                    let Some(value) = row.get(&field.name)? else { continue };
                    let mut text = value.to_string();
                    if matches!(value, Value::Decimal(_)) && text.contains('.') {
                        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
                    }
                    fields.insert(field.name.to_string(), text);
                }
                let Stream { rows, commits, is_online, .. } = seen.get_mut(name).unwrap();
                let arrival = since_ten(for_rows.now());
                rows.push(Row {
                    table: row.table().into(),
                    fields,
                    arrival,
                    transaction: *commits,
                    is_live: *is_online,
                });
                Ok(())
            })
            .on_commit(move |seen| update(seen, &|stream| stream.commits += 1))
            .on_offline(move |seen| update(seen, &|stream| stream.is_online = false))
            .on_online(move |seen| {
                update(seen, &|stream| {
                    stream.is_online = true;
                    stream.onlines.push(since_ten(for_online.now()));
                })
            })
            .on_clear_deleted(move |seen, clear| {
                let is_gone = |row: &Row| row.table == clear.table() && clear.removes(row.number("replRev"));
                update(seen, &|stream| stream.rows.retain(|row| !is_gone(row)))
            })
            .on_reset(move |seen| {
                update(seen, &|stream| {
                    stream.resets += usize::from(!stream.rows.is_empty());
                    stream.rows.clear();
                })
            })
            .open()
            .unwrap()
            .detach();
    }

    pub fn catch_up(&mut self) {
        let is_ready = |seen: &Seen| self.service.is_ready() && seen.values().all(|stream| stream.is_online);
        assert!(self.client.poll_until(&mut self.seen, PATIENCE, |seen| is_ready(seen)).unwrap());
    }

    pub fn now(&self) -> i64 {
        since_ten(self.client.now())
    }

    pub fn wait_until(&mut self, time: i64) {
        let left = Duration::from_millis((time - self.now()).max(0) as u64);
        self.client.poll_until(&mut self.seen, left, |_| false).unwrap();
    }

    pub fn finish(&mut self) -> &Seen {
        self.client.run_to_end(&mut self.seen).unwrap();
        &self.seen
    }

    /// Gives what the reply says, such as `#1` or `code 14`.
    pub fn ask<R: Request<Reply: Answer>>(&mut self, request: R) -> String {
        describe(self.client.call(&mut self.seen, &self.service, &request))
    }

    #[track_caller]
    pub fn place(&mut self, orders: impl IntoIterator<Item = AddOrder>) {
        for order in orders {
            let reply = self.ask(order);
            assert!(reply.starts_with('#'), "{reply}");
        }
    }
}

/// The error that a program gets from this exchange.
#[track_caller]
pub fn fault_of(builder: cgate::Builder) -> String {
    let gateway = match builder.virtual_time().open() {
        Ok(gateway) => gateway,
        Err(error) => return error.to_string(),
    };
    let played = Client::<()>::builder().library(&gateway).open().and_then(|mut client| {
        let _log = client.subscribe("FORTS_ORDLOG_REPL").open()?;
        client.run_to_end(&mut ())
    });
    played.unwrap_err().to_string()
}

pub fn text<T: std::str::FromStr<Err: std::fmt::Debug>>(value: impl ToString) -> T {
    value.to_string().parse().unwrap()
}

/// A day order of the client `00N`.
pub fn order(client: i64, dir: i32, amount: i32, price: impl ToString) -> AddOrder {
    let client_code = text(format!("{client:03}"));
    AddOrder { isin_id: 7, client_code, dir, r#type: 1, amount, price: text(price), ..AddOrder::default() }
}

pub fn of_type(kind: i32, order: AddOrder) -> AddOrder {
    AddOrder { r#type: kind, ..order }
}

/// This and the next two are of the client `001`.
pub fn cancel(number: i64) -> DelOrder {
    DelOrder { order_id: OWN + number, client_code: text("001"), isin_id: 7, ..DelOrder::default() }
}

/// Each leg is an order's number, an amount and a price.
pub fn moving(regime: i32, legs: &[(i64, i32, i64)]) -> MoveOrder {
    let (number, amount1, price) = legs[0];
    let one = MoveOrder { regime, client_code: text("001"), isin_id: 7, ..MoveOrder::default() };
    let one = MoveOrder { order_id1: OWN + number, amount1, price1: text(price), ..one };
    let Some(&(number, amount2, price)) = legs.get(1) else { return one };
    MoveOrder { order_id2: OWN + number, amount2, price2: text(price), ..one }
}

pub fn cancel_all() -> DelUserOrders {
    DelUserOrders { buy_sell: 3, code: text("001"), instrument_mask: 1, ..DelUserOrders::default() }
}
