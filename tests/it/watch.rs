//! `schemetool watch`, against the built-in gateway.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Stdio};

use schemetool_runtime::stream::Event;

use crate::exports::Tape;
use crate::gateway::Gateway;
use crate::recording::FIXTURE;
use crate::support::{Ran, Work, interruptible, one_table, project_file, run, wait_until};

const WATCH: &str = "schemetool watch --feeds .";

/// With `LONG` too, a snapshot of 700 rows in transactions of seven, which overfills a pipe.
fn feeds() -> Work {
    let work = Gateway::new().0;
    let line = |at: usize| format!("{}\t2024-03-01 10:00:00.{:03}\t{at}\n", ["deal", "orders_log"][at % 2], at / 7);
    work.write("LONG.ini", work.read("TRADES.ini"));
    work.write("LONG.tsv", format!("TOPIC\tTIME\tamount\n{}", String::from_iter((0..700).map(line))));
    work
}

/// Each line without its time of arrival, which is the first time in it. It differs from run to run.
fn timeless(printed: &str) -> Vec<String> {
    let is_time = |text: &[u8]| text[4] == b'-' && text[10] == b'T' && text[19] == b'.';
    let cut = |line: &str| match line.as_bytes().windows(23).position(is_time) {
        Some(at) => [&line[..at], &line[at + 23..]].concat(),
        None => line.into(),
    };
    printed.lines().map(cut).collect()
}

fn start(work: &Work, options: &str) -> (Child, BufReader<ChildStdout>) {
    let mut child = interruptible(work.command(&format!("{WATCH} {options}")).stdout(Stdio::piped()));
    let rows = BufReader::new(child.stdout.take().unwrap());
    (child, rows)
}

fn next_lines(rows: &mut impl BufRead, count: usize) -> String {
    rows.lines().take(count).map(|line| line.unwrap() + "\n").collect()
}

#[test]
fn it_prints_what_record_and_dump_do() {
    let work = feeds();
    work.write("v.ini", "[enum:Amount]\nvalue=One,1\nuse=orders_log.amount\n");
    work.run("schemetool record --feeds . --stream LONG --snapshot -o out/x.rec").ok();
    for options in [
        "",
        "--events --commit-numbers --decimals float --values v.ini",
        "--format tsv --commit-numbers -t orders_log,deal",
        "--format csv --commit-numbers --values v.ini -t orders_log",
    ] {
        let watched = work.run(&format!("{WATCH} --stream LONG --snapshot {options}")).quiet();
        let dumped = work.run(&format!("schemetool dump out/x.rec {options}")).ok();
        assert!(watched.lines().count() > 350);
        for (watched, dumped) in timeless(&watched).iter().zip(&timeless(&dumped)) {
            assert_eq!(watched, dumped, "{options}");
        }
        assert_eq!(watched.lines().count(), dumped.lines().count(), "{options}");
    }
}

#[test]
fn a_connection_dropped_in_a_transaction_loses_and_doubles_nothing() {
    let work = feeds();
    let line = format!("{WATCH} --stream LONG --snapshot --format csv -t deal --commit-numbers");
    let broken = run(work.command(&line).env("SCHEMETOOL_DROP_AFTER", "402")).ok();
    assert_eq!(broken.lines().count(), 351);
    assert_eq!(timeless(&broken), timeless(&work.run(&line).quiet()));
}

#[test]
fn it_follows_lives_and_schemes_line_by_line_until_ctrl_c() {
    let work = Work::new();
    work.write("OLD.rec", std::fs::read(project_file(FIXTURE)).unwrap());
    let expected = timeless(&work.run("schemetool dump OLD.rec").ok());
    let (child, mut rows) = start(&work, "--stream OLD");
    assert_eq!(timeless(&next_lines(&mut rows, expected.len())), expected);
    work.interrupt(&child);
    assert_eq!(next_lines(&mut rows, 1), "");
    Ran::from(child.wait_with_output().unwrap()).ok();
}

#[test]
fn a_table_ends_where_its_header_would_change() {
    let tape = Tape::new(&one_table("field=a,i4")).event(Event::Online).event(Event::Begin).row(&["7"]);
    let tape = tape.event(Event::Commit).scheme(&one_table("field=b,i4")).event(Event::Begin).row(&["8"]);
    let work = tape.event(Event::Commit).saved();
    let ran = run(work.command(&format!("{WATCH} --stream x --format tsv")).env("SCHEMETOOL_SPEED", "100"));
    assert_eq!(timeless(&ran.stdout), ["TOPIC\tTIME\ta", "t\t\t7"]);
    ran.fails(2, "the header no longer fits");
}

#[test]
fn it_ends_quietly_when_its_pipe_closes() {
    let work = feeds();
    // After the one deal of TRADES nothing is written, and only Unix tells of a closed pipe without that.
    for options in ["--stream LONG"].into_iter().chain(cfg!(unix).then_some("--stream TRADES -t deal")) {
        let (mut child, mut rows) = start(&work, options);
        assert!(next_lines(&mut rows, 1).starts_with("{\"table\":\"deal\""));
        drop(rows);
        wait_until(|| child.try_wait().unwrap().is_some());
        Ran::from(child.wait_with_output().unwrap()).quiet();
    }
}

#[test]
fn it_ends_after_its_duration() {
    let ran = feeds().run(&format!("{WATCH} --stream TRADES --duration 0.2"));
    // On a busy machine the time may be up before the snapshot is whole.
    if ran.status == 0 {
        assert!(ran.quiet().contains("first bid"));
    } else {
        ran.fails(2, "the snapshot is unfinished");
    }
}

#[test]
fn what_it_cannot_print_is_refused_before_any_row() {
    let work = feeds();
    work.write("v.ini", "[enum:E]\nvalue=One,1\nuse=deal.price\n");
    for (options, words) in [
        ("-t dael", "there is no table `dael`"),
        ("--format csv", "CSV holds one table"),
        ("--format tsv --events", "only in JSON"),
        ("--values v.ini", "only an integer has named values"),
        ("--stream LONG", "takes one stream"),
    ] {
        let ran = work.run(&format!("{WATCH} --stream TRADES {options}"));
        assert_eq!(ran.stdout, "");
        ran.fails(2, words);
    }
    work.run("schemetool watch").fails(2, "needs --conn");
}

#[test]
fn its_help_leaves_parquet_to_dump() {
    let work = Work::new();
    let help = work.run("schemetool watch --help").quiet();
    assert!(help.contains("--decimals") && !help.contains("Parquet"), "{help}");
    assert!(work.run("schemetool dump --help").quiet().contains("exact is DECIMAL"));
}
