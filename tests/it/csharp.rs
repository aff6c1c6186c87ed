use crate::support::{Work, long_string_scheme, one_table, parse};

pub const MCS: &str = "mcs -unsafe -warnaserror";
const SDK: &str = "@tests/fixtures/sdk/Sdk.cs";
pub const LONGS: &str = "-Dnet-time-format=long -Dnet-bcd-format=long";

#[test]
#[ignore = "needs mcs"]
fn any_name_compiles_in_every_form() {
    let work = Work::new();
    for source in
        ["@schemes/every_type.ini", "@tests/fixtures/keywords.ini class", "--all @tests/fixtures/keywords.ini"]
    {
        work.makesrc(&format!("-O cs -o a.cs {source}")).ok();
        work.makesrc(&format!("-O cs -o b.cs {source} {LONGS} -Dnet-user-namespace=my.event")).ok();
        work.makesrc(&format!("-O cs -o c.cs {source} -Dgen-standalone=1 -Dnet-user-namespace=Alone")).ok();
        work.run(&format!("{MCS} -target:library -out:sdk.dll {SDK}")).ok();
        work.run(&format!("{MCS} -target:library -out:all.dll -doc:all.xml -r:sdk.dll a.cs b.cs c.cs")).ok();
    }
}

#[test]
#[ignore = "needs mcs"]
fn the_sdk_is_called_at_each_field_with_the_documented_arguments() {
    let work = Work::new();
    work.makesrc("-O cs -o a.cs -Dnet-user-namespace=A.B -Dgen-namespaces=1 @schemes/trades.ini").quiet();
    work.makesrc(&format!("-O cs -o b.cs {LONGS} @schemes/trades.ini")).quiet();
    work.run(&format!("{MCS} -out:calls.exe {SDK} a.cs b.cs @tests/fixtures/sdk/Calls.cs")).ok();
    let calls = "ParseCXX at 1119 7\nComposeCXX at 1127 text 20\n\
        ParseBCDAsDecimal at 1062 True\nParseBCDAsScale at 1062 True\nComposeDecimalAsBCD at 1108 d16.5 6.5\n\
        ParseTimeAsDate at 1040\nComposeDateAsTime at 1040 2024-03-02T00:00:00\n\
        ParseBCDAsDecimal at 1062 True\nComposeDecimalAsBCD at 1108 d16.5 1.50001\n\
        ParseTimeAsDate at 1040\nComposeDateAsTime at 1040 2024-03-01T00:00:01\n";
    assert_eq!(work.run("mono calls.exe").ok(), calls);
}

#[test]
#[ignore = "needs mcs"]
fn a_long_scheme_string_arrives_whole_beside_another_scheme_of_its_name() {
    let work = Work::new();
    let ini = long_string_scheme();
    work.write("long.ini", &ini).makesrc("-O cs -o a.cs long.ini -Dgen-standalone=1").quiet();
    work.makesrc("-O cs -o b.cs @schemes/trades.ini --scheme_name S -Dgen-standalone=1").quiet();
    work.write("print.cs", "class Print { static void Main() { System.Console.Write(t.SCHEME_STRING); } }");
    work.run(&format!("{MCS} print.cs a.cs b.cs")).ok();
    assert_eq!(work.run("mono print.exe").ok(), parse(ini)[0].to_scheme_string());
}

#[test]
#[ignore = "needs mcs"]
fn threads_read_at_once_and_no_name_of_the_program_is_in_the_way() {
    let work = Work::new();
    work.write("s.ini", one_table("field=price,d16.5\nfield=get_price,d16.5\nfield=get,d4.2\nfield=scale,t"));
    work.makesrc("-O cs -o a.cs -Dgen-standalone=1 @schemes/trades.ini").quiet();
    work.makesrc("-O cs -o b.cs -Dgen-standalone=1 -Dnet-user-namespace=Acme.Codec s.ini").quiet();
    work.makesrc("-O cs -o c.cs -Dnet-user-namespace=Acme.DateTime.System s.ini").quiet();
    work.run(&format!("{MCS} -target:library -out:sdk.dll {SDK}")).ok();
    work.run(&format!("{MCS} -out:threads.exe -r:sdk.dll a.cs b.cs c.cs @tests/fixtures/sample/Threads.cs")).ok();
    work.run("mono threads.exe").quiet();
}
