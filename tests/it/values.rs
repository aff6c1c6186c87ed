//! Named values, from the file to a running program in each language.

use schemetool::{Format, Generator, Scheme, Selection, Values};
use schemetool_runtime::ValueLayout;

use crate::support::{RUNTIME, STRICT_C, Work, one_table, parse, read_project_file};
use crate::{csharp, java, python};

pub const NAMED: &str = "--values @tests/fixtures/values/named.ini @tests/fixtures/values/named.ini";

fn c_program(compiler: &str) {
    let work = Work::new();
    work.makesrc(&format!("-o named.h -Dgen-helpers=1 {NAMED}")).quiet();
    work.makesrc(&format!("-o again.h -Dgen-helpers=1 -Dgen-table-prefix=1 --scheme_name B -t Order {NAMED}")).quiet();
    work.run(&format!("{compiler} {STRICT_C} -I. -o use @tests/fixtures/values/use.c")).ok();
    let printed = "log replID=0 replRev=0 replAct=0 dir=Sell status=Day|Iceberg|0x40 old_status=Fast|Top huge=Most Side=0\n\
        Order dir=7 small_dir=0 old_status=None kind=FillOrKill other_kind=9 status=Day|End\n";
    assert_eq!(work.run("./use").ok(), printed);
}

#[test]
fn in_c() {
    c_program("cc -std=c99");
}

#[test]
#[ignore = "needs clang"]
fn in_cpp_under_the_documentation_lints() {
    c_program("clang++ -xc++ -std=c++11 -Wdocumentation -Wdocumentation-pedantic");
}

#[test]
fn in_rust() {
    let work = Work::new();
    work.write("src/main.rs", read_project_file("tests/fixtures/values/use.rs")).make_crate("named", 2024, RUNTIME);
    work.makesrc(&format!("-O rust -o src/named.rs {NAMED}")).quiet();
    let printed = "Log { repl_id: 0, repl_rev: 0, repl_act: 0, dir: Sell, status: Day|Iceberg|0x40, old_status: Fast|Top, \
        huge: Most, side: 0 }\n\
        Order { dir: 7, small_dir: Short, old_status: None, kind: FillOrKill, other_kind: 9, status: Day|End }\n";
    assert_eq!(work.cargo("run --quiet").quiet(), printed);
}

#[test]
fn in_rust_a_list_may_have_a_name_that_the_runtime_uses() {
    let names = ["Wire", "__Wire", "Integer", "Of", "Member", "Plain", "T"].into_iter().enumerate();
    let fields: String = names.clone().map(|(at, _)| format!("field=f{at},i4\n")).collect();
    let lists: String = names.map(|(at, name)| format!("[enum:{name}]\nvalue=A,1\nuse=t.f{at}\n")).collect();
    let work = Work::new();
    work.write("s.ini", one_table(&(fields + &lists))).make_crate("list_names", 2024, RUNTIME);
    work.write("src/main.rs", "mod s; fn main() { print!(\"{}\", s::Wire::A) }");
    work.makesrc("-O rust -o src/s.rs --values s.ini s.ini").quiet();
    assert_eq!(work.cargo("run --quiet").quiet(), "A");
}

#[test]
#[ignore = "needs fpc"]
fn in_pascal() {
    let work = Work::new();
    work.makesrc(&format!("-O pas -o named.pas {NAMED}")).quiet();
    work.run("fpc -Mdelphi -Sew -Cr -Fu. -FE. @tests/fixtures/values/use.pas").ok();
    assert_eq!(work.run("./use").ok(), "Sell 7 Day|Iceberg|$40 Fast\n");
}

#[test]
#[ignore = "needs javac"]
fn in_java() {
    let work = Work::new();
    work.makesrc(&format!("-O java -o Named.java {NAMED}")).quiet();
    work.run(&format!("{} {} Named.java", java::JAVAC, java::DOC_LINTS)).ok();
    work.run(&format!("{} -cp . @tests/fixtures/values/Use.java", java::JAVAC)).ok();
    assert_eq!(work.run("java -cp . Use").ok(), "Sell 7 Day|Iceberg|0x40 Fast|Top\n");
}

#[test]
#[ignore = "needs mcs"]
fn in_csharp() {
    let work = Work::new();
    work.makesrc(&format!("-O cs -o named.cs {NAMED}")).quiet();
    work.run(&format!("{} -doc:use.xml -out:use.exe named.cs @tests/fixtures/values/Use.cs", csharp::MCS)).ok();
    assert_eq!(work.run("mono use.exe").ok(), "Sell 7 Day, Iceberg, Top 9\n");
    assert!(work.read("use.xml").contains("Направление: &lt;/summary&gt; */ ends nothing\\"));
}

#[test]
#[ignore = "needs python3"]
fn in_python() {
    let work = Work::new();
    work.makesrc(&format!("-O python -o named.py {NAMED}")).quiet();
    let printed = "Log(repl_id=0, repl_rev=0, repl_act=0, dir=Side.SELL, status=Status.DAY | Status.ICEBERG | Status(0x40), \
        old_status=OldStatus.FAST | OldStatus.TOP, huge=Log_.MOST, side=0)\n\
        Order(dir=Side(7), small_dir=Side.SHORT, old_status=OldStatus.NONE, kind=Kind.FILL_OR_KILL_, other_kind=Kind(9), \
        status=Status.DAY | Status.END)\n\
        SELL 7 DAY|ICEBERG|0x40 FAST|TOP 0\n";
    assert_eq!(work.run(&python::script(&work, "tests/fixtures/values/use.py")).quiet(), printed);
}

#[test]
fn a_written_ini_is_its_own_values_file_and_changes_nothing_unasked() {
    let work = Work::new();
    work.makesrc(&format!("-O ini -o both.ini {NAMED}")).quiet();
    assert_eq!(
        work.makesrc("-O json --values both.ini both.ini").quiet(),
        work.makesrc(&format!("-O json {NAMED}")).quiet()
    );
    assert!(!work.makesrc("both.ini").quiet().contains("Side_Buy"));
    work.makesrc("-o both.ini --values both.ini @schemes/trades.ini").fails(2, "is the input");
}

#[test]
fn faults_have_their_position() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,i1\nfield=b,u1\nfield=text,c3"));
    let faulty = "stray=1\n[enum:A]\nvalue=X,1\nvalue=X,2\nvalue=Y\nvalue=Z,1.5\nvalu=Q,1\nuse=a\n\
        [flags:A]\nvalue=X,-1\nvalue=Y,3,1\n[flag:B]\n[enum:Empty]\n";
    let misfit = "[enum:A]\nvalue=X,128\nuse=t.*\n[flags:B]\nvalue=Y,0x80\nuse=t.b\n";
    for (name, text) in [("faulty", faulty), ("misfit", misfit)] {
        insta::assert_snapshot!(name, work.write("v.ini", text).makesrc("--values v.ini s.ini").fails(2, "error"));
    }
    work.makesrc("--values s.ini s.ini").fails(2, "s.ini has no list of values");
    work.makesrc("--values spectra --values spectra s.ini").fails(2, "duplicate list `Side`");
    work.write("v.ini", faulty).run("schemetool check v.ini").fails(2, "duplicate value `X`");
}

#[test]
fn two_values_that_want_one_constant_are_a_warning_where_they_do() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,i1\nfield=b,i1"));
    for (older, newer, formats) in [
        ("Buy,1", "value=BUY,3", "rust java python pas"),
        ("Buy,1", "value=BUY,1", ""),
        ("FillOrKill,1", "value=Fill_Or_Kill,3", "rust java python"),
        ("class,1", "value=class_,3", "rust java python cpp"),
        ("value__,1", "value=value___,3", "rust java python cs"),
        ("Far_Buy,1", "[enum:Side_Far]\nuse=t.b\nvalue=Buy,3", "c pas"),
        ("Buy,1", "[enum:side]\nuse=t.b\nvalue=Buy,3", "rust python pas"),
    ] {
        work.write("v.ini", format!("[enum:Side]\nuse=t.a\nvalue={older}\n{newer}\n"));
        for format in ["rust", "java", "python", "c", "cpp", "pas", "cs", "json"] {
            let ran = work.makesrc(&format!("-O {format} --values v.ini s.ini"));
            let is_warned = ran.stderr.contains("both want the constant");
            let is_expected = formats.split(' ').any(|warned| warned == format);
            assert_eq!((ran.status, is_warned), (0, is_expected), "{format}: {older} and {newer}");
        }
    }
    work.makesrc("-O rust --values v.ini s.ini")
        .fails(0, "`Buy` of `Side` and value `Buy` of `side` both want the constant `Side::BUY`");
}

#[test]
fn only_check_reports_a_use_that_matches_nothing_in_any_file() {
    let work = Work::new();
    work.write("v.ini", "[enum:A]\nvalue=X,1\nuse=orders_log.dir\nuse=PlaceOrder.dir\nuse=gone.dir\n");
    work.makesrc("--values v.ini @schemes/trades.ini").quiet();
    let warned =
        work.run("schemetool check --values v.ini @schemes/trades.ini @schemes/commands.ini").fails(0, "v.ini:5:5");
    assert_eq!(warned.matches("matches no field").count(), 1);
    work.run("schemetool check v.ini @schemes/spectra.values.ini").quiet();
}

#[test]
fn the_built_in_values_leave_other_meanings_of_a_name_alone() {
    let tables = [
        ("AddOrder", "type,i4"),
        ("prohibition", "type,i4"),
        ("session", "state,i4"),
        ("FutChangeMoney", "state,i4"),
        ("FORTS_MSG179", "code,i4"),
        ("DelUserOrders", "code,c3"),
        ("orders_log", "xstatus2,i8"),
    ];
    let listing: String = tables.iter().map(|(table, _)| format!("table={table}\n")).collect();
    let sections: String = tables.iter().map(|(table, field)| format!("[table:S:{table}]\nfield={field}\n")).collect();
    let mut schemes = parse(format!("[dbscheme:S]\n{listing}{sections}"));
    Values::new().file("spectra").unwrap().apply(&mut schemes).unwrap();
    let lists =
        schemes[0].tables().flat_map(|table| table.fields()).map(|field| field.values().map_or("", |list| list.name()));
    assert_eq!(Vec::from_iter(lists), ["OrderType", "", "SessionState", "", "ReplyCode", "", ""]);
}

#[test]
fn a_stream_s_lists_are_named_but_change_no_type() {
    let mut layout = parse(one_table("field=dir,i1\nfield=bits,i2\nfield=odd,i1"))[0].to_layout();
    let flag = |name, value: u16, mask: u16| {
        let mut flag = ValueLayout::new(name, value.to_le_bytes().into());
        flag.mask = Some(mask.to_le_bytes().into());
        flag
    };
    let fields = &mut layout.tables[0].fields;
    fields[0].values = vec![ValueLayout::new("Back", vec![0xff])];
    fields[1].values = vec![flag("Top", 0x8000, 0x8000), flag("Slow", 1, 3)];
    fields[2].values = vec![ValueLayout::new("no name", vec![1])];
    let schemes = [Scheme::from_layout("S", &layout, &Selection::new()).unwrap()];
    let generated = |format| Generator::new(format).generate(&schemes).unwrap();
    let lists =
        "[enum:t_dir]\nvalue=Back,-1\nuse=t.dir\n\n[flags:t_bits]\nvalue=Top,0x8000\nvalue=Slow,0x1,0x3\nuse=t.bits\n";
    assert!(generated(Format::Ini).ends_with(lists));
    assert!(generated(Format::CSharp).contains("public sbyte dir\n"));

    let main = "mod s;\nfn main() { let row = s::T { dir: -1i8, bits: i16::MIN, ..Default::default() }; print!(\"{row:?}\"); }";
    let work = Work::new();
    work.write("src/s.rs", generated(Format::Rust)).write("src/main.rs", main).make_crate("reported", 2024, RUNTIME);
    assert_eq!(work.cargo("run --quiet").quiet(), "T { dir: Back, bits: Top, odd: 0 }");
}

#[test]
fn a_file_that_declares_too_much_is_refused() {
    let with_items = |count: usize| format!("[dbscheme:S]\nx=1{}", ",".repeat(count - 2));
    let as_scheme = |text: &str| schemetool::SchemeFile::from_bytes("big.ini", text.as_bytes()).map(drop);
    for (text, limit) in [
        (format!("[enum:A]\n{}", "value=V,1\n".repeat(500_000)), "1,000,000 items"),
        (with_items(1_000_001), "1,000,000 items"),
        ("[table]\n".repeat(100_001), "100,000 sections"),
    ] {
        for read in [as_scheme(&text), Values::new().reader("big.ini", text.as_bytes()).map(drop)] {
            let error = read.unwrap_err().to_string();
            assert!(error.contains(&format!("big.ini is too large: a file is limited to {limit}")), "{error}");
        }
    }
    as_scheme(&with_items(1_000_000)).unwrap();
}
