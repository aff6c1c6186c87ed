//! A history of price levels and deals, where the queue is a cautious estimate.

use super::desk::*;
use super::order_log::LevelTables;
use crate::support::Work;

/// The user bids for 5 at ten. Gives the time and the amount of each fill.
fn fills(tables: &LevelTables, price: i64) -> Vec<(i64, i64)> {
    let mut desk = Desk::open(tables.exchange(""), "TRADE");
    desk.place([order(1, BUY, 5, price)]);
    desk.finish()["TRADE"].entries()[1..].iter().map(|row| (row.time, row.amount)).collect()
}

fn bid(volume: i64) -> [(i64, i32, i64, i64); 2] {
    [(7, BUY, 99, volume), (7, SELL, 101, 10)]
}

#[test]
fn with_no_order_the_deals_and_the_levels_are_those_of_history() {
    let mut tables = LevelTables::new(&bid(10));
    tables.deal(100, 7, SELL, 4, 99).show(100, &bid(6)).deal(200, 7, BUY, 3, 100).show(300, &bid(8));
    let mut desk = Desk::open(tables.exchange(""), "DEALS AGGR20");
    let seen = desk.finish();
    assert_eq!(seen["DEALS"].show("deal", "id_deal xamount price"), ["501 4 99", "502 3 100"]);
    let mut levels = seen["AGGR20"].show_latest("orders_aggr", "volume price");
    levels.retain(|level| !level.starts_with('0'));
    levels.sort();
    assert_eq!(levels, ["10 101", "8 99"]);
}

#[test]
fn only_a_deal_shortens_the_queue_ahead() {
    // 20 join behind the user and leave again, so all 10 are still ahead.
    let mut tables = LevelTables::new(&bid(10));
    tables.show(100, &bid(30)).show(200, &bid(10)).deal(300, 7, SELL, 9, 99).show(300, &bid(1));
    tables.show(400, &bid(21)).deal(500, 7, SELL, 3, 99).show(500, &bid(18));
    assert_eq!(fills(&tables, 99), [(500, 2)]);
}

#[test]
fn no_more_is_ahead_than_the_level_shows() {
    let mut tables = LevelTables::new(&bid(10));
    tables.show(100, &bid(2)).show(200, &bid(12)).deal(300, 7, SELL, 3, 99).show(300, &bid(9));
    assert_eq!(fills(&tables, 99), [(300, 1)]);
}

#[test]
fn a_deal_at_a_worse_price_meets_the_order_first() {
    let mut tables = LevelTables::new(&bid(10));
    tables.deal(100, 7, SELL, 3, 99).show(100, &bid(7)).deal(200, 7, BUY, 4, 101);
    assert_eq!(fills(&tables, 100), [(100, 3)]);
}

#[test]
fn a_level_that_comes_into_view_stands_ahead() {
    let below = |best: i64| Vec::from_iter((best - 4..=best).map(|price| (7, BUY, price, 10)));
    let mut tables = LevelTables::new(&below(99));
    tables.show(100, &below(94)).deal(200, 7, SELL, 10, 94).show(200, &below(93)).deal(300, 7, SELL, 2, 93);
    assert_eq!(fills(&tables, 94), [(300, 2)]);
}

#[test]
fn a_level_that_is_shown_again_is_not_taken_again() {
    let mut tables = LevelTables::new(&[(7, SELL, 101, 3)]);
    tables.show(100, &[(7, SELL, 101, 3), (7, SELL, 102, 1)]).show(200, &[(7, SELL, 101, 4)]);
    assert_eq!(fills(&tables, 101), [(2, 3), (200, 1)]);
}

#[test]
fn an_estimate_and_a_made_up_market_say_what_they_are() {
    let work = Work::new();
    work.write("levels/exchange.ini", super::ONE_INSTRUMENT);
    for (name, table) in LevelTables::new(&bid(10)).files() {
        work.write(&format!("levels/{name}"), table);
    }
    work.write("random/exchange.ini", format!("{}[made_up]\n", super::ONE_INSTRUMENT));
    for (folder, words) in [("levels", "is an estimate"), ("random", "is made up")] {
        let ran = work.run(&format!("schemetool watch --feeds {folder} --stream FORTS_REFDATA_REPL --snapshot"));
        assert_eq!((ran.status, ran.stderr.matches(words).count()), (0, 1), "{}", ran.stderr);
    }
}
