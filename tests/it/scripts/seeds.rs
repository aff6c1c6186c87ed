//! What `SCHEMETOOL_VARY` varies.

use std::collections::BTreeSet;

use super::{BOOK, Steps, stream_scheme, table, write_book};

/// What comes under each of some seeds, with each kind once.
fn variants(steps: &Steps, script: &str) -> BTreeSet<String> {
    let printed = |seed: u32| {
        let ran = steps.0.run(&format!("SCHEMETOOL_VARY={seed}"), &format!("./program {script}"));
        assert!(ran.stderr.ends_with(&format!("the seed {seed} chooses it\n")), "{}", ran.stderr);
        ran.ok()
    };
    assert_eq!(printed(5), printed(5));
    (0..24).map(printed).collect()
}

#[test]
fn a_seed_sends_a_snapshot_table_by_table_in_any_transactions() {
    let steps = Steps::new();
    steps.0.0.write("S.ini", stream_scheme(&[("a", ""), ("b", "")]));
    steps.0.0.write("S.tsv", table("TOPIC,TIME,v/b,@0,1/a,@0,2/b,@1,3/a,@2,4/[online]/b,@3,5/a,@3,6"));
    let all = variants(&steps, "lsn p2repl://S run");
    for printed in &all {
        let rows: Vec<_> = printed.split(' ').filter(|word| word.contains('=') || *word == "online").collect();
        assert_eq!(rows.join(" "), "a=2 a=4 b=1 b=3 online b=5 a=6");
    }
    for shape in ["( a=2 a=4 b=1 b=3 ) online", "( a=2 ) ( a=4 ) ( b=1 ) ( b=3 ) online"] {
        assert!(all.iter().any(|printed| printed.contains(shape)), "{all:#?}");
    }
}

#[test]
fn a_seed_may_resend_a_table_leave_out_online_and_reorder_a_book() {
    let steps = Steps::new();
    let has =
        |all: &BTreeSet<String>, shape: &str| assert!(all.iter().any(|printed| printed.contains(shape)), "{all:#?}");
    steps.stream("a", "a,,1/a,,2/[online]/[cleardeleted a 2]/[drop]/a,,3");
    let reopened = variants(&steps, "lsn p2repl://a run");
    for resend in ["", "clear:0:max ( a=2 ) ", "( clear:0:max a=2 ) "] {
        has(&reopened, &format!("BREAK clear:0:2 {resend}online ( a=3 )"));
    }
    let new_life = variants(steps.stream("a", "[online]/[lifenum 2]/a,,1/[online]/a,,2"), "lsn p2repl://a run");
    has(&new_life, "life:2 ( a=1 ) online ( a=2 )");
    has(&new_life, "life:2 ( a=1 ) ( a=2 )");
    write_book(&steps.0.0);
    let book = |seed| steps.0.run(&format!("SCHEMETOOL_VARY={seed}"), &format!("./program lsn {BOOK} run")).ok();
    let rows = "orders=1 orders=2 online ( sys_events=8 ) ( orders_log=3 )";
    assert!(book(0).starts_with(&format!("clear:2:max clear:3:max {rows}")));
    assert!(book(1).starts_with(&format!("clear:0:max clear:1:max {rows}")));
}
