//! Reading recordings and feed tables, with no library.

use proptest::prelude::*;
use schemetool::{Dump, DumpFormat, Error, Scheme};
use schemetool_recording::feed::{Feed, Text};
use schemetool_recording::file::{Encoder, EntryReader};
use schemetool_runtime::stream::{Event, Row};

use crate::random::{scheme, seeded};
use crate::support::{Work, one_table, parse, project_file, read_project_file};

/// Written once, from the documented format. Every later release must read it, so it never changes.
pub const FIXTURE: &str = "tests/fixtures/recordings/v1.rec";

/// What was printed, and the warnings or the error.
fn dump(dump: &Dump, reader: Result<EntryReader, Error>) -> (String, Result<usize, String>) {
    let mut out = Vec::new();
    let result = reader.and_then(|reader| dump.write_from(reader, &mut out));
    (String::from_utf8(out).unwrap(), result.map(|warnings| warnings.len()).map_err(|error| error.to_string()))
}

fn feed(ini: &str, tsv: impl AsRef<[u8]>, format: DumpFormat) -> Result<String, String> {
    let text = Text::decode("feed.tsv", tsv.as_ref(), Default::default());
    let (text, result) = dump(&Dump::new(format), text.and_then(|text| Feed::parse(&parse(ini)[0], &text)?.reader()));
    result.map(|_| text)
}

#[test]
fn version_1_reads_as_it_always_has() {
    for (name, options) in
        [("json", ""), ("tsv", "--format tsv"), ("latest", "--latest --format tsv"), ("one_table", "-t notes")]
    {
        insta::assert_snapshot!(name, Work::new().run(&format!("schemetool dump @{FIXTURE} {options}")).ok(), options);
    }
    Work::new().run(&format!("schemetool dump @{FIXTURE} -t note")).fails(2, "did you mean `notes`?");
}

#[test]
fn a_cut_or_a_flipped_byte_never_gives_a_wrong_row() {
    let bytes = std::fs::read(project_file(FIXTURE)).unwrap();
    let all = Dump::new(DumpFormat::JsonLines);
    let read = |how: &Dump, bytes: &[u8]| dump(how, EntryReader::from_bytes("x.rec", bytes.to_vec()));
    let whole = read(&all, &bytes).0;
    let latest = all.clone().latest();
    let mut row_counts = Vec::new();
    for at in 0..bytes.len() {
        let (rows, result) = read(&all, &bytes[..at]);
        assert!(whole.starts_with(&rows) && matches!(result, Ok(0 | 1)), "cut at {at}: {result:?}");
        row_counts.push(rows.lines().count());
        for mask in [0x01, 0x80, 0xff] {
            let mut flipped = bytes.clone();
            flipped[at] ^= mask;
            let (rows, result) = read(&all, &flipped);
            assert!(
                whole.starts_with(&rows) && result.is_err_and(|error| at < 16 || error.contains("at byte offset")),
                "flip at {at}"
            );
            assert_eq!(read(&latest, &flipped).0, "");
        }
    }
    // Rows appear a whole transaction at a time, even where one spans two frames.
    row_counts.dedup();
    assert_eq!(row_counts, [0, 1, 5, 7, 9, 11]);
    assert_eq!(read(&all, &[&bytes[..], &[0; 100]].concat()), (whole.clone(), Ok(1)));
    for at in 16..bytes.len() {
        let zeroed = [&bytes[..at], &vec![0; bytes.len() - at + at % 2 * 5000]].concat();
        let (rows, result) = read(&all, &zeroed);
        assert!(whole.starts_with(&rows) && rows.len() >= read(&all, &bytes[..at]).0.len(), "zeros from {at}");
        assert!(result == Ok(1) || zeroed == bytes, "zeros from {at}: {result:?}");
    }
}

/// A recording of one table `t`, whose records are `replID`, `replRev` and then `rest`.
fn recording_of(rest: &str, events: &[Event<'_>]) -> Result<EntryReader, Error> {
    let mut encoder = Encoder::with_file_header();
    encoder.push_scheme(0, &parse(one_table(&format!("field=replID,i8\nfield=replRev,i8\n{rest}")))[0]);
    events.iter().for_each(|event| encoder.push(0, event));
    EntryReader::from_bytes("x.rec", encoder.into_bytes())
}

#[test]
fn tsv_says_why_it_would_not_replay_as_recorded() {
    let record = |rev: i64, rest: &[u8; 8]| [rev.to_le_bytes(), rev.to_le_bytes(), *rest].concat();
    let [first, second, full] = [record(1, &[0; 8]), record(2, &[0; 8]), record(1, &[0xff; 8])];
    let row = |rev, data| Event::Row(Row { table: 0, rev, data, nulls: &[] });
    let warning = |dump: Dump, reader: Result<EntryReader, Error>| {
        dump.write_from(reader.unwrap(), std::io::sink()).unwrap().first().map(|warning| warning.message().to_owned())
    };
    let tsv = || Dump::new(DumpFormat::Tsv);
    let harmless =
        [Event::ClearDeleted(0, i64::MAX), row(1, &first), Event::ClearDeleted(0, 1), row(2, &second), Event::Online];
    assert_eq!(warning(tsv(), recording_of("field=v,c7", &harmless)), None);
    for (field, events, cause) in [
        ("c7", &[row(1, &first), Event::Online, row(2, &second)][..], "where the snapshot ends"),
        ("c7", &[row(1, &first), Event::ClearDeleted(0, 2)], "took away"),
        ("c7", &[row(1, &first), Event::Life(2, 0), row(1, &first)], "took away; a table's revisions do not rise"),
        ("c7", &[row(5, &first)], "is not its `replRev`"),
        ("c7", &[row(1, &full)], "no room for its NUL"),
        ("d10.2", &[row(1, &full)], "not a valid value"),
    ] {
        let reader = || recording_of(&format!("field=v,{field}"), events);
        assert!(warning(tsv(), reader()).unwrap().contains(cause), "{cause}");
        assert_eq!(warning(Dump::default(), reader()), None);
    }
    assert!(warning(tsv(), EntryReader::open(&project_file(FIXTURE))).unwrap().contains("the scheme changes"));
}

#[test]
fn a_feed_reads_the_same_however_a_spreadsheet_saved_it() {
    let ini = one_table("field=price,d16.5\nfield=TIME,t\nfield=note,c9\nfield=mode,i1,,3");
    let clean = "TOPIC\tTIME\tprice\tTIME\tnote\tmode\nt\t2001-10-08T12:04:38\t1.5\t2001-10-08T09:04:00\tда\t\n";
    let expected = feed(&ini, clean, DumpFormat::JsonLines);
    let fields = r#"{"price":"1.50000","TIME":"2001-10-08T09:04:00.000","note":"да","mode":3}"#;
    assert_eq!(
        expected,
        Ok(format!("{{\"table\":\"t\",\"time\":\"2001-10-08T12:04:38.000+03:00\",\"rev\":1,\"fields\":{fields}}}\n"))
    );
    for saved in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Vec::from(format!("\u{feff}\n{}\t\t\t\n\n", clean.replace('\n', "\t\t\n"))),
        clean.trim_end().replace("да", "\"да\"").replace("1.5", " 1,5 ").replace("TOPIC", "Topic").into(),
        clean.replace("2001-10-08T12", "08-Oct-2001 12").replace("2001-10-08T09:04:00", "08.10.2001 9:04").into(),
        clean.replace("12:04:38", "09:04:38Z").into(),
    ] {
        assert_eq!(feed(&ini, &saved, DumpFormat::JsonLines), expected, "{}", String::from_utf8_lossy(&saved));
    }
}

#[test]
fn numbers_load_as_a_spreadsheet_meant_them_or_not_at_all() {
    let ini = one_table("field=price,d16.5\nfield=count,i8\nfield=rate,f\nfield=note,c9");
    let first_row = |rows: &str| {
        let tsv = feed(&ini, format!("TOPIC\tprice\tcount\trate\tnote\nt\t{rows}"), DumpFormat::Tsv)?;
        Ok::<_, String>(tsv.lines().nth(1).unwrap().split('\t').skip(2).collect::<Vec<_>>().join(" ").trim().to_owned())
    };
    for (rows, expected) in [
        ("1 234,50\t-1\u{a0}000\u{a0}000", "1234.50000 -1000000"),
        ("1\u{202f}234,500", "1234.50000"),
        ("99,125\nt\t1,5", "99.12500"),
        ("99,125\t\t0,125", "99.12500  0.125"),
        ("1E-05\t\t1,5E+01", "0.00001  15"),
        ("1.5e3", "1500.00000"),
    ] {
        assert_eq!(first_row(rows).as_deref(), Ok(expected));
    }
    for (rows, cause) in [
        ("1,23457E+10", "exponent form"),
        ("1.23457e+10", "exponent form"),
        ("1,2E-02", "exponent form"),
        ("\t1,23457E+10", "exponent form"),
        ("99,125\t\t\t1,5", "ambiguous"),
        ("99,125\nt\t1,5\nt\t1.5", "ambiguous"),
        ("12 34,5", "does not fit"),
        ("\t1,000", "does not fit"),
    ] {
        assert!(first_row(rows).unwrap_err().contains(cause), "{rows}");
    }
    assert!(feed(&ini, "TOPIC\tTIME\nt\t01.03.24", DumpFormat::Tsv).unwrap_err().contains("a year of two digits"));
}

#[test]
fn a_bad_cell_is_named_by_line_and_column() {
    let ini = read_project_file("schemes/trades.ini");
    let rows = [
        "deal\t\t1.5x",
        "deal\t\t1,250",
        "deals",
        "deal\t10/08/2001",
        "heartbeat\t\t1",
        "deal\t\t1\textra",
        "deal\t\t\"1\r\ndeal",
    ];
    let tables = rows
        .map(|row| format!("TOPIC\tTIME\tprice\r\n\r\n{row}\r\n"))
        .into_iter()
        .chain(["TOPIC\tprise", "TOPIC,price", "TOPIC\treplRev\ndeal\t9\ndeal\t5"].map(String::from));
    insta::assert_snapshot!(
        tables.map(|tsv| feed(&ini, tsv, DumpFormat::Tsv).unwrap_err() + "\n\n").collect::<String>()
    );
}

#[test]
fn a_scheme_string_that_inflates_without_end_is_refused() {
    use base64::Engine;
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b' '; schemetool::MAX_FILE_SIZE + 1], 1);
    let text = format!("|STRING|X{}", base64::engine::general_purpose::URL_SAFE.encode(compressed));
    assert!(Scheme::from_scheme_string("S", &text).unwrap_err().to_string().contains("limited to 64 MiB"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn text_stays_text_and_comes_back(text in r#"[-=+@'"\\N \t\r\nя1]{0,4}"#, null: bool) {
        let ini = one_table("field=text,c9,,x\nfield=maybe,i4,,5");
        let guard = if text.trim_start_matches('\'').starts_with(['"', 'N', 'я', '1', '\\']) && text.trim_start_matches('\'') != "\\N" { "" } else { "'" };
        let tsv = format!("TOPIC\ttext\tmaybe\nt\t\"{guard}{}\"\t{}\n", text.replace('"', "\"\""), if null { "\\N" } else { "" });
        let json = feed(&ini, &tsv, DumpFormat::JsonLines).unwrap();
        let fields = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["fields"];
        prop_assert_eq!((fields["text"].as_str(), fields["maybe"].is_null()), (Some(text.as_str()), null));
        let dumped = feed(&ini, &tsv, DumpFormat::Tsv).unwrap();
        let cell = dumped.split_once('\n').unwrap().1.splitn(3, '\t').nth(2).unwrap();
        prop_assert!(!cell.trim_start_matches('"').starts_with(['=', '+', '-', '@', '\t', '\r']) || text.starts_with('"'));
        prop_assert_eq!(feed(&ini, &dumped, DumpFormat::JsonLines).unwrap(), json);
    }

    #[test]
    fn a_scheme_string_reads_back(ini in scheme(1..4)) {
        let text = parse(ini)[0].to_scheme_string();
        prop_assert_eq!(Scheme::from_scheme_string("S", &text).unwrap().to_scheme_string(), text);
    }
}

#[test]
fn no_bare_cell_ends_in_what_could_be_a_closing_quote() {
    let tsv = feed(&one_table("field=code,c4"), "TOPIC\tcode\nt\t'\nt\ta'\nt\t'=b", DumpFormat::Tsv).unwrap();
    assert_eq!(
        Vec::from_iter(tsv.lines().filter_map(|line| line.rsplit('\t').next())),
        ["code", "\"'\"", "\"a'\"", "'=b"]
    );
}
