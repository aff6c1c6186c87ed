//! A trader of one instrument on a script, which a test drives step by step.

use std::sync::mpsc;
use std::time::Duration;

use cgate::Gateway;
use schemetool_client::Client;
use schemetool_trader::{
    Book, Builder, Error, Event, Instrument, Market, OrderId, OrderKind, Position, Rejection, Side, Trader,
};

use crate::commands::{AddOrder, DelOrder, DelUserOrders, MoveOrder};
use crate::script::{Script, clock};

type Action = Box<dyn FnOnce(&mut Market)>;

#[derive(Default)]
pub struct Seen {
    pub events: Vec<Event>,
    /// Each book that the strategy was shown, without repeats.
    pub books: Vec<String>,
    action: Option<Action>,
}

pub struct Desk {
    pub trader: Trader<Seen>,
    pub si: Instrument,
    pub seen: Seen,
    pub gateway: Gateway,
}

pub fn builder<S: 'static>(gateway: &Gateway) -> Builder<S> {
    Trader::builder(Client::builder().library(gateway).open().unwrap()).account("A100001").max_position(20)
}

pub fn show(book: Book<'_>) -> String {
    let side = |side| Vec::from_iter(book.levels(side).map(|level| format!("{}@{}", level.volume, level.price)));
    if book.is_stale() { "stale".into() } else { Side::BOTH.map(|each| side(each).join(" ")).join(" | ") }
}

/// The commands other than heartbeats.
pub fn sent(gateway: &Gateway) -> Vec<String> {
    let mut lines = Vec::new();
    for sent in gateway.sent() {
        if let Some(AddOrder { dir, amount, price, ext_id, .. }) = sent.read() {
            lines.push(format!("{} {amount}@{price} ext {ext_id}", if dir == 1 { "buy" } else { "sell" }));
        } else if let Some(MoveOrder { regime, order_id1, amount1, price1, ext_id1, .. }) = sent.read() {
            lines.push(format!("move {order_id1} regime {regime} {amount1}@{price1} ext {ext_id1}"));
        } else if let Some(DelOrder { order_id, .. }) = sent.read() {
            lines.push(format!("cancel {order_id}"));
        } else if let Some(DelUserOrders { ext_id, .. }) = sent.read() {
            lines.push(format!("cancel ext {ext_id}"));
        }
    }
    lines
}

pub fn poll_until<S: 'static>(trader: &mut Trader<S>, state: &mut S, time: i64) -> Result<(), Error> {
    while let Some(left) = clock(time).duration_since(trader.client().now()).ok().filter(|left| !left.is_zero()) {
        trader.poll(state, left)?;
    }
    Ok(())
}

impl Desk {
    pub fn open(script: &Script) -> Self {
        Self::with(script, |builder| builder)
    }

    pub fn with(script: &Script, settings: impl FnOnce(Builder<Seen>) -> Builder<Seen>) -> Self {
        Self::on(script.gateway(), settings)
    }

    pub fn on(gateway: Gateway, settings: impl FnOnce(Builder<Seen>) -> Builder<Seen>) -> Self {
        let mut trader = settings(builder(&gateway)).open().unwrap();
        let si = trader.instrument("SiH4");
        trader.on_event(|seen, _, event| {
            seen.events.push(event.clone());
            Ok(())
        });
        trader.on_change(si, move |seen, market| {
            seen.books.push(show(market.book(si)));
            seen.books.dedup();
            Ok(())
        });
        trader.every(Duration::from_millis(50), |seen, market| {
            if let Some(action) = seen.action.take() {
                action(market);
            }
            Ok(())
        });
        Self { trader, si, seen: Seen::default(), gateway }
    }

    #[track_caller]
    pub fn at(&mut self, time: i64) -> &mut Self {
        poll_until(&mut self.trader, &mut self.seen, time).unwrap();
        self
    }

    /// Runs it as the strategy, within the 50 ms up to `time`.
    #[track_caller]
    pub fn act<T: 'static>(&mut self, time: i64, action: impl FnOnce(&mut Market, Instrument) -> T + 'static) -> T {
        let (sender, outcome) = mpsc::channel();
        let si = self.si;
        self.at(time - 49).seen.action = Some(Box::new(move |market| sender.send(action(market, si)).unwrap()));
        self.at(time + 2);
        outcome.try_recv().expect("the trader is not ready")
    }

    #[track_caller]
    pub fn buy(&mut self, time: i64, price: i32, size: i64) -> Result<OrderId, Rejection> {
        self.act(time, move |market, si| market.place(si, Side::Buy, price.into(), size, OrderKind::Day))
    }

    #[track_caller]
    pub fn bid(&mut self, time: i64, price: i32, size: i64) {
        self.act(time, move |market, si| market.quote(si, Side::Buy, price.into(), size)).unwrap();
    }

    pub fn orders(&mut self) -> String {
        let market = self.trader.market();
        let orders = market.orders(self.si).map(|order| format!("{}@{} {:?}", order.rest, order.price, order.state));
        Vec::from_iter(orders).join(", ")
    }

    pub fn book(&mut self) -> String {
        show(self.trader.market().book(self.si))
    }

    pub fn position(&mut self) -> Position {
        self.trader.market().position(self.si).unwrap()
    }

    pub fn fills(&self) -> Vec<String> {
        let fill = |event: &Event| match event {
            Event::Fill(fill) => Some(format!("{}@{}", fill.amount, fill.price)),
            _ => None,
        };
        self.seen.events.iter().filter_map(fill).collect()
    }

    pub fn sent(&self) -> Vec<String> {
        sent(&self.gateway)
    }
}
