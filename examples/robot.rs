//! A robot that bids a tick above the market, and cancels its order after a break.
//! `cargo run --example robot` runs it on the scripted day in `examples/feeds`.

use std::sync::atomic::{AtomicBool, Ordering};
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
}

impl Robot {
    fn new() -> Self {
        let positions = Replica::keyed(|position: &market::Position| (position.account(), position.isin_id()));
        Self { positions, has_bid: false, order_id: None }
    }

    /// Each instrument's position.
    fn own_positions(&self) -> Result<Vec<(i32, i64)>> {
        let account = "A001".parse()?;
        Ok(self.positions.starting_with(&account).map(|position| (position.isin_id(), position.amount())).collect())
    }

    fn bid(&mut self, exchange: &Publisher<Self>, quote: &market::Quote) -> HandlerResult {
        if self.has_bid {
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
        Ok(exchange.post(&CancelOrder::new(CancelOrderArgs { order_id }), move |_, outcome| {
            println!("order {order_id}: {:?}", outcome?);
            Ok(())
        })?)
    }
}

fn start(builder: Builder<Robot>) -> Result<Client<Robot>> {
    let client = builder.open()?;
    client.on_link(|_, event| {
        println!("{event}");
        Ok(())
    });
    // It is ready, at first and after each break, only when the stream has caught up.
    let exchange = client
        .publisher("ORDERS")
        .scheme(commands::SCHEME_STRING)
        .category("FORTS_MSG")
        .timeout(Duration::from_secs(60))
        .wait_for_streams(["MARKET"])
        .on_ready(Robot::cancel)
        .open()?;
    client
        .subscribe("MARKET")
        .scheme(market::SCHEME_STRING)
        .replicate(|robot: &mut Robot| &mut robot.positions)
        // With `on`, it would also bid on the old quotes of a snapshot.
        .on_live(move |robot: &mut Robot, quote: &market::Quote| robot.bid(&exchange, quote))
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

    // At the exchange, this would be `.router("p2tcp://127.0.0.1:4001;app_name=robot")`, with no gateway.
    let gateway = gateway().speed(4.0).open()?;
    let mut client = start(Client::builder().library(&gateway))?;
    let mut robot = Robot::new();
    while !IS_INTERRUPTED.load(Ordering::Relaxed) && !gateway.is_played_out() {
        client.poll(&mut robot, Duration::from_millis(10))?;
    }
    client.close(&mut robot)?;
    println!("positions: {:?}", robot.own_positions()?);
    Ok(())
}

#[test]
fn it_bids_once_and_cancels_after_the_break_whatever_the_gateway_guesses() -> Result<()> {
    for seed in 0..20 {
        let gateway = gateway().virtual_time().vary(seed).open()?;
        let mut robot = Robot::new();
        start(Client::builder().library(&gateway))?.run_to_end(&mut robot)?;
        assert_eq!(robot.own_positions()?, [(7, 12), (8, -3)]);
        assert_eq!(Vec::from_iter(gateway.sent().iter().map(cgate::Sent::name)), ["PlaceOrder", "CancelOrder"]);
        assert_eq!(gateway.sent_of::<PlaceOrder>()[0].price().to_string(), "101.3");
        assert_eq!(gateway.sent_of::<CancelOrder>()[0].order_id(), 103);
    }
    Ok(())
}
