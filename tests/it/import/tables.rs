use schemetool_model::internal::Encoding;
use schemetool_recording::feed::{Feed, Text};
use schemetool_recording::import::{Output, import_table};

use super::{listing, qsh};
use crate::support::{Ran, Work, interruptible, one_table, parse, run, wait_until};

const FIELDS: &str = "field=replID,i8\nfield=replRev,i8\nfield=n,i4\nfield=price,d16.5\nfield=note,c20";

fn with_table(name: &str, table: impl AsRef<[u8]>) -> Work {
    let work = Work::new();
    work.write(&format!("{name}.ini"), one_table(FIELDS)).write(&format!("{name}.tsv"), table);
    work
}

fn imported(table: &[u8], encoding: Encoding) -> Result<Vec<u8>, String> {
    let mut file = Vec::new();
    let output = Output { name: "T.rec", file: &mut file };
    let warnings = import_table(&parse(one_table(FIELDS))[0], &("T.tsv", table), encoding, output);
    warnings.map(|_| file).map_err(|error| error.to_string())
}

#[test]
fn a_table_keeps_its_times_and_the_gateway_plays_the_recording() {
    let work = with_table("T", "TOPIC\tTIME\tn\n[online]\nt\t2024-03-01T10:00:00\t1\nt\t2024-03-01T18:00:00\t2\n");
    work.run("schemetool import T.tsv -o out").quiet();
    let rows = work.run("schemetool dump out/T.rec").quiet();
    assert!(rows.contains("2024-03-01T10:00:00.000+03:00") && rows.contains("2024-03-01T18:00:00.000+03:00"), "{rows}");
    let summary = work.run("schemetool show out/T.rec").quiet();
    assert!(summary.contains("(8:00:00)") && !summary.contains("1970"), "{summary}");
    let mut snapshot = work.command("schemetool watch --feeds out --stream T --snapshot");
    let played = run(snapshot.env("SCHEMETOOL_START", "2024-03-01T12:00")).ok();
    assert!(played.contains("\"n\":1") && !played.contains("\"n\":2"), "{played}");
}

#[test]
fn an_empty_table_gets_a_warning() {
    for table in ["", "TOPIC\tn\n"] {
        with_table("T", table).run("schemetool import T.tsv -o out").fails(0, "warning: T.tsv has no rows");
    }
}

#[test]
fn the_encoding_is_named_by_an_option_a_variable_or_a_byte_order_mark() {
    let work = with_table("T", b"TOPIC\tnote\nt\t\xe4\xe0\n");
    work.run("schemetool import T.tsv -o out").fails(2, "line 2: the text is not valid UTF-8");
    work.run("schemetool import T.tsv -o option --encoding windows-1251").quiet();
    run(work.command("schemetool import T.tsv -o variable").env("SCHEMETOOL_ENCODING", "cp1251")).quiet();
    work.write("T.tsv", Vec::from_iter("\u{feff}TOPIC\tnote\r\nt\tда".encode_utf16().flat_map(u16::to_le_bytes)));
    work.run("schemetool import T.tsv -o mark --encoding windows-1251").quiet();
    for folder in ["option", "variable", "mark"] {
        assert!(work.run(&format!("schemetool dump {folder}/T.rec")).quiet().contains("\"да\""));
    }
}

#[test]
fn lines_are_counted_across_buffers_as_the_gateway_counts_them() {
    for end in ["\n", "\r\n", "\r"] {
        let rows = format!("t\t1\t\"да{end}нет\"{end}{end}").repeat(3000);
        let table = format!("TOPIC\tn\tnote{end}{rows}t\tx{end}");
        let error = imported(table.as_bytes(), Encoding::default()).unwrap_err();
        assert!(error.contains("line 9002, column 2 (`n`)"), "{error}");
        let text = Text::decode("T.tsv", table.as_bytes(), Encoding::default()).unwrap();
        assert_eq!(Feed::parse(&parse(one_table(FIELDS))[0], &text).err().unwrap().to_string(), error);
    }
}

#[test]
fn a_decimal_comma_is_decided_by_the_whole_table() {
    let table = |first, last| format!("TOPIC\tprice\nt\t{first}\n{}t\t{last}\n", "t\t1\n".repeat(5000));
    let import = |first, last| imported(table(first, last).as_bytes(), Encoding::default());
    assert_eq!(import("1,250", "2,5").unwrap(), import("1.25", "2.5").unwrap());
    assert!(import("1,250", "2.5").unwrap_err().contains("line 2, column 2 (`price`): `1,250` is ambiguous"));
}

#[test]
fn a_stray_quote_does_not_bring_the_whole_file_into_memory() {
    let table = format!("TOPIC\tnote\n\nt\t\"{}", "x".repeat(17 << 20));
    assert!(
        imported(table.as_bytes(), Encoding::default()).unwrap_err().contains("line 3: a row is limited to 16 MiB")
    );
}

#[test]
fn one_faulty_table_leaves_every_output_as_it_was() {
    for row in ["[drop]", "[drop 3s]", "[wait Order]"] {
        let work = with_table("T", "TOPIC\tn\nt\t1\n");
        work.write("U.ini", one_table(FIELDS)).write("U.tsv", format!("TOPIC\tn\nt\t1\n{row}\n"));
        work.write("out/T.rec", "old").write("log", qsh::log("A::1:1", &[qsh::frame(0, qsh::ADD | qsh::BUY, 1)]));
        work.run("schemetool import log T.tsv U.tsv -o out").fails(2, "line 3, column 1 (`TOPIC`): a recording cannot");
        assert_eq!((listing(&work, "out"), work.read("out/T.rec")), (vec!["T.rec".into()], "old".into()));
    }
}

#[test]
fn outputs_that_would_clash_or_replace_an_input_are_refused() {
    let work = with_table("T", "TOPIC\n");
    work.write("other/t.tsv", "").write("alone.tsv", "").write("FORTS_ORDLOG_REPL.rec", "log");
    for (arguments, words) in [
        ("T.tsv other/t.tsv -o out", "would both become"),
        ("alone.tsv -o out", "needs its scheme in alone.ini"),
        ("other -o out", "is a folder"),
        ("missing.qsh -o out", "cannot read missing.qsh"),
        ("T.tsv -o T.ini", "cannot make the folder"),
        ("FORTS_ORDLOG_REPL.rec -o .", "is an input"),
    ] {
        work.run(&format!("schemetool import {arguments}")).fails(2, words);
    }
    assert!(!work.path("out").exists());
}

#[test]
fn ctrl_c_leaves_no_file() {
    let work = with_table("T", "TOPIC\nt\n");
    // Long work, which writes nothing.
    work.write("U.ini", one_table(FIELDS)).write("U.tsv", format!("TOPIC\n{}", " \n".repeat(16 << 20)));
    let child = interruptible(&mut work.command("schemetool import T.tsv U.tsv -o out"));
    wait_until(|| work.path("out").exists() && listing(&work, "out").len() == 2);
    work.interrupt(&child);
    Ran::from(child.wait_with_output().unwrap()).fails(2, "interrupted");
    assert!(!work.path("out").exists());
}
