//! Each command in an empty market, and the rows that follow it.

use super::commands::{AddOrder, CodHeartbeat, DelOrder, DelUserOrders, MoveOrder};
use super::desk::*;
use super::{SECOND_INSTRUMENT, exchange};

const NOTHING: [&str; 0] = [];

fn with_orders(orders: &[AddOrder]) -> Desk {
    let mut desk = Desk::open(exchange(SECOND_INSTRUMENT), "ORDLOG TRADE DEALS POS");
    desk.place(orders.iter().copied());
    desk.news();
    desk
}

#[test]
fn an_immediate_order_walks_the_book_and_loses_the_rest() {
    let mut desk = with_orders(&[order(2, SELL, 2, 100), order(2, SELL, 5, 101)]);
    assert_eq!(desk.ask(of_type(IMMEDIATE_OR_CANCEL, order(1, BUY, 10, 102))), "#3");
    assert_eq!(
        desk.news(),
        [
            "#3 add buy 102 10 10 0x2",
            "#3 fill buy 102 2 8 1@100 0x2 taker",
            "#1 fill sell 100 2 0 1@100 0x1 maker",
            "#3 fill buy 102 5 3 2@101 0x2 taker",
            "#2 fill sell 101 5 0 2@101 0x1 maker",
            "#3 cancel buy 102 3 0 0x1002",
        ]
    );
    let step: Vec<_> = desk.seen["TRADE"].rows.iter().filter(|row| row.arrival == 10).collect();
    let tables = Vec::from_iter(step.iter().map(|row| row.table.as_str()));
    assert_eq!(tables, [&["orders_log"; 6][..], &["user_deal"; 2]].concat());
    assert!(
        step.iter().all(|row| (row.transaction, row.show("moment")) == (step[0].transaction, step[0].show("moment")))
    );
    desk.place([of_type(IMMEDIATE_OR_CANCEL, order(1, BUY, 1, 102))]);
    assert_eq!(desk.news(), ["#4 add buy 102 1 1 0x2", "#4 cancel buy 102 1 0 0x1002"]);
}

#[test]
fn the_best_price_trades_first_and_then_the_oldest_order() {
    let mut desk = with_orders(&[order(1, BUY, 2, 99), order(1, BUY, 2, 100), order(3, BUY, 2, 100)]);
    desk.place([order(2, SELL, 7, 99)]);
    assert_eq!(desk.news().last().unwrap(), "#1 fill buy 99 2 0 3@99 0x1001 maker");
    assert_eq!(desk.seen["DEALS"].deals(), ["#2 #4 2 100", "#3 #4 2 100", "#1 #4 2 99"]);
    assert_eq!(desk.ask(DelOrder { client_code: text("002"), ..cancel(4) }), "1");
    assert_eq!(desk.news(), ["#4 cancel sell 99 1 0 0x201001"]);
}

#[test]
fn fill_or_kill_trades_whole_or_leaves_no_row() {
    let mut desk = with_orders(&[order(2, SELL, 2, 100), order(2, SELL, 5, 101)]);
    assert_eq!(desk.ask(of_type(FILL_OR_KILL, order(1, BUY, 3, 100))), "code 4103");
    assert_eq!(desk.ask(of_type(FILL_OR_KILL, order(1, BUY, 8, 150))), "code 4103");
    assert_eq!(desk.news(), NOTHING);
    desk.place([of_type(FILL_OR_KILL, order(1, BUY, 2, 100))]);
    assert_eq!(
        desk.news(),
        [
            "#3 add buy 100 2 2 0x80002",
            "#3 fill buy 100 2 0 1@100 0x80002 taker",
            "#1 fill sell 100 2 0 1@100 0x1001 maker"
        ]
    );
}

#[test]
fn book_or_cancel_never_takes() {
    let mut desk = with_orders(&[order(2, SELL, 2, 100)]);
    assert_eq!(desk.ask(of_type(BOOK_OR_CANCEL, order(1, BUY, 1, 100))), "code 82");
    desk.place([of_type(BOOK_OR_CANCEL, order(1, BUY, 1, 99)), order(1, BUY, 1, 90)]);
    assert_eq!(desk.ask(moving(0, &[(2, 0, 100)])), "code 82");
    assert_eq!(desk.news(), ["#2 add buy 99 1 1 0x1000000000001000", "#3 add buy 90 1 1 0x1001"]);
    assert_eq!(desk.ask(moving(0, &[(2, 0, 100), (3, 0, 91)])), "0 #4");
    assert_eq!(desk.news(), ["#3 cancel buy 90 1 0 0x100001", "#4 add buy 91 1 1 0x101001"]);
    assert_eq!(desk.ask(cancel(2)), "1");
}

#[test]
fn an_account_never_trades_with_itself() {
    let mut desk = with_orders(&[order(2, SELL, 2, 100), order(1, SELL, 5, 101)]);
    for kind in [1, FILL_OR_KILL] {
        assert_eq!(desk.ask(of_type(kind, order(1, BUY, 3, 101))), "code 31");
    }
    assert_eq!(desk.news(), NOTHING);
    desk.place([of_type(IMMEDIATE_OR_CANCEL, order(1, BUY, 3, 101))]);
    assert_eq!(
        desk.news(),
        [
            "#3 add buy 101 3 3 0x2",
            "#3 fill buy 101 2 1 1@100 0x2 taker",
            "#1 fill sell 100 2 0 1@100 0x1 maker",
            "#3 cancel buy 101 1 0 0x20001002",
        ]
    );
    // One that is filled before it reaches its owner's order, and one of the same client's code at another broker.
    desk.place([
        order(2, SELL, 2, 100),
        order(1, BUY, 2, 101),
        AddOrder { broker_code: text("B200"), ..order(1, BUY, 1, 101) },
    ]);
    desk.news();
    assert_eq!(desk.seen["TRADE"].show("user_deal", "code_buy code_sell")[1..], ["A100001 A100002", "B200001 A100001"]);
}

#[test]
fn a_move_is_a_cancel_and_an_add_at_the_back_of_the_queue() {
    let first = AddOrder { ext_id: 5, comment: text("mine"), date_exp: text("20240305"), ..order(1, BUY, 2, 99) };
    let mut desk = with_orders(&[first, order(3, BUY, 1, 99), order(2, SELL, 1, 101)]);
    assert_eq!(desk.ask(MoveOrder { ext_id1: 6, ..moving(0, &[(1, 0, 99)]) }), "#4 0");
    assert_eq!(desk.news(), ["#1 cancel buy 99 2 0 0x100001", "#4 add buy 99 2 2 0x101001"]);
    let own = desk.seen["TRADE"].show("orders_log", "private_order_id client_code ext_id comment date_exp");
    assert!(
        own[3].starts_with("#1 A100001 5 mine 2024-03-05") && own[4].starts_with("#4 A100001 6 mine 2024-03-05"),
        "{own:?}"
    );
    desk.place([order(2, SELL, 1, 99)]);
    assert_eq!(desk.news()[2], "#2 fill buy 99 1 0 1@99 0x1001 maker");
    assert_eq!(desk.ask(moving(0, &[(4, 0, 102)])), "#6 0");
    assert_eq!(
        desk.news(),
        [
            "#4 cancel buy 99 2 0 0x100001",
            "#6 add buy 102 2 2 0x100001",
            "#6 fill buy 102 1 1 2@101 0x1 taker",
            "#3 fill sell 101 1 0 2@101 0x1001 maker",
        ]
    );
}

#[test]
fn each_regime_gives_its_size() {
    // The order had 10, of which 4 have traded.
    let cases = [(0, 99, 6), (0, 0, 6), (1, 3, 3), (1, 20, 20), (2, 6, 6), (2, 10, 0), (3, 9, 5), (3, 4, 0), (3, 3, 0)];
    for (regime, sent, size) in cases {
        let mut desk = with_orders(&[order(1, BUY, 10, 99), order(2, SELL, 4, 99)]);
        let outcome = (desk.ask(moving(regime, &[(1, sent, 98)])), desk.news().join(", "));
        let expected = match size {
            0 => ("0 0".into(), "#1 cancel buy 99 6 0 0x101001".into()),
            _ => ("#3 0".into(), format!("#1 cancel buy 99 6 0 0x100001, #3 add buy 98 {size} {size} 0x101001")),
        };
        assert_eq!(outcome, expected, "regime {regime} with {sent}");
    }
}

#[test]
fn a_pair_moves_or_fails_as_a_whole() {
    let mut desk = with_orders(&[order(1, BUY, 1, 99), order(1, SELL, 2, 101)]);
    for (second, code) in [((9, 2, 105), 50), ((2, 2, 151), 32), ((2, 0, 105), 53), ((2, 2, 102), 31), ((1, 2, 98), 35)]
    {
        assert_eq!(desk.ask(moving(1, &[(1, 1, 102), second])), format!("code {code}"));
    }
    assert_eq!(desk.ask(moving(0, &[(1, 0, 101)])), "code 31");
    assert_eq!(desk.news(), NOTHING);
    // The new bid passes the old offer.
    assert_eq!(desk.ask(moving(0, &[(1, 0, 102), (2, 0, 104)])), "#3 #4");
    assert_eq!(
        desk.news(),
        [
            "#1 cancel buy 99 1 0 0x100001",
            "#3 add buy 102 1 1 0x100001",
            "#2 cancel sell 101 2 0 0x100001",
            "#4 add sell 104 2 2 0x101001",
        ]
    );
    assert_eq!(desk.ask(moving(2, &[(3, 1, 100), (4, 7, 105)])), "0 0");
    assert_eq!(desk.news(), ["#3 cancel buy 102 1 0 0x100001", "#4 cancel sell 104 2 0 0x101001"]);
}

#[test]
fn an_order_of_a_pair_that_would_trade_with_its_account_stays() {
    let orders = [order(1, BUY, 2, 90), order(1, BUY, 2, 91), order(1, SELL, 5, 101), order(2, SELL, 3, 100)];
    let mut desk = with_orders(&orders[..3]);
    assert_eq!(desk.ask(moving(0, &[(1, 0, 101), (2, 0, 92)])), "0 #4");
    assert_eq!(desk.ask(cancel(1)), "2");

    // Either alone is filled by the stranger. The second finds too little, after the first.
    let mut desk = with_orders(&orders);
    assert_eq!(desk.ask(moving(0, &[(1, 0, 101), (2, 0, 101)])), "#5 0");
    assert_eq!(desk.ask(cancel(2)), "2");
}

#[test]
fn a_mass_cancel_has_a_row_for_each_order() {
    let mut desk = with_orders(&[order(1, BUY, 1, 99), order(2, BUY, 1, 99), order(1, SELL, 2, 101)]);
    assert_eq!([desk.ask(cancel_all()), desk.ask(cancel_all())], ["2", "0"]);
    assert_eq!(desk.news(), ["#1 cancel buy 99 1 0 0x400001", "#3 cancel sell 101 2 0 0x401001"]);
}

#[test]
fn a_mass_cancel_obeys_each_filter() {
    let orders = [
        order(1, BUY, 1, 99),
        AddOrder { ext_id: 5, ..order(1, SELL, 1, 101) },
        AddOrder { isin_id: 8, ..order(1, BUY, 1, 99) },
        AddOrder { ext_id: 5, ..order(2, BUY, 1, 99) },
        AddOrder { broker_code: text("B200"), ..order(1, BUY, 1, 99) },
    ];
    let all = cancel_all();
    let overridden = DelUserOrders { buy_sell: 1, non_system: 1, isin_id: 8, base_contract_code: text("RIH4"), ..all };
    for (filter, expected) in [
        (all, "#1 #2 #3"),
        (DelUserOrders { buy_sell: 1, ..all }, "#1 #3"),
        (DelUserOrders { buy_sell: 2, ..all }, "#2"),
        (DelUserOrders { non_system: 1, ..all }, ""),
        (DelUserOrders { non_system: 2, instrument_mask: 7, ..all }, "#1 #2 #3"),
        (DelUserOrders { instrument_mask: 6, ..all }, ""),
        (DelUserOrders { code: text(""), ..all }, "#1 #2 #3 #4"),
        (DelUserOrders { code: text("%%%"), ext_id: 5, ..all }, "#2 #4"),
        (DelUserOrders { broker_code: text("B200"), ..all }, "#5"),
        (DelUserOrders { base_contract_code: text("RIH4"), ..all }, "#3"),
        (DelUserOrders { base_contract_code: text("%"), isin_id: 7, ..all }, "#1 #2"),
        (DelUserOrders { ext_id: 5, ..overridden }, "#2"),
    ] {
        let mut desk = with_orders(&orders);
        assert_eq!(desk.ask(filter), expected.matches('#').count().to_string(), "{filter:?}");
        assert_eq!(Vec::from_iter(desk.news().iter().map(|row| &row[..2])).join(" "), expected, "{filter:?}");
    }
}

#[test]
fn a_refused_command_has_its_code_and_changes_nothing() {
    let good = order(1, BUY, 1, 99);
    let mut desk = with_orders(&[good]);
    let mut cases = vec![
        (AddOrder { isin_id: 9, ..good }, 4098),
        (AddOrder { client_code: text("1"), ..good }, 34),
        (AddOrder { broker_code: text("A-00"), ..good }, 34),
    ];
    cases.extend(
        [("49", 32), ("151", 32), ("-99", 32), ("99.5", 39), ("99.0000001", 39)]
            .map(|(price, code)| (order(1, BUY, 1, price), code)),
    );
    cases.extend(["abc", "", "99,5", "1e2"].map(|price| (order(1, BUY, 1, price), 35)));
    cases.extend([0, -5].map(|amount| (AddOrder { amount, ..good }, 53)));
    cases.extend([0, 3].map(|dir| (AddOrder { dir, ..good }, 35)));
    cases.extend([0, 5].map(|kind| (of_type(kind, good), 35)));
    cases.extend(
        ["20240229", "20250401", "20240431", "soon"].map(|date| (AddOrder { date_exp: text(date), ..good }, 35)),
    );
    for (order, code) in cases {
        assert_eq!(desk.ask(order), format!("code {code}"), "{order:?}");
    }
    for other in [cancel(2), DelOrder { client_code: text("002"), ..cancel(1) }, DelOrder { isin_id: 8, ..cancel(1) }] {
        assert_eq!(desk.ask(other), "code 14");
    }
    assert_eq!(desk.ask(moving(0, &[(2, 1, 99)])), "code 50");
    assert_eq!(desk.ask(moving(4, &[(1, 1, 99)])), "code 35");
    assert_eq!(desk.ask(MoveOrder { price1: text("98.5"), ..moving(0, &[(1, 1, 99)]) }), "code 39");
    assert_eq!(desk.ask(DelUserOrders { buy_sell: 0, ext_id: 5, ..cancel_all() }), "code 35");
    assert_eq!(desk.ask(DelUserOrders { isin_id: 9, ..cancel_all() }), "code 4098");
    assert_eq!(desk.news(), NOTHING);
    // The limits themselves are allowed. Without limits, so is any price.
    desk.place([order(1, BUY, 1, "50.000"), order(1, SELL, 1, 150), AddOrder { isin_id: 8, ..order(1, BUY, 1, -7) }]);
    assert_eq!([desk.ask(cancel(1)), desk.ask(cancel(1))], ["1", "code 14"]);
}

#[test]
fn the_state_of_trading_decides_what_is_allowed() {
    // The replies to an add, a move, a cancel, and an add in the other instrument. Then the states that are published.
    for (state, replies, states) in [
        ("suspended", "code 4, code 4, 1, code 4", "2: 2 2"),
        ("suspended SiH4", "code 4, code 4, 1, #2", "1: 5 1"),
        ("scheduled", "code 3, code 3, 1, code 3", "0: 0 0"),
        ("ended", "code 3, code 3, code 3, code 3", "4: 4 4"),
    ] {
        let more =
            format!("{SECOND_INSTRUMENT}[timetable]\n10:00:01={state}\n10:00:02=running\n10:00:02=running SiH4\n");
        let mut desk = Desk::open(exchange(&more), "REFDATA SESSIONSTATE INSTRUMENTSTATE");
        let bid = order(1, BUY, 1, 99);
        desk.place([bid]);
        desk.wait_until(1500);
        let got = [
            desk.ask(bid),
            desk.ask(moving(0, &[(1, 0, 98)])),
            desk.ask(cancel(1)),
            desk.ask(AddOrder { isin_id: 8, ..bid }),
        ];
        assert_eq!(got.join(", "), replies, "{state}");
        let latest = |stream, table, field| desk.seen[stream].show_latest(table, field).join(" ");
        let reference = [latest("REFDATA", "session", "state"), latest("REFDATA", "fut_sess_contents", "state")];
        let own_streams = [
            latest("SESSIONSTATE", "session_state", "public_state"),
            latest("INSTRUMENTSTATE", "instrument_state", "public_state"),
        ];
        assert_eq!([reference.join(": "), own_streams.join(": ")], [states; 2], "{state}");
        desk.wait_until(2000);
        desk.place([bid]);
    }
}

#[test]
fn only_an_order_with_a_date_outlives_its_session() {
    let timetable = "[timetable]\n10:00:01=new_session\n2024-03-02T00:00:01=new_session\n";
    let mut desk = Desk::open(exchange(timetable), "TRADE POS REFDATA");
    let until = |date, price| AddOrder { date_exp: text(date), ..order(1, BUY, 5, price) };
    desk.place([order(1, BUY, 1, 90), until("20240301", 91), until("20240304", 92), order(2, SELL, 2, 92)]);
    desk.wait_until(1500);
    assert_eq!([desk.ask(cancel(1)), desk.ask(cancel(3))], ["code 14"; 2]);
    let seen = desk.finish();
    let live = seen["TRADE"].rows.iter().filter(|row| row.table != "heartbeat" && row.arrival > 1000);
    let fields = |row: &Row| match row.table.as_str() {
        "sys_events" => row.show("sess_id event_type message"),
        _ => row.show("sess_id public_order_id public_action public_amount id_ord1"),
    };
    assert_eq!(
        live.map(fields).collect::<Vec<_>>(),
        [
            "1 5 clearing_started",
            "2 #5 1 5 #2",
            "2 #6 1 3 #3",
            "2 1 session_data_ready",
            "2 5 clearing_started",
            "3 #7 1 3 #3",
            "3 1 session_data_ready",
        ]
    );
    let positions = seen["POS"].show_latest("position", "client_code xpos xopen_qty xbuys_qty xsells_qty");
    assert_eq!(positions, ["A100001 2 2 0 0", "A100002 -2 -2 0 0"]);
    assert_eq!(seen["REFDATA"].show_latest("session", "sess_id state"), ["1 4", "2 4", "3 1"]);
    assert_eq!(seen["POS"].show("sys_events", "event_id"), seen["TRADE"].show("sys_events", "event_id"));
}

#[test]
fn a_silent_program_loses_the_orders_that_have_no_date() {
    let mut desk = Desk::open(exchange("cancel_on_disconnect=2\n"), "ORDLOG");
    desk.place([order(1, BUY, 1, 90), AddOrder { date_exp: text("20240304"), ..order(1, BUY, 1, 91) }]);
    desk.wait_until(1500);
    desk.service.send(&CodHeartbeat::default()).unwrap();
    desk.wait_until(3000);
    assert_eq!(desk.ask(cancel(9)), "code 14");
    desk.wait_until(9000);
    let later = &desk.seen["ORDLOG"].entries()[2..];
    assert_eq!(
        Vec::from_iter(later.iter().map(|row| (row.to_string(), row.time))),
        [("#1 cancel buy 90 1 0 0x100001001".into(), 5002)]
    );

    let mut desk = with_orders(&[order(1, BUY, 1, 90)]);
    desk.wait_until(100_000);
    assert_eq!(desk.ask(cancel(1)), "1");
}

#[test]
fn fees_and_positions_are_in_roubles() {
    let more = "taker_fee=0.0066\nmaker_fee=0.001\n[instrument:RIH4]\nisin_id=8\nmin_step=10\nstep_price=18.5\nmaker_fee=-0.002\n";
    let mut desk = Desk::open(exchange(more), "TRADE POS COMMON");
    let index = |client, dir, amount, price| AddOrder { isin_id: 8, ..order(client, dir, amount, price) };
    assert_eq!(desk.ask(index(1, BUY, 1, 110_005)), "code 39");
    desk.place([
        index(2, SELL, 2, 110_000),
        index(1, BUY, 2, 110_100),
        index(2, BUY, 3, 110_250),
        index(1, SELL, 1, 110_250),
    ]);
    desk.place([order(2, SELL, 100, 100), order(1, BUY, 100, 100)]);
    let seen = desk.finish();
    // The deals are worth 407,000, 203,962.50 and 10,000 roubles.
    assert_eq!(seen["TRADE"].show("user_deal", "fee_buy fee_sell"), ["26.86 -8.14", "-4.08 13.46", "0.66 0.1"]);
    assert_eq!(
        seen["POS"].show_latest(
            "position",
            "client_code isin_id xpos xbuys_qty xsells_qty waprice net_volume_rur last_deal_id"
        )[..2],
        ["A100001 8 1 2 1 110000 -203037.5 2", "A100002 8 -1 1 2 110000 203037.5 2"]
    );
    let fields = "best_buy xamount_buy orders_buy_qty best_sell price xamount min_price max_price deal_count xcontr_count capital";
    assert_eq!(seen["COMMON"].show_latest("common", fields)[1], "110250 2 1 NULL 110250 1 110000 110250 2 3 610962.5");
}
