//! Recordings as data: CSV, Parquet, spans of time, events and summaries.

use std::process::Command;
use std::sync::Arc;

use parquet::file::reader::SerializedFileReader;
use parquet::record::RowAccessor;
use schemetool::{Dump, DumpFormat, FieldType, Scheme};
use schemetool_recording::file::{Encoder, EntryReader};
use schemetool_runtime::stream::{Event, RESTART, Row};

use crate::recording::FIXTURE;
use crate::support::{Work, code_block, one_table, parse, read_project_file, run};

/// 2024-03-01T10:00:00 in Moscow.
const TEN: i64 = 1_709_276_400_000_000_000;
const SECOND: i64 = 1_000_000_000;

/// Builds a recording, a second for each step.
pub struct Tape {
    encoder: Encoder,
    scheme: Arc<Scheme>,
    time: i64,
    rev: i64,
}

impl Tape {
    pub fn new(ini: &str) -> Self {
        let scheme = Arc::new(parse(ini).remove(0));
        let mut encoder = Encoder::with_file_header();
        encoder.push_scheme(TEN, &scheme);
        Self { encoder, scheme, time: TEN, rev: 0 }
    }

    pub fn scheme(mut self, ini: &str) -> Self {
        self.scheme = Arc::new(parse(ini).remove(0));
        self.encoder.push_scheme(self.time, &self.scheme);
        self
    }

    pub fn event(mut self, event: Event<'_>) -> Self {
        self.encoder.push(self.time, &event);
        self
    }

    /// Cells are text, `NULL`, or `BAD` for bytes that are not a valid value.
    pub fn row(mut self, cells: &[&str]) -> Self {
        let table = self.scheme.table_at(0).unwrap();
        let mut data = vec![0; table.size()];
        for (field, cell) in table.fields().zip(cells).filter(|(_, cell)| **cell != "NULL") {
            let bytes = if *cell == "BAD" {
                vec![0x7f; field.size()]
            } else {
                FieldType::encode(field.field_type(), cell).unwrap()
            };
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
        }
        let nulls: Vec<_> = cells.iter().map(|cell| u8::from(*cell == "NULL")).collect();
        self.time += SECOND;
        self.rev += 1;
        self.encoder.push(self.time + 1, &Event::Row(Row { table: 0, rev: self.rev, data: &data, nulls: &nulls }));
        self
    }

    pub fn saved(self) -> Work {
        let work = Work::new();
        work.write("x.rec", self.encoder.into_bytes());
        work
    }
}

pub fn dump(work: &Work, options: &str) -> crate::support::Ran {
    work.run(&format!("schemetool dump x.rec {options}"))
}

pub fn python(work: &Work) -> Command {
    let mut command = work.command(&std::env::var("PYTHON").unwrap_or("python3".into()));
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

#[test]
fn csv_is_one_table_with_quoted_text_and_bare_numbers() {
    let tape =
        Tape::new(&one_table("field=n,i8\nfield=price,d4.2\nfield=code,c9\nfield=at,t")).event(Event::Life(7, 0));
    let work = tape
        .row(&["-1", "-0.5", "007", "2024-03-01"])
        .row(&["NULL", "BAD", "", "none"])
        .row(&["0", "1", "=\"a\",\n", "NULL"])
        .saved();
    let ran = dump(&work, "--format csv -o out.csv");
    assert!(
        ran.fails(0, "`t.price` is left empty where its bytes are not a valid value: in 1 of the rows")
            .contains("rec:seq 2")
    );
    let expected = "rec:time,rec:life,rec:seq,rec:rev,n,price,code,at\r\n\
        2024-03-01T10:00:01.000+03:00,7,1,1,-1,-0.50,\"007\",2024-03-01T00:00:00.000\r\n\
        2024-03-01T10:00:02.000+03:00,7,2,2,,,\"\",\r\n\
        2024-03-01T10:00:03.000+03:00,7,3,3,0,1.00,\"'=\"\"a\"\",\n\",\r\n";
    assert_eq!(work.read("out.csv"), expected);

    work.run(&format!("schemetool dump @{FIXTURE} --format csv")).fails(2, "CSV holds one table, not 2");
    work.run(&format!("schemetool dump @{FIXTURE} --format csv -o each/")).fails(0, "change midway");
    assert!(work.read("each/notes.csv").starts_with("rec:time,"));
}

/// Each type is alone in its table, so that it cannot borrow the room that was set aside for another.
#[test]
fn the_longest_text_of_every_type_is_printed_whole() {
    let types = "i1 i2 i4 i8 u1 u2 u4 u8 f t a c1 c300 w1 w300 b300 z300 d1.0 d1.1 d16.5 d63.0 d63.63 s18.3";
    let name = "n".repeat(255);
    for spelling in types.split(' ') {
        let scheme = parse(one_table(&format!("field={name},{spelling}"))).remove(0);
        let field_type: FieldType = spelling.parse().unwrap();
        let nines =
            field_type.decimal().map(|(n, m)| format!("-0{}.{}0", "9".repeat((n - m).into()), "9".repeat(m.into())));
        let texts = ["-9223372036854775808", "-1.2345678901234567e-300", "-0.000012345678901234567", "2024-03-01"];
        let values = texts.into_iter().chain(nines.as_deref()).filter_map(|text| field_type.encode(text).ok());
        let fills = [0, 1, b'"', b'\'', b'\\', 0x80, 0xb9, 0xff].map(|byte| vec![byte; field_type.size()]);
        for mut data in values.chain(fills) {
            data.resize(scheme.table_at(0).unwrap().size(), 0);
            let shown = field_type.value(&data[..field_type.size()]).map(|value| value.to_string());
            let mut encoder = Encoder::with_file_header();
            encoder.push_scheme(0, &scheme);
            encoder.push(0, &Event::Life(u32::MAX, 0));
            encoder.push(i64::MIN, &Event::Row(Row { table: 0, rev: i64::MIN, data: &data, nulls: &[] }));
            let recording = encoder.into_bytes();
            let [json, csv, tsv] = [DumpFormat::JsonLines, DumpFormat::Csv, DumpFormat::Tsv].map(|format| {
                let mut out = Vec::new();
                Dump::new(format)
                    .write_from(EntryReader::from_bytes("x", recording.clone()).unwrap(), &mut out)
                    .unwrap();
                String::from_utf8(out).unwrap()
            });
            let cell = serde_json::from_str::<serde_json::Value>(&json).unwrap()["fields"][&name].take();
            match shown.as_deref() {
                Err(_) => {
                    assert!(cell["invalid"].is_string() && tsv.contains("\tinvalid 0x") && csv.ends_with(",\r\n"))
                }
                Ok("none") => assert!(cell.is_null() && tsv.ends_with("\tnone\n") && csv.ends_with(",\r\n")),
                Ok(shown) => {
                    assert!(cell == shown || json.ends_with(&format!(":{shown}}}}}\n")), "{spelling}: {json}");
                    let doubled = shown.replace('"', "\"\"");
                    assert!(csv.contains(&doubled) && tsv.contains(&doubled), "{spelling}: {csv}{tsv}");
                }
            }
        }
    }
}

#[test]
fn an_output_appears_whole_or_not_at_all() {
    let work = Tape::new(&one_table("field=n,i8")).row(&["1"]).row(&["2"]).saved();
    dump(&work, "-o x.rec").fails(2, "is the input");
    dump(&work, "--format parquet").fails(2, "-o DIR");
    assert_eq!(dump(&work, "-o sub/x.json").quiet() + &work.read("sub/x.json"), dump(&work, "").quiet());
    let mut bytes = work.bytes("x.rec");
    *bytes.last_mut().unwrap() ^= 1;
    work.write("x.rec", bytes).write("out/t.parquet", "old");
    for options in ["-o out/x.json", "--format tsv -o out/x.tsv", "--format csv -o out/", "--format parquet -o out"] {
        dump(&work, options).fails(2, "is damaged");
    }
    assert_eq!((work.path("out").read_dir().unwrap().count(), work.read("out/t.parquet").as_str()), (1, "old"));
}

#[test]
fn a_span_of_time_limits_rows_and_the_latest_state_is_of_whole_transactions() {
    let tape = Tape::new(&one_table("field=replID,i8\nfield=v,i4")).row(&["1", "10"]).row(&["2", "20"]);
    let tape = tape.event(Event::Begin).row(&["1", "11"]).row(&["2", "21"]).event(Event::Commit);
    let work = tape.row(&["3", "30"]).event(Event::ClearDeleted(0, RESTART)).row(&["4", "40"]).saved();
    for (options, values) in [
        ("--from 2024-03-01T10:00:02 --to 2024-03-01T07:00:03Z", "20 11"),
        ("--from 2024-03-01T10:00:05.001", "40"),
        ("--to 2024-03-01", ""),
        ("--latest --to 2024-03-01T10:00:03", "10 20"),
        ("--latest --to 2024-03-01T10:00:04", "11 21"),
        ("--latest --to 9999-01-01", "40"),
    ] {
        let csv = dump(&work, &format!("--format csv {options}")).quiet();
        assert_eq!(
            Vec::from_iter(csv.lines().skip(1).filter_map(|line| line.rsplit(',').next())).join(" "),
            values,
            "{options}"
        );
    }
    dump(&work, "--from 2024-03-02 --to 2024-03-01").fails(2, "ends before it starts");
    dump(&work, "--from 10:00").fails(2, "such as 2024-03-01T10:00");
}

#[test]
fn events_and_summaries() {
    let work = Work::new();
    let events = work.run(&format!("schemetool dump @{FIXTURE} --events")).ok();
    insta::assert_snapshot!(
        "events",
        Vec::from_iter(events.lines().map(|line| line.split(",\"fields").next().unwrap().split("|X").next().unwrap()))
            .join("\n")
    );
    work.run(&format!("schemetool dump @{FIXTURE} --events --format tsv")).fails(2, "only in JSON");
    insta::assert_snapshot!("summary", work.run(&format!("schemetool show @{FIXTURE}")).quiet());

    let bytes = std::fs::read(crate::support::project_file(FIXTURE)).unwrap();
    assert!(
        work.write("torn.rec", &bytes[..bytes.len() - 1])
            .run("schemetool show torn.rec")
            .quiet()
            .contains("never committed")
    );
    work.run("schemetool check torn.rec").fails(0, "never committed");
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 3] ^= 1;
    let ran = work.write("bad.rec", flipped).run("schemetool show bad.rec");
    assert!(ran.status == 2 && ran.stdout.contains("damaged   at byte offset"), "{}", ran.stdout);
    work.run("schemetool check bad.rec").fails(2, "is damaged");
    work.run("schemetool dump bad.rec --latest --salvage").fails(0, "the result is incomplete");
}

#[test]
fn a_recording_is_a_source_of_its_last_scheme() {
    let work = Work::new();
    work.run("schemetool record --feeds @schemes/feeds --lsn p2repl://TRADES;tables=deal --snapshot -o x.rec").quiet();
    let fetched = work.makesrc("--feeds @schemes/feeds --lsn p2repl://TRADES;tables=deal --scheme_name TRADES").quiet();
    assert_eq!(work.makesrc("x.rec").quiet(), fetched);
    assert_eq!(
        work.run("schemetool check x.rec").quiet()
            + &work.run("schemetool diff x.rec @schemes/trades.ini -t deal --client").quiet(),
        ""
    );
    assert!(work.run("schemetool show x.rec -t deal").quiet().contains("offset"));
    work.makesrc(&format!("@{FIXTURE}")).fails(0, "the last one is taken");
}

#[test]
#[ignore = "needs pyarrow and duckdb"]
fn parquet_has_every_type_exactly() {
    let ini = read_project_file("schemes/every_type.ini");
    let table = parse(&ini).remove(0).table_at(0).unwrap().clone();
    let extreme = |is_high: bool| -> Vec<String> {
        let sign = if is_high { "" } else { "-" };
        let cell = |field: &schemetool::Field| match (field.field_type(), field.field_type().decimal()) {
            (_, Some((digits, scale))) => {
                format!("{sign}0{}.{}0", "9".repeat((digits - scale).into()), "9".repeat(scale.into()))
            }
            (FieldType::Signed(size), _) => {
                (if is_high { (1i128 << (8 * size - 1)) - 1 } else { -(1i128 << (8 * size - 1)) }).to_string()
            }
            (FieldType::Unsigned(size), _) => (if is_high { (1i128 << (8 * size)) - 1 } else { 0 }).to_string(),
            (FieldType::Float, _) => if is_high { "1.7976931348623157e308" } else { "5e-324" }.into(),
            (FieldType::Time, _) => if is_high { "9999-12-31T23:59:59.999" } else { "0001-01-01" }.into(),
            (FieldType::Char, _) => if is_high { "Я" } else { "" }.into(),
            (FieldType::Text(_), _) => if is_high { "Ёжик №1 ok" } else { "007" }.into(),
            (FieldType::WideText(_), _) => if is_high { "€a" } else { "" }.into(),
            _ => if is_high { "0xff80ff" } else { "0x00" }.into(),
        };
        table.fields().map(cell).collect()
    };
    let rows = [extreme(false), extreme(true), vec!["NULL".into(); table.fields().len()]];
    let tape = Tape::new(&ini).event(Event::Life(u32::MAX, 0));
    let work = rows.iter().fold(tape, |tape, row| tape.row(&Vec::from_iter(row.iter().map(String::as_str)))).saved();
    dump(&work, "--format parquet -o every").quiet();

    let first = one_table("field=n,i4\nfield=price,d4.2\nfield=code,i4\nfield=long,d40.2\nfield=at,t");
    let second = one_table("field=n,u4\nfield=price,d22.1\nfield=code,c3\nfield=new,i1");
    let tape = Tape::new(&first).row(&["-1", "1.25", "7", "-12345678901234567890123456789012345678.90", "none"]);
    let bytes = tape
        .row(&["2", "BAD", "8", "0", "BAD"])
        .scheme(&second)
        .row(&["4294967295", "123456789012345678901.5", "abc", "1"])
        .encoder;
    let warned = work.write("x.rec", bytes.into_bytes()).run("schemetool dump x.rec --format parquet -o changing");
    insta::assert_snapshot!(warned.fails(0, "warning"));

    work.write("empty.ini", one_table("field=code,c4")).write("empty.tsv", "TOPIC\tcode\nt\t'\nt\ta\nt\t'\nt\tb\n");
    work.run("schemetool record --feeds . --stream empty --snapshot -o copy.rec").quiet();
    work.run("schemetool dump copy.rec --format tsv -o dumped.tsv").ok();
    work.run("schemetool dump copy.rec --format csv -o dumped.csv").quiet();
    run(python(&work).arg(crate::support::project_file("tests/fixtures/exports/read_exports.py"))).quiet();
}

/// The writer takes rows in batches of 4,096.
#[test]
fn each_null_of_a_long_table_stays_in_its_row_in_parquet() {
    let expected =
        Vec::from_iter((0..9000).map(|row: i64| (row % 7 > 1 && !(4090..4100).contains(&row)).then_some(row)));
    let mut tape = Tape::new(&one_table("field=n,i8\nfield=text,c5\nfield=never,i4"));
    for number in &expected {
        let cell = number.map_or("NULL".into(), |number| number.to_string());
        tape = tape.row(&[&cell, &cell, "NULL"]);
    }
    let work = tape.saved();
    dump(&work, "--format parquet -o out").quiet();
    let file = SerializedFileReader::new(std::fs::File::open(work.path("out/t.parquet")).unwrap()).unwrap();
    let rows = Vec::from_iter(file.into_iter().map(Result::unwrap));
    assert_eq!(rows.len(), expected.len());
    for (row, number) in rows.iter().zip(expected) {
        assert_eq!(row.get_long(4).ok(), number);
        assert_eq!(row.get_string(5).ok(), number.map(|number| number.to_string()).as_ref());
        assert!(row.get_int(6).is_err());
    }
}

#[test]
#[ignore = "needs duckdb"]
fn the_manual_s_query_gives_the_volume_weighted_price() {
    let work = Work::new();
    let deals = "TOPIC\tisin_id\tprice\tamount\ndeal\t7\t100\t1\ndeal\t8\t5\t2\ndeal\t7\t101.5\t3\n";
    work.write("T.ini", read_project_file("schemes/trades.ini")).write("T.tsv", deals);
    work.run("schemetool record --feeds . --stream T --snapshot -o trades.rec").quiet();
    let manual = read_project_file("docs/exports.md");
    let block = |language| code_block(&manual, language);
    work.run(block("sh")).quiet();
    assert_eq!(run(python(&work).args(["-c", block("python")])).quiet(), "[(7, 101.125), (8, 5.0)]\n");
}

#[test]
fn a_folder_is_refused_for_a_format_of_one_file() {
    let dump = format!("schemetool dump @{} -o out/", crate::recording::FIXTURE);
    Work::new().run(&dump).fails(2, "only the formats Parquet and CSV can write into a folder");
}

#[test]
fn an_export_names_the_tables_that_an_earlier_one_left() {
    let work = Work::new();
    work.write("mon/S.ini", crate::scenario::SCHEME).write("tue/S.ini", crate::scenario::SCHEME.replace("table=b", ""));
    for day in ["mon", "tue"] {
        work.run(&format!("schemetool record --feeds {day} --stream S --snapshot -o {day}.rec")).quiet();
    }
    work.write("out/notes.txt", "");
    for format in ["parquet", "csv"] {
        let dump = |day: &str| work.run(&format!("schemetool dump {day}.rec --format {format} -o out/"));
        dump("mon").quiet();
        dump("mon").quiet();
        let warning = dump("tue").fails(0, &format!("out/ also has files that are not from this dump: `b.{format}`\n"));
        assert!(work.path(&format!("out/b.{format}")).exists() && !warning.contains("notes"), "{warning}");
    }
}

#[test]
fn a_dump_that_fails_leaves_no_folder() {
    let work = Work::new();
    let mut bytes = std::fs::read(crate::support::project_file(FIXTURE)).unwrap();
    *bytes.last_mut().unwrap() ^= 0x55;
    work.write("bad.rec", bytes);
    std::fs::create_dir(work.path("old")).unwrap();
    for output in ["parquet -o old/new/out", "csv -o old/new/out/", "json -o old/new/out.json", "parquet -o old"] {
        work.run(&format!("schemetool dump bad.rec --format {output}")).fails(2, "damaged");
        assert_eq!(std::fs::read_dir(work.path("old")).unwrap().count(), 0);
    }
}

#[test]
fn check_tells_of_revisions_that_do_not_rise() {
    let mut tape = Tape::new(&one_table("field=v,i4"));
    let row = Event::Row(Row { table: 0, rev: 0, data: &[0; 4], nulls: &[] });
    for event in [Event::Begin, row, row, row, Event::Commit] {
        tape.encoder.push(TEN, &event);
    }
    let work = Work::new();
    work.write("x.rec", tape.encoder.into_bytes());
    let words = "does not rise in 2 of the rows; at 2024-03-01T10:00:00.000+03:00, a row of `t` has the revision 0";
    work.run("schemetool check x.rec").fails(2, words);
    assert_eq!(work.run("schemetool dump x.rec").quiet().lines().count(), 3);
}

#[test]
fn columns_that_differ_only_in_case_get_a_warning() {
    let work = Tape::new(&one_table("field=price,i4\nfield=n,i4\nfield=Price,i4")).row(&["1", "2", "3"]).saved();
    for options in ["parquet -o out", "csv", "tsv"] {
        dump(&work, &format!("--format {options}")).fails(0, "columns that differ only in case: `price`, `Price`\n");
    }
    let changing = Tape::new(&one_table("field=id,i4")).scheme(&one_table("field=ID,i4")).saved();
    dump(&changing, "--format parquet -o out").fails(0, "`t` has columns that differ only in case: `id`, `ID`\n");
}
