//! Generated Python: what it does, and what its linter and type checker say.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::LazyLock;

use crate::gateway::{Gateway, LIBRARY_FOLDER};
use crate::support::{Ran, Work, interruptible, long_string_scheme, one_table, parse, read_project_file};
use crate::values::NAMED;

/// The interpreter that has the packages of `.ci/requirements.txt`. It writes no bytecode.
pub static PYTHON: LazyLock<String> =
    LazyLock::new(|| format!("{} -B -X utf8", std::env::var("PYTHON").unwrap_or("python3".into())));

/// Copies a script of the project beside the generated modules, and gives the command that runs it.
pub fn script(work: &Work, path: &str) -> String {
    let name = path.rsplit('/').next().unwrap();
    work.write(name, read_project_file(path));
    format!("{} {name}", *PYTHON)
}

#[test]
#[ignore = "needs numpy"]
fn records_refuse_what_does_not_fit_and_columns_agree_with_them() {
    let work = Work::new();
    work.makesrc("-O python -o every.py @schemes/every_type.ini").ok();
    work.makesrc("-O python -o commands.py @schemes/commands.ini").quiet();
    work.makesrc(&format!("-O python -o named.py {NAMED}")).quiet();
    work.run(&script(&work, "tests/fixtures/python/records.py")).ok();
}

#[test]
#[ignore = "needs numpy, ruff and mypy"]
fn any_name_or_comment_runs_and_passes_the_linter_and_the_type_checker() {
    let work = Work::new();
    let fields = "int str bytes float datetime dtype from_bytes time_column SIZE _LAYOUT __init__ l mro lambda self np \
        mantissa_scale";
    let tables = "Record Decimal ClassVar True value_error type_var I S_I_Z_E _Layout Side";
    let mut ini = format!("; {} # mypy: starts-a-line-once-wrapped\n[dbscheme:S]\n", "x".repeat(100));
    ini.extend(tables.split(' ').map(|table| format!("table={table}\n")));
    for table in tables.split(' ') {
        ini += &format!("; \"\"\" \\N{{x}} \\\n[table:S:{table}]\n");
        ini.extend(fields.split(' ').map(|field| format!("; \"{field}\"\nfield={field},i4\n")));
        ini += "field=a,c3,,\"\t\u{a0}\"\nfield=b,b2,,0x01\nfield=c,f,,1e300\nfield=d,t\nfield=e,d4.2,,-7\n";
    }
    ini += "[enum:Decimal]\nvalue=name,1\nvalue=_value_,2\nvalue=I,3\nvalue=None,4\nuse=*.mro\n";
    work.write("own.ini", ini).makesrc("-O python -o own.py --values own.ini own.ini").quiet();
    work.makesrc("-O python -o every.py @schemes/every_type.ini -Dgen-scheme-string=0").ok();
    work.makesrc("-O python -o keywords.py --all @tests/fixtures/keywords.ini").ok();
    work.makesrc(&format!("-O python -o named.py {NAMED}")).quiet();
    work.run(&format!("{} own every keywords named", script(&work, "tests/fixtures/python/round_trip.py"))).quiet();

    // The example and a user of named values go with them, since mypy takes seconds to start.
    work.makesrc("-O python -o trades.py @schemes/trades.ini").quiet();
    work.makesrc("-O python -o commands.py @schemes/commands.ini").quiet();
    script(&work, "examples/trader.py");
    script(&work, "tests/fixtures/values/use.py");
    let files = "own.py every.py keywords.py named.py trades.py commands.py";
    work.run(&format!("{} -m ruff check --no-cache --target-version py310 {files}", *PYTHON)).ok();
    work.run(&format!("{} -m mypy --strict --python-version 3.10 {files} trader.py use.py", *PYTHON)).ok();
}

#[test]
#[ignore = "needs python3"]
fn a_long_scheme_string_arrives_whole() {
    let work = Work::new();
    let ini = long_string_scheme();
    work.write("long.ini", &ini).makesrc("-O python -o long.py long.ini").quiet();
    work.write("show.py", "import long\nprint(long.SCHEME_STRING, end='')");
    assert_eq!(work.run(&format!("{} show.py", *PYTHON)).ok(), parse(ini)[0].to_scheme_string());
}

#[test]
fn an_id_that_two_replies_share_finds_neither() {
    let work = Work::new();
    let reply = |name: &str, id: u32| format!("[table:S:{name}]\nfield=x,i4\nmsgid={id}\nreply=1\n");
    let ini = format!("[dbscheme:S]\ntable=a\ntable=b\ntable=c\n{}{}{}", reply("a", 1), reply("b", 2), reply("c", 1));
    let code = work.write("s.ini", ini).makesrc("-O python s.ini").ok();
    assert!(code.contains("REPLIES: dict[int, type[Record]] = {\n    2: B,\n}"), "{code}");
}

#[test]
fn the_extension_alone_still_gives_c() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,i4")).makesrc("-o s.py s.ini").fails(0, "did you mean `-O python`?");
    assert!(work.read("s.py").contains("struct t"));
}

/// With the command that runs the example.
fn gateway_with_example() -> (Gateway, String) {
    let gateway = Gateway::new();
    gateway.0.makesrc("-O python -o trades.py TRADES.ini").quiet();
    gateway.0.makesrc("-O python -o commands.py commands.ini").quiet();
    let command = format!("{} {}/libcgate.so", script(&gateway.0, "examples/trader.py"), *LIBRARY_FOLDER);
    (gateway, command)
}

#[test]
#[ignore = "needs python3"]
fn the_example_posts_one_order_for_a_live_row() {
    let (gateway, example) = gateway_with_example();
    let ran = gateway.run("SCHEMETOOL_SENT=sent.jsonl SCHEMETOOL_DROP_AFTER=1", &example);
    assert_eq!(ran.stderr, "schemetool gateway: this is the offline gateway; nothing reaches the exchange\n");
    let printed = ran.ok();
    assert!(printed.contains("order 102: 5 at 101.75000 заявка\n"), "{printed}");
    assert!(printed.ends_with("OrderPlaced(order_id=103, message='accepted')\n"), "{printed}");
    let fields = r#""isin_id":7,"dir":1,"type":1,"amount":2,"price":"101.75000","comment":"","ext_id":-1}}"#;
    let sent = gateway.0.read("sent.jsonl");
    assert!(sent.lines().count() == 1 && sent.trim_end().ends_with(fields), "{sent}");
}

#[test]
#[ignore = "needs python3"]
fn the_example_posts_nothing_for_a_snapshot_and_ends_at_ctrl_c() {
    let (gateway, example) = gateway_with_example();
    gateway.0.write("TRADES.tsv", "TOPIC\tid_ord\tdir\norders_log\t1\t2\n[online]\norders_log\t2\t1\n");
    let mut command = gateway.command("SCHEMETOOL_SENT=sent.jsonl PYTHONUNBUFFERED=1", &example);
    let mut child = interruptible(command.stdout(Stdio::piped()));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("order 2:")));
    gateway.0.interrupt(&child);
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_eq!((ran.status, ran.stderr.lines().count()), (0, 1), "{}", ran.stderr);
    assert_eq!(std::fs::read(gateway.0.path("sent.jsonl")).unwrap_or_default(), b"");
}
