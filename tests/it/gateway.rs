//! C programs, and `schemetool` itself, against the offline gateway.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::recording::FIXTURE;
use crate::support::{LIBRARY_PATH, PREBUILT, Ran, STRICT_C, Work, parse, project_file, read_project_file, run};

pub static LIBRARY_FOLDER: LazyLock<String> = LazyLock::new(|| {
    if let Some(folder) = &*PREBUILT {
        return folder.join("gateway").display().to_string();
    }
    // `.ci/run` has the library from its build of the workspace.
    if let Ok(folder) = std::env::var("GATEWAY_FOLDER") {
        return folder;
    }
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
pub struct Gateway(pub Work);

impl Gateway {
    pub fn new() -> Self {
        let work = Work::new();
        for file in ["feeds/TRADES.ini", "feeds/TRADES.tsv", "feeds/ORDERS.tsv", "commands.ini"] {
            work.write(file.trim_start_matches("feeds/"), read_project_file(&format!("schemes/{file}")));
        }
        Self(work)
    }

    pub fn with_program(source: &str) -> Self {
        let gateway = Self::new();
        gateway.0.makesrc("-Dgen-helpers=1 -o trades.h TRADES.ini").quiet();
        gateway.0.makesrc("-Dgen-helpers=1 -o commands.h commands.ini").quiet();
        let options = format!("{STRICT_C} -L{} -lcgate -pthread", *LIBRARY_FOLDER);
        gateway.0.compile(source, &format!("program{}", std::env::consts::EXE_SUFFIX), &options);
        gateway
    }

    /// `variables` are `NAME=value` words.
    pub fn command(&self, variables: &str, line: &str) -> Command {
        let mut command = self.0.command(line);
        command.env(LIBRARY_PATH, &*LIBRARY_FOLDER).env("SCHEMETOOL_FEEDS", ".");
        command.envs(variables.split_whitespace().filter_map(|variable| variable.split_once('=')));
        command
    }

    #[track_caller]
    pub fn run(&self, variables: &str, line: &str) -> Ran {
        let ran = run(&mut self.command(variables, line));
        // As C prints it on Windows.
        Ran { stdout: ran.stdout.replace("\r\n", "\n"), stderr: ran.stderr.replace("\r\n", "\n"), ..ran }
    }
}

#[test]
fn the_example_program_receives_the_feed_and_places_an_order() {
    let gateway = Gateway::with_program("examples/trader.c");
    let ran = gateway.run("SCHEMETOOL_SENT=sent.jsonl SCHEMETOOL_DROP_AFTER=1", "./program");
    assert_eq!(ran.stderr, "schemetool gateway: this is the offline gateway; nothing reaches the exchange\n");
    assert!(ran.ok().ends_with("order 102: sell 5 at 101.75\nOrderPlaced order_id=103 message=\"accepted\"\n"));
    insta::assert_snapshot!(gateway.0.read("sent.jsonl"));
}

#[test]
fn every_function_is_exported_and_refuses_misuse() {
    let header = read_project_file("gateway/include/cgate.h");
    let calls = ["calls", "names"].map(|name| read_project_file(&format!("tests/fixtures/gateway/{name}.c"))).concat();
    let declared = header.lines().filter_map(|line| line.strip_prefix("CG_RESULT CG_API cg_")?.split_once('('));
    assert!(declared.map(|(name, _)| format!("cg_{name}(")).all(|call| calls.contains(&call)));
    let ran = Gateway::with_program("tests/fixtures/gateway/calls.c").run("", "./program");
    assert!(ran.stderr.contains("`p2other://` is not supported"), "{}", ran.stderr);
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
#[cfg(unix)]
fn a_program_goes_on_after_a_jump_out_of_its_callback() {
    let ran = Gateway::with_program("tests/fixtures/gateway/jumps.c").run("", "./program");
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    assert_eq!(ran.ok(), "6 rows\n");
}

/// The exchange's file has a version in its name, which a program that was linked to it may ask for.
#[test]
#[cfg(target_os = "linux")]
fn preloading_reaches_a_program_that_needs_a_versioned_name() {
    let gateway = Gateway::new();
    let work = &gateway.0;
    work.write(
        "other.c",
        "#include <stdio.h>\nint cg_env_open(const char *text) { return puts(\"the other library\") < 0; }\n",
    );
    work.write("main.c", "int cg_env_open(const char *);\nint main(void) { return cg_env_open(\"\"); }\n");
    work.run("cc -shared -fPIC -Wl,-soname,libcgate.so.6 -o libcgate.so.6 other.c").ok();
    work.run("cc -o program main.c ./libcgate.so.6 -Wl,-rpath,$ORIGIN").ok();
    assert_eq!(gateway.run("", "./program").quiet(), "the other library\n");
    let preloaded = run(gateway.command("", "./program").env("LD_PRELOAD", format!("{}/libcgate.so", *LIBRARY_FOLDER)));
    assert!(preloaded.stderr.contains("this is the offline gateway"));
    assert_eq!(preloaded.ok(), "");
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
        (
            "",
            "p2repl://OLD;tables=quotes lifenum=0 p2repl://OLD;tables=quotes lifenum=3 p2repl://OLD replstate=offline-10-2",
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
        report += &format!("$ {variables} {listeners}\n{}", ran.stderr.split_once('\n').unwrap().1.replace('\\', "/"));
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
fn a_forbidden_call_warns_once_or_fails_when_strict() {
    let gateway = Gateway::with_program("tests/fixtures/gateway/rules.c");
    let remarks = |ran: &Ran| ran.stderr.lines().skip(1).map(String::from).collect::<Vec<_>>();
    let allowed = gateway.run("", "./program none");
    assert_eq!((remarks(&allowed), allowed.ok()), (vec![], "CG_ERR_OK\n".into()));
    for (rule, words) in [
        ("revisions_alone", "needs `lifenum`"),
        ("state_and_life", "cannot be used together"),
        ("replies_made_first", "made after its publisher"),
        ("second_reply_listener", "one reply listener"),
        ("replies_opened_first", "opened after its publisher"),
        ("close_before_open", "before its listener has had OPEN"),
        ("destroy_in_callback", "cg_lsn_destroy: it may not be called in a callback"),
        ("pub_close_in_callback", "cg_pub_close: it may not be called in a callback"),
        ("env_close_in_callback", "cg_env_close: it may not be called in a callback"),
        ("two_threads", "one thread at a time"),
        ("listener_on_another_thread", "stay on the thread"),
        ("connection_first", "before their connection"),
        ("environment_first", "before the environment"),
    ] {
        let lenient = gateway.run("SCHEMETOOL_STRICT=0", &format!("./program {rule}"));
        assert_eq!(
            remarks(&lenient).iter().filter(|line| line.contains("warning") && line.contains(words)).count(),
            1,
            "{rule}"
        );
        assert_eq!(lenient.ok(), "CG_ERR_OK\n", "{rule}");
        let strict = gateway.run("", &format!("./program {rule}"));
        assert!(strict.stderr.contains(words) && strict.ok().starts_with("CG_ERR_IN"), "{rule}");
    }
}

#[test]
fn revisions_that_restart_resume_at_their_first_place() {
    let gateway = Gateway::with_program("tests/fixtures/gateway/events.c");
    gateway.0.write("TRADES.tsv", "TOPIC\nheartbeat\n[cleardeleted heartbeat max]\nheartbeat\n");
    for (rev, expected) in [(1, "clear:0@-1 ( 0.heartbeat:1 )"), (0, "( 0.heartbeat:1 )")] {
        let ran = gateway.run("", &format!("./program p2repl://TRADES;tables=heartbeat lifenum=1;rev.heartbeat={rev}"));
        assert_eq!(ran.ok(), format!("open:1 clear:0@1 {expected} online = active\n"));
    }
}
