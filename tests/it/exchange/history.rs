//! An order log is matched again, alone and with a user's orders.

use super::desk::*;
use super::exchange;
use super::order_log::{CANCEL, Entry, FILL, History, bit, stamp};
use crate::support::{Work, read_project_file};

const STREAMS: &str = "ORDLOG DEALS TRADE";

/// The user posts these at ten. Gives the desk at the end, with the earlier rows of the log taken.
fn play(history: &mut History, orders: &[super::commands::AddOrder]) -> Desk {
    let mut desk = Desk::open(history.exchange(""), STREAMS);
    desk.place(orders.iter().copied());
    desk.news();
    desk.finish();
    desk
}

#[track_caller]
fn assert_is_reproduced(history: &mut History) {
    let mut desk = Desk::open(history.exchange(""), STREAMS);
    assert_eq!(desk.finish()["ORDLOG"].entries(), history.entries);
}

#[test]
fn an_order_waits_for_those_ahead_and_passes_those_behind() {
    let mut history = History::with_orders(&[(BUY, 3, 99), (BUY, 4, 99)]);
    history.at(100).add(BUY, 20, 99, bit::DAY);
    history.at(200).add(SELL, 2, 99, bit::IMMEDIATE);
    history.at(300).cancel(12, bit::CANCELLED);
    history.at(400).add(SELL, 3, 99, bit::IMMEDIATE);
    history.at(500).add(SELL, 9, 99, bit::IMMEDIATE);
    let desk = play(&mut history, &[order(1, BUY, 5, 99)]);
    assert_eq!(desk.seen["DEALS"].deals(), ["11 14 2 99", "11 15 1 99", "#1 15 2 99", "#1 16 3 99", "13 16 6 99"]);
    let own = Vec::from_iter(desk.seen["TRADE"].entries().iter().map(|row| (row.time, row.amount, row.rest)));
    assert_eq!(own, [(2, 5, 5), (400, 2, 3), (500, 3, 0)]);
    assert_eq!(desk.seen["TRADE"].show("user_deal", "code_buy code_sell fee_sell"), ["A100001 NULL NULL"; 2]);
}

#[test]
fn volume_is_taken_once() {
    let mut history = History::with_orders(&[(SELL, 5, 101), (SELL, 5, 102), (SELL, 1, 100)]);
    history.at(100).cancel(13, bit::CANCELLED);
    history.at(200).add(BUY, 5, 101, bit::DAY);
    let mut desk = play(&mut history, &[order(1, BUY, 4, 101)]);
    assert_eq!(desk.seen["DEALS"].deals(), ["#1 13 1 100", "#1 11 3 101", "14 11 2 101"]);
    let news = desk.news();
    assert_eq!((news.len(), news[3].as_str()), (4, "14 cancel buy 101 3 0 0x201001"), "{news:?}");
    let ids = Vec::from_iter(desk.seen["DEALS"].table("deal").map(|row| row.number("id_deal")));
    assert!(ids.is_sorted_by(|earlier, later| earlier < later), "{ids:?}");
}

#[test]
fn an_order_that_the_user_has_shielded_loses_the_excess_and_keeps_its_place() {
    let mut history = History::with_orders(&[(SELL, 5, 101), (SELL, 5, 101)]);
    history.at(100).add(BUY, 2, 101, bit::IMMEDIATE);
    history.at(200).add(BUY, 1, 101, bit::IMMEDIATE);
    let mut desk = play(&mut history, &[order(1, SELL, 2, 100)]);
    assert_eq!(desk.news()[3..5], ["11 cancel sell 101 5 0 0x200001", "11 add sell 101 3 3 0x1001"]);
    assert_eq!(desk.seen["DEALS"].deals(), ["13 #1 2 100", "14 11 1 101"]);
}

#[test]
fn orders_that_the_exchange_would_now_refuse_are_left_out() {
    let mut history = History::with_orders(&[(SELL, 5, 101)]);
    history.at(100).add(BUY, 5, 101, bit::IMMEDIATE | bit::FILL_OR_KILL);
    history.at(200).add(SELL, 1, 99, bit::BOOK_OR_CANCEL);
    history.at(300).cancel(13, bit::CANCELLED);
    let mut desk = play(&mut history, &[order(1, BUY, 1, 101), order(1, BUY, 1, 99)]);
    assert_eq!(desk.news(), ["11 cancel sell 101 4 0 0x201001"]);
}

fn two_trades() -> History {
    let mut history = History::with_orders(&[(SELL, 2, 101), (SELL, 2, 100), (SELL, 2, 100)]);
    history.at(100).add(BUY, 3, 101, bit::DAY);
    history.end();
    history
}

#[test]
fn trades_come_from_the_matcher_and_not_from_the_fill_rows() {
    let without_fills: fn(&mut Vec<Entry>) = |rows| rows.retain(|row| row.action != FILL);
    let with_wrong_fills: fn(&mut Vec<Entry>) = |rows| {
        for row in rows.iter_mut().filter(|row| row.action == FILL) {
            row.deal_price = 101;
            if row.id == 12 {
                (row.id, row.price) = (11, 101);
            }
        }
    };
    for damage in [without_fills, with_wrong_fills] {
        let mut history = two_trades();
        damage(&mut history.entries);
        assert_eq!(play(&mut history, &[]).seen["DEALS"].deals(), ["14 12 2 100", "14 13 1 100"]);
        let work = Work::new();
        work.write("day/exchange.ini", super::ONE_INSTRUMENT).write("day/FORTS_ORDLOG_REPL.tsv", history.table());
        let ran = work.run("schemetool watch --feeds day --stream FORTS_DEALS_REPL --snapshot");
        assert!(!ran.stderr.contains("may lack rows"), "nothing has been played yet: {}", ran.stderr);
        let mut later = work.command("schemetool watch --feeds day --stream FORTS_DEALS_REPL --snapshot");
        let ran = crate::support::run(later.env("SCHEMETOOL_START", "2024-03-01T10:01"));
        assert_eq!(ran.stderr.matches("the history may lack rows").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn a_step_that_a_refill_or_a_self_trade_interrupts_is_matched_trade_by_trade() {
    let mut iceberg = History::with_orders(&[(SELL, 2, 100), (SELL, 9, 101)]);
    iceberg.refills.insert(11, 2);
    iceberg.at(100).add(BUY, 5, 101, bit::DAY);
    assert_is_reproduced(&mut iceberg);
    let desk = play(&mut iceberg, &[order(1, SELL, 1, 101)]);
    assert_eq!(desk.seen["DEALS"].deals(), ["13 11 2 100", "13 14 2 100", "13 15 1 100"]);
    let desk = play(&mut iceberg, &[order(1, SELL, 1, 100)]);
    assert_eq!(desk.seen["TRADE"].show("user_deal", "public_order_id_buy xamount price"), ["13 1 100"]);

    let mut self_trade = History::with_orders(&[(SELL, 1, 100), (SELL, 2, 100), (SELL, 9, 101)]);
    self_trade.owners_order = Some(12);
    self_trade.at(100).add(BUY, 3, 101, bit::DAY);
    assert_is_reproduced(&mut self_trade);
    let desk = play(&mut self_trade, &[order(1, SELL, 1, 100)]);
    assert_eq!(desk.seen["DEALS"].deals(), ["14 11 1 100", "14 #1 1 100", "14 13 1 101"]);
}

#[test]
fn the_new_bid_of_a_moved_pair_does_not_meet_its_old_offer() {
    let mut history = History::with_orders(&[(BUY, 3, 99), (SELL, 3, 100), (SELL, 1, 101)]);
    history.at(100).move_pair([(11, 101), (12, 103)]);
    assert_is_reproduced(&mut history);
    assert_eq!(play(&mut history, &[order(1, SELL, 5, 101)]).seen["DEALS"].deals(), ["14 13 1 101", "14 #1 2 101"]);

    // The same, where an iceberg's refills interrupt it.
    for refills in 1..4 {
        let mut history = History::with_orders(&[(BUY, 3, 99), (SELL, 3, 100), (SELL, 1, 101)]);
        history.refills.insert(13, refills);
        history.at(100).move_pair([(11, 101), (12, 103)]);
        assert_is_reproduced(&mut history);
    }
}

#[test]
fn a_negotiated_deal_passes_the_book_by() {
    let mut history = History::with_orders(&[(SELL, 2, 101)]);
    history.at(100).negotiate(7, 120);
    assert_is_reproduced(&mut history);
    let desk = play(&mut history, &[order(1, SELL, 1, 100)]);
    assert_eq!(desk.seen["DEALS"].show("deal", "id_deal xamount price nosystem"), ["501 7 120 1"]);
    assert_eq!(desk.seen["TRADE"].entries().len(), 1);
}

#[test]
fn with_no_snapshot_an_order_is_added_just_before_its_first_fill() {
    let mut history = History::new();
    history.at(0).add(SELL, 5, 100, bit::DAY);
    history.add(SELL, 1, 105, bit::DAY);
    history.entries.clear();
    history.at(100).cancel(12, bit::CANCELLED);
    history.at(200).add(BUY, 2, 100, bit::IMMEDIATE);
    history.at(300).cancel(11, bit::CANCELLED);
    assert_eq!(
        Desk::open(history.exchange(""), "ORDLOG").finish()["ORDLOG"].log(),
        [
            "11 add sell 100 5 5 0x1",
            "13 add buy 100 2 2 0x2",
            "13 fill buy 100 2 0 501@100 0x2 taker",
            "11 fill sell 100 2 3 501@100 0x1001 maker",
            "11 cancel sell 100 3 0 0x201001",
        ]
    );
}

#[test]
fn rows_of_other_instruments_are_left_out() {
    let mut history = History::with_orders(&[(SELL, 2, 101)]);
    history.isin = 9;
    history.at(100).add(BUY, 5, 101, bit::DAY);
    history.at(200).cancel(11, bit::MASS_CANCELLED);
    history.cancel(12, bit::MASS_CANCELLED);
    assert_eq!(play(&mut history, &[]).news(), ["11 cancel sell 101 2 0 0x401001"]);
}

#[test]
fn a_rising_session_drops_all_orders() {
    let mut history = History::with_orders(&[(SELL, 2, 101)]);
    history.start_session();
    history.at(100).add(BUY, 5, 102, bit::DAY);
    assert_is_reproduced(&mut history);
    let mut desk = play(&mut history, &[order(1, SELL, 1, 102)]);
    assert_eq!(desk.seen["TRADE"].show("sys_events", "sess_id event_type"), ["40 1", "40 5", "41 1"]);
    assert_eq!(desk.ask(cancel(1)), "code 14");
    desk.place([order(1, SELL, 1, 90)]);
    assert_eq!(desk.finish()["DEALS"].deals(), ["12 #2 1 102"]);
}

#[test]
fn a_log_that_is_sent_again_in_a_new_life_is_played_once() {
    let mut history = two_trades();
    // The failure came between two steps of one millisecond.
    let sent = history.entries.len();
    history.at(100).add(BUY, 1, 100, bit::DAY);
    history.at(300).cancel(11, bit::CANCELLED);
    let whole = history.end().entries.clone();
    history.entries.truncate(sent);
    history.directive("[lifenum 2]".into());
    history.entries.extend(&whole[..whole.len() - 1]);
    history.directive(format!("[online]\t{}", stamp(200)));
    history.entries.extend(whole.last());
    assert_eq!(Desk::open(history.exchange(""), STREAMS).finish()["ORDLOG"].entries(), whole);
}

#[test]
fn a_part_of_the_day_has_the_earlier_rows_in_its_snapshot() {
    let mut history = two_trades();
    history.at(2000).add(BUY, 1, 100, bit::DAY);
    history.at(3000).cancel(11, bit::CANCELLED);
    let mut desk = Desk::open(history.exchange("").start_at(clock(1000)).stop_at(clock(3000)), STREAMS);
    assert_eq!((desk.now(), desk.seen["DEALS"].deals().len()), (1000, 2));
    desk.place([order(1, SELL, 1, 99)]);
    let seen = desk.finish();
    assert_eq!(seen["DEALS"].deals()[2..], ["15 #1 1 99"]);
    assert!(seen["ORDLOG"].entries().iter().all(|row| (row.id, row.action) != (11, CANCEL)));
    assert_eq!(desk.now(), 3000);
}

#[test]
fn a_recording_of_an_order_book_is_a_history() {
    // The snapshot is not in the order of the queue, and has a partly filled order.
    let header = "TOPIC,TIME,moment,public_order_id,public_action,dir,price,public_amount,public_amount_rest,xstatus,isin_id,sess_id";
    let time = stamp(-1000);
    let snapshot = format!(
        "{header},trades_rev,trades_lifenum,publication_state\norders,{time},{time},12,1,2,100,4,4,1,7,40\n\
         orders,{time},{time},11,2,2,100,2,3,1,7,40\ninfo,{time},{time},,,,,,,,,,0,1,1\n[online],{time}\n"
    );
    let mut history = History::new();
    history.at(0).add(SELL, 3, 100, bit::DAY);
    history.add(SELL, 4, 100, bit::DAY);
    history.entries.clear();
    history.at(100).add(BUY, 8, 100, bit::IMMEDIATE);
    let work = Work::new();
    for name in ["FORTS_ORDLOG_REPL.ini", "FORTS_ORDBOOK_REPL.ini"] {
        work.write(&format!("feeds/{name}"), read_project_file(&format!("schemes/exchange/{name}")));
    }
    work.write("feeds/FORTS_ORDBOOK_REPL.tsv", snapshot.replace(',', "\t"));
    work.write("feeds/FORTS_ORDLOG_REPL.tsv", history.end().table());
    let line =
        "schemetool record --feeds feeds --lsn p2ordbook://FORTS_ORDLOG_REPL;snapshot=FORTS_ORDBOOK_REPL -o day/";
    let recorder = crate::support::interruptible(&mut work.command(line));
    crate::support::wait_until(|| work.run("schemetool dump day/FORTS_ORDLOG_REPL.rec").stdout.contains("id_deal"));
    work.interrupt(&recorder);
    assert!(recorder.wait_with_output().unwrap().status.success());

    let mut desk = Desk::open(exchange("").feeds(work.path("day")).start_at(clock(0)), STREAMS);
    desk.place([order(1, SELL, 5, 100)]);
    assert_eq!(desk.finish()["DEALS"].deals(), ["13 11 3 100", "13 12 4 100", "13 #1 1 100"]);
}

#[test]
fn a_made_up_market_follows_its_seed_and_its_hours() {
    let day = |seed| {
        let more = format!("begin=11:00\nend=11:00:05\n[made_up]\nseed={seed}\nactivity=20\n");
        Desk::open(exchange(&more), "ORDLOG").finish()["ORDLOG"].entries()
    };
    let rows = day(1);
    assert!(rows == day(1) && rows != day(2));
    assert!(rows.iter().all(|row| (50..=150).contains(&row.price) && row.time < 3_605_000));
    let steps = rows.iter().filter(|row| row.time >= 3_600_000 && row.status & bit::END != 0).count();
    assert!((80..120).contains(&steps), "{steps}");
}
