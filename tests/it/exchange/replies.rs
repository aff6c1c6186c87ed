//! When replies come, what a table of replies forces, and commands in other schemes.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::commands::SCHEME_STRING;
use super::desk::*;
use super::exchange;
use crate::support::read_project_file;

mod old {
    schemetool_macros::scheme!("tests/fixtures/exchange/old_commands.ini");
}

answer!(old::FutAddOrderReply, FortsMsg101, order_id);
answer!(old::OptAddOrderReply, FortsMsg101, order_id);
answer!(old::FutDelOrderReply, FortsMsg102, amount);
answer!(old::FutDelUserOrdersReply, FortsMsg103, num_orders);
answer!(old::FutMoveOrderReply, FortsMsg105, order_id1, order_id2);

#[test]
fn latencies_are_exact() {
    for (keys, to_matcher, back) in
        [("", 1, 1), ("order_latency=7\nfeed_latency=30", 7, 30), ("order_latency=0\nfeed_latency=0", 0, 0)]
    {
        let settings =
            format!("[exchange]\ndate=2024-03-01\n{keys}\n[instrument:SiH4]\nisin_id=7\nmin_step=1\nstep_price=1\n");
        let mut desk = Desk::open(cgate::Gateway::builder().file("exchange.ini", settings).strict(), "TRADE AGGR5");
        desk.wait_until(250);
        desk.place([order(1, BUY, 1, 99)]);
        let arrival = 250 + to_matcher + back;
        assert_eq!(desk.now(), arrival);
        let seen = desk.finish();
        assert_eq!(seen["TRADE"].entries()[0].time, 250 + to_matcher);
        assert_eq!(["TRADE", "AGGR5"].map(|name| seen[name].rows.last().unwrap().arrival), [arrival; 2]);
    }
}

#[test]
fn a_table_of_replies_takes_commands_away_from_the_market() {
    let table = "REQUEST,TOPIC,code,[delay]\nAddOrder,[reply lost]\nAddOrder,FORTS_MSG179,332\nAddOrder,[timeout]\n\
        AddOrder,[market],,40\nAddOrder,[market],,600\nAddOrder,[market]\n";
    let mut desk = Desk::open(exchange("").file("FORTS_SRV.tsv", table.replace(',', "\t")), "TRADE");
    let service = desk.client.publisher("FORTS_SRV").scheme(SCHEME_STRING).category("FORTS_MSG");
    desk.service = service.timeout(Duration::from_millis(500)).open().unwrap();
    let mut replies = Vec::new();
    for price in 91..98 {
        let start = desk.now();
        replies.push(format!("{} after {}", desk.ask(order(1, BUY, 1, price)), desk.now() - start));
    }
    assert_eq!(
        replies.join(", "),
        "timeout after 500, code 332 after 3, timeout after 500, #2 after 43, timeout after 500, #4 after 3, #5 after 3"
    );
    assert_eq!(desk.ask(cancel(1)), "1");
    let rows = desk.finish()["TRADE"].table("orders_log").map(|row| (row.number("price"), row.arrival));
    assert_eq!(Vec::from_iter(rows), [(91, 3), (94, 1006), (95, 1049), (96, 1549), (97, 1552), (91, 1555)]);
}

#[test]
fn flood_control_refuses_commands_above_the_rate() {
    let mut desk = Desk::open(exchange("rate=3\n"), "TRADE");
    let replies = Rc::new(RefCell::new(Vec::new()));
    for price in 91..96 {
        let replies = Rc::clone(&replies);
        let on_outcome = move |_: &mut Seen, outcome| {
            replies.borrow_mut().push((price, describe(outcome)));
            Ok(())
        };
        desk.service.post(&order(1, BUY, 1, price), on_outcome).unwrap();
    }
    desk.wait_until(1100);
    replies.borrow_mut().sort();
    assert_eq!(
        Vec::from_iter(replies.take().into_iter().map(|(_, reply)| reply)),
        ["#1", "#2", "#3", "flood 1s", "flood 1s"]
    );
    assert_eq!(desk.ask(order(1, BUY, 1, 99)), "#4");
    assert_eq!(desk.finish()["TRADE"].show("orders_log", "price"), ["91", "92", "93", "99"]);
}

#[test]
fn a_program_of_2020_trades_under_its_own_names() {
    let feeds =
        exchange("").file("FORTS_FUTTRADE_REPL.ini", read_project_file("tests/fixtures/exchange/old_trades.ini"));
    let mut desk = Desk::open(feeds, "FUTTRADE FUTAGGR5 FUTCOMMON FUTINFO FUTORDERBOOK");
    desk.service = desk.client.publisher("FORTS_SRV").scheme(old::SCHEME_STRING).category("FORTS_MSG").open().unwrap();
    let add = |client, dir, amount, price: i32| {
        let order = old::FutAddOrder { isin: text("SiH4"), r#type: 1, dir, amount, ..Default::default() };
        old::FutAddOrder { client_code: text(client), price: text(price), ..order }
    };
    let replies = [
        desk.ask(add("001", SELL, 5, 101)),
        desk.ask(old::FutMoveOrder {
            regime: 1,
            order_id1: OWN + 1,
            amount1: 4,
            price1: text(100),
            ..Default::default()
        }),
        desk.ask(add("002", BUY, 1, 100)),
        desk.ask(old::FutDelOrder { order_id: OWN + 2 }),
        desk.ask(add("002", BUY, 1, 99)),
        desk.ask(old::FutDelUserOrders { buy_sell: 3, code: text("002"), ..Default::default() }),
        desk.ask(old::FutAddOrder { isin: text("SiM4"), ..add("001", BUY, 1, 99) }),
        desk.ask(old::FutAddOrder { broker_to: text("B200"), ..add("001", BUY, 1, 99) }),
        desk.ask(old::OptAddOrder::default()),
    ];
    assert_eq!(replies, ["#1", "#2 0", "#3", "3", "#4", "1", "code 4098", "code 35", "system error 10001"]);
    let seen = desk.finish();
    assert_eq!(
        seen["FUTTRADE"].show("orders_log", "id_ord action xamount xamount_rest").join(", "),
        "#1 1 5 5, #1 0 5 0, #2 1 4 4, #3 1 1 1, #3 2 1 0, #2 2 1 3, #2 0 3 0, #4 1 1 1, #4 0 1 0"
    );
    assert_eq!(
        seen["FUTTRADE"].show("user_deal", "id_ord_buy id_ord_sell xamount price code_sell xpos"),
        ["#3 #2 1 100 A100001 NULL"]
    );
    assert_eq!(seen["FUTTRADE"].table("multileg_deal").count(), 0);
    assert_eq!(seen["FUTCOMMON"].show_latest("common", "price deal_count"), ["100 1"]);
    let fields = "isin_id isin min_step step_price settlement_price limit_up limit_down";
    assert_eq!(seen["FUTINFO"].show_latest("fut_sess_contents", fields), ["7 SiH4 1 1 100 50 50"]);
    assert_eq!(seen["FUTAGGR5"].show_latest("orders_aggr", "volume"), ["0"; 10]);
}
