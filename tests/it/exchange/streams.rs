//! Streams that open late, break, share a market, vary, or run on the real clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::desk::*;
use super::exchange;
use super::order_log::{Entry, History, bit};
use crate::support::{parse, read_project_file};

const LOGS: &str = "ORDLOG DEALS TRADE";

fn made_up(more: &str) -> cgate::Builder {
    exchange(&format!("end=10:00:08\n[made_up]\nseed=3\nactivity=15\n{more}"))
}

/// Takes from the book, and leaves an order on each side.
fn trade(desk: &mut Desk) {
    desk.place([of_type(IMMEDIATE_OR_CANCEL, order(1, BUY, 9, 110)), order(1, BUY, 40, 99), order(2, SELL, 40, 102)]);
}

fn contents(stream: &Stream) -> BTreeMap<&str, Vec<&BTreeMap<String, String>>> {
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for row in &stream.rows {
        tables.entry(row.table.as_str()).or_default().push(&row.fields);
    }
    tables
}

#[test]
fn a_log_that_opens_late_has_the_same_rows() {
    let play = |early, late| {
        let mut desk = Desk::open(made_up("[timetable]\n10:00:03=new_session"), early);
        trade(&mut desk);
        desk.wait_until(4000);
        trade(&mut desk);
        desk.wait_until(5500);
        desk.listen(late);
        desk.wait_until(9500);
        desk.seen
    };
    let (early, late) = (play(LOGS, "POS AGGR5"), play("POS AGGR5", LOGS));
    for name in LOGS.split(' ') {
        assert_eq!(contents(&late[name]), contents(&early[name]), "{name}");
        assert_eq!(late[name].onlines, [5500]);
        assert_eq!(
            Vec::from_iter(early[name].table("heartbeat").map(|row| row.arrival)),
            Vec::from_iter((1..10).map(|second| second * 1000 + 1))
        );
    }
    // Any other stream starts with the state of that time, and with the event of its session.
    assert_eq!(early["POS"].show("sys_events", "sess_id event_type"), ["2 1"]);
    let fields = "client_code xpos xopen_qty waprice net_volume_rur";
    assert_eq!(early["POS"].show_latest("position", fields), late["POS"].show_latest("position", fields));
    assert_eq!(early["AGGR5"].table("orders_aggr").filter(|row| !row.is_live).count(), 10);
}

#[test]
fn streams_resume_after_a_drop_and_the_market_has_gone_on() {
    let play = |timetable| {
        let mut desk = Desk::open(made_up(timetable), "ORDLOG DEALS TRADE AGGR5 POS");
        trade(&mut desk);
        desk.wait_until(9500);
        desk.seen
    };
    let whole = play("");
    for (timetable, back) in [("[timetable]\n10:00:02=drop", 2000), ("[timetable]\n10:00:02=drop 3s", 5000)] {
        for (name, stream) in play(timetable) {
            assert_eq!(contents(&stream), contents(&whole[name]), "{name}");
            assert!(
                stream.resets == 0 && matches!(stream.onlines[..], [0, again] if again >= back),
                "{name}: {:?}",
                stream.onlines
            );
            assert!(stream.rows.iter().all(|row| !(2001..back).contains(&row.arrival)), "{name}");
        }
    }
}

#[test]
fn a_command_whose_connection_breaks_is_still_executed() {
    let mut desk = Desk::open(exchange("cancel_on_disconnect=5\n[timetable]\n10:00:01=drop 10s"), "TRADE");
    desk.wait_until(999);
    assert!(desk.ask(order(1, BUY, 1, 99)) != "#1");
    desk.wait_until(2000);
    desk.catch_up();
    let rows = desk.seen["TRADE"].entries();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| (row.action, row.time))), [(1, 1001), (0, 6001)]);
}

#[test]
fn each_listener_gets_its_own_scheme_and_tables() {
    let old = read_project_file("tests/fixtures/exchange/old_trades.ini");
    let mut desk = Desk::open(exchange(""), "TRADE");
    desk.keep("old", desk.client.subscribe("FORTS_TRADE_REPL").scheme(&parse(&old)[0].to_scheme_string()));
    desk.keep("deals", desk.client.subscribe("FORTS_TRADE_REPL_MATCH1").tables(["user_deal"]));
    desk.place([order(1, BUY, 3, 99), order(2, SELL, 2, 99)]);
    let seen = desk.finish();
    let usual = seen["TRADE"].show("orders_log", "replRev public_order_id public_action public_amount_rest");
    assert_eq!((seen["old"].show("orders_log", "replRev id_ord action xamount_rest"), 4), (usual.clone(), usual.len()));
    assert_eq!(Vec::from_iter(seen["deals"].rows.iter().map(|row| row.show("xamount code_buy"))), ["2 A100001"]);

    let narrow = old.replace("field=id_ord,i8", "field=id_ord,i4");
    let mut desk = Desk::open(exchange("").file("FORTS_TRADE_REPL.ini", narrow), "");
    let _own = desk.client.subscribe("FORTS_TRADE_REPL").open().unwrap();
    desk.service.send(&order(1, BUY, 3, 99)).unwrap();
    let fault = desk.client.run_to_end(&mut desk.seen).unwrap_err().to_string();
    assert!(fault.contains("FORTS_TRADE_REPL") && fault.contains("id_ord"), "{fault}");
}

/// What each order has left after these rows.
fn remainders<'a>(rows: impl Iterator<Item = &'a Row>) -> BTreeMap<i64, i64> {
    let mut orders: BTreeMap<_, _> = rows.map(Entry::of).map(|row| (row.id, row.rest)).collect();
    orders.retain(|_, rest| *rest > 0);
    orders
}

#[test]
fn an_order_book_opens_on_either_snapshot() {
    for (log, snapshot) in [("ORDLOG", "ORDBOOK"), ("TRADE", "USERORDERBOOK")] {
        let mut desk = Desk::open(made_up(""), log);
        trade(&mut desk);
        // The second opening gets the first one's snapshot, and the third a newer one.
        let openings = [("first", 3000), ("second", 5000), ("third", 200_000)];
        for (name, time) in openings {
            desk.wait_until(time);
            desk.keep(name, desk.client.order_book(&format!("FORTS_{log}_REPL"), &format!("FORTS_{snapshot}_REPL")));
            desk.catch_up();
            desk.place([order(3, BUY, 1, 60)]);
        }
        desk.wait_until(201_000);
        let expected = remainders(desk.seen[log].table("orders_log"));
        for (name, _) in openings {
            let book = &desk.seen[name];
            assert!(book.table("orders").count() > 0);
            assert_eq!(remainders(book.table("orders").chain(book.table("orders_log"))), expected, "{log}, {name}");
        }
        assert_eq!(desk.seen["third"].entries().len(), 1, "{log}");
    }
}

#[test]
fn two_clients_share_one_market() {
    for builder in [exchange("").virtual_time(), exchange("")] {
        let mut seller = Desk::at(builder.open().unwrap(), "TRADE");
        let mut buyer = Desk::at(seller.gateway.clone(), "TRADE");
        seller.place([order(1, SELL, 3, 100)]);
        assert_eq!(buyer.ask(order(2, BUY, 2, 100)), "#2");
        assert_eq!(seller.ask(cancel(1)), "1");
        for desk in [&mut seller, &mut buyer] {
            let has_all = desk.client.poll_until(&mut desk.seen, PATIENCE, |seen| seen["TRADE"].entries().len() == 5);
            assert!(has_all.unwrap());
        }
        assert_eq!(seller.seen["TRADE"].entries(), buyer.seen["TRADE"].entries());
    }
}

#[test]
fn a_seed_varies_when_rows_and_replies_come_but_not_what_they_say() {
    let play = |seed: Option<u64>| {
        let mut history = History::new();
        for time in 100..106 {
            history.at(time).add(SELL, 1, time, bit::DAY);
        }
        let builder = history.exchange("").start_at(clock(0));
        let mut desk = Desk::open(seed.into_iter().fold(builder, cgate::Builder::vary), "ORDLOG TRADE");
        desk.wait_until(50);
        desk.place([order(1, BUY, 1, 60)]);
        let reply = desk.now();
        desk.wait_until(900);
        let arrival = |name| desk.seen[name].table("orders_log").next().unwrap().arrival;
        let transactions = BTreeSet::from_iter(desk.seen["ORDLOG"].table("orders_log").map(|row| row.transaction));
        (desk.seen["ORDLOG"].entries(), [reply, arrival("ORDLOG"), arrival("TRADE"), transactions.len() as i64])
    };
    let (rows, usual) = play(None);
    assert_eq!(usual, [53, 53, 53, 7]);
    let mut ways = BTreeSet::new();
    for seed in 0..24 {
        let (varied, timing @ [reply, log, own, transactions]) = play(Some(seed));
        assert_eq!(varied, rows);
        assert!(
            (53..=53 + 15).contains(&reply) && [log, own].iter().all(|time| (53..=53 + 30).contains(time)),
            "{timing:?}"
        );
        let seen = [
            (reply < own, "reply first"),
            (own < reply, "rows first"),
            (log < own, "log first"),
            (own < log, "own first"),
        ];
        ways.extend(seen.into_iter().chain([(transactions < 7, "merged")]).filter(|way| way.0).map(|way| way.1));
    }
    assert_eq!(ways.len(), 5, "{ways:?}");
    assert_eq!(play(Some(5)), play(Some(5)));
}

#[test]
fn the_real_clock_plays_the_same_history_at_any_speed() {
    let expected = Desk::open(made_up(""), "ORDLOG").finish()["ORDLOG"].entries();
    for (builder, least) in [(made_up(""), 0), (made_up("").speed(40.0), 190)] {
        let start = Instant::now();
        assert_eq!(Desk::at(builder.open().unwrap(), "ORDLOG").finish()["ORDLOG"].entries(), expected);
        assert!(start.elapsed() >= Duration::from_millis(least));
    }
}

#[test]
fn at_full_speed_a_program_acts_in_the_time_of_the_row_that_it_got() {
    let mut history = History::new();
    history.at(1000).add(SELL, 5, 100, bit::DAY);
    history.at(1010).cancel(11, bit::CANCELLED);
    history.at(60_000).add(SELL, 5, 120, bit::DAY);
    let gateway = history.exchange("").hold_until_online(["FORTS_ORDLOG_REPL", "FORTS_TRADE_REPL"]).open().unwrap();
    let mut desk = Desk::at(gateway, "");
    desk.keep("TRADE", desk.client.subscribe("FORTS_TRADE_REPL"));
    let service = desk.service.clone();
    let on_row = move |_: &mut Seen, row: &schemetool_client::AnyRow<'_>| match row.revision() {
        1 => Ok(service.send(&order(1, BUY, 2, 100))?),
        _ => Ok(()),
    };
    let _log = desk.client.subscribe("FORTS_ORDLOG_REPL").on_matching("orders_log", on_row).open().unwrap();
    let rows = desk.finish()["TRADE"].entries();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| (row.time, row.rest))), [(1003, 2), (1003, 0)]);
}

#[test]
fn a_run_ends_after_the_rows_of_a_command_that_asks_for_no_reply() {
    for builder in [exchange("").virtual_time(), exchange("").virtual_time().vary(1), exchange("")] {
        let mut desk = Desk::at(builder.open().unwrap(), "AGGR5");
        desk.service.send(&order(1, BUY, 3, 99)).unwrap();
        assert!(desk.finish()["AGGR5"].show("orders_aggr", "volume price").contains(&"3 99".into()));
        let sent = desk.now();
        desk.service.send(&cancel(9)).unwrap();
        desk.finish();
        assert!(desk.now() - sent < 600_000, "the clock has run away");
    }
}

#[test]
fn a_timer_that_always_has_a_command_under_way_stops_with_the_history() {
    for seed in [None, Some(1), Some(2)] {
        let mut history = History::new();
        history.at(0).add(SELL, 1, 101, bit::DAY);
        history.at(50).cancel(11, bit::CANCELLED);
        let mut desk = Desk::open(seed.into_iter().fold(history.exchange(""), cgate::Builder::vary), "TRADE");
        let (service, handle) = (desk.service.clone(), desk.client.handle());
        let _timer = desk.client.every(Duration::from_millis(1), move |_| {
            assert!(handle.now() < clock(200), "the run does not end");
            Ok(service.post(&order(1, BUY, 1, 99), |_, _| Ok(()))?)
        });
        let rows = desk.finish()["TRADE"].entries().len();
        assert!(rows >= 49 && rows == desk.gateway.sent().len(), "{rows}");
    }
}
