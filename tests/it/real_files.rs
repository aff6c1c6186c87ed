//! Real files on the simulated exchange: odd steps of order logs come out as they went in.

use crate::support::{Work, read_project_file, run};

const FIELDS: &str = "public_order_id public_action dir price public_amount public_amount_rest xstatus";

/// Each row has its millisecond, and then the values of `FIELDS`.
fn rematched(history: &[&str]) -> Vec<String> {
    let work = Work::new();
    work.write("exchange.ini", read_project_file("examples/day/exchange.ini").split("[made_up]").next().unwrap());
    let mut table = format!("TOPIC isin_id TIME {FIELDS}\n");
    table.extend(history.iter().map(|row| format!("orders_log 7 2024-03-01T10:00:00.00{row}\n")));
    work.write("FORTS_ORDLOG_REPL.tsv", table.replace(' ', "\t"));
    let mut watch = work.command("schemetool watch --feeds . --stream FORTS_ORDLOG_REPL -t orders_log --snapshot");
    let printed = run(watch.env("SCHEMETOOL_START", "2024-03-01T10:00:01")).quiet();
    let values = |line| {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |name| row["fields"][name].to_string().replace('"', "").replace(".00000", "");
        FIELDS.split(' ').map(text).collect::<Vec<_>>().join(" ")
    };
    printed.lines().map(values).collect()
}

fn assert_unchanged(history: &[&str]) {
    assert_eq!(rematched(history), history.iter().map(|row| &row[2..]).collect::<Vec<_>>());
}

#[test]
fn a_snapshot_has_an_orders_add_and_its_last_fill() {
    assert_unchanged(&["1 11 1 1 100 50 50 4097", "2 11 2 1 100 2 38 4097", "3 11 0 1 100 38 0 2101249"]);
}

#[test]
fn a_snapshot_has_rows_that_did_not_end_their_steps() {
    assert_unchanged(&["1 11 1 1 100 5 5 4097", "2 12 1 1 99 5 5 1048577", "3 13 1 2 101 9 9 1", "4 14 2 2 102 1 3 1"]);
}

#[test]
fn a_moved_bid_does_not_trade_with_the_old_ask_of_its_pair() {
    assert_unchanged(&[
        "1 11 1 1 100 5 5 4097",
        "2 12 1 2 101 5 5 4097",
        "3 11 0 1 100 5 0 1048577",
        "3 13 1 1 102 5 5 1048577",
        "3 12 0 2 101 5 0 1048577",
        "3 14 1 2 103 5 5 1052673",
    ]);
}

#[test]
fn an_off_book_row_with_no_side_is_left_out() {
    assert_eq!(rematched(&["1 11 1 0 100 5 5 4100", "2 12 1 2 101 5 5 4097"]), ["12 1 2 101 5 5 4097"]);
}

#[test]
fn the_scheme_file_of_another_stream_gets_a_warning() {
    let work = Work::new();
    work.write("exchange.ini", read_project_file("examples/day/exchange.ini"));
    work.write(
        "FORTS_AGGR5_REPL.ini",
        crate::support::one_table("field=replID,i8\nfield=replRev,i8\nfield=replAct,i8"),
    );
    let ran = work.run("schemetool watch --feeds . --stream FORTS_AGGR5_REPL --snapshot");
    assert!(ran.stderr.contains("FORTS_AGGR5_REPL.ini has none of that stream's tables, such as `orders_aggr`"));
    assert_eq!(ran.ok(), "");
}
