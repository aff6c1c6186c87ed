use schemetool_client::Client;
use schemetool_trader::{ErrorKind, Rejection, Side, Trader};

use crate::desk::{Desk, builder};
use crate::orders::with_order;
use crate::script::*;

#[test]
fn an_order_that_breaks_a_limit_is_not_sent() {
    let mut script = Script::new();
    script.row(REFDATA, EARLIER, &format!("{CONTENTS} min_step=2")).position(EARLIER, 12, 12);
    script.row(REFDATA, 1000, &format!("{CONTENTS} min_step=2 state=2"));
    let mut desk = Desk::with(&script, |builder| builder.max_order(5).price_band(3));
    assert_eq!(desk.buy(100, 98, 6), Err(Rejection::Size(6)));
    assert_eq!(desk.buy(200, 98, 0), Err(Rejection::Size(0)));
    assert_eq!(desk.buy(300, 99, 1), Err(Rejection::OffTheStep(99.into())));
    assert_eq!(desk.buy(400, 48, 1), Err(Rejection::BeyondLimits(48.into())));
    assert_eq!(desk.buy(500, 94, 1), Err(Rejection::OutsideBand(94.into())));
    desk.buy(600, 96, 5).unwrap();
    assert_eq!(desk.buy(700, 96, 4), Err(Rejection::Position(3)));
    assert_eq!(desk.buy(1100, 96, 1), Err(Rejection::NotTrading));
    assert_eq!(desk.sent(), ["buy 5@96 ext 1"]);
}

#[test]
fn a_quote_that_breaks_a_limit_is_withdrawn() {
    let mut desk = Desk::open(&with_order(QUOTE));
    desk.bid(100, 99, 5);
    assert!(desk.act(200, |market, si| market.quote(si, Side::Buy, 151.into(), 5)).is_err());
    assert_eq!(desk.sent()[1..], ["cancel 13"]);
}

#[test]
fn no_second_has_more_commands_than_the_rate_limit() {
    let mut desk = Desk::with(&Script::new(), |builder| builder.rate_limit(2));
    for time in [2100, 2200, 2300] {
        desk.buy(time, 99, 1).unwrap();
    }
    assert_eq!((desk.at(3000).sent().len(), desk.at(3200).sent().len()), (2, 3));
}

#[test]
fn a_trader_needs_a_position_limit() {
    let client = Client::<()>::builder().library(&Script::new().gateway()).open().unwrap();
    let error = Trader::builder(client).account("A100001").open().unwrap_err();
    assert!(error.kind() == ErrorKind::Settings && error.to_string().contains("max_position"), "{error}");
}

#[test]
fn an_unknown_ticker_is_named_with_those_that_exist() {
    let mut trader = builder(&Script::new().gateway()).open().unwrap();
    trader.instrument("SiH5");
    assert_eq!(trader.run(&mut ()).unwrap_err().to_string(), "the exchange has no instrument `SiH5`; it has SiH4");
}

#[test]
fn a_missing_field_is_named() {
    for (name, field) in [(TRADE, "ext_id"), (TRADE, "fee_sell"), (POS, "xopen_qty"), (SERVICE, "regime")] {
        let mut script = Script::new();
        let scheme = script.schemes.get_mut(name).unwrap();
        *scheme = scheme.replace(&format!("={field},"), "=other,");
        let mut desk = Desk::open(&script);
        let error = desk.trader.run(&mut desk.seen).unwrap_err();
        let text = error.to_string();
        assert!(error.kind() == ErrorKind::Scheme && text.contains(name) && text.contains(field), "{error}");
    }
}
