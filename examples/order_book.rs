//! Keeps an order book, and prints each change of its best prices.
//! `cargo run --example order_book` runs it on the scripted day in `examples/feeds`.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use cgate::Gateway;
use schemetool_client::{Builder, Client, HandlerResult};
use schemetool_macros::FromMessage;
use schemetool_runtime::Decimal;

mod log {
    schemetool_macros::scheme!("examples/feeds/LOG.ini", values = "examples/values.ini");
}
mod snapshot {
    schemetool_macros::scheme!("examples/feeds/BOOK.ini");
}
use log::{Action, Side};

const INSTRUMENT: i32 = 7;

/// An order of the snapshot.
#[derive(FromMessage)]
#[scheme(file = "examples/feeds/BOOK.ini", table = "orders", values = "examples/values.ini")]
struct Order {
    id_ord: i64,
    isin_id: i32,
    dir: Side,
    price: Decimal,
    amount_rest: i64,
}

/// What the log says of an order after that.
#[derive(FromMessage)]
#[scheme(file = "examples/feeds/LOG.ini", table = "orders_log", values = "examples/values.ini")]
struct Change {
    id_ord: i64,
    isin_id: i32,
    dir: Side,
    price: Decimal,
    amount_rest: i64,
    action: Action,
}

#[derive(Default)]
struct Book {
    orders: HashMap<i64, Order>,
    /// The amount at each price.
    bids: BTreeMap<Decimal, i64>,
    asks: BTreeMap<Decimal, i64>,
    is_whole: bool,
    /// Each change of the best prices.
    history: Vec<String>,
}

impl Book {
    fn shift(&mut self, order: &Order, amount: i64) {
        let side = if order.dir == Side::BUY { &mut self.bids } else { &mut self.asks };
        if *side.entry(order.price).and_modify(|total| *total += amount).or_insert(amount) == 0 {
            side.remove(&order.price);
        }
    }

    fn put(&mut self, order: Order) -> HandlerResult {
        if let Some(old) = self.orders.remove(&order.id_ord) {
            self.shift(&old, -old.amount_rest);
        }
        if order.isin_id == INSTRUMENT && order.amount_rest > 0 {
            self.shift(&order, order.amount_rest);
            self.orders.insert(order.id_ord, order);
        }
        Ok(())
    }

    /// Prices hold only between transactions.
    fn report(&mut self) -> HandlerResult {
        let level = |best: Option<(&Decimal, &i64)>| {
            best.map_or("none".into(), |(price, amount)| format!("{amount} at {price:.2}"))
        };
        let best = format!("bid {}, ask {}", level(self.bids.last_key_value()), level(self.asks.first_key_value()));
        if self.is_whole && self.history.last() != Some(&best) {
            println!("{best}");
            self.history.push(best);
        }
        Ok(())
    }
}

fn start(builder: Builder<Book>) -> Result<Client<Book>> {
    let client = builder.open()?;
    client
        .order_book("LOG", "BOOK")
        .setting("online.scheme", log::SCHEME_STRING)
        .setting("snapshot.scheme", snapshot::SCHEME_STRING)
        .on_struct(Book::put)
        .on_struct(|book, Change { id_ord, isin_id, dir, price, amount_rest, action }| {
            let amount_rest = if action == Action::CANCEL { 0 } else { amount_rest };
            book.put(Order { id_ord, isin_id, dir, price, amount_rest })
        })
        .on_online(|book| {
            book.is_whole = true;
            book.report()
        })
        .on_commit(Book::report)
        .on_reset(|book| {
            println!("the book starts anew");
            *book = Book { history: std::mem::take(&mut book.history), ..Book::default() };
            Ok(())
        })
        .open()?
        .detach();
    Ok(client)
}

fn gateway() -> cgate::Builder {
    Gateway::builder().feeds(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/feeds")).strict()
}

fn main() -> Result<()> {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))?;

    let gateway = gateway().speed(4.0).open()?;
    let mut client = start(Client::builder().library(&gateway))?;
    let mut book = Book::default();
    while !IS_INTERRUPTED.load(Ordering::Relaxed) && !gateway.is_played_out() {
        client.poll(&mut book, Duration::from_millis(10))?;
    }
    Ok(client.close(&mut book)?)
}

#[test]
fn the_best_prices_follow_the_log_through_a_break_whatever_the_gateway_guesses() -> Result<()> {
    let before_the_break = ["bid 10 at 101.25, ask 5 at 101.75", "bid 4 at 101.50, ask 5 at 101.75"];
    let after_it = ["bid 4 at 101.50, ask 8 at 102.00", "bid 10 at 101.25, ask 8 at 102.00"];
    for seed in 0..20 {
        let gateway = gateway().virtual_time().vary(seed).open()?;
        let mut book = Book::default();
        start(Client::builder().library(&gateway))?.run_to_end(&mut book)?;
        assert_eq!(book.history, [before_the_break, before_the_break, after_it].concat());
    }
    Ok(())
}
