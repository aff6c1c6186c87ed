//! `schemetool record`, against the offline gateway and against libraries that misbehave.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::gateway::Gateway;
use crate::live::StandIn;
use crate::recording::FIXTURE;
use crate::scripts::{BOOK, write_book};
use crate::support::{Ran, Work, interruptible, project_file, read_project_file, run, wait_until};

impl Gateway {
    /// A recording's rows, without their arrival times.
    fn rows(&self, arguments: &str) -> Vec<String> {
        let tsv = self.0.run(&format!("schemetool dump --format tsv {arguments}")).ok();
        tsv.lines().skip(1).map(|line| line.splitn(3, '\t').step_by(2).collect()).collect()
    }

    /// Writes the feed `LONG`: transactions of seven rows, 20 ms apart. Gives its rows.
    fn long_feed(&self) -> Vec<String> {
        let line = |at: u32| {
            format!(
                "{}\t2024-03-01 10:00:{:06.3}\t{at}\n",
                ["deal", "orders_log"][at as usize % 2],
                f64::from(at / 7) / 50.0
            )
        };
        self.0
            .write("LONG.ini", self.0.read("TRADES.ini"))
            .write("LONG.tsv", format!("TOPIC\tTIME\tamount\n{}", (0..3500).map(line).collect::<String>()));
        self.run("", &record("LONG", "whole.rec --snapshot")).ok();
        let rows = self.rows("whole.rec");
        assert!(rows.len() == 3500 && rows.iter().zip(0..).all(|(row, at)| row.contains(&format!("\t{at}\t"))));
        rows
    }

    /// Puts the rows of `LONG` after its snapshot, where they are paced.
    fn pace_long_feed(&self) {
        self.0.write("LONG.tsv", self.0.read("LONG.tsv").replacen('\n', "\n[online]\n", 1));
    }

    /// Records until the file has these rows, and then sends Ctrl-C.
    fn record_until(&self, stream: &str, file: &str, options: &str, expected: &[String]) -> Ran {
        let mut child = interruptible(&mut self.command("", &format!("{} -v", record(stream, file))));
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let mut stderr = String::new();
        while !stderr.contains("recording p2") && log.read_line(&mut stderr).unwrap() > 0 {}
        wait_until(|| self.rows(&format!("{file} {options}")) == expected);
        self.0.interrupt(&child);
        log.read_to_string(&mut stderr).unwrap();
        Ran { stderr, ..child.wait_with_output().unwrap().into() }
    }
}

fn record(stream: &str, output: &str) -> String {
    format!("schemetool record --conn p2tcp://127.0.0.1:4001 --stream {stream} -o {output}")
}

#[test]
fn a_dropped_connection_loses_and_doubles_nothing() {
    let gateway = Gateway::new();
    let expected = gateway.long_feed();
    for after in [1, 7, 1000, 3500] {
        gateway
            .run(&format!("SCHEMETOOL_DROP_AFTER={after}"), &record("LONG", &format!("{after}.rec --snapshot")))
            .ok();
        assert_eq!(gateway.rows(&format!("{after}.rec")), expected);
    }
    gateway.run("", &record("LONG", "1.rec --snapshot")).ok();
    assert_eq!(gateway.rows("1.rec"), expected);
}

#[test]
fn kills_at_any_moment_lose_and_double_nothing() {
    let gateway = Gateway::new();
    let expected = gateway.long_feed();
    // A kill in the middle of a write is too rare to wait for.
    gateway.0.write("torn.rec", &gateway.0.bytes("whole.rec")[..200_003]);
    gateway.run("", &record("LONG", "torn.rec --snapshot")).fails(0, "never committed");
    assert_eq!(gateway.rows("torn.rec"), expected);

    gateway.pace_long_feed();
    for millis in (1..13).map(|round| round * 7919 % 450) {
        let mut child =
            gateway.command("SCHEMETOOL_SPEED=4", &record("LONG", "killed.rec")).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(millis));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    gateway.record_until("LONG", "killed.rec", "", &expected).ok();
}

#[test]
fn ctrl_c_a_second_writer_and_a_full_disk_leave_a_sound_file() {
    let gateway = Gateway::new();
    let expected = gateway.long_feed();
    gateway.pace_long_feed();
    let child = interruptible(&mut gateway.command("SCHEMETOOL_SPEED=0.1", &record("LONG", "a.rec")));
    wait_until(|| std::fs::read(gateway.0.path("a.rec")).is_ok_and(|bytes| bytes.len() > 2000));
    gateway.run("", &record("LONG", "a.rec")).fails(2, "another process is recording");
    for reader in ["dump a.rec", "show a.rec", "record --feeds . --stream a --snapshot -o copy.rec"] {
        gateway.0.run(&format!("schemetool {reader}")).ok();
    }
    gateway.0.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).ok();
    gateway.0.run("schemetool dump a.rec").quiet();

    let limited = format!(
        "trap '' XFSZ; ulimit -f 600; exec \"$0\" {}",
        record("LONG", "a.rec").trim_start_matches("schemetool")
    );
    if cfg!(unix) {
        run(gateway.command("", "sh -c").args([&limited, env!("CARGO_BIN_EXE_schemetool")]))
            .fails(2, "cannot write a.rec");
    }
    gateway.0.run("schemetool dump a.rec").quiet();
    gateway.record_until("LONG", "a.rec", "", &expected).ok();
}

#[test]
fn a_recording_of_a_replay_follows_lives_and_schemes() {
    let gateway = Gateway::new();
    gateway.0.write("OLD.rec", std::fs::read(project_file(FIXTURE)).unwrap());
    gateway.record_until("OLD", "copy.rec", "", &gateway.rows("OLD.rec")).ok();
    assert_eq!(gateway.rows("copy.rec --latest"), gateway.rows("OLD.rec --latest"));
}

#[test]
fn record_touches_no_file_that_is_not_its_own() {
    let gateway = Gateway::new();
    gateway.run("", &record("TRADES", "t.rec --snapshot")).ok();
    let mut bytes = gateway.0.bytes("t.rec");
    gateway.run("", &record("OTHER", "t.rec")).fails(2, "a recording of TRADES, not of OTHER");
    gateway.run("", &record("TRADES;tables=deal", "t.rec")).fails(2, "not of TRADES;tables=deal");
    gateway.run("", &record("p2ordbook://TRADES", "t.rec")).fails(2, "not of p2ordbook://TRADES");
    gateway.run("", &record("TRADES", "TRADES.ini")).fails(2, "it is not a recording");
    gateway.run("", &record("ABSENT", "none.rec")).fails(2, "there is neither");
    bytes[100] ^= 1;
    gateway.0.write("t.rec", &bytes);
    gateway.run("", &record("TRADES", "t.rec")).fails(2, "damaged");
    assert_eq!(
        (gateway.0.bytes("t.rec"), gateway.0.read("TRADES.ini")),
        (bytes, read_project_file("schemes/feeds/TRADES.ini"))
    );
    assert!(!gateway.0.path("absent.rec").exists());
}

#[test]
fn stopping_short_is_no_success() {
    let gateway = Gateway::new();
    gateway.0.write("TRADES.tsv", "TOPIC\ndeal\n[wait Never]\ndeal\n");
    for options in ["--snapshot --duration 0.1", "--duration 0.1"] {
        gateway.run("", &record("TRADES", &format!("held.rec {options}"))).fails(2, "the snapshot is unfinished");
    }
    assert_eq!(gateway.rows("held.rec").len(), 1);
    gateway.0.write("TRADES.tsv", format!("TOPIC\n[online]\n{}", "[drop]\n".repeat(100)));
    gateway.run("", &record("TRADES", "down.rec --duration 0.1")).fails(2, "it is down at the end");

    let sdk = StandIn::new();
    let line = format!("{} --snapshot", record("FORTS_POS_REPL", "done.rec").trim_start_matches("schemetool"));
    run(&mut sdk.command("ends", &line)).fails(2, "it closed, and the snapshot is unfinished");
}

#[test]
fn a_faulty_feed_fails_at_once_with_its_cause_last() {
    let gateway = Gateway::new();
    gateway.0.write("TRADES.tsv", b"TOPIC\tcomment\norders_log\t\xd1\xe1\xe5\xf0\n");
    for way in ["--conn p2tcp://router", "--feeds ."] {
        for command in ["makesrc", "record -o t.rec --snapshot"] {
            let line = format!("schemetool {command} {way} --stream TRADES --timeout 600");
            let error = gateway.run("", &line).fails(2, "TRADES.tsv: line 2: the text is not valid UTF-8");
            assert!(error.lines().last().unwrap().contains("SCHEMETOOL_ENCODING=windows-1251"), "{error}");
            gateway.run("SCHEMETOOL_ENCODING=cp1251", &line).ok();
            gateway.run("", &format!("{line} --encoding windows-1251")).ok();
            gateway.run("", &format!("{line} --encoding klingon")).fails(2, "`klingon` is not the name of an encoding");
        }
    }
    assert!(gateway.rows("t.rec")[0].contains("Сбер"));
}

#[test]
fn a_position_that_is_refused_is_given_up_only_as_far_as_it_must_be() {
    let gateway = Gateway::new();
    let resumed = |feed: &str| {
        gateway.0.write("TRADES.tsv", format!("TOPIC\tamount\n{feed}"));
        let ran = gateway.run("", &record("TRADES", "t.rec --snapshot"));
        let is_warned = ran.stderr.contains("the file's life number 9 is above the stream's 2");
        ran.ok();
        (is_warned, gateway.rows("t.rec").len(), gateway.rows("t.rec --latest").len())
    };
    assert_eq!(resumed("[lifenum 9]\ndeal\t1\n"), (false, 1, 1));
    assert_eq!(resumed("[lifenum 2]\ndeal\t1\ndeal\t2\n"), (true, 3, 2));
    // The state now points into a transaction, but the revisions still hold.
    assert_eq!(
        resumed("[lifenum 2]\n[cleardeleted deal 1]\n[cleardeleted deal 1]\ndeal\t1\ndeal\t2\ndeal\t3\n"),
        (false, 4, 3)
    );
}

#[test]
fn an_order_book_that_reconnects_keeps_no_old_row() {
    let gateway = Gateway::new();
    write_book(&gateway.0);
    let expected = ["orders2\t2\t0\t2", "orders3\t4\t0\t4", "orders_log5\t5\t0\t5"].map(String::from);
    let rows = || gateway.rows("b.rec --latest -t orders,orders_log");
    gateway.run("", &record(BOOK, "b.rec --snapshot")).ok();
    assert_eq!(rows(), ["orders1\t1\t0\t1", "orders2\t2\t0\t2"]);
    gateway.record_until(BOOK, "b.rec", "--latest -t orders,orders_log", &expected).ok();
}

#[test]
fn a_dash_is_no_file_to_record_to() {
    let work = Work::new();
    work.run("schemetool record --feeds @schemes/feeds --stream TRADES --snapshot -o -").fails(2, "standard output");
    assert!(!work.path("-").exists());
}
