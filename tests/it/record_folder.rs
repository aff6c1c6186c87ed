//! Recording several streams into a folder.

use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use cgate::Gateway;
use schemetool::{Live, Selection, Until};
use schemetool_client::Client;
use schemetool_recording::{Reader, Writer};

use crate::live::StandIn;
use crate::scenario::SCHEME;
use crate::scripts::{BOOK, write_book};
use crate::support::{Work, parse, run};

mod stream {
    schemetool_macros::scheme!("tests/fixtures/client/stream.ini");
}
use stream::A;

/// Feeds `X` and `Y`, which have the values up to `last`: `Y` those that 3 divides.
fn write_feeds(work: &Work, last: i64) {
    for (name, has_thirds) in [("X", false), ("Y", true)] {
        let mut table = String::from("TOPIC\tTIME\tv\n[online]\n");
        for v in (1..=last).filter(|v| (v % 3 == 0) == has_thirds) {
            table += &format!("a\t2024-03-01T10:00:00.{v:03}\t{v}\n");
        }
        work.write(&format!("feeds/{name}.ini"), SCHEME).write(&format!("feeds/{name}.tsv"), table);
    }
}

fn rows(work: &Work, file: &str) -> Vec<(SystemTime, A)> {
    Reader::open(work.path(file)).unwrap().rows().map(Result::unwrap).collect()
}

fn live(work: &Work) -> Live {
    Live::new("p2tcp://offline").through(&Gateway::builder().feeds(work.path("feeds")).strict().open().unwrap())
}

/// Records both feeds to `day` until so many rows are added.
fn record(work: &Work, count: u64) {
    let progress = |_: &_, records| if records < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let recorded = live(work).record_folder(&["X", "Y"], work.path("day"), Until::Stopped, progress).unwrap();
    assert_eq!((recorded.records, recorded.warnings), (count, Vec::new()));
}

/// The values that a client gets from `day`, with its listeners made in this order.
fn replay(work: &Work, streams: [&str; 2], count: usize) -> Vec<i64> {
    let gateway = Gateway::builder().feeds(work.path("day")).strict().open().unwrap();
    let mut client = Client::<Vec<i64>>::builder().library(&gateway).open().unwrap();
    let on_row = |values: &mut Vec<i64>, row: &A| {
        values.push(row.v());
        Ok(())
    };
    let _streams = streams.map(|name| client.subscribe(name).on(on_row).open().unwrap());
    let mut values = Vec::new();
    assert!(client.poll_until(&mut values, Duration::from_secs(60), |values| values.len() >= count).unwrap());
    values
}

#[test]
fn a_folder_resumes_and_replays_in_the_order_of_arrival() {
    // A file from the future puts the system's clock behind, as a step back does. Then no event has a time of its own.
    for is_clock_behind in [false, true] {
        let work = Work::new();
        let tomorrow = SystemTime::now() + Duration::from_secs(86_400);
        if is_clock_behind {
            let scheme = parse(SCHEME.replace(":S", ":Y")).remove(0);
            Writer::open(work.path("day/Y.rec"), tomorrow, &scheme).unwrap().finish().unwrap();
        }
        write_feeds(&work, 100);
        record(&work, 100);
        write_feeds(&work, 300);
        record(&work, 200);
        let mut all = [rows(&work, "day/X.rec"), rows(&work, "day/Y.rec")].concat();
        all.sort_by_key(|(_, row)| row.v());
        assert!(all.is_sorted_by(|a, b| a.0 < b.0) && (all[0].0 > tomorrow) == is_clock_behind);
        for streams in [["X", "Y"], ["Y", "X"]] {
            assert_eq!(replay(&work, streams, 300), Vec::from_iter(1..=300));
        }
    }
}

#[test]
fn the_command_takes_a_folder_for_one_stream_or_several() {
    let work = Work::new();
    write_book(&work);
    work.write("X.ini", SCHEME).write("X.tsv", "TOPIC\na\na\n").write("Y.ini", SCHEME).write("Y.tsv", "TOPIC\na\n");
    let record = |rest: &str| work.run(&format!("schemetool record --feeds . {rest}"));
    record("--stream X --snapshot -o one/").quiet();
    record("--stream Y --snapshot -o one").quiet();
    record("--stream X --lsn p2repl://Y;tables=a --duration 0.1 -v -o timed").fails(0, "recording 2 streams");
    record(&format!("--stream X --stream Y --lsn {BOOK} --snapshot -o all")).quiet();
    for folder in ["one", "timed", "all"] {
        assert_eq!(["X", "Y"].map(|name| rows(&work, &format!("{folder}/{name}.rec")).len()), [2, 1]);
    }
    assert_eq!(work.run("schemetool dump all/LOG.rec -t orders").quiet().lines().count(), 2);
}

#[test]
fn a_refusal_leaves_nothing() {
    let work = Work::new();
    write_feeds(&work, 3);
    let record = |rest: &str| work.run(&format!("schemetool record --feeds feeds --stream X {rest}"));
    for (other, words) in [
        ("--stream ABSENT", "there is neither"),
        ("--lsn p2repl://X;tables=a", "would both go to"),
        ("--lsn p2ordbook://x;snapshot=Y", "would both go to"),
        ("--stream ../Y", "is not the name of a stream"),
    ] {
        record(&format!("{other} -o new/day")).fails(2, words);
        assert!(!work.path("new").exists());
    }
    work.run("schemetool record --feeds feeds --stream ABSENT -o new/one.rec").fails(2, "there is neither");
    let on_exchange = work.run("schemetool record --feeds @examples/day --stream TRADES -o new/one.rec");
    on_exchange.fails(2, "the simulated exchange has no such stream");
    record("--stream Y -o feeds").fails(2, "the folder of the feeds");
    work.write("old/Y.rec", "notes");
    record("--stream Y -o old").fails(2, "not a recording");
    record("--stream Y -o old/Y.rec").fails(2, "several streams need a folder");
    assert!(!["new", "feeds/X.rec", "old/X.rec"].iter().any(|name| work.path(name).exists()));
    assert_eq!(work.read("old/Y.rec"), "notes");
}

#[test]
fn a_stream_that_never_opens_is_named() {
    let sdk = StandIn::new();
    let line = "record --conn p2tcp://127.0.0.1:4001 --stream ABSENT --stream FORTS_POS_REPL --timeout 1 -o day";
    run(&mut sdk.command("", line)).fails(2, "stream p2repl://ABSENT: ");
    assert!(!sdk.0.path("day").exists());
}

#[test]
fn each_stream_that_stops_short_is_named() {
    let work = Work::new();
    write_feeds(&work, 0);
    for name in ["X", "Y"] {
        work.write(&format!("feeds/{name}.tsv"), "TOPIC\na\n[wait Never]\na\n");
    }
    let ran = work.run("schemetool record --feeds feeds --stream X --stream Y --duration 0.1 -o day");
    assert!(ran.fails(2, "X: the snapshot is unfinished").contains("Y: the snapshot is unfinished"));
}

#[cfg(unix)]
#[test]
fn the_others_go_on_when_one_stream_fails() {
    use std::io::{BufRead, BufReader};

    use crate::support::{interruptible, wait_until};

    let work = Work::new();
    write_feeds(&work, 999);
    let mut command = work.command("schemetool record --feeds feeds --stream X --stream Y -o day");
    let mut child = interruptible(command.env("SCHEMETOOL_SPEED", "0.01"));
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    wait_until(|| work.path("day/Y.rec").exists() && work.bytes("day/Y.rec").len() > 1000);
    std::fs::remove_file(work.path("day/Y.rec")).unwrap();
    let warning = log.next().unwrap();
    let so_far = rows(&work, "day/X.rec").len();
    wait_until(|| rows(&work, "day/X.rec").len() > so_far + 1);
    work.interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(warning.contains("p2repl://Y has failed, and the others go on"), "{warning}");
    assert!(log.next().unwrap().starts_with("error: cannot write day/Y.rec: it was removed"));
}

#[test]
fn a_gateway_in_virtual_time_gives_schemes_but_no_recording() {
    let work = Work::new();
    write_feeds(&work, 3);
    let gateway = Gateway::builder().feeds(work.path("feeds")).virtual_time().open().unwrap();
    let live = Live::new("p2tcp://offline").through(&gateway);
    assert_eq!(live.fetch(&["X", "Y"], &Selection::new()).unwrap().schemes.len(), 2);
    let go_on = |_: &_, _| ControlFlow::Continue(());
    let one = live.record("X", work.path("day/x.rec"), Until::Stopped, go_on);
    for recorded in [one, live.record_folder(&["X"], work.path("day"), Until::SnapshotEnds, go_on)] {
        assert!(recorded.unwrap_err().to_string().contains("virtual time"));
    }
    assert!(!work.path("day").exists());
}
