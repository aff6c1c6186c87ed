//! A market maker: it joins the best bid and the best ask, with one contract each.
//!
//! `market_maker` trades a made-up day. `market_maker DAY TICKER [OUT]` trades a folder of feeds, and records into OUT.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use schemetool_client::Client;
use schemetool_trader::{Books, Event, Position, Side, Trader};

/// The strategy's own state.
#[derive(Default)]
struct Maker {
    fills: u64,
}

/// The same function trades for real, with a client that has a router.
fn trade(client: Client<Maker>, ticker: &str) -> Result<(Maker, Position)> {
    let mut trader = Trader::builder(client).account("A100001").max_position(5).books(Books::Top5).open()?;
    let instrument = trader.instrument(ticker);
    trader.on_change(instrument, move |_, market| {
        for side in Side::BOTH {
            match market.book(instrument).without_own().best(side) {
                Some(best) => market.quote(instrument, side, best.price, 1)?,
                None => market.withdraw(instrument, side),
            }
        }
        Ok(())
    });
    trader.on_event(|maker, _, event| {
        match event {
            Event::Fill(_) => maker.fills += 1,
            Event::Refused { code, message, .. } => eprintln!("refused with the code {code}: {message}"),
            _ => {}
        }
        Ok(())
    });
    let mut maker = Maker::default();
    trader.run(&mut maker)?;
    let position = trader.market().position(instrument).context("the trader was never ready")?;
    Ok((maker, position))
}

fn backtest(mut exchange: cgate::Builder, ticker: &str, out: Option<&Path>) -> Result<(Maker, Position)> {
    if let Some(out) = out {
        exchange = exchange.record(out);
    }
    let gateway = exchange.virtual_time().open()?;
    trade(Client::builder().library(&gateway).open()?, ticker)
}

fn made_up_day() -> cgate::Builder {
    cgate::Gateway::builder().file("exchange.ini", include_str!("day/exchange.ini"))
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (exchange, ticker, out) = match &arguments[..] {
        [] => (made_up_day(), "SiH4", Some(PathBuf::from("target/market_maker"))),
        [day, ticker, out @ ..] if out.len() <= 1 => {
            (cgate::Gateway::builder().feeds(day), ticker.as_str(), out.first().map(PathBuf::from))
        }
        _ => bail!("usage: market_maker [DAY TICKER [OUT]]"),
    };
    let (maker, position) = backtest(exchange, ticker, out.as_deref())?;
    println!("{} fills, a position of {}, and {} roubles in fees", maker.fills, position.contracts, position.fees);
    if let Some(out) = out {
        let out = out.display();
        println!("For the report, run: schemetool report {out} -o {out}/report.html");
    }
    Ok(())
}

#[test]
fn it_trades_within_its_limit_whatever_the_gateway_guesses() -> Result<()> {
    let ten_past_ten = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_709_277_000);
    for seed in 0..3 {
        let (maker, position) = backtest(made_up_day().stop_at(ten_past_ten).vary(seed).strict(), "SiH4", None)?;
        assert!(maker.fills > 0 && position.contracts.abs() <= 5, "{} fills, {position:?}", maker.fills);
    }
    Ok(())
}
