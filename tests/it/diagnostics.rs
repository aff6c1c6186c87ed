use schemetool::{MAX_FILE_SIZE, SchemeFile, Selection};

use crate::support::{Work, one_table};

fn diagnose(name: &str, status: i32, ini: impl AsRef<[u8]>, arguments: &str) {
    let ran = Work::new().write("s.ini", ini).makesrc(&format!("s.ini {arguments}"));
    assert_eq!((ran.status, ran.stdout.is_empty()), (status, status != 0), "{name}: {}", ran.stderr);
    insta::assert_snapshot!(name, ran.stderr, arguments);
}

#[test]
fn in_a_table() {
    for (name, lines) in [
        ("duplicate_field", "field=a,i4\nfield=a,i8"),
        ("unknown_type", "field=a,int4\nfield=b,d16,5\nfield=c,с4\nfield=d,?\nfield=e\nindex=i,a"),
        ("impossible_size", "field=a,i3\nfield=b,d2.5\nfield=c,c0\nfield=d,i64"),
        ("nested_message", "field=a,m"),
        ("limits", "field=a,d64.2\nfield=b,c99999999999999999999\nfield=c,b1048576\nfield=d,i1"),
        (
            "default_does_not_fit",
            "field=a,i1,,128\nfield=b,u4,,-1\nfield=c,c2,,abc\nfield=d,d5.2,,0.001\nfield=e,t,,2023-02-29\nfield=f,c4,,\"日\"\nfield=g,f,,nan\nfield=h,i4,,one",
        ),
        ("index", "field=price,i4\nindex=i,UNIQUE,prise\nindex=j,UNIQUE"),
        ("no_fields", "msgid=1"),
        ("no_identifier", "field=1st,i4\nfield=цена,i4\nfield=,i4\nfield=ok,i4\nindex=my index,ok"),
        ("near_miss_key", "field=a,i4\nfeild=b,i4\nindx=i,a\nmsg_id=3\ntable=u"),
        ("message_id", "field=a,i4\nmsgid=-1\nmsgid=2\nmsgid=3\nreplies=1,two\nrequest=yes"),
        ("syntax", "field a,i4\nfield=b,c9,,\"open\nfield=c,c9,,\"a\"b\"\nfield=d,c9,,a,b\n[broken"),
    ] {
        diagnose(name, 2, one_table(lines), "");
    }
    diagnose("not_utf8", 2, [one_table("").as_bytes(), b"field=a,c9,,\"\xf6\xe5\xed\xe0\"\n"].concat(), "");
    diagnose("warnings", 0, one_table("field=a,z4\nfield=b,w4\nfield=c,i4,11\nfield=d,c4,,A#1"), "-Dgen-typdef=1");
}

#[test]
fn in_a_file() {
    let good = one_table("field=a,i4");
    diagnose(
        "no_section",
        2,
        "[dbscheme:S]\ntable=order\ntable=deal\n[table:S:orders]\nfield=a,i4\n[tabel:S:deal]\n",
        "",
    );
    diagnose("duplicate_section", 2, format!("{good}[table:S:t]\nfield=b,i4\n[dbscheme:S]\n"), "");
    diagnose("duplicate_table", 2, good.replace("table=t", "table=t\ntable=t\ntabel=u\nfield=x,i4"), "");
    diagnose("broken_header", 2, good.replace(":t]", ":t"), "");
    diagnose("comment_in_header", 2, "[dbscheme:A##B]\ntable=t\n", "");
    diagnose("no_scheme", 2, "[p2syslog]\nlogfile=nul\n", "");
    diagnose("no_tables", 2, "[dbscheme:S]\n;table=t\n", "");
}

#[test]
fn in_a_selection() {
    let two = one_table("field=price,i4") + &one_table("field=a,i4").replace(":S", ":Trades");
    diagnose("several_schemes", 2, &two, "");
    diagnose("misspelt_scheme", 2, &two, "trade");
    diagnose("misspelt_table", 2, &two, "S -t T,t,t");
    diagnose("misspelt_field", 2, &two, "S --fields t=prize");
    diagnose("bad_define", 2, &two, "S -Dgen-typedef=yes -Dc-wchar-type=a;b");
}

#[test]
fn a_fault_outside_the_selection_does_not_stop_makesrc() {
    let ini = one_table("field=a,i4").replace("table=t", "table=t\ntable=bad\ntable=absent")
        + "[table:S:bad]\nfield=a,i3\n[dbscheme:Other]\njunk\n";
    let work = Work::new();
    assert!(work.write("s.ini", ini).makesrc("s.ini S -t t").quiet().contains("struct t {"));
    work.makesrc("s.ini S").fails(2, "i3");
}

#[test]
fn a_location_counts_lines_and_characters() {
    let ini = one_table("field=a,c9,,\"да\"x").replace('\n', "\r\n");
    let error = SchemeFile::from_bytes("s.ini", ini.as_bytes()).unwrap().scheme("S").unwrap_err();
    let location = error.diagnostics()[0].location().unwrap();
    assert_eq!((location.file(), location.line(), location.column()), ("s.ini", 4, 17));
}

#[test]
fn endless_input_is_refused() {
    let error = SchemeFile::from_reader("endless", std::io::repeat(b' ')).unwrap_err();
    assert!(error.to_string().contains("limited to 64 MiB"));
    assert!(SchemeFile::from_bytes("big", &vec![b' '; MAX_FILE_SIZE + 1]).is_err());
}

#[test]
fn faults_past_ten_thousand_are_counted() {
    let file = SchemeFile::from_bytes("s.ini", one_table(&"x\n".repeat(10_005)).as_bytes()).unwrap();
    let error = file.select(&Selection::new()).unwrap_err();
    assert_eq!(error.diagnostics().last().unwrap().message(), "5 more errors in s.ini are not shown");
}
