use std::time::Duration;

use schemetool_trader::{Event, OrderKind, Side};

use crate::desk::{Desk, show};
use crate::script::*;

/// The trader's first order, 5 at 99, gets the id 13.
pub fn with_order(comment: &str) -> Script {
    let mut script = Script::new();
    script.reply("AddOrder FORTS_MSG179 code=0 order_id=13");
    script.own(110, [13, ADD, BUY, 99, 5, 5], &format!("ext_id=1 {comment}"));
    script
}

#[test]
fn an_ioc_trades_twice_and_loses_the_rest_whenever_its_reply_comes() {
    for delay in [0, 300] {
        let mut script = Script::new();
        script.reply(&format!("AddOrder FORTS_MSG179 code=0 order_id=13 [delay]={delay}"));
        let own = format!("ext_id=1 {PLAIN} xstatus=2");
        script.own(200, [13, ADD, BUY, 102, 10, 10], &own);
        script.own(200, [13, FILL, BUY, 102, 2, 8], &format!("{own} id_deal=1 deal_price=100"));
        script.own(200, [13, FILL, BUY, 102, 5, 3], &format!("{own} id_deal=2 deal_price=101"));
        script.own(200, [13, CANCEL, BUY, 102, 3, 0], &format!("{own} xstatus={}", 0x1002)).position(200, 0, 7);
        let mut desk = Desk::open(&script);
        let id = desk.act(100, |market, si| market.place(si, Side::Buy, 102.into(), 10, OrderKind::ImmediateOrCancel));
        assert_eq!(desk.at(150).orders(), "10@102 Placing");
        assert_eq!(desk.at(250).orders(), "");
        assert_eq!(desk.at(9000).orders(), "");
        assert_eq!(desk.fills(), ["2@100", "5@101"]);
        assert!(matches!(desk.seen.events[1], Event::Fill(fill) if fill.order == id.ok()));
        assert_eq!(desk.position().contracts, 7);
        assert_eq!(desk.position().profit_at(101.into()).to_string(), "2.00");
        assert_eq!(desk.sent(), ["buy 10@102 ext 1"]);
    }
}

/// Bit 12 is on the stranger's row, which the own log does not have.
#[test]
fn a_fill_during_a_cancel_counts_and_the_quote_waits_for_it() {
    let mut script = with_order(QUOTE);
    script.reply("DelOrder FORTS_MSG177 code=14");
    script.own(400, [13, FILL, BUY, 99, 5, 0], &format!("ext_id=1 {QUOTE} id_deal=1 deal_price=99"));
    let mut desk = Desk::with(&script, |builder| builder.max_position(7));
    desk.bid(100, 99, 5);
    desk.act(200, |market, si| market.withdraw(si, Side::Buy));
    desk.bid(300, 98, 5);
    assert_eq!(desk.orders(), "5@99 Cancelling");
    assert_eq!(desk.at(450).sent(), ["buy 5@99 ext 1", "cancel 13", "buy 2@98 ext 2"]);
    assert_eq!((desk.fills(), desk.seen.events.len()), (vec!["5@99".into()], 2));
}

#[test]
fn a_move_keeps_its_order_and_the_latest_wish_follows_it() {
    let mut script = with_order(QUOTE);
    script.reply("MoveOrder FORTS_MSG176 code=0 order_id1=14 [delay]=900");
    script.own(500, [13, CANCEL, BUY, 99, 5, 0], &format!("ext_id=1 {QUOTE} xstatus={}", 0x100001));
    script.own(500, [14, ADD, BUY, 100, 5, 5], &format!("ext_id=2 {QUOTE} xstatus={}", 0x101001));
    let mut desk = Desk::open(&script);
    desk.bid(100, 99, 5);
    let id = desk.act(150, |market, si| market.orders(si).next().unwrap().id);
    for (time, price) in [(200, 100), (300, 101), (400, 102)] {
        desk.bid(time, price, 5);
    }
    assert_eq!(desk.orders(), "5@99 Moving");
    assert_eq!(desk.at(550).sent()[1..], ["move 13 regime 0 5@100 ext 2", "move 14 regime 0 5@102 ext 3"]);
    assert_eq!(desk.trader.market().order(id).unwrap().exchange_id, Some(14));
}

#[test]
fn a_move_that_waits_does_not_place_again_what_has_traded_meanwhile() {
    let mut script = Script::new();
    script.own(300, [13, ADD, BUY, 99, 5, 5], &format!("ext_id=1 {PLAIN}"));
    script.own(300, [13, FILL, BUY, 99, 2, 3], &format!("ext_id=1 {PLAIN} id_deal=1 deal_price=99"));
    let mut desk = Desk::open(&script);
    let id = desk.buy(100, 99, 5).unwrap();
    desk.act(200, move |market, _| market.move_order(id, 100.into(), 5)).unwrap();
    assert_eq!(desk.at(400).sent()[1..], ["move 13 regime 0 3@100 ext 2"]);
}

#[test]
fn a_move_back_to_the_old_size_undoes_a_resize_in_flight() {
    let mut script = with_order(PLAIN);
    script.own(400, [13, CANCEL, BUY, 99, 5, 0], &format!("ext_id=1 {PLAIN}"));
    script.own(400, [14, ADD, BUY, 99, 8, 8], &format!("ext_id=2 {PLAIN}"));
    let mut desk = Desk::open(&script);
    let id = desk.buy(100, 99, 5).unwrap();
    desk.act(200, move |market, _| market.move_order(id, 99.into(), 8)).unwrap();
    desk.act(300, move |market, _| market.move_order(id, 98.into(), 5)).unwrap();
    assert_eq!(desk.at(500).sent()[1..], ["move 13 regime 1 8@99 ext 2", "move 14 regime 1 5@98 ext 3"]);
}

#[test]
fn a_lone_cancel_with_bit_20_ends_the_order() {
    for delay in [0, 200] {
        let mut script = with_order(PLAIN);
        script.reply(&format!("MoveOrder FORTS_MSG176 code=0 order_id1=0 [delay]={delay}"));
        script.own(300, [13, CANCEL, BUY, 99, 5, 0], &format!("ext_id=1 {PLAIN} xstatus={}", MOVED | END_OF_STEP));
        let mut desk = Desk::open(&script);
        let id = desk.buy(100, 99, 5).unwrap();
        desk.act(200, move |market, _| market.move_order(id, 100.into(), 5)).unwrap();
        assert_eq!(desk.at(500).orders(), "");
    }
}

#[test]
fn an_add_with_no_reply_is_cancelled_by_its_ext_id_and_never_sent_again() {
    let mut script = Script::new();
    script.reply("DelUserOrders FORTS_MSG186 code=0 num_orders=0");
    let mut desk = Desk::with(&script, |builder| builder.reply_timeout(Duration::from_secs(1)));
    let id = desk.buy(100, 99, 5).unwrap();
    assert_eq!((desk.at(1900).orders(), desk.sent().len()), ("5@99 Unknown".into(), 1));
    assert_eq!(desk.at(6900).orders(), "5@99 Unknown");
    assert_eq!(desk.at(8200).orders(), "");
    assert_eq!(desk.sent(), ["buy 5@99 ext 1", "cancel ext 1"]);
    assert_eq!(desk.seen.events, [Event::Ready, Event::InDoubt(id), Event::Dropped(id)]);
}

#[test]
fn an_iceberg_of_another_login_counts_whole_and_hides_no_strangers_volume() {
    let mut script = Script::new();
    let private = |action, rest| format!("private_order_id=50 private_action={action} private_amount_rest={rest}");
    script.own(100, [50, ADD, BUY, 98, 2, 2], &private(1, 15)).slot(100, 1, BUY, 98, 12);
    script.own(200, [50, FILL, BUY, 98, 2, 0], &format!("{} id_deal=1 deal_price=98", private(2, 13)));
    script.own(200, [51, ADD, BUY, 98, 2, 2], &private(3, 13)).slot(200, 1, BUY, 98, 12);
    let mut desk = Desk::open(&script);
    assert_eq!((desk.at(250).orders(), desk.position().contracts), ("13@98 Working".into(), 2));
    assert_eq!(desk.act(300, |market, si| show(market.book(si).without_own())), "10@98 | 10@104");
    desk.bid(400, 97, 20);
    desk.act(500, |market, si| market.cancel_all(si));
    assert_eq!(desk.sent(), ["buy 5@97 ext 1"]);
}

#[test]
fn a_new_session_ends_orders_with_no_rows_and_stales_the_book_until_event_1() {
    let mut script = with_order(QUOTE);
    script.row(REFDATA, 200, "session replID=1 sess_id=1 state=4");
    script.row(REFDATA, 200, "session replID=2 sess_id=2 state=0");
    script.row(REFDATA, 200, &format!("{CONTENTS} replID=2 sess_id=2 limit_up=10"));
    for stream in [TRADE, AGGR] {
        script.row(stream, 300, "sys_events sess_id=2 event_type=1");
    }
    script.row(REFDATA, 500, "session replID=2 sess_id=2 state=1");
    let mut desk = Desk::open(&script);
    desk.bid(100, 99, 5);
    assert_eq!(desk.at(250).book(), "stale");
    assert_eq!(desk.at(320).orders(), "");
    desk.bid(400, 97, 5);
    assert_eq!(desk.sent().len(), 1);
    assert_eq!(desk.at(550).sent()[1..], ["buy 5@97 ext 2"]);
    assert_eq!(desk.trader.market().specification(desk.si).unwrap().highest_price, Some(110.into()));
}

#[test]
fn after_a_penalty_cancels_go_first_and_outdated_wishes_never() {
    let mut script = with_order(PLAIN);
    script.reply("AddOrder FORTS_MSG99 penalty_remain=3000").reply("AddOrder FORTS_MSG179 code=0 order_id=14");
    let mut desk = Desk::open(&script);
    let first = desk.buy(100, 99, 5).unwrap();
    desk.bid(200, 90, 1);
    let outdated = desk.buy(300, 91, 1).unwrap();
    desk.bid(400, 92, 1);
    desk.act(500, move |market, _| market.cancel(first));
    assert_eq!(desk.at(3100).sent().len(), 2);
    assert_eq!(desk.at(3300).sent()[2..], ["cancel 13", "buy 1@92 ext 3"]);
    assert_eq!(desk.seen.events, [Event::Ready, Event::Dropped(outdated)]);
}

#[test]
fn a_quote_that_is_withdrawn_in_a_break_is_cancelled_though_the_book_stays_stale() {
    let mut script = with_order(QUOTE);
    script.row(TRADE, 200, "[lifenum~2]").row(AGGR, 300, "[lifenum~2]").row(AGGR, 310, "[online]");
    script.own(400, [13, ADD, BUY, 99, 5, 5], &format!("ext_id=1 {QUOTE}")).row(TRADE, 400, "[online]");
    let mut desk = Desk::open(&script);
    let si = desk.si;
    desk.trader.on_event(move |_, market, event| {
        if *event == Event::Paused {
            market.withdraw(si, Side::Buy);
        }
        Ok(())
    });
    desk.bid(100, 99, 5);
    assert_eq!(desk.at(5000).sent()[1], "cancel 13");
    assert_eq!(desk.book(), "stale");
}

#[test]
fn an_idle_trader_sends_a_heartbeat_every_five_seconds() {
    let mut desk = Desk::open(&Script::new());
    let sent = desk.at(21_000).gateway.sent();
    assert_eq!(Vec::from_iter(sent.iter().map(|sent| sent.name())), ["CODHeartbeat"; 5]);
}
