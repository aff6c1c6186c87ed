//! Fetching, against the stand-in library of `fixtures/sdk`.

use std::process::Command;

use schemetool::{Live, Selection};

use crate::support::{LIBRARY_PATH, Ran, Work, interruptible, parse, read_project_file, run, wait_until};

const ROUTER: &str = "--conn p2tcp://127.0.0.1:4001;app_name=t;local_pass=hunter2";
const LIVE_INI: &str = "@tests/fixtures/sdk/live.ini";

const STAND_IN: &str = "tests/fixtures/sdk/stand_in.c";
const LIBRARY: &str = if cfg!(windows) { r"sdk\lib\cgate64.dll" } else { "sdk/lib/libcgate.so" };

pub struct StandIn(pub Work);

impl StandIn {
    pub fn new() -> Self {
        let work = Work::new();
        work.compile(STAND_IN, LIBRARY, "-Wall -Werror -shared -fPIC");
        Self(work)
    }

    pub fn command(&self, quirks: &str, arguments: &str) -> Command {
        let mut command = self.0.write("calls", "").command(&format!("schemetool {arguments}"));
        command.env("CGATE_HOME", "sdk").env("STAND_IN", quirks).env("STAND_IN_CALLS", "calls");
        command
    }

    /// Also holds each run to closing everything in order, and to keeping its secrets.
    #[track_caller]
    fn makesrc(&self, quirks: &str, arguments: &str) -> Ran {
        let ran = run(&mut self.command(quirks, &format!("makesrc --key sesame {arguments}")));
        assert!(
            self.calls().ends_with("env_close ") && !self.calls().contains("MISUSE"),
            "{}\n{}",
            self.calls(),
            ran.stderr
        );
        assert!(
            ["sesame", "hunter2"].iter().all(|secret| !ran.stdout.contains(secret) && !ran.stderr.contains(secret)),
            "{}",
            ran.stderr
        );
        ran
    }

    #[track_caller]
    fn fetch(&self, quirks: &str, arguments: &str) -> Ran {
        self.makesrc(quirks, &format!("{ROUTER} --stream FORTS_POS_REPL {arguments}"))
    }

    fn calls(&self) -> String {
        self.0.read("calls")
    }
}

#[test]
fn a_fetch_gives_what_the_file_gives() {
    let sdk = StandIn::new();
    for options in [
        "-O ini",
        "-O c",
        "-O pas",
        "-O rust",
        "-O java",
        "-O cs",
        "-O json",
        "-O ini -t position --fields position=price,kind --scheme_name Mine",
    ] {
        assert_eq!(
            sdk.fetch("", options).quiet(),
            sdk.0.makesrc(&format!("{LIVE_INI} {options}")).quiet(),
            "{options}"
        );
    }
    let calls = "env_open conn_new conn_open lsn_new lsn_open lsn_getscheme lsn_close lsn_destroy conn_close conn_destroy env_close ";
    assert_eq!(sdk.calls(), calls);
}

#[test]
fn several_streams_share_a_connection_and_name_their_schemes() {
    let sdk = StandIn::new();
    let schemes = parse(sdk.fetch("", "--lsn p2repl://FORTS_PART_REPL;tables=a -O ini").quiet());
    assert_eq!(schemes.iter().map(|scheme| scheme.name()).collect::<Vec<_>>(), ["FORTS_POS_REPL", "FORTS_PART_REPL"]);
    assert_eq!(sdk.calls().matches("conn_open").count(), 1);
}

#[test]
fn it_waits_retries_and_tries_the_next_router() {
    let sdk = StandIn::new();
    sdk.fetch("slow twice no_version", "").quiet();
    assert_eq!(["conn_open", "lsn_open"].map(|call| sdk.calls().matches(call).count()), [3, 3]);
    sdk.makesrc("", &format!("--conn p2tcp://dead;timeout=200 {ROUTER} --stream FORTS_POS_REPL")).quiet();
    assert_eq!(sdk.calls().matches("conn_new").count(), 2);
}

#[test]
fn a_failure_names_its_stage_and_cause() {
    let sdk = StandIn::new();
    sdk.fetch("old", "").fails(2, "library: version 5.0.3 is too old");
    assert!(
        sdk.fetch("bad_key", "").fails(2, "4001: cg_conn_open returned 0x20002 (unsupported)").contains("wrong key")
    );
    sdk.fetch("never", "--timeout 1").fails(2, "connection to p2tcp://127.0.0.1:4001: timed out after 1s");
    sdk.makesrc("", "--conn p2tcp://dead --stream FORTS_POS_REPL --timeout 1").fails(2, "0x20003 (timed out)");
    sdk.makesrc("", "--conn tcp:x;local_pass=hunter2 --stream FORTS_POS_REPL").fails(2, "cg_conn_new returned 0x20001");
    sdk.makesrc("", &format!("{ROUTER} --stream POS --timeout 1")).fails(2, "stream p2repl://POS: timed out");
    let line = format!("makesrc {ROUTER} --stream FORTS_POS_REPL --timeout 1");
    run(&mut sdk.command("hangs", &line)).fails(2, "timed out");
    run(&mut sdk.command("needs_key", &line)).fails(2, "environment: cg_env_open returned");
    run(sdk.command("needs_key", &line).env("CGATE_KEY", "sesame")).quiet();
}

#[test]
fn descriptors_that_cannot_be_trusted_are_refused() {
    let sdk = StandIn::new();
    for (quirk, words) in [
        ("wrong_offset", "table `position`: field `moment`: the library reports offset 22, but the types give 20"),
        ("wrong_size", "table `position`: the library reports 44 bytes, but the types give 40"),
        ("wrong_field_size", "field `price`: the library reports 10 bytes"),
        ("wrong_count", "table `position`: the list of fields has 5, but its count is 6"),
        ("null_name", "table `position`: field 1 has a null name"),
        ("loop", "table `Transfer`: the list of hints loops"),
        ("nested", "field `note`: nested messages"),
    ] {
        sdk.fetch(quirk, "-o out.h").fails(2, words);
        assert!(!sdk.0.path("out.h").exists());
    }
    sdk.fetch("nested", "-t position").quiet();
}

#[test]
fn the_log_goes_to_standard_error_without_secrets() {
    let sdk = StandIn::new();
    let ran = sdk.fetch("", "-v --env log=std;minloglevel=debug");
    assert!(
        ran.stderr.contains("log: settings log=std;minloglevel=debug;key=***") && ran.stderr.contains("local_pass=***")
    );
    assert_eq!(ran.ok(), sdk.0.makesrc(LIVE_INI).quiet());
}

#[test]
fn the_library_is_looked_for_in_order() {
    let sdk = StandIn::new();
    let line = format!("makesrc {ROUTER} --stream FORTS_POS_REPL");
    sdk.0.compile(STAND_IN, "partial.so", "-shared -fPIC -DLACKS_SYMBOL");
    run(sdk.command("", &line).env("CGATE_LIB", "partial.so")).fails(2, "has no function `cg_lsn_getscheme`");
    run(sdk.command("", &format!("{line} --cgate-lib sdk/lib")).env("CGATE_LIB", "partial.so")).quiet();
    run(sdk.command("", &line).env("CGATE_LIB", "typo.so")).fails(0, &format!("warning: using {LIBRARY}"));
    run(sdk.command("", &line).env_remove("CGATE_HOME").env(LIBRARY_PATH, "sdk/lib")).quiet();
    let error = run(sdk.command("", &line).env("CGATE_HOME", "nowhere")).fails(2, &LIBRARY.replace("sdk", "nowhere"));
    assert!(error.contains("system's search path") && error.contains("CGATE_LIB"));
}

#[test]
fn ctrl_c_closes_everything() {
    let sdk = StandIn::new();
    let child = interruptible(&mut sdk.command("", &format!("makesrc {ROUTER} --stream POS")));
    wait_until(|| sdk.calls().contains("lsn_open"));
    sdk.0.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).fails(2, "interrupted");
    assert!(sdk.calls().ends_with("lsn_destroy conn_close conn_destroy env_close "), "{}", sdk.calls());
}

#[test]
fn the_library_api_fetches_too() {
    let sdk = StandIn::new();
    let live = Live::new("p2tcp://127.0.0.1:4001;local_pass=hunter2").key("sesame").library(sdk.0.path("sdk/lib"));
    let fetched = live.fetch(&["FORTS_POS_REPL"], &Selection::new()).unwrap().schemes.remove(0);
    assert_eq!(vec![fetched.renamed("scheme").unwrap()], parse(read_project_file(&LIVE_INI[1..])));
    assert!(!format!("{live:?}").contains("hunter2") && !format!("{live:?}").contains("sesame"));
}

#[test]
fn descriptions_and_value_lists_land_in_the_model() {
    let sdk = StandIn::new();
    let ran =
        run(&mut sdk.command("described", "makesrc -O ini --conn p2tcp://127.0.0.1:4001 --stream FORTS_POS_REPL"));
    assert!(ran.stderr.contains("the values of `position.price` are left out"), "{}", ran.stderr);
    let ini = ran.ok();
    assert!(ini.contains("; Which way\nfield=kind,i1,,-1\nfield=price"), "{ini}");
    assert!(ini.ends_with("[enum:position_kind]\n; Not forth\nvalue=Back,-1\nuse=position.kind\n"), "{ini}");
}
