//! The rows of a script that are not data: breaks, life numbers, clears and waits.

use super::{BOOK, ORDERS, Steps, write_book};

#[test]
fn a_transaction_that_a_break_cuts_comes_again_before_online() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@1,1/[drop]/a,@1,2/a,@2,3");
    assert_eq!(steps.run("", "lsn p2repl://a run"), "life:1 online ( a=1 close:2 BREAK ( a=1 a=2 ) online ( a=3 )");
}

#[test]
fn rows_missed_in_an_outage_come_before_online() {
    let steps = Steps::new();
    let after_break = |rows| {
        let printed = steps.stream("a", rows).run("", "lsn p2repl://a run");
        printed.strip_prefix("life:1 online ( a=0 ) close:2 BREAK ").unwrap().to_owned()
    };
    assert_eq!(after_break("[online]/a,@0,0/[drop 3s]/a,@1,1/a,@2,2/a,@3,3"), "( a=1 ) ( a=2 ) online ( a=3 )");
    assert_eq!(after_break("[online]/a,@0,0/[drop 1500 ms],@1/a,@2,2/a,@3,3"), "( a=2 ) online ( a=3 )");
    assert_eq!(after_break("[online]/a,,0/[drop]/a,,1/[online]/a,,2"), "( a=1 ) online ( a=2 )");
    assert_eq!(after_break("[online]/a,,0/[drop]/a,,1/[lifenum 2]/[online]"), "online ( a=1 ) life:2 online");
    steps.stream("a", "[online]/[drop 5s],@0").stream("b", "[online]/b,@4,4/b,@6,6");
    assert_eq!(
        steps.run("", "lsn p2repl://a lsn p2repl://b run"),
        "life:1 life:1 online online close:2 close:2 BREAK online ( b=4 ) online ( b=6 )"
    );
}

#[test]
fn a_script_row_that_has_no_effect_is_named() {
    let steps = Steps::new();
    let warning = |rows| steps.stream("a", rows).0.run("", "./program lsn p2repl://a run").stderr;
    assert!(warning("[online]/a,,1//[online]").contains("a.tsv: line 5: this `[online]` has no effect"));
    let typo = "a.tsv: line 2: no scheme file and no publisher so far has a request `ask`; did you mean `Ask`?";
    assert!(warning("[wait ask]/a,,1").contains(typo));
    assert!(warning("[online],,7").contains("a.tsv: line 2: `[online]` takes no fields"));
    write_book(&steps.0.0);
    steps.0.0.write("BOOK.tsv", steps.0.0.read("BOOK.tsv") + "\n[drop]");
    steps.0.run("", &format!("./program lsn {BOOK} run")).fails(0, "BOOK.tsv: line 13: this row has no effect");
}

#[test]
fn a_script_has_lives_clears_and_breaks() {
    let steps = Steps::new();
    steps.stream("a", "[lifenum 4]/a,@0,1/[drop]/a,@0,2/[online]/[cleardeleted a 2]/a,@1,3/[drop]/[cleardeleted a max]/a,@2,4/[lifenum 5]/a,@3,5");
    let second_round = "life:4 ( a=1 a=2 ) online clear:0:2 ( a=3 ) clear:0:max ( a=4 ) life:5 ( a=5 ) online";
    assert_eq!(
        steps.run("", "lsn p2repl://a run restart lsn p2repl://a run"),
        format!(
            "life:4 ( a=1 close:2 BREAK ( a=1 a=2 ) online clear:0:2 ( a=3 ) close:2 BREAK clear:0:2 online \
             clear:0:max ( a=4 ) life:5 ( a=5 ) online | close:3 {second_round}"
        )
    );
    steps.stream("a", "a,,1");
    assert_eq!(
        steps.run("SCHEMETOOL_DROP_AFTER=1", "lsn p2repl://a run restart lsn p2repl://a run").matches("BREAK").count(),
        1
    );
}

#[test]
fn a_wait_holds_the_clock_until_its_command() {
    let steps = Steps::new();
    steps.stream("a", "[online]/[wait Ask]/a,@2,2/[wait Ask]/a,@4,4").stream("b", "[online]/b,@1,1/b,@3,3");
    steps.replies("Ask,Answer,1/Ask,Answer,2,2500");
    assert_eq!(
        steps.run("", &format!("{ORDERS} lsn p2repl://a lsn p2repl://b run post Ask run post Ask run next")),
        "life:1 life:1 online online ( b=1 ) | Answer#2:1=1 ( a=2 ) ( b=3 ) | ( a=4 ) | Answer#2:2=2"
    );
}

#[test]
fn a_faulty_directive_is_named() {
    let steps = Steps::new();
    for (rows, cause) in [
        ("[lifenum 0]", "line 2, column 1 (`TOPIC`): cannot read `[lifenum 0]`"),
        ("[lifenum 2]/[lifenum 2]", "had the life number 2"),
        ("[cleardeleted b 1]", "there is no table `b`"),
        ("[drop],,5", "`[drop]` takes no fields"),
        ("[drop 30]", "[drop 30s] with ms, s, m or h"),
        ("[wait]", "[wait REQUEST]"),
    ] {
        steps.stream("a", rows).0.run("", "./program lsn p2repl://a").fails(0, cause);
    }
    for (rows, cause) in [
        ("Ask,Answer,1,soon", "not a number of milliseconds"),
        ("Ask,[rate=1]", "one rate"),
        ("Ask,[drop]", "[timeout]"),
    ] {
        steps.replies(rows).0.run("", "./program pub p2mq://O").fails(0, cause);
    }
}
