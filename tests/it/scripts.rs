//! The gateway's clock, scripts, order books and login, as a C program sees them.

use std::collections::BTreeSet;

use crate::gateway::Gateway;
use crate::support::{Work, read_project_file};

pub const BOOK: &str = "p2ordbook://LOG;snapshot=BOOK";
const ORDERS: &str = "pub p2mq://O;name=p;timeout=3000 lsn p2mqreply://;ref=p";

/// Each table has the replication fields, then `v` and its own.
fn stream_scheme(tables: &[(&str, &str)]) -> String {
    let list: String = tables.iter().map(|(name, _)| format!("table={name}\n")).collect();
    let section = |(name, own): &(&str, &str)| {
        format!("[table:S:{name}]\nfield=replID,i8\nfield=replRev,i8\nfield=replAct,i8\nfield=v,i8\n{own}")
    };
    format!("[dbscheme:S]\n{list}{}", tables.iter().map(section).collect::<String>())
}

/// Lines are parted by `/`, and cells by `,`. `@N` is a time in seconds.
pub fn table(text: &str) -> String {
    text.replace('/', "\n").replace(',', "\t").replace('@', "2024-03-01T10:00:0")
}

/// The snapshot is published at the log's revision 2, and again at 4. The connection breaks after 4.
pub fn write_book(work: &Work) {
    let info = "field=trades_rev,i8\nfield=trades_lifenum,i8\nfield=publication_state,i1\n";
    work.write("LOG.ini", stream_scheme(&[("sys_events", ""), ("orders_log", "")]));
    work.write("BOOK.ini", stream_scheme(&[("orders", ""), ("info", info)]));
    let log =
        "orders_log,1/sys_events,7/orders_log,2/sys_events,8/orders_log,3/[online]/orders_log,4/[drop]/orders_log,5";
    work.write("LOG.tsv", table(&format!("TOPIC,v/[lifenum 6]/{log}")));
    let first = "info,,1,,0,6,0/orders,1/[online]/orders,2/info,,1,,2,6,1";
    let second = "info,,1,,2,6,0/orders,,1,1/orders,4/info,,1,,4,6,1/orders,9/info,,1,,99,6,1";
    work.write(
        "BOOK.tsv",
        table(&format!("TOPIC,v,replID,replAct,trades_rev,trades_lifenum,publication_state/{first}/{second}")),
    );
}

struct Steps(Gateway);

impl Steps {
    fn new() -> Self {
        let gateway = Gateway::with_program("tests/fixtures/gateway/steps.c");
        let messages = "[table:O:Ask]\nfield=v,i4\nmsgid=1\n[table:O:Answer]\nfield=v,i4\nmsgid=2\n";
        gateway.0.write("O.ini", format!("[dbscheme:O]\ntable=Ask\ntable=Answer\n{messages}"));
        Self(gateway)
    }

    /// The stream's one table has its name.
    fn stream(&self, name: &str, rows: &str) -> &Self {
        self.0.0.write(&format!("{name}.ini"), stream_scheme(&[(name, "")]));
        self.0.0.write(&format!("{name}.tsv"), table(&format!("TOPIC,TIME,v/{rows}")));
        self
    }

    fn replies(&self, rows: &str) -> &Self {
        self.0.0.write("O.tsv", table(&format!("REQUEST,TOPIC,v,[delay]/{rows}")));
        self
    }

    #[track_caller]
    fn run(&self, variables: &str, steps: &str) -> String {
        let ran = self.0.run(variables, &format!("./program {steps}"));
        assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
        ran.ok().trim_end_matches([' ', '|']).into()
    }
}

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
fn replies_come_late_never_or_as_flood_control() {
    let steps = Steps::new();
    steps.stream("a", "[online]/a,@0,0/a,@1,1/a,@2,2/a,@4,4");
    steps.replies("Ask,[timeout]/Ask,Answer,2,1500/Ask,Answer,3/Ask,Answer,4,3001");
    assert_eq!(
        steps.run("", &format!("{ORDERS} lsn p2repl://a next next post Ask post Ask post Ask post Ask run")),
        "life:1 online | ( a=0 ) | Answer#2:3=3 ( a=1 ) Answer#2:2=2 ( a=2 ) timeout:1 timeout:4 ( a=4 )"
    );
    let early = steps.replies("Ask,Answer,1,1500").run("", &format!("{ORDERS} post Ask lsn p2repl://a run"));
    assert_eq!(early, "life:1 online ( a=0 ) ( a=1 ) Answer#2:1=1 ( a=2 ) ( a=4 )");
    steps.replies(",[rate=2]/Ask,Answer,1");
    let flooded = steps.run("", &format!("{ORDERS} run post Ask post Ask post Ask run"));
    assert_eq!(flooded, "| Answer#2:1=1 Answer#2:2=1 #99:3=1000");
}

#[test]
fn a_reply_echoes_a_field_of_its_request() {
    let steps = Steps::new();
    let script = format!("{ORDERS} run post Ask post Ask run");
    assert_eq!(steps.replies("Ask,Answer,[request v]").run("", &script), "| Answer#2:1=-1 Answer#2:2=-2");
    let retype = |answer: &str| {
        let scheme = steps.0.0.read("O.ini");
        let (start, _) = scheme.split_once("[table:O:Answer]").unwrap();
        steps.0.0.write("O.ini", format!("{start}[table:O:Answer]\nfield=v,{answer}\nmsgid=2\n"));
    };
    retype("i8");
    assert_eq!(steps.run("", &script), "| Answer#2:1=-1 Answer#2:2=-2");
    retype("i2");
    steps
        .0
        .run("", "./program pub p2mq://O")
        .fails(0, "line 2, column 3 (`v`): `Ask.v` is `i4`, which does not fit `i2`");
    steps.replies("Ask,Answer,[request w]").0.run("", "./program pub p2mq://O").fails(0, "has no field `w`");
}

#[test]
fn a_request_that_is_cut_off_times_out() {
    let steps = Steps::new();
    steps.replies("Ask,Answer,1,2000");
    let after = |step| steps.run("", &format!("{ORDERS} run post Ask post Ask {step} run"));
    assert_eq!(after("close_pub"), "| timeout:1 timeout:2");
    assert_eq!(after("close_conn"), "| timeout:1 timeout:2 close:1");
    assert_eq!(after("destroy_pub"), "| timeout:1 timeout:2 close:0");
    steps.stream("a", "[online]/[wait Ask]/[drop]");
    assert_eq!(
        steps.run("", &format!("{ORDERS} lsn p2repl://a run post Ask run")),
        "life:1 online | timeout:1 close:2 close:2 BREAK online"
    );
}

#[test]
fn an_order_book_is_a_whole_snapshot_and_the_log_after_it() {
    let steps = Steps::new();
    write_book(&steps.0.0);
    assert_eq!(
        steps.run("", &format!("lsn {BOOK} run")),
        "clear:2:max clear:3:max orders=1 orders=2 online ( sys_events=8 ) ( orders_log=3 ) ( orders_log=4 ) close:2 BREAK \
         clear:2:max clear:3:max orders=2 orders=4 online ( orders_log=5 )"
    );
    steps.0.0.makesrc("-O ini -o own.ini LOG.ini -t orders_log").quiet();
    let own_scheme = steps.run("", &format!("lsn {BOOK};online.scheme=|FILE|own.ini|S;snapshot.bind=info.v next"));
    assert!(
        own_scheme.starts_with("clear:1:max clear:2:max orders=1 orders=2 online ( orders_log=1 ) ( ) "),
        "{own_scheme}"
    );
    for (file, from, to, cause) in [
        ("LOG.tsv", "lifenum 6", "lifenum 7", "life number 6, which LOG does not have"),
        ("BOOK.tsv", "6\t1", "6\t0", "never has a whole snapshot"),
    ] {
        steps.0.0.write(file, steps.0.0.read(file).replace(from, to));
        steps.0.run("", &format!("./program lsn {BOOK} run")).fails(0, cause);
    }
}

#[test]
fn an_order_book_starts_from_the_last_snapshot_so_far_and_has_no_hole() {
    let steps = Steps::new();
    let work = &steps.0.0;
    write_book(work);
    let write = |book: &str, log: &str| {
        work.write("BOOK.tsv", table(&format!("TOPIC,TIME,v,trades_rev,trades_lifenum,publication_state/{book}")));
        work.write("LOG.tsv", table(&format!("TOPIC,TIME,v,replRev/{log}")));
    };
    let cleared = "clear:2:max clear:3:max";
    let book = "orders,@0,1/info,@0,,1,1,1/[online]/orders,@2,2/info,@2,,2,1,1";
    write(book, "orders_log,@0,1/[online]/orders_log,@1,2/orders_log,@4,3");
    let late = steps.run(&table("SCHEMETOOL_START=@3"), &format!("lsn {BOOK} run"));
    assert_eq!(late, format!("{cleared} orders=1 orders=2 online ( orders_log=3 )"));

    let after_new_life = || steps.run("", &format!("lsn {BOOK} run")).split_once("BREAK ").unwrap().1.to_owned();
    write("orders,,1/info,,,1,1,1/[online]/orders,,2/info,,,2,2,1", "orders_log,,1/[lifenum 2]/[drop]/orders_log,,3,3");
    assert_eq!(after_new_life(), format!("{cleared} orders=1 orders=2 online ( orders_log=3 )"));
    write("orders,,1/info,,,1,1,1", "orders_log,,1/[lifenum 2]/orders_log,,5/[drop]/orders_log,,6");
    assert_eq!(after_new_life(), format!("{cleared} online ( orders_log=5 ) ( orders_log=6 )"));

    write("orders,,1/info,,,1,1,1", "[cleardeleted orders_log 7]/orders_log,,7,7");
    steps.0.run("", &format!("./program lsn {BOOK} run")).fails(0, "ends at revision 1, but LOG starts at 7");
}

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

#[test]
fn the_router_logs_in_and_out_or_refuses() {
    let steps = Steps::new();
    let login = "send 1 USERNAME=me;PASSWORD=secret run";
    let script = format!(
        "conn p2sys://router lsn p2sys://;name=in pub p2sys://;name=out run {login} {login} lsn p2sys:// run send 2 x run"
    );
    steps.0.0.write("p2sys.tsv", table("REQUEST,TOPIC/RouterLogin,LogonFailed/RouterLogin,RouterConnected"));
    assert_eq!(
        steps.run("SCHEMETOOL_SENT=sent.jsonl", &script),
        "ConnectionConnected#3:0=2 RouterDisconnected#2:0=1 | LogonFailed#5:0=1 | login:me | \
         ConnectionConnected#3:0=2 login:me | RouterDisconnected#2:0=1"
    );
    assert_eq!(steps.0.0.read("sent.jsonl"), "");
}

#[test]
fn a_message_whose_size_was_raised_is_refused() {
    let steps = Steps::new();
    for publisher in ["pub p2mq://O", "conn p2sys://router pub p2sys://"] {
        let ran = steps.0.run("", &format!("./program {publisher} oversize 1"));
        assert!(ran.stderr.contains("but the message has"), "{}", ran.stderr);
        assert_eq!(ran.ok(), "CG_ERR_INVALIDARGUMENT ");
    }
}

#[test]
fn a_strict_gateway_warns_of_settings_that_the_exchange_needs() {
    let steps = Steps::new();
    let publisher = "pub p2mq://FORTS_SRV;scheme=|FILE|O.ini|O";
    let warnings = steps.0.run("", &format!("./program {publisher}")).stderr;
    assert!(warnings.contains("needs `category=FORTS_MSG`") && warnings.contains("needs an `app_name`"), "{warnings}");
    assert_eq!(steps.run("", &format!("conn p2tcp://router;app_name=robot {publisher};category=FORTS_MSG")), "");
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
