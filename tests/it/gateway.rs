//! C programs, and `schemetool` itself, against the offline gateway.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::recording::FIXTURE;
use crate::support::{Ran, STRICT_C, Work, parse, project_file, read_project_file, run, wait_until};

pub static LIBRARY_FOLDER: LazyLock<String> = LazyLock::new(|| {
    // A folder of its own, since any crate that depends on the gateway also builds a file of this name.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gateway");
    let build = Work::new();
    run(build
        .command("cargo build --manifest-path @Cargo.toml --package schemetool-gateway")
        .env("CARGO_TARGET_DIR", &target))
    .ok();
    target.join("debug").display().to_string()
});

/// A folder that is also the gateway's folder of feeds, with the example ones in it.
struct Gateway(Work);

impl Gateway {
    fn new() -> Self {
        let work = Work::new();
        for file in ["feeds/TRADES.ini", "feeds/TRADES.tsv", "feeds/ORDERS.tsv", "commands.ini"] {
            work.write(file.trim_start_matches("feeds/"), read_project_file(&format!("schemes/{file}")));
        }
        Self(work)
    }

    fn with_program(source: &str) -> Self {
        let gateway = Self::new();
        gateway.0.makesrc("-Dgen-helpers=1 -o trades.h TRADES.ini").quiet();
        gateway.0.makesrc("-Dgen-helpers=1 -o commands.h commands.ini").quiet();
        let compiler = if source.ends_with(".cpp") { "g++" } else { "cc" };
        gateway
            .0
            .run(&format!(
                "{compiler} {STRICT_C} -I. -I@gateway/include -o program @{source} -L{} -lcgate",
                *LIBRARY_FOLDER
            ))
            .ok();
        gateway
    }

    /// `variables` are `NAME=value` words.
    fn command(&self, variables: &str, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env("LD_LIBRARY_PATH", &*LIBRARY_FOLDER).env("SCHEMETOOL_FEEDS", ".");
        command.envs(variables.split_whitespace().filter_map(|variable| variable.split_once('=')));
        command
    }

    #[track_caller]
    fn run(&self, variables: &str, line: &str) -> Ran {
        run(&mut self.command(variables, line))
    }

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
}

fn record(stream: &str, output: &str) -> String {
    format!("schemetool record --conn p2tcp://127.0.0.1:4001 --stream {stream} -o {output}")
}

#[test]
fn the_example_program_receives_the_feed_and_places_an_order() {
    let gateway = Gateway::with_program("examples/trader.c");
    let ran = gateway.run("SCHEMETOOL_SENT=sent.jsonl SCHEMETOOL_DROP_AFTER=1", "./program");
    assert_eq!(ran.stderr, "schemetool gateway: this is the offline gateway; nothing reaches the exchange\n");
    assert!(ran.ok().ends_with("order 102: sell 2 at 101.75\nOrderPlaced order_id=103 message=\"accepted\"\n"));
    insta::assert_snapshot!(gateway.0.read("sent.jsonl"));
}

#[test]
fn every_function_is_exported_and_refuses_misuse() {
    let header = read_project_file("gateway/include/cgate.h");
    let calls = ["calls", "names"].map(|name| read_project_file(&format!("tests/fixtures/gateway/{name}.c"))).concat();
    let declared = header.lines().filter_map(|line| line.strip_prefix("CG_RESULT CG_API cg_")?.split_once('('));
    assert!(declared.map(|(name, _)| format!("cg_{name}(")).all(|call| calls.contains(&call)));
    let ran = Gateway::with_program("tests/fixtures/gateway/calls.c").run("", "./program");
    assert!(ran.stderr.contains("`p2ordbook://` is not supported"), "{}", ran.stderr);
    assert_eq!(
        ran.ok(),
        "info: i 2 0.5\nerror: e\ninfo: 100%s\nwarning: w\nerror: e\ninfo: va 7\nwarning: va 7\nerror: va 7\n"
    );
}

#[test]
#[ignore = "needs g++"]
fn the_header_has_every_name_in_c_and_in_cpp() {
    let gateway = Gateway::new();
    for compiler in ["cc -std=c99", "g++ -x c++ -std=c++11"] {
        let options = "-I@gateway/include -o names @tests/fixtures/gateway/names.c";
        gateway.0.run(&format!("{compiler} {STRICT_C} {options} -L{} -lcgate", *LIBRARY_FOLDER)).quiet();
        gateway.run("", "./names").ok();
    }
}

#[test]
#[ignore = "needs g++"]
fn an_exception_passes_from_a_callback_to_the_caller() {
    Gateway::with_program("tests/fixtures/gateway/throws.cpp").run("", "./program").ok();
}

#[test]
fn listeners_get_events_in_order() {
    let gateway = Gateway::with_program("tests/fixtures/gateway/events.c");
    gateway.0.write("OLD.rec", std::fs::read(project_file(FIXTURE)).unwrap());
    gateway.0.makesrc("-O ini -o client.ini TRADES.ini -t deal --fields deal=fee,replRev,price,id_deal").quiet();
    let client_string = parse(gateway.0.read("client.ini"))[0].to_scheme_string();
    gateway.0.write("wrong.ini", gateway.0.read("client.ini").replace("d26.2", "d16.2"));
    let mut report = String::new();
    for (variables, listeners) in [
        (
            "",
            "p2repl://TRADES ; p2repl://TRADES mode=snapshot p2repl://TRADES mode=online p2repl://TRADES;tables=heartbeat,deal ;",
        ),
        (
            "",
            "p2repl://TRADES lifenum=1;rev.orders_log=2 p2repl://TRADES lifenum=1;rev.orders_log=1 p2repl://TRADES lifenum=9;rev.orders_log=2",
        ),
        ("CLOSE_AT=1", "p2repl://TRADES ; p2repl://TRADES;tables=deal ;"),
        ("SCHEMETOOL_DROP_AFTER=4 REOPEN=1", "p2repl://TRADES ;"),
        ("SCHEMETOOL_DROP_AFTER=1 REOPEN=1", "p2repl://TRADES lifenum=1;rev.orders_log=4"),
        (
            "",
            "p2repl://OLD;tables=notes lifenum=9;rev.notes=2 p2repl://TRADES replstate=offline-1-4 p2repl://TRADES replstate=real",
        ),
        ("SCHEMETOOL_SPEED=0.000001", "p2repl://TRADES ;"),
        ("FIELDS=1", "p2repl://TRADES;scheme=|FILE|client.ini|FutTrade ; p2repl://TRADES;scheme=STRING ;"),
        ("REOPEN=1", "p2repl://OLD ;"),
        ("", "p2repl://ABSENT ; p2repl://TRADES;tables=deals ; p2repl://TRADES;scheme=|FILE|wrong.ini|FutTrade ;"),
    ] {
        let ran = gateway.run(variables, &format!("./program {}", listeners.replace("STRING", &client_string)));
        report += &format!("$ {variables} {listeners}\n{}", ran.stderr.split_once('\n').unwrap().1);
        report += &(ran.ok() + "\n");
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_fetch_from_the_gateway_gives_the_feeds_scheme() {
    let gateway = Gateway::new();
    gateway.0.write("EVERY.ini", read_project_file("schemes/every_type.ini"));
    let fetched = gateway
        .run("", "schemetool makesrc -O ini --conn p2tcp://127.0.0.1:4001 --stream EVERY --scheme_name EveryType");
    assert_eq!(parse(fetched.ok()), parse(gateway.0.read("EVERY.ini")));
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
    gateway.run("", &record("LONG", "1.rec --duration 0.1")).ok();
    assert_eq!(gateway.rows("1.rec"), expected);
}

#[test]
fn kills_at_any_moment_lose_and_double_nothing() {
    let gateway = Gateway::new();
    let expected = gateway.long_feed();
    for millis in (1..13).map(|round| round * 7919 % 450) {
        let mut child =
            gateway.command("SCHEMETOOL_SPEED=4", &record("LONG", "killed.rec")).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(millis));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    gateway.run("", &record("LONG", "killed.rec --snapshot")).ok();
    assert_eq!(gateway.rows("killed.rec"), expected);

    // A kill in the middle of a write is too rare to wait for.
    gateway.0.write("torn.rec", &gateway.0.bytes("whole.rec")[..200_003]);
    gateway.run("", &record("LONG", "torn.rec --snapshot")).fails(0, "never committed");
    assert_eq!(gateway.rows("torn.rec"), expected);
}

#[test]
fn ctrl_c_a_second_writer_and_a_full_disk_leave_a_sound_file() {
    let gateway = Gateway::new();
    let expected = gateway.long_feed();
    let child =
        gateway.command("SCHEMETOOL_SPEED=0.1", &record("LONG", "a.rec")).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| gateway.0.path("a.rec").metadata().is_ok_and(|file| file.len() > 2000));
    gateway.run("", &record("LONG", "a.rec")).fails(2, "another process is recording");
    gateway.0.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).ok();
    gateway.0.run("schemetool dump a.rec").quiet();

    let limited = format!(
        "trap '' XFSZ; ulimit -f 600; exec \"$0\" {}",
        record("LONG", "a.rec --snapshot").trim_start_matches("schemetool")
    );
    run(gateway.command("", "sh -c").args([&limited, env!("CARGO_BIN_EXE_schemetool")])).fails(2, "cannot write a.rec");
    gateway.0.run("schemetool dump a.rec").quiet();
    gateway.run("", &record("LONG", "a.rec --snapshot")).ok();
    assert_eq!(gateway.rows("a.rec"), expected);
}

#[test]
fn a_recording_of_a_replay_follows_lives_and_schemes() {
    let gateway = Gateway::new();
    gateway.0.write("OLD.rec", std::fs::read(project_file(FIXTURE)).unwrap());
    let child = gateway.command("", &record("OLD", "copy.rec")).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| gateway.0.path("copy.rec").exists() && gateway.rows("copy.rec") == gateway.rows("OLD.rec"));
    gateway.0.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).ok();
    assert_eq!(gateway.rows("copy.rec --latest"), gateway.rows("OLD.rec --latest"));
}

#[test]
fn record_touches_no_file_that_is_not_its_own() {
    let gateway = Gateway::new();
    gateway.run("", &record("TRADES", "t.rec --snapshot")).ok();
    let mut bytes = gateway.0.bytes("t.rec");
    gateway.run("", &record("OTHER", "t.rec")).fails(2, "a recording of TRADES, not of OTHER");
    gateway.run("", &record("TRADES;tables=deal", "t.rec")).fails(2, "not of TRADES;tables=deal");
    gateway.run("", &record("TRADES", "TRADES.ini")).fails(2, "it is not a recording");
    gateway.run("", &record("ABSENT", "absent.rec --timeout 0.5")).fails(2, "timed out");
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
fn revisions_that_restart_are_no_place_to_resume() {
    use schemetool_recording::file::Encoder;
    use schemetool_runtime::stream::{Event, Row};
    let gateway = Gateway::with_program("tests/fixtures/gateway/events.c");
    let mut encoder = Encoder::with_file_header();
    let row = || [Event::Begin, Event::Row(Row { table: 2, rev: 1, data: &[0; 36], nulls: &[] }), Event::Commit];
    encoder.push_scheme(0, &parse(gateway.0.read("TRADES.ini"))[0]);
    row().into_iter().chain([Event::ClearDeleted(2, i64::MAX)]).chain(row()).for_each(|event| encoder.push(0, &event));
    gateway.0.write("TWICE.rec", encoder.into_bytes());
    gateway.run("", "./program p2repl://TWICE lifenum=1;rev.heartbeat=1").fails(0, "occur twice");
    assert_eq!(
        gateway.run("", "./program p2repl://TWICE lifenum=1;rev.heartbeat=0").ok(),
        "open:3 ( 2.heartbeat:1 ) online = active\n"
    );
}
