//! What a run writes of itself.

use super::desk::*;
use super::{ONE_INSTRUMENT, exchange};
use crate::support::{Work, run};

const RECORDED: &str = "TRADE POS REFDATA COMMON";

fn trade(work: &Work, amount: i32, streams: &'static str) -> Seen {
    let mut desk = Desk::open(exchange("").record(work.path("out")), streams);
    desk.wait_until(500);
    desk.place([order(1, SELL, 9, 100), order(2, BUY, amount, 100)]);
    desk.finish();
    desk.seen
}

fn replay(work: &Work) -> Seen {
    let gateway = cgate::Gateway::builder().feeds(work.path("out")).virtual_time().strict().open().unwrap();
    let mut desk = Desk::at(gateway, RECORDED);
    desk.finish();
    desk.seen
}

#[test]
fn a_recording_replays_what_the_program_got_in_the_feeds_time() {
    let work = Work::new();
    let live = trade(&work, 2, RECORDED);
    let replayed = replay(&work);
    for name in ["TRADE", "POS", "REFDATA"] {
        let rows = |seen: &Seen| Vec::from_iter(seen[name].rows.iter().map(|row| (row.arrival, row.fields.clone())));
        assert_eq!(rows(&replayed), rows(&live), "{name}");
    }
    assert_eq!(replayed["COMMON"].show_latest("common", "best_sell xamount_sell price xamount"), ["100 7 100 2"]);

    // The next run replaces it, and need not open any stream.
    trade(&work, 3, "");
    assert_eq!(replay(&work)["TRADE"].show("user_deal", "xamount"), ["3"]);
}

#[test]
fn a_recording_of_the_real_exchange_is_never_replaced() {
    let work = Work::new();
    trade(&work, 2, "");
    std::fs::remove_file(work.path("out/FORTS_POS_REPL.rec")).unwrap();
    work.write("real/FORTS_POS_REPL.ini", crate::support::read_project_file("schemes/exchange/FORTS_POS_REPL.ini"));
    work.write("real/FORTS_POS_REPL.tsv", "TOPIC\txpos\nposition\t5\n");
    work.run("schemetool record --feeds real --stream FORTS_POS_REPL --snapshot -o out/").ok();
    let files = || ["POS", "TRADE"].map(|name| work.bytes(&format!("out/FORTS_{name}_REPL.rec")));
    for real in [work.bytes("out/FORTS_POS_REPL.rec"), b"notes".into()] {
        work.write("out/FORTS_POS_REPL.rec", real);
        let before = files();
        let fault = fault_of(exchange("").record(work.path("out")));
        assert!(fault.contains("FORTS_POS_REPL.rec"), "{fault}");
        assert!(files() == before);
    }
    // A run that was killed at its start leaves this.
    work.write("out/FORTS_POS_REPL.rec", "");
    trade(&work, 3, "");
    assert_eq!(replay(&work)["POS"].show_latest("position", "xpos"), ["3", "-3"]);
}

#[test]
fn the_variable_records_any_program() {
    let work = Work::new();
    work.write("day/exchange.ini", ONE_INSTRUMENT);
    let mut watch = work.command("schemetool watch --feeds day --stream FORTS_DEALS_REPL --snapshot");
    run(watch.env("SCHEMETOOL_RECORD", "out")).ok();
    assert_eq!(replay(&work)["REFDATA"].show_latest("fut_sess_contents", "isin state"), ["SiH4 1"]);
}
