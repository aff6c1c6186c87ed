//! The gateway with no shared library: `--feeds`, and as a value.

use std::path::Path;
use std::time::{Duration, Instant};

use cgate::Gateway;
use proptest::prelude::*;
use schemetool::{Dump, Live, Selection};
use schemetool_client::Library;
use schemetool_client::internal::{Session, Settings};
use schemetool_recording::Recorder;
use schemetool_runtime::stream::Mode;

use crate::random::seeded;
use crate::scenario::{self, Scenario};
use crate::support::{Work, one_table, run};

const FEEDS: &str = "--feeds @schemes/feeds --stream TRADES";

#[test]
fn feeds_stand_in_for_a_router_in_every_command() {
    let work = Work::new();
    // A stream carries no comments.
    work.write("bare.ini", include_str!("../../schemes/trades.ini").split_once('\n').unwrap().1);
    let from_file = work.makesrc("bare.ini --scheme_name scheme").quiet();
    assert_eq!(work.makesrc(FEEDS).quiet(), from_file);
    assert_eq!(work.makesrc(&format!("{FEEDS} --conn p2tcp://127.0.0.1:4001")).quiet(), from_file);
    assert!(work.run(&format!("schemetool show {FEEDS}")).quiet().contains("orders_log"));
    assert_eq!(work.run(&format!("schemetool check {FEEDS}")).quiet(), "");
    assert_eq!(work.run(&format!("schemetool diff --strict @schemes/trades.ini {FEEDS}")).quiet(), "");
    work.run(&format!("schemetool record {FEEDS} --snapshot -o t.rec")).quiet();
    assert_eq!(work.run("schemetool dump t.rec").quiet().lines().count(), 2);

    work.makesrc("--feeds @schemes/feeds").fails(2, "--feeds needs --stream");
    work.makesrc("--feeds absent --stream TRADES").fails(2, "absent is not a folder");
    work.makesrc(&format!("{FEEDS} --cgate-lib x")).fails(2, "cannot be used with");
    run(work.command(&format!("schemetool makesrc {FEEDS}")).env("SCHEMETOOL_SPEED", "0")).fails(2, "SCHEMETOOL_SPEED");
}

#[test]
fn two_gateways_in_one_process_do_not_meet() {
    let fetch = |field: &str| {
        let gateway = Gateway::builder()
            .file("S.ini", one_table(&format!("field={field},i4")))
            .speed(2.0)
            .strict()
            .open()
            .unwrap();
        for _ in 0..20 {
            let fetched = Live::new("p2tcp://offline").through(&gateway).fetch(&["S"], &Selection::new()).unwrap();
            assert!(fetched.schemes[0].table("t").unwrap().field(field).is_some());
        }
    };
    std::thread::scope(|scope| ["first", "second"].map(|field| scope.spawn(move || fetch(field))).map(drop));
    assert!(Gateway::builder().speed(f64::NAN).open().is_err());
}

#[test]
fn a_table_under_a_near_name_gets_a_warning() {
    for near in ["S.txt", "S.tsv.txt", "s.csv", "S.xlsx"] {
        let work = Work::new();
        work.write("S.ini", one_table("field=v,i4")).write(near, "TOPIC\tv\nt\t1\n");
        work.run("schemetool show --feeds . --stream S").fails(0, &format!("S.tsv, and {near} is not read"));
    }
}

#[test]
fn a_script_of_too_many_steps_is_refused() {
    let work = Work::new();
    work.write("S.ini", one_table("field=v,i4")).write("S.tsv", format!("TOPIC\n{}", "[drop]\n".repeat(100_001)));
    work.run("schemetool show --feeds . --stream S").fails(2, "limited to 100000 drops and waits");
}

#[test]
fn a_feed_is_parsed_once() {
    let work = Work::new();
    work.write("S.ini", one_table("field=v,i4"));
    let live = Live::new("p2tcp://offline").through(&Gateway::builder().feeds(work.path("")).strict().open().unwrap());
    let first = live.fetch(&["S"], &Selection::new()).unwrap().schemes;
    work.write("S.tsv", "no table");
    assert_eq!(live.fetch(&["S"], &Selection::new()).unwrap().schemes, first);
}

fn start_recording(gateway: &Gateway, path: &Path) -> (Session, Recorder) {
    let routers = vec!["p2tcp://offline".into()];
    let library = Library::from(gateway);
    let clock = library.clock().unwrap_or_default();
    let settings = Settings { routers, library, clock, pause: Duration::ZERO, ..Settings::default() };
    let mut session = Session::open(settings).unwrap();
    session.listen("p2repl://S");
    (session, Recorder::open(path, "p2repl://S", Mode::Both).unwrap())
}

/// Until nothing more comes.
fn record_all(session: &mut Session, recorder: &mut Recorder) {
    let mut idle_turns = 0;
    while idle_turns < 3 {
        idle_turns = if session.turn(Instant::now(), recorder).unwrap() { 0 } else { idle_turns + 1 };
    }
    recorder.check_caught_up().unwrap();
}

#[test]
fn a_connection_that_is_not_processed_closes() {
    let work = Work::new();
    let gateway = Gateway::builder().file("S.ini", scenario::SCHEME).strict().open().unwrap();
    let (mut session, mut recorder) = start_recording(&gateway, &work.path("s.rec"));
    record_all(&mut session, &mut recorder);
    gateway.skip_real_time(Duration::from_secs(31));
    session.turn(Instant::now(), &mut recorder).unwrap();
    assert!(recorder.check_caught_up().unwrap_err().to_string().contains("lost p2tcp://offline"));
}

fn values(dump: &Dump, path: &Path) -> Vec<i64> {
    let mut out = Vec::new();
    dump.write(path, &mut out).unwrap();
    let rows = serde_json::Deserializer::from_slice(&out).into_iter::<serde_json::Value>();
    rows.map(|row| row.unwrap()["fields"]["v"].as_i64().unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    /// A kill leaves any part of what was written, perhaps with zeros in place of the rest.
    #[test]
    fn a_recorder_that_is_killed_at_random_ends_with_the_models_rows(
        steps in scenario::steps(40),
        kills in proptest::collection::vec((0..40, 0.0..1.2f64, any::<bool>(), any::<bool>()), 0..6),
    ) {
        let scenario = Scenario::of(&steps);
        let start = || Gateway::builder().file("S.ini", scenario::SCHEME).file("S.tsv", &*scenario.feed).strict().open().unwrap();
        let work = Work::new();
        let path = work.write("s.rec", "").path("s.rec");
        let mut gateway = start();
        for (turns, kept, has_zeros, is_new_process) in kills {
            let (mut session, mut recorder) = start_recording(&gateway, &path);
            (0..turns).for_each(|_| _ = session.turn(Instant::now(), &mut recorder).unwrap());
            recorder.finish().1.unwrap();
            let mut bytes = work.bytes("s.rec");
            let length = bytes.len();
            bytes.truncate(((length as f64 * kept) as usize).max(16));
            bytes.resize(if has_zeros { length } else { bytes.len() }, 0);
            work.write("s.rec", bytes);
            if is_new_process {
                gateway = start();
            }
        }
        let (mut session, mut recorder) = start_recording(&gateway, &path);
        record_all(&mut session, &mut recorder);
        recorder.finish().1.unwrap();
        prop_assert_eq!(values(&Dump::default().latest(), &path), scenario.latest_values());
        prop_assert_eq!(values(&Dump::default(), &path), scenario.rows);
    }

    /// A table that is sent again is recorded again, so only the latest rows are compared.
    #[test]
    fn so_it_does_under_any_guesses(
        steps in scenario::steps(30),
        seed in 0..10_000u64,
        kills in proptest::collection::vec((0..40, 0.0..1.2f64), 0..3),
    ) {
        let scenario = Scenario::of(&steps);
        let feeds = Gateway::builder().file("S.ini", scenario::SCHEME).file("S.tsv", &*scenario.feed);
        let gateway = feeds.virtual_time().vary(seed).strict().open().unwrap();
        let clock = Library::from(&gateway).clock().unwrap();
        let work = Work::new();
        let path = work.write("s.rec", "").path("s.rec");
        for (turns, kept) in kills {
            let (mut session, mut recorder) = start_recording(&gateway, &path);
            for _ in 0..turns {
                session.turn(clock.now() + Duration::from_millis(1), &mut recorder).unwrap();
            }
            recorder.finish().1.unwrap();
            let bytes = work.bytes("s.rec");
            work.write("s.rec", &bytes[..((bytes.len() as f64 * kept) as usize).min(bytes.len())]);
        }
        let (mut session, mut recorder) = start_recording(&gateway, &path);
        let end = clock.now() + Duration::from_secs(600);
        while clock.now() < end {
            session.turn(end, &mut recorder).unwrap();
        }
        recorder.check_caught_up().unwrap();
        recorder.finish().1.unwrap();
        let mut latest = values(&Dump::default().latest(), &path);
        latest.sort_unstable();
        prop_assert_eq!(latest, scenario.latest_values());
    }
}
