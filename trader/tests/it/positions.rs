use schemetool_trader::Event;

use crate::desk::Desk;
use crate::script::*;

#[test]
fn a_fill_counts_once_though_it_is_in_both_tables_and_is_sent_again() {
    let mut script = Script::new();
    let write_log = |script: &mut Script, time| {
        script.own(time, [13, ADD, BUY, 99, 5, 5], "").own(time, [13, FILL, BUY, 99, 2, 3], "id_deal=1 deal_price=99");
        script.own(time, [14, FILL, BUY, 99, 1, 0], "id_deal=2 deal_price=99 client_code=A100002");
    };
    write_log(&mut script, 100);
    script.user_deal(100, 1, 99, 2, "0.25").row(TRADE, 200, "[lifenum~2]").user_deal(210, 1, 99, 2, "0.25");
    write_log(&mut script, 220);
    script.row(TRADE, 230, "[online]");
    let mut desk = Desk::open(&script);
    assert_eq!(desk.at(500).fills(), ["2@99"]);
    assert_eq!((desk.position().contracts, desk.position().fees.to_string()), (2, "0.25".into()));
    assert_eq!(desk.position().profit().to_string(), "3.75");
    assert_eq!(desk.orders(), "3@99 Working");
}

#[test]
fn open_contracts_keep_their_value_when_the_book_is_empty_or_stale() {
    let mut script = Script::new();
    script.user_deal(100, 1, 99, 2, "0");
    script.slot(200, 1, BUY, 110, 10).slot(200, 2, SELL, 112, 10);
    script.slot(300, 1, BUY, 0, 0).slot(300, 2, SELL, 0, 0);
    let mut desk = Desk::open(&script);
    for (time, book) in [(250, "10@110 | 10@112"), (350, " | ")] {
        assert_eq!((desk.at(time).book(), desk.position().profit().to_string()), (book.into(), "24.00".into()));
    }
    desk.trader.close(&mut desk.seen).unwrap();
    assert_eq!((desk.book(), desk.position().profit().to_string()), ("stale".into(), "24.00".into()));
}

#[test]
fn two_contracts_earn_925_and_a_new_value_of_the_step_alone_earns_nothing() {
    let mut script = Script::new();
    script.row(REFDATA, EARLIER, &format!("{CONTENTS} min_step=10 step_price=18.5"));
    script.user_deal(100, 1, 110_000, 2, "0");
    script.row(REFDATA, 200, &format!("{CONTENTS} min_step=10 step_price=19"));
    let mut desk = Desk::open(&script);
    assert_eq!(desk.at(150).position().profit_at(110_250.into()).to_string(), "925.00");
    assert_eq!(desk.at(250).position().profit_at(110_000.into()).to_string(), "0.00");
    assert_eq!(desk.position().profit_at(110_250.into()).to_string(), "950.00");
}

#[test]
fn a_lasting_difference_is_told_once_and_the_limit_holds_for_both_numbers() {
    let mut script = Script::new();
    script.user_deal(100, 1, 99, 2, "0").position(3100, 0, 2).position(10_100, 0, 17);
    let mut desk = Desk::open(&script);
    assert_eq!(desk.at(15_000).seen.events.len(), 2);
    assert!(matches!(desk.at(30_000).seen.events[2..], [Event::PositionDiffers { own: 2, exchange: 17, .. }]));
    desk.bid(30_100, 99, 10);
    assert_eq!(desk.sent(), ["buy 3@99 ext 1"]);
}

#[test]
fn a_trader_that_starts_in_the_clearing_gets_the_position_that_is_carried_over() {
    let mut script = Script::new();
    script.user_deal(EARLIER, 1, 99, 3, "0").position(EARLIER, 1, 4).position(100, 4, 4);
    script.row(REFDATA, EARLIER, "session replID=1 sess_id=1 state=4");
    script.row(REFDATA, EARLIER, "session replID=2 sess_id=2 state=0");
    script.row(REFDATA, EARLIER, &format!("{CONTENTS} replID=2 sess_id=2"));
    script.row(AGGR, EARLIER, "sys_events sess_id=2 event_type=1");
    let position = Desk::open(&script).at(200).position();
    assert_eq!((position.contracts, position.profit_at(101.into()).to_string()), (4, "4.00".into()));
}

#[test]
fn a_position_outlasts_its_row_in_the_clearing() {
    let mut script = Script::new();
    script.position(EARLIER, 4, 4).row(POS, 100, "position replID=1 replAct=1");
    script.row(REFDATA, 200, "session replID=2 sess_id=2 state=1").position(300, 4, 4);
    assert_eq!(Desk::open(&script).at(400).position().contracts, 4);
}
