//! `dump` for research: names of values, floats, numbers of commits, and times.

use schemetool_runtime::stream::Event;

use crate::exports::{Tape, dump, python};
use crate::support::{Work, code_block, one_table, project_file, read_project_file, run};

const VALUES: &str = "[enum:Side]\nvalue=Buy,1\nvalue=Bid,1\nvalue=Short,-1\nuse=t.dir\n\
    [flags:Status]\nvalue=Day,1\nvalue=Low,2,6\nvalue=Both,6,6\nvalue=Sign,0x80\nuse=t.status\n";

fn named_rows() -> Work {
    let tape = Tape::new(&one_table("field=dir,i1\nfield=status,i1\nfield=n,i1"));
    let rows = [["1", "3", "1"], ["-1", "-122", "1"], ["-7", "69", "1"], ["0", "0", "1"], ["NULL", "NULL", "1"]];
    let work = rows.iter().fold(tape, |tape, row| tape.row(row)).saved();
    work.write("v.ini", VALUES);
    work
}

/// These columns of each line but the header, joined with spaces.
fn columns(table: &str, separator: char, range: std::ops::Range<usize>) -> Vec<String> {
    table.lines().skip(1).map(|line| Vec::from_iter(line.split(separator))[range.clone()].join(" ")).collect()
}

#[test]
fn values_have_their_names_and_unknown_ones_are_kept() {
    let work = named_rows();
    let expected = ["Buy Day|Low 1", "Short Both|Sign 1", "-7 Day|0x44 1", "0 0 1", "  1"];
    assert_eq!(columns(&dump(&work, "--values v.ini --format csv").quiet(), ',', 4..7), expected);
    let tsv = dump(&work, "--values v.ini --format tsv");
    assert_eq!(columns(&tsv.stdout, '\t', 2..5), expected);
    tsv.fails(0, "a feed takes numbers");
    let json = dump(&work, "--values v.ini").quiet();
    let fields = Vec::from_iter(json.lines().map(|line| line.split_once("\"fields\":").unwrap().1));
    assert_eq!(fields[0], r#"{"dir":"Buy","status":"Day|Low","n":1}}"#);
    assert_eq!(fields[2], r#"{"dir":"-7","status":"Day|0x44","n":1}}"#);
    assert_eq!(fields[4], r#"{"dir":null,"status":null,"n":1}}"#);
    dump(&work, "--values v.ini -o v.ini").fails(2, "is the input");
}

#[test]
fn the_longest_names_are_printed_whole() {
    let names = Vec::from_iter((0..63).map(|bit| format!("{}{bit}", "n".repeat(200))));
    let flags: String = names.iter().zip(0..).map(|(name, bit)| format!("value={name},{}\n", 1u64 << bit)).collect();
    let work = Tape::new(&one_table("field=f,i8")).row(&["-1"]).saved();
    work.write("v.ini", format!("[flags:F]\n{flags}use=t.f\n"));
    for format in ["json", "csv", "tsv"] {
        let printed = dump(&work, &format!("--values v.ini --commit-numbers --format {format}")).ok();
        assert!(printed.contains(&(names.join("|") + "|0x8000000000000000")), "{printed}");
    }
    dump(&work, "--values v.ini --format parquet -o out").quiet();
}

#[test]
fn a_list_that_does_not_fit_a_later_scheme_is_refused_before_any_row() {
    let work = Tape::new(&one_table("field=dir,i1")).row(&["1"]).scheme(&one_table("field=dir,c3")).saved();
    let ran = dump(work.write("v.ini", VALUES), "--values v.ini");
    assert_eq!(ran.stdout, "");
    ran.fails(2, "only an integer has named values");
}

fn decimal_rows() -> Work {
    let tape = Tape::new(&one_table("field=price,d16.5\nfield=whole,d3.0\nfield=part,d2.2\nfield=long,d50.2"));
    tape.row(&["101.1", "-7", "-0.05", &format!("1{}.25", "0".repeat(45))]).row(&["NULL", "0", "0", "0.1"]).saved()
}

#[test]
fn decimals_may_be_numbers_in_json() {
    let json = dump(&decimal_rows(), "--decimals float").quiet();
    let first: serde_json::Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
    assert!(json.contains(r#"{"price":101.10000,"whole":-7.0,"part":-0.05,"long":1000"#), "{json}");
    assert!(first["fields"].as_object().unwrap().values().all(serde_json::Value::is_f64));
}

fn transactions() -> Work {
    let tape = Tape::new(&one_table("field=replID,i8")).event(Event::Begin).row(&["1"]).row(&["2"]);
    let tape = tape.event(Event::Commit).event(Event::Begin).event(Event::Commit).row(&["3"]);
    tape.event(Event::Begin).row(&["1"]).event(Event::Commit).saved()
}

#[test]
fn rows_of_one_transaction_share_a_number_whatever_the_filters() {
    let work = transactions();
    for (options, expected) in [("", "1 1 3 4"), ("--latest", "1 3 4"), ("--from 2024-03-01T10:00:03", "3 4")] {
        let csv = dump(&work, &format!("--commit-numbers --format csv {options}")).quiet();
        assert!(csv.starts_with("rec:time,rec:life,rec:seq,rec:rev,rec:commit,replID\r\n"));
        assert_eq!(columns(&csv, ',', 4..5).join(" "), expected);
    }
    let tsv = dump(&work, "--commit-numbers --format tsv");
    assert!(tsv.stdout.starts_with("TOPIC\tTIME\trec:commit\treplID\n"));
    assert_eq!(columns(&tsv.stdout, '\t', 2..4), ["1 1", "1 2", "3 3", "4 1"]);
    tsv.fails(0, "a feed has no column `rec:commit`");
    let json = dump(&work, "--commit-numbers --events").quiet();
    let number = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["commit"].to_string();
    assert_eq!(Vec::from_iter(json.lines().map(number)).join(" "), "null 1 1 1 2 3 4 4");
    dump(&work, "--time-unit us").fails(2, "is for Parquet");
}

#[test]
#[ignore = "needs pyarrow"]
fn parquet_has_names_floats_commits_and_microseconds() {
    let script = project_file("tests/fixtures/exports/read_options.py");
    for (check, work, options) in [
        ("names", named_rows(), "--values v.ini"),
        ("floats", decimal_rows(), "--decimals float"),
        ("commits", transactions(), "--commit-numbers --time-unit us"),
    ] {
        dump(&work, &format!("--format parquet -o . {options}")).quiet();
        run(python(&work).arg(&script).arg(check)).quiet();
    }
}

#[test]
#[ignore = "needs duckdb"]
fn the_manual_s_query_gives_the_delay_in_any_zone() {
    let work = Tape::new(&one_table("field=moment,t")).row(&["2024-03-01T10:00:00.750"]).saved();
    let manual = read_project_file("docs/exports.md");
    let query = code_block(&manual, "sql").replace("deal.", "t.");
    for (unit, zone) in [("ns", "UTC"), ("us", "America/New_York")] {
        dump(&work, &format!("--format parquet --time-unit {unit} -o trades")).quiet();
        let script = "import duckdb, sys; print(duckdb.sql(sys.argv[1]).fetchall()[0][0])";
        assert_eq!(run(python(&work).env("TZ", zone).args(["-c", script, &query])).quiet(), "0:00:00.250000\n");
    }
}
