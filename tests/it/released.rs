//! What users wrote, generated and stored with a release. Its fixtures never change.
#![cfg(target_os = "linux")]

use std::fs;

use crate::gateway::LIBRARY_FOLDER;
use crate::recording::FIXTURE;
use crate::support::{STRICT_C, Work, built_program, project_file, read_project_file, run};

const RELEASE: &str = "tests/fixtures/released/45d0d28";

const MANIFEST: &str = "
    [dependencies]
    schemetool = { path = '@', default-features = false }
    schemetool-macros = { path = '@macros' }
    schemetool-runtime = { path = '@runtime' }
    chrono = { version = '0.4', default-features = false, optional = true }
    rust_decimal = { version = '1', default-features = false, optional = true }
    serde_json = { version = '1', optional = true }

    [build-dependencies]
    schemetool = { path = '@', default-features = false }

    [features]
    diff = ['schemetool/diff']
    format = ['schemetool/format']
    live = ['schemetool/live']
    recording = ['schemetool/recording']
    templates = ['schemetool/templates']
    cli = ['schemetool/cli', 'schemetool/default']
    descriptors = ['schemetool-runtime/descriptors']
    interop = [
        'schemetool-runtime/chrono', 'schemetool-runtime/rust_decimal', 'schemetool-runtime/serde',
        'dep:chrono', 'dep:rust_decimal', 'dep:serde_json',
    ]";

pub fn with_files(release: &str) -> Work {
    let work = Work::new();
    for (from, to) in [("rust", "src"), ("schemes", "schemes"), ("stored", "."), ("stored/feeds", "feeds")] {
        let files = fs::read_dir(project_file(release).join(from)).unwrap().map(Result::unwrap);
        for file in files.filter(|file| file.path().is_file()) {
            work.write(&format!("{to}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    work
}

fn with_gateway(work: &Work, line: &str) -> std::process::Command {
    let mut command = work.command(line);
    command.env("LD_LIBRARY_PATH", &*LIBRARY_FOLDER).env("SCHEMETOOL_FEEDS", "feeds");
    command
}

fn rust_program(manifest: &str) -> Work {
    let work = with_files(RELEASE);
    work.write("build.rs", work.read("src/build.rs")).make_crate("released", 2024, manifest);
    work
}

/// `cli` is left out: it adds nothing to the library, and would build every dependency again.
#[test]
fn a_rust_program_runs_with_every_feature_of_the_library() {
    // This resolver gives the build script and the program the same features, so their dependencies are built once.
    let work = rust_program(&format!("resolver = '1'{MANIFEST}"));
    work.cargo("build --features=diff,format,live,recording,templates,descriptors,interop").ok();
    let ran = run(with_gateway(&work, &built_program("released")).env("GATEWAY", &*LIBRARY_FOLDER));
    assert_eq!(ran.ok(), "all as released\n");
}

#[test]
#[ignore = "needs minutes; .ci/release runs it"]
fn a_rust_program_builds_with_each_feature_alone() {
    let work = rust_program(MANIFEST);
    for feature in ["", "diff", "format", "live", "recording", "templates", "descriptors", "cli"] {
        work.cargo(&format!("check --features={feature}")).ok();
    }
}

#[test]
fn a_c_program_runs_with_the_header_of_then_and_of_now() {
    let work = with_files(RELEASE);
    for include in [format!("{RELEASE}/c/include"), "gateway/include".into()] {
        work.run(&format!("cc {STRICT_C} -I@{include} -o trader @{RELEASE}/c/trader.c -L{} -lcgate", *LIBRARY_FOLDER))
            .ok();
        let mut trader = with_gateway(&work, "./trader");
        trader.envs([("SCHEMETOOL_SPEED", "max"), ("SCHEMETOOL_DROP_AFTER", "1"), ("SCHEMETOOL_SENT", "sent.jsonl")]);
        assert!(run(&mut trader).ok().ends_with("OrderPlaced order_id=103 message=\"accepted\"\n"));
    }
    assert_eq!(work.read("sent.jsonl").matches("\"table\":\"PlaceOrder\"").count(), 2);
}

#[test]
fn recordings_read_as_they_did() {
    for (options, expected) in [("", "v1.jsonl"), ("--format tsv", "v1.tsv"), ("--latest", "v1.latest.jsonl")] {
        let printed = Work::new().run(&format!("schemetool dump @{FIXTURE} {options}")).ok();
        assert_eq!(printed, read_project_file(&format!("{RELEASE}/stored/{expected}")));
    }
}

#[test]
fn a_recording_resumes_from_its_saved_state() {
    let work = with_files(RELEASE);
    let before = work.bytes("snapshot.rec");
    let record = "schemetool record --conn p2tcp://127.0.0.1:4001 --stream TRADES --duration 1 -o snapshot.rec";
    run(&mut with_gateway(&work, record)).ok();
    assert!(work.bytes("snapshot.rec").starts_with(&before));
    assert_eq!(work.run("schemetool dump snapshot.rec").quiet().lines().count(), 6);
}
