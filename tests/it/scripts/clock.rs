//! The order and the pace of rows, and where a run starts and stops.

use super::{Steps, table};
use crate::support::read_project_file;

#[test]
fn streams_come_in_the_order_of_their_times_at_any_speed() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@0,0/a,@1,1/a,@3,3").stream("b", "[online]/b,@1,11/b,@2,2");
    for speed in ["max", "100"] {
        assert_eq!(
            steps.run(&format!("SCHEMETOOL_SPEED={speed}"), "lsn p2repl://a lsn p2repl://b next next next next next"),
            "life:1 life:1 online online | ( a=0 ) | ( a=1 ) ( b=11 ) | ( b=2 ) | ( a=3 )"
        );
    }
}

#[test]
fn only_what_follows_a_snapshot_is_paced() {
    let steps = Steps::new();
    let crawl = |rows| steps.stream("a", rows).run("SCHEMETOOL_SPEED=0.000001", "lsn p2repl://a run");
    assert_eq!(crawl("a,@0,0/a,@2,2/[online]/a,@3,3"), "life:1 ( a=0 ) ( a=2 ) online");
    assert_eq!(crawl("[online]/a,@9,9/a,@0,0/a,@1,1"), "life:1 online ( a=9 ) ( a=0 )");
    assert_eq!(
        crawl("[online]/[lifenum 2]/a,@0,0/a,@5,5/[online]/a,@6,6"),
        "life:1 online life:2 ( a=0 ) ( a=5 ) online"
    );
}

/// As release 45d0d28 played it.
#[test]
fn a_table_that_marks_no_snapshot_is_paced_and_ends_with_online() {
    let steps = Steps::new();
    for file in ["S.ini", "S.tsv"] {
        steps.0.0.write(file, read_project_file(&format!("tests/fixtures/released/45d0d28/paced/{file}")));
    }
    let shape = |variables, script: &str| {
        let printed = steps.run(variables, &format!("lsn p2repl://S {script}"));
        printed.split(' ').map(|word| word.split('=').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(shape("SCHEMETOOL_SPEED=0.000001", "run"), "life:1 ( tick )");
    assert_eq!(shape("SCHEMETOOL_SPEED=100", "next next next"), "life:1 ( tick ) | ( tick ) | ( tick ) online");
    let crawl = |rows| steps.stream("a", rows).run("SCHEMETOOL_SPEED=0.000001", "lsn p2repl://a run");
    assert_eq!(crawl("a,@0,0/[online]/[lifenum 2]/a,@0,1/a,@1,2"), "life:1 ( a=0 ) online life:2 ( a=1 )");
}

#[test]
fn what_is_dated_before_a_listener_opens_is_in_its_snapshot() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@3,3");
    let late = |rows, listener| {
        let printed = steps.stream("b", rows).run("", &format!("lsn p2repl://a run lsn p2repl://{listener} run"));
        printed.strip_prefix("life:1 online ( a=3 ) | life:1 ").unwrap().to_owned()
    };
    assert_eq!(late("[online]/b,@1,1/b,@2,2/b,@3,3/b,@4,4", "b"), "( b=1 ) ( b=2 ) online ( b=3 ) ( b=4 )");
    assert_eq!(late("", "a"), "( a=3 ) online");
    assert_eq!(late("[online]/[cleardeleted b 2]/b,@1,1", "b"), "clear:0:2 ( b=1 ) online");
    assert_eq!(
        late("[online]/b,@0,0/[lifenum 2]/b,@1,1/b,@5,5/[online]", "b"),
        "( b=0 ) life:2 ( b=1 ) ( b=5 ) online"
    );
    assert_eq!(late("[online]/b,@0,0/[wait Ask]/b,@1,1", "b"), "( b=0 ) online");
    assert_eq!(late("[online]/b,,1", "b"), "online ( b=1 )");
}

#[test]
fn a_hold_keeps_the_clock_for_a_program_that_opens_its_streams_one_by_one() {
    let steps = Steps::new();
    steps.stream("a", "a,@2,2/[online]/a,@3,3").stream("b", "[online]/b,@1,1/b,@4,4");
    assert_eq!(
        steps.run("SCHEMETOOL_HOLD=a,b", "lsn p2repl://a run lsn p2repl://b run"),
        "life:1 ( a=2 ) online | life:1 online ( b=1 ) ( a=3 ) ( b=4 )"
    );
    let typo = steps.0.run("SCHEMETOOL_HOLD=a,c", "schemetool show --feeds . --stream a");
    typo.fails(2, "held until `c` is online, but that stream has no feed");
}

#[test]
fn a_run_starts_and_stops_at_given_times() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@0,0/[drop]/[wait Ask]/a,@1,1/a,@2,2/a,@3,3/[wait Ask]/a,@4,4");
    steps.stream("b", "b,@1,1/b,@5,5");
    let limits = table("SCHEMETOOL_START=@2 SCHEMETOOL_STOP=@4");
    assert_eq!(steps.run(&limits, "lsn p2repl://a run"), "life:1 ( a=0 ) ( a=1 ) online ( a=2 ) ( a=3 )");
    assert_eq!(steps.run(&limits, "lsn p2repl://b run"), "life:1 ( b=1 ) online");
    let show = |variables| steps.0.run(&table(variables), "schemetool show --feeds . --stream a");
    show("SCHEMETOOL_START=@2 SCHEMETOOL_STOP=@2").fails(2, "must stop later than it starts");
    show("SCHEMETOOL_START=10:00").fails(2, "SCHEMETOOL_START must be a time");
}
