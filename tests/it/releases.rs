//! `show`, `check` and `diff`.

use proptest::prelude::*;
use proptest::sample::Index;
use schemetool::{Diff, Impact, Scheme};

use crate::random::{field_type, scheme, seeded};
use crate::support::{Work, code_block, one_table, parse, read_project_file, run};

fn releases() -> Work {
    let old = read_project_file("schemes/trades.ini") + &read_project_file("schemes/commands.ini");
    let edits = [
        ("field=amount,i8\nfield=amount_rest", "field=public_amount,i8\nfield=amount_rest"),
        ("field=moment,t\nfield=price", "field=flags,i4\nfield=moment,t\nfield=price"),
        (
            "field=server_time,t\nindex=by_id,UNIQUE,replID",
            "field=server_time,t\nfield=lag,i8\nindex=by_id,UNIQUE,replRev",
        ),
        ("table=KeepAlive", "table=KeepAlive\ntable=Pong\n[table:Commands:Pong]\nfield=x,i4"),
        ("table=Failure\ntable=KeepAlive", "table=KeepAlive\ntable=Failure"),
        ("field=ext_id,i4,,-1\nmsgid=10", "field=ext_id,i4,,0\nfield=account,c7\nmsgid=12"),
        ("field=amount,i4\nmsgid=21", "field=amount,i8\nmsgid=21"),
        ("table=CancelOrder\n", "table=CancelOneOrder\n"),
        (":CancelOrder]", ":CancelOneOrder]"),
    ];
    let work = Work::new();
    work.write("new.ini", edits.iter().fold(old.clone(), |ini, (from, to)| ini.replace(from, to)))
        .write("old.ini", old);
    work
}

#[test]
fn reports() {
    let work = releases();
    for (name, status, arguments) in [
        ("schemes", 0, "show old.ini"),
        ("tables", 0, "show old.ini Commands"),
        ("layout", 0, "show old.ini Commands -t CancelOrder,PlaceOrder"),
        ("everything", 1, "diff old.ini new.ini"),
        ("json", 1, "diff old.ini new.ini -t orders_log --format json"),
        ("client", 1, "diff old.ini new.ini --client"),
        (
            "unmoved_fields",
            0,
            "diff old.ini new.ini -t orders_log,heartbeat --fields orders_log=price --fields heartbeat=server_time",
        ),
    ] {
        let ran = work.run(&format!("schemetool {arguments}"));
        assert_eq!((ran.status, ran.stderr.as_str()), (status, ""), "{arguments}");
        insta::assert_snapshot!(name, ran.stdout, arguments);
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let work = releases();
    let show = || work.command("schemetool show old.ini");
    assert!(run(show().env("CLICOLOR_FORCE", "1")).quiet().contains('\x1b'));
    assert!(!run(show().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).quiet().contains('\x1b'));
}

#[test]
fn schemes_pair_by_name_by_choice_or_alone() {
    let work = releases();
    work.makesrc("-O ini -o lone.ini old.ini FutTrade --scheme_name Mine").quiet();
    assert_eq!(work.run("schemetool diff --strict lone.ini @schemes/trades.ini").quiet(), "");
    assert_eq!(work.run("schemetool diff --strict lone.ini old.ini --new-scheme FutTrade").quiet(), "");
    assert_eq!(work.run("schemetool diff --strict old.ini old.ini --new-scheme FutTrade").quiet(), "");
    assert_eq!(work.run("schemetool diff --strict old.ini lone.ini --old-scheme FutTrade").quiet(), "");
    assert!(work.run("schemetool diff old.ini @schemes/trades.ini").stdout.contains("Commands: the scheme is removed"));
    work.run("schemetool diff lone.ini old.ini").fails(2, "--new-scheme");
    work.run("schemetool diff old.ini new.ini --fields deal=prise").fails(2, "did you mean `price`?");
}

#[test]
fn strict_fails_on_a_harmless_change() {
    let work = Work::new();
    work.write("old.ini", one_table("field=a,i4,,1")).write("new.ini", one_table("field=a,i4,,2"));
    assert!(work.run("schemetool diff old.ini new.ini").quiet().contains("the default of `a` changes from 1 to 2"));
    work.run("schemetool diff old.ini new.ini --strict").fails(1, "");
}

const MOVE: &str = "[dbscheme:S]\ntable=Move\ntable=Done\n[table:S:Move]\nfield=from,i4\nfield=to,i4\nfield=mode,i4,,7\n\
    msgid=1\nrequest=1\nreplies=2\n[table:S:Done]\nfield=id,i8\nmsgid=2\nreply=1\n";

#[test]
fn nothing_that_changes_what_is_sent_or_read_is_called_harmless() {
    let work = Work::new();
    for (from, to, options, status, words) in [
        ("i4,,7", "i4", "", 1, "now the command must set it"),
        ("i4,,7", "i4,,8", "", 0, "Changes what a regenerated program sends"),
        ("i4,,7", "i4,,8", "-t Move --fields Move=from", 0, "Changes what a regenerated program sends"),
        ("request=1", "request=1\nLocalTimeField=to", "", 0, "Changes what a regenerated program sends"),
        ("msgid=1", "msgid=9", "--client", 1, "the message id changes"),
        ("replies=2", "replies=2,3", "", 1, "can now be answered by message id 3"),
        ("reply=1", "reply=1\nnullable=id", "", 1, "`id` can now be NULL"),
    ] {
        work.write("old.ini", MOVE).write("new.ini", MOVE.replace(from, to));
        let ran = work.run(&format!("schemetool diff old.ini new.ini {options}"));
        assert!(
            ran.status == status && ran.stdout.contains(words) && !ran.stdout.contains("Harmless"),
            "{}",
            ran.stdout
        );
    }
}

#[test]
fn changes_show_across_a_rename_that_is_told_or_guessed() {
    let work = Work::new();
    let new = MOVE.replace("from,i4\nfield=to", "to,i4\nfield=from").replace("mode,i4,,7", "how,i2,,7");
    work.write("old.ini", MOVE).write("guessed.ini", new.replace("Move", "MoveOrder"));
    work.write("told.ini", new.replace("Move", "Shift").replace("msgid=1", "msgid=9"));
    insta::assert_snapshot!("guessed", work.run("schemetool diff old.ini guessed.ini").stdout);
    insta::assert_snapshot!(
        "told",
        work.run("schemetool diff old.ini told.ini --renamed Move=Shift --renamed Move.mode=how").stdout
    );
    work.run("schemetool diff old.ini told.ini --renamed Move=Shfit")
        .fails(2, "no table `Move` that could have become `Shfit`");
    work.run("schemetool diff old.ini told.ini --renamed Done.x=id").fails(2, "table `Done` has no field `x`");
}

#[test]
fn folders_are_compared_file_by_file_in_lines_that_fit() {
    let work = Work::new();
    let many: String = (0..30).map(|at| format!("\nfield=another_field_{at},i4")).collect();
    work.write("old/same.ini", MOVE)
        .write("new/same.ini", MOVE)
        .write("old/gone.ini", MOVE)
        .write("new/fresh.INI", MOVE);
    work.write("old/wide.ini", one_table("field=a,i4")).write("new/wide.ini", one_table(&format!("field=a,i4{many}")));
    work.write("new/router.ini", "[P2MQRouter]\nport=4001").write("new/notes.txt", "[dbscheme:");
    let ran = work.run("schemetool diff old new");
    assert!(ran.status == 1 && ran.stdout.lines().all(|line| line.chars().count() <= 80));
    insta::assert_snapshot!(ran.stdout);
    let json: serde_json::Value =
        serde_json::from_str(&work.run("schemetool diff old new -t t --format json").stdout).unwrap();
    assert_eq!((&json["changes"][0]["file"], &json["files"][1]["status"]), (&"wide.ini".into(), &"removed".into()));
    work.run("schemetool diff old new/same.ini").fails(2, "not one of each");
    let ran = work.write("new/same.ini", one_table("field=a,i3")).run("schemetool diff old new");
    assert!(
        ran.status == 2 && ran.stdout.contains("1 faulty: same.ini") && ran.stdout.contains("1 breaking: wide.ini")
    );
}

#[test]
fn check_looks_at_every_section_of_every_file() {
    let work = releases();
    let doubtful = one_table("field=stamp,t\nmsgid=1\nreplies=1,7\nnullable=stamp,gone\nLocalTimeField=stamps")
        .replace("table=t", "table=t\ntable=u")
        + "[table:S:u]\nfield=a,i4\nmsgid=1\n[table:S:unlisted]\nfield=a,i4\n[table:s:lost]\nfield=a,i4\n";
    work.write("doubtful.ini", &doubtful).write("faulty.ini", doubtful + "field=b,i3\n");
    assert_eq!(work.run("schemetool check old.ini").quiet(), "");
    insta::assert_snapshot!(work.run("schemetool check old.ini doubtful.ini").fails(0, "warning"));
    assert!(
        work.run("schemetool check absent.ini faulty.ini old.ini")
            .fails(2, "cannot read absent.ini")
            .contains("impossible type `i3`")
    );
}

#[test]
fn a_stream_can_stand_in_for_the_file() {
    let sdk = crate::live::StandIn::new();
    let live = |command: &str| {
        run(&mut sdk.command("", &format!("{command} --conn p2tcp://127.0.0.1:4001 --stream FORTS_POS_REPL")))
    };
    assert!(live("show -t position").quiet().contains("(padding)"));
    assert_eq!(live("check").quiet() + &live("diff --strict @tests/fixtures/sdk/live.ini").quiet(), "");
    sdk.0.write("old.ini", read_project_file("tests/fixtures/sdk/live.ini").replace("kind,i1", "kind,i2"));
    let ran = live("diff old.ini");
    assert!(ran.status == 1 && ran.stdout.contains("`kind` changes type from i2 to i1"));
}

/// What each byte means: the tables by index and id, and their fields by offset.
fn meaning(scheme: &Scheme) -> Vec<String> {
    let fields = |table: &schemetool::Table| {
        Vec::from_iter(table.fields().map(|field| (field.name().to_owned(), field.field_type(), field.offset())))
    };
    scheme.tables().map(|table| format!("{} {} {:?}", table.name(), table.size(), fields(table))).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_scheme_never_differs_from_itself(ini in scheme(1..4)) {
        prop_assert_eq!(Diff::new().compare(&parse(&ini), &parse(&ini)).unwrap(), []);
    }

    #[test]
    fn an_edit_breaks_exactly_when_it_changes_what_a_byte_means(ini in scheme(2..4), edit in 0..5, a: Index, b: Index, new_type in field_type()) {
        let mut lines: Vec<_> = ini.lines().filter(|line| !line.starts_with("index=")).map(String::from).collect();
        let old = parse(lines.join("\n"));
        let key = if edit == 4 { "table=" } else { "field=" };
        let places: Vec<_> = (0..lines.len()).filter(|&at| lines[at].starts_with(key)).collect();
        let a = *a.get(&places);
let b = *b.get(&places);
        match edit {
            0 => lines.insert(a + 1, format!("field=added_here,{new_type}")),
            1 => drop(lines.remove(a)),
            2 => lines[a] = format!("{},{new_type}", lines[a].split(',').next().unwrap()),
            _ => lines.swap(a, b),
        }
        let new = schemetool::SchemeFile::from_bytes("new.ini", lines.join("\n").as_bytes()).unwrap().scheme("S");
        prop_assume!(new.is_ok());
        let new = [new.unwrap()];
        let changes = Diff::new().compare(&old, &new).unwrap();
        prop_assert_eq!(changes.iter().any(|change| change.impact != Impact::Notice && change.kind != "default-changed"), meaning(&old[0]) != meaning(&new[0]), "{:?}", changes);
    }
}

#[test]
fn the_manual_s_scheme_gets_no_warning() {
    let manual = read_project_file("docs/scheme-files.md");
    let example = code_block(&manual, "ini");
    Work::new().write("x.ini", example).run("schemetool check x.ini").quiet();
}
