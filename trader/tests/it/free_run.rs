//! `run` lets the gateway move the clock in one call. A program that polls must see the same day.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cgate::Gateway;
use schemetool_trader::{Books, Side, Trader};

use crate::desk::{builder, sent, show};

const DAY: &str = include_str!("../../../examples/day/exchange.ini");

type Log = Vec<(SystemTime, String)>;

fn at_minute(minute: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(1_709_276_400 + 60 * minute)
}

/// What the strategy saw and when, and the commands.
fn day(seed: u64, books: Books, drive: fn(&mut Trader<Log>, &mut Log)) -> (Log, Vec<String>) {
    let exchange = Gateway::builder().file("exchange.ini", DAY);
    let gateway = exchange.stop_at(at_minute(3)).vary(seed).virtual_time().open().unwrap();
    let mut trader = builder::<Log>(&gateway).books(books).open().unwrap();
    let si = trader.instrument("SiH4");
    trader.on_change(si, move |log, market| {
        log.push((market.now(), show(market.book(si))));
        for side in Side::BOTH {
            match market.book(si).without_own().best(side).filter(|_| market.now() < at_minute(2)) {
                Some(best) => market.quote(si, side, best.price, 1)?,
                None => market.withdraw(si, side),
            }
        }
        Ok(())
    });
    trader.on_event(|log, market, event| {
        log.push((market.now(), format!("{event:?}")));
        Ok(())
    });
    trader.every(Duration::from_millis(700), |log, market| {
        log.push((market.now(), "timer".into()));
        Ok(())
    });
    let mut log = Log::new();
    drive(&mut trader, &mut log);
    log.retain(|(time, _)| *time < at_minute(2));
    (log, sent(&gateway))
}

#[test]
fn a_run_sees_what_polling_sees() {
    for (seed, books) in [Books::Top5, Books::Top20, Books::OrderLog, Books::Top5].into_iter().enumerate() {
        let run = day(seed as u64, books, |trader, log| _ = trader.run(log).unwrap());
        let polled = day(seed as u64, books, |trader, log| {
            while trader.client().now() < at_minute(3) {
                trader.poll(log, Duration::from_secs(1)).unwrap();
            }
        });
        assert!(run.0.iter().any(|(_, seen)| seen.starts_with("Fill")), "seed {seed}");
        for (run, polled) in run.0.iter().zip(&polled.0) {
            assert_eq!(run, polled, "seed {seed}");
        }
        assert_eq!((run.0.len(), run.1), (polled.0.len(), polled.1), "seed {seed}");
    }
}

/// The exchange writes a heartbeat at the very time at which the trader's timer ends a free run.
#[test]
fn what_is_published_at_a_timers_time_comes_after_its_latency() {
    let settings = DAY.replace("[exchange]", "[exchange]\nfeed_latency=1");
    let gateway =
        Gateway::builder().file("exchange.ini", settings).stop_at(at_minute(1)).virtual_time().open().unwrap();
    let mut trader = builder::<Vec<SystemTime>>(&gateway).open().unwrap();
    trader.instrument("SiH4");
    let client = trader.client();
    let deals = trader.client().subscribe("FORTS_DEALS_REPL").on_matching("heartbeat", move |arrivals, _| {
        arrivals.push(client.now());
        Ok(())
    });
    let _deals = deals.open().unwrap();
    let mut arrivals = Vec::new();
    trader.run(&mut arrivals).unwrap();
    assert_eq!(arrivals, Vec::from_iter((1..60).map(|second| at_minute(0) + Duration::from_millis(1000 * second + 1))));
}
