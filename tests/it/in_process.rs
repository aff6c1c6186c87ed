//! The gateway with no shared library: `--feeds`, and as a value.

use cgate::Gateway;
use schemetool::{Live, Selection};

use crate::support::{Work, one_table, run};

const FEEDS: &str = "--feeds @schemes/feeds --stream TRADES";

#[test]
fn feeds_stand_in_for_a_router_in_every_command() {
    let work = Work::new();
    let from_file = work.makesrc("@schemes/trades.ini --scheme_name scheme").quiet();
    assert_eq!(work.makesrc(FEEDS).quiet(), from_file);
    assert_eq!(work.makesrc(&format!("{FEEDS} --conn p2tcp://127.0.0.1:4001")).quiet(), from_file);
    assert!(work.run(&format!("schemetool show {FEEDS}")).quiet().contains("orders_log"));
    assert_eq!(work.run(&format!("schemetool check {FEEDS}")).quiet(), "");
    assert_eq!(work.run(&format!("schemetool diff --strict @schemes/trades.ini {FEEDS}")).quiet(), "");
    work.run(&format!("schemetool record {FEEDS} --snapshot -o t.rec")).quiet();
    assert_eq!(work.run("schemetool dump t.rec").quiet().lines().count(), 2);

    work.makesrc("--feeds @schemes/feeds").fails(2, "--feeds needs --stream");
    work.makesrc("--feeds absent --stream TRADES").fails(2, "absent is none");
    work.makesrc(&format!("{FEEDS} --cgate-lib x")).fails(2, "cannot be used with");
    run(work.command(&format!("schemetool makesrc {FEEDS}")).env("SCHEMETOOL_SPEED", "0")).fails(2, "SCHEMETOOL_SPEED");
}

#[test]
fn two_gateways_in_one_process_do_not_meet() {
    let fetch = |field: &str| {
        let gateway =
            Gateway::builder().file("S.ini", one_table(&format!("field={field},i4"))).speed(2.0).open().unwrap();
        for _ in 0..20 {
            let fetched = Live::new("p2tcp://offline").through(&gateway).fetch(&["S"], &Selection::new()).unwrap();
            assert!(fetched.schemes[0].table("t").unwrap().field(field).is_some());
        }
    };
    std::thread::scope(|scope| ["first", "second"].map(|field| scope.spawn(move || fetch(field))).map(drop));
    assert!(Gateway::builder().speed(f64::NAN).open().is_err());
}
