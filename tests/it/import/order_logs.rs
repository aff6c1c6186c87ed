use std::fs;

use super::listing;
use super::qsh::*;
use crate::support::{Ran, Work, project_file};

const TEN: i64 = 10 * HOUR;
const BID: u16 = ADD | BUY | DAY | END;
const DUMP: &str = "schemetool dump out/FORTS_ORDLOG_REPL.rec";

/// Every kind of row, and every flag.
fn sample() -> Vec<u8> {
    const IOC: u16 = 1 << 8;
    let old = |moment, flags, id| Frame { arrival: 9 * HOUR, ..frame(moment, flags | SNAPSHOT, id) };
    let fill = |flags, id, rest| Frame { rest, deal: 900, deal_price: 100, amount: 3, ..frame(TEN, FILL | flags, id) };
    let frames = [
        old(-2 * HOUR, SESSION | BID, 12),
        Frame { rest: 3, amount: 2, deal: 800, deal_price: 100, ..old(-HOUR, FILL | BUY | DAY | END, 11) },
        Frame { price: 99, ..frame(TEN, ADD | SELL | IOC, 19_000_000_000_000) },
        Frame { price: 99, ..fill(SELL | IOC, 19_000_000_000_000, 2) },
        fill(BUY | DAY, 11, 0),
        Frame { price: 99, amount: 2, arrival: TEN + 3, ..frame(TEN, SELL | IOC | 1 << 15 | END, 19_000_000_000_000) },
        frame(TEN, BUY | DAY | 1 << 12, 12),
        Frame { price: -4, ..frame(TEN, BID | 1 << 12, 14) },
        Frame { price: -4, ..frame(TEN + 10, BUY | DAY | 1 << 14, 14) },
        frame(TEN + 20, ADD | 1 << 9 | 1 << 11, 15),
        Frame { arrival: TEN, ..frame(TEN + 20, SESSION | BID, 16) },
        frame(TEN + 30, BUY | DAY | CANCEL | END, 16),
    ];
    log("SiH4::7:0.25", &frames)
}

/// The files are `a`, `b` and so on.
fn import(work: &Work, logs: &[Vec<u8>]) -> Ran {
    let mut line = String::from("schemetool import -o out");
    for (name, bytes) in ('a'..).zip(logs) {
        work.write(&name.to_string(), bytes);
        line += &format!(" {name}");
    }
    work.run(&line)
}

/// Each row as `sess_id:order`, a fill with its `f`, and `|` at ONLINE.
fn merged(logs: &[Vec<u8>]) -> String {
    let work = Work::new();
    import(&work, logs).quiet();
    let mut words = Vec::new();
    for line in work.run(&format!("{DUMP} --events")).quiet().lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        if entry["event"] == "online" {
            words.push("|".into());
        } else if let Some(row) = entry.get("fields") {
            let mark = if row["public_action"] == 2 { "f" } else { "" };
            words.push(format!("{}:{}{mark}", row["sess_id"], row["public_order_id"]));
        }
    }
    words.join(" ")
}

#[track_caller]
fn refused(logs: &[Vec<u8>], words: &str) {
    let work = Work::new();
    import(&work, logs).fails(2, words);
    assert!(!work.path("out").exists());
}

fn bids(instrument: &str, rows: &[(i64, u16, i64)]) -> Vec<u8> {
    log(instrument, &Vec::from_iter(rows.iter().map(|&(moment, flags, id)| frame(moment, BID | flags, id))))
}

#[test]
fn a_log_becomes_a_folder_whether_it_is_gzipped_or_not() {
    let (plain, packed) = (Work::new(), Work::new());
    import(&plain, &[sample()]).quiet();
    import(&packed, &[gzip(&sample())]).quiet();
    assert_eq!(listing(&plain, "out"), ["FORTS_ORDLOG_REPL.rec", "exchange.ini"]);
    assert_eq!(plain.bytes("out/FORTS_ORDLOG_REPL.rec"), packed.bytes("out/FORTS_ORDLOG_REPL.rec"));
    plain.run("schemetool check out/FORTS_ORDLOG_REPL.rec").ok();
    insta::assert_snapshot!("rows", plain.run(&format!("{DUMP} --events --commit-numbers")).quiet());
    insta::assert_snapshot!("settings", plain.read("out/exchange.ini"));
}

#[test]
fn the_fuzzer_starts_from_the_sample() {
    let path = project_file("tests/fixtures/fuzz/qscalp/seed");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, sample()).unwrap();
    }
    assert_eq!(fs::read(path).unwrap(), sample());
}

#[test]
fn deleted_rows_are_left_out_but_their_new_session_counts() {
    let work = Work::new();
    let log = bids("A::1:1", &[(TEN, 0, 1), (TEN + 1, DELETED | SESSION, 2), (TEN + 2, 0, 3)]);
    let ran = import(&work, &[log]);
    assert_eq!((ran.status, &*ran.stderr), (0, "warning: a: rows whose `replAct` is not 0 are left out: 1\n"));
    let rows = work.run(DUMP).quiet();
    assert!(rows.lines().count() == 2 && rows.contains(r#""public_order_id":3,"sess_id":2"#), "{rows}");
}

#[test]
fn instruments_merge_by_whole_steps_and_change_session_together() {
    let long_step = [frame(TEN + 5, BID & !END, 12), frame(TEN + 5, BID, 13)];
    let evening = [frame(19 * HOUR, SESSION | BID, 14), frame(20 * HOUR, BID, 15)];
    let a = log("A::1:1", &[&[frame(HOUR, SESSION | SNAPSHOT | BID, 11)], &long_step[..], &evening].concat());
    let b = [(0, SESSION | SNAPSHOT, 21), (TEN, 0, 22), (TEN + 5, 0, 23), (19 * HOUR, 0, 24), (21 * HOUR, SESSION, 25)];
    let (b, late) = (bids("B::2:1", &b), bids("C::3:1", &[(11 * HOUR, SESSION | SNAPSHOT, 31), (12 * HOUR, 0, 32)]));
    let expected = "1:21 1:11 | 1:22 1:12 1:13 1:23 1:31 1:32 1:24 2:14 2:15 2:25";
    assert_eq!(merged(&[a.clone(), b.clone(), late.clone()]), expected);
    assert_eq!(merged(&[late, b, a]), expected);
}

#[test]
fn a_later_day_begins_one_session_and_adds_its_snapshot_in_the_order_of_the_queue() {
    let old = |flags, id| Frame { arrival: 33 * HOUR, rest: 2, ..frame(TEN, SNAPSHOT | flags, id) };
    let logs = [
        log("A::1:1", &[old(SESSION | BID, 12), old(FILL | BUY | END, 11), frame(34 * HOUR, BID, 13)]),
        log("B::2:1", &[old(SESSION | BID, 21), old(BUY | END, 22), frame(35 * HOUR, BID, 23)]),
        bids("A::1:1", &[(TEN, SESSION, 11), (TEN + 2, 0, 12)]),
        bids("B::2:1", &[(TEN + 1, SESSION, 21)]),
        // No order outlives its files, though another instrument follows.
        bids("C::3:1", &[(58 * HOUR, SESSION, 31)]),
    ];
    assert_eq!(merged(&logs), "| 1:11 1:21 1:12 2:11 2:12 2:21 2:13 2:23 3:31");
    assert_eq!(merged(&logs[..1]), "1:12 1:11f | 1:13");
    assert_eq!(merged(&[bids("A::1:1", &[(TEN, SNAPSHOT, 1)])]), "1:1 |");
}

#[test]
fn files_that_contradict_each_other_are_refused() {
    let day = |instrument| bids(instrument, &[(TEN, SESSION, 1), (20 * HOUR, 0, 2)]);
    let noon = |instrument| bids(instrument, &[(12 * HOUR, SESSION, 3)]);
    refused(&[day("A::1:1"), noon("A::1:1")], "a and b both have `A` at 2024-03-01T12:00:00");
    refused(&[noon("A::1:1"), noon("A::1:1")], "both have `A`");
    for other in ["A::2:1", "B::1:1", "A::1:10"] {
        refused(&[day("A::1:1"), noon(other)], "a has `A` with the `isin_id` 1 and the step 1, but b has");
    }
    let broken = bids("B::2:1", &[(TEN, SESSION, 4), (12 * HOUR, SESSION, 5)]);
    refused(&[day("A::1:1"), broken], "b begins a new session at 2024-03-01T12:00:00.000, but a goes on");
    refused(&[bids("A::1:1", &[(TEN, 0, 1), (TEN, SNAPSHOT, 1)])], "would double their orders");
    refused(&[bids("A::1:1", &[])], "no order log has a row");
}

#[test]
fn a_fault_is_named_with_its_frame_and_byte() {
    let good = frame(TEN, BID, 1);
    let first = log("A::1:1", &[good]);
    let place = format!("a: frame 2, at byte {}", first.len());
    for (bad, cause) in [
        (Frame { flags: BID | FILL, ..good }, "the row is both an add and a fill"),
        (Frame { flags: BID | SELL, ..good }, "the row must be either a buy or a sell"),
        (Frame { amount: -1, ..good }, "the amount or the remainder is negative"),
        (Frame { price: 100_000_000_000, ..good }, "the price does not fit"),
        (Frame { moment: i64::MAX / 2, ..good }, "the exchange's time is not within"),
        (Frame { arrival: i64::MIN / 2, ..good }, "the time of arrival is not within"),
    ] {
        refused(&[log("A::1:1", &[good, bad])], &format!("{place}: {cause}"));
    }
    let with = |tail: &[u8]| [&first, tail].concat();
    refused(&[with(&[0xff; 12])], &format!("{place}: a number does not fit in 64 bits"));
    refused(&[with(&[0, 0x10, 0x14, 0, 0])], &format!("{place}: the row is not a fill"));
    refused(&[gzip(&with(&[0, 1]))], &format!("{place} of the unpacked data: the file is cut short"));
    let mut packed = gzip(&first);
    *packed.last_mut().unwrap() ^= 1;
    refused(&[packed], "checksum");
}

#[test]
fn a_header_is_checked_and_a_ticker_cannot_add_to_the_settings() {
    for ticker in ["", "A]\n[exchange", "A\rB", "A;B", "A#", " A", "株", &"A".repeat(26)] {
        refused(&[bids(&format!("{ticker}::1:1"), &[(TEN, 0, 1)])], "must be 1 to 25 characters");
    }
    for (instrument, words) in
        [("A", "is not `connector"), ("A::0:1", "`isin_id` `0`"), ("A::1:0", "step `0`"), ("A::1:1e-6", "step `1e-6`")]
    {
        refused(&[bids(instrument, &[(TEN, 0, 1)])], words);
    }
    for (at, byte, words) in [
        (0, b'q', "a is not a QScalp file"),
        (19, 3, "version 3"),
        (35, 2, "2 streams"),
        (36, 0x20, "not an order log"),
    ] {
        let mut bytes = sample();
        bytes[at] = byte;
        refused(&[bytes], words);
    }
    let work = Work::new();
    import(&work, &[bids(&format!("{}::1:1", "Я".repeat(25)), &[(TEN, 0, 1)])]).quiet();
    assert!(work.read("out/exchange.ini").contains(&format!("\n[instrument:{}]\n", "Я".repeat(25))));
}

#[test]
fn settings_that_are_there_are_kept_and_compared() {
    let work = Work::new();
    let edited = "[exchange]\r\ndate = 2024-02-29\r\n[instrument:mine]\r\nisin_id = 1 ; A\r\n;isin_id=2\r\n";
    work.write("out/exchange.ini", edited);
    let ran = import(&work, &[bids("A::1:1", &[(TEN, 0, 1)]), bids("B::2:1", &[(TEN, 0, 2)])]);
    assert!(ran.stderr.contains("lacks `B`") && !ran.stderr.contains("lacks `A`"), "{}", ran.stderr);
    ran.fails(0, "has the date `2024-02-29`, but the logs start on 2024-03-01");
    assert_eq!(work.read("out/exchange.ini"), edited);
}
