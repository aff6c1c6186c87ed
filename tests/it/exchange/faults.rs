//! A fault in the settings or in a history names its cause and its place.

use super::desk::{BUY, OWN, SELL, clock, fault_of};
use super::order_log::{Entry, History, LevelTables, bit};
use super::{ONE_INSTRUMENT, exchange};

#[track_caller]
fn assert_names(builder: cgate::Builder, words: &[&str]) {
    let fault = fault_of(builder);
    assert!(words.iter().all(|words| fault.contains(words)), "expected {words:?} in:\n{fault}");
}

#[test]
fn a_fault_in_the_settings_names_its_line() {
    // The lines here start at the 14th.
    for (more, line, words) in [
        ("rte=5", 14, "`rate`"),
        ("rate=0", 14, "from 1"),
        ("date=2024-03-02", 14, "twice"),
        ("taker_fee=much", 14, "percent"),
        ("broker_code=A1", 14, "4 Latin"),
        ("begin=25:00", 14, "a time"),
        ("end=09:00", 10, "later than `begin`"),
        ("[made-up]", 14, "made_up"),
        ("[instrument:SiH4]", 14, "duplicate"),
        ("[instrument:B]\nisin_id=7\nmin_step=1\nstep_price=1", 14, "another instrument"),
        ("[instrument:B]\nisin_id=8\nmin_step=1", 14, "`step_price`"),
        ("[instrument:B]\nisin_id=8\nmin_step=0\nstep_price=1", 16, "above 0"),
        ("[instrument:B]\nisin_id=8\nmin_step=1\nstep_price=1\nlimit_up=5", 14, "`settlement_price`"),
        ("[timetable]\nnoon=running", 15, "a time"),
        ("[timetable]\n12:00=paused", 15, "suspended"),
        ("[timetable]\n12:00=suspended SiM4", 15, "SiM4"),
        ("[timetable]\n12:00=drop long", 15, "drop 30s"),
    ] {
        assert_names(exchange(more), &[&format!("exchange.ini:{line}:"), words]);
    }
    let settings = |text: &str| cgate::Gateway::builder().file("exchange.ini", text);
    assert_names(settings(""), &["exchange.ini", "[exchange]"]);
    assert_names(settings("[exchange]\ndate=2024-03-01"), &["exchange.ini", "no instrument"]);
    assert_names(settings(&ONE_INSTRUMENT.replace("03-01", "02-30")), &["exchange.ini:11:", "a date"]);
    assert_names(exchange("").stop_at(clock(-1)), &["before its stop"]);
}

#[test]
fn a_fault_in_an_order_log_names_its_revision_and_its_field() {
    let damages: [(fn(&mut Entry), _); 5] = [
        (|row| row.dir = 3, ".dir`"),
        (|row| row.action = 7, ".public_action`"),
        (|row| row.amount = 0, ".public_amount`"),
        (|row| row.rest = -1, ".public_amount_rest`"),
        (|row| row.id = OWN + 1, ".public_order_id`"),
    ];
    for (damage, field) in damages {
        // In the snapshot, and in the middle of the day.
        for revision in [1, 5] {
            let mut history = History::with_orders(&[(SELL, 1, 101)]);
            for time in 1..6 {
                history.at(time * 100).add(BUY, 1, 99, bit::DAY);
            }
            damage(&mut history.entries[revision - 1]);
            assert_names(history.exchange(""), &["FORTS_ORDLOG_REPL", &format!("revision {revision}:"), field]);
        }
    }
}

#[test]
fn a_history_that_cannot_serve_is_refused() {
    assert_names(History::with_orders(&[(SELL, 1, 101)]).exchange("[made_up]"), &["made-up", "FORTS_ORDLOG_REPL"]);
    let [levels, deals] = LevelTables::new(&[(7, BUY, 99, 1)]).files();
    assert_names(exchange("").file(levels.0, levels.1), &["needs", "FORTS_DEALS_REPL"]);
    assert_names(exchange("").file(deals.0, deals.1), &["needs", "price levels"]);
    assert_names(
        LevelTables::new(&[(7, BUY, 99, 1), (7, BUY, 98, -1)]).exchange(""),
        &["FORTS_AGGR5_REPL", "revision 2:", ".volume`"],
    );
    assert_names(
        LevelTables::new(&[]).deal(5, 7, BUY, 0, 99).exchange(""),
        &["FORTS_DEALS_REPL", "revision 1:", ".xamount`"],
    );
    let log = |table: &str| exchange("").file("FORTS_ORDLOG_REPL.tsv", table);
    assert_names(log("TOPIC\tprice\norders_log\tdear\n"), &["FORTS_ORDLOG_REPL.tsv: line 2", "price"]);
    let scheme = "[dbscheme:S]\ntable=orders_log\n[table:S:orders_log]\nfield=price,d16.5\n";
    assert_names(
        log("TOPIC\tprice\norders_log\t1\n").file("FORTS_ORDLOG_REPL.ini", scheme),
        &["FORTS_ORDLOG_REPL", "public_order_id"],
    );
}
