//! A robot that bids a tick above the market, and cancels its order once it has been blind.
//! `cargo run --example robot` runs it on the scripted day in `examples/feeds`.

use std::time::Duration;

use anyhow::Result;
use cgate::Gateway;
use schemetool_client::{Builder, Client, Failure, HandlerResult, Publisher, Replica};
use schemetool_runtime::{Decimal, Text};

mod market {
    schemetool_macros::scheme!("examples/feeds/MARKET.ini");
}
mod commands {
    schemetool_macros::scheme!("schemes/commands.ini", values = "examples/values.ini");
}
use commands::{CancelOrder, CancelOrderArgs, PlaceOrder, PlaceOrderArgs, PlaceOrderReply, Side};

const TICK: Decimal = Decimal::new(5, 2);

struct Robot {
    /// By account and instrument.
    positions: Replica<market::Position, (Text<8>, i32)>,
    has_bid: bool,
    order_id: Option<i64>,
    is_done: bool,
}

impl Robot {
    fn bid(&mut self, exchange: &Publisher<Self>, quote: &market::Quote) -> HandlerResult {
        if self.has_bid || self.positions.is_stale() {
            return Ok(());
        }
        let price = quote.bid().to_decimal()?.checked_add(TICK).ok_or("the price overflows")?.to_text()?;
        let order = PlaceOrder::new(PlaceOrderArgs { isin_id: quote.isin_id(), dir: Side::BUY, amount: 5, price });
        exchange.post(&order, |robot, outcome| {
            match outcome {
                Ok(PlaceOrderReply::OrderPlaced(placed)) => robot.order_id = Some(placed.order_id()),
                Ok(PlaceOrderReply::Failure(refusal)) => return Err(refusal.message().to_string().into()),
                Err(Failure::NotExecuted(_)) => robot.has_bid = false,
                // Another bid could be a second order, so a person has to look.
                Err(Failure::MaybeExecuted(cause)) => return Err(cause.into()),
            }
            Ok(())
        })?;
        self.has_bid = true;
        println!("bid 5 at {price}");
        Ok(())
    }

    fn cancel(&mut self, exchange: &Publisher<Self>) -> HandlerResult {
        let Some(order_id) = self.order_id.take() else { return Ok(()) };
        Ok(exchange.post(&CancelOrder::new(CancelOrderArgs { order_id }), move |robot, outcome| {
            println!("order {order_id}: {:?}", outcome?);
            robot.is_done = true;
            Ok(())
        })?)
    }
}

/// Gives each instrument's position at the end.
fn trade(builder: Builder<Robot>) -> Result<Vec<(i32, i64)>> {
    let mut client = builder.open()?;
    client.on_link(|_, event| {
        println!("{event}");
        Ok(())
    });
    let exchange = client.publisher("ORDERS").scheme(commands::SCHEME_STRING).on_ready(Robot::cancel).open()?;
    let _market = client
        .subscribe("MARKET")
        .replicate(|robot: &mut Robot| &mut robot.positions)
        .on(move |robot: &mut Robot, quote: &market::Quote| robot.bid(&exchange, quote))
        .open()?;

    let positions = Replica::keyed(|position: &market::Position| (position.account(), position.isin_id()));
    let mut robot = Robot { positions, has_bid: false, order_id: None, is_done: false };
    while !robot.is_done || robot.positions.is_stale() {
        client.poll(&mut robot, Duration::from_millis(10))?;
    }
    let account = "A001".parse()?;
    Ok(robot.positions.starting_with(&account).map(|position| (position.isin_id(), position.amount())).collect())
}

fn gateway() -> cgate::Builder {
    Gateway::builder().feeds(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/feeds")).strict()
}

fn main() -> Result<()> {
    // At the exchange, this would be `.router("p2tcp://127.0.0.1:4001;app_name=robot")`.
    let positions = trade(Client::builder().library(&gateway().speed(4.0).open()?))?;
    println!("positions: {positions:?}");
    Ok(())
}

#[test]
fn it_bids_once_and_cancels_after_the_break() -> Result<()> {
    let gateway = gateway().open()?;
    let positions = trade(Client::builder().library(&gateway).retry_pause(Duration::ZERO))?;
    assert_eq!(positions, [(7, 12), (8, -3)]);
    assert_eq!(Vec::from_iter(gateway.sent().iter().map(cgate::Sent::name)), ["PlaceOrder", "CancelOrder"]);
    assert_eq!(gateway.sent_of::<PlaceOrder>()[0].price().to_string(), "101.3");
    assert_eq!(gateway.sent_of::<CancelOrder>()[0].order_id(), 103);
    Ok(())
}
