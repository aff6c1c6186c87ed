use crate::support::{Work, long_string_scheme, one_table, parse};

/// The optimizing compiler of the JVM costs more than it saves in so short a run.
pub const JAVAC: &str = "javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -d .";
pub const DOC_LINTS: &str = "-Xdoclint:all/protected -encoding ascii";
const SDK: &str = "@tests/fixtures/sdk/P2TypeParser.java @tests/fixtures/sdk/P2TypeComposer.java";
pub const LONGS: &str = "-Djava-time-format=long -Djava-bcd-format=long";

#[test]
#[ignore = "needs javac"]
fn any_name_compiles_in_every_form() {
    let work = Work::new();
    let mut files = String::new();
    let sources =
        ["@schemes/every_type.ini", "@tests/fixtures/keywords.ini class", "--all @tests/fixtures/keywords.ini"];
    let forms = sources.iter().flat_map(|source| ["", LONGS, "-Dgen-standalone=1"].map(|options| (source, options)));
    for (at, (source, options)) in forms.enumerate() {
        // The class has the name of a table.
        work.write(&format!("p{at}/all.java"), "")
            .makesrc(&format!("-O java -o p{at}/all.java -Djava-user-package=p{at} {source} {options}"))
            .ok();
        files += &format!(" p{at}/all.java");
    }
    work.run(&format!("{JAVAC} {SDK}")).ok();
    work.run(&format!("{JAVAC} {DOC_LINTS} -cp . {files}")).ok();
}

#[test]
#[ignore = "needs javac"]
fn the_sdk_is_called_at_each_field_with_the_documented_arguments() {
    let work = Work::new();
    work.makesrc("-O java -o Trades.java -Djava-user-package=a.b @schemes/trades.ini").quiet();
    work.makesrc(&format!("-O java -o Longs.java {LONGS} @schemes/trades.ini")).quiet();
    work.run(&format!("{JAVAC} {SDK} Trades.java Longs.java @tests/fixtures/sdk/Calls.java")).ok();
    let calls = "parseCXX at 119 7\ncomposeCXX at 127 text 20\n\
        parseBCDAsBigDecimal at 62\ncomposeBigDecimalAsBCD at 108 d16.5 1.5\nparseBCDAsScale at 62\n\
        parseTimeAsDate at 40\ncomposeDateAsTime at 40 7\n\
        composeBigDecimalAsBCD at 108 d16.5 0.00001\n\
        parseTimeAsLong at 40\ncomposeLongAsTime at 40 8\n";
    assert_eq!(work.run("java -cp . Calls").ok(), calls);
}

#[test]
#[ignore = "needs javac"]
fn a_long_scheme_string_arrives_whole() {
    let work = Work::new();
    let ini = long_string_scheme();
    work.write("long.ini", &ini).makesrc("-O java -o Wide.java long.ini").quiet();
    work.write(
        "Print.java",
        "class Print { public static void main(String[] a) { System.out.print(Wide.S_scheme_string); } }",
    );
    work.run(&format!("{JAVAC} Wide.java Print.java")).ok();
    assert_eq!(work.run("java -cp . Print").ok(), parse(ini)[0].to_scheme_string());
}

#[test]
fn a_name_that_java_cannot_take_is_refused() {
    Work::new().makesrc("-O java -o my-class.java @schemes/trades.ini").fails(2, "-Djava-class-name");
    Work::new().makesrc("-O java -Djava-user-package=a.int @schemes/trades.ini").fails(2, "keyword `int`");
    Work::new().makesrc("-O java -Djava-time-format=lnog @schemes/trades.ini").fails(2, "did you mean `long`?");
}

#[test]
#[ignore = "needs javac"]
fn a_record_at_any_offset_is_read_by_threads_at_once() {
    let work = Work::new();
    work.makesrc("-O java -o Trades.java -Dgen-standalone=1 @schemes/trades.ini").quiet();
    work.run(&format!("{JAVAC} Trades.java @tests/fixtures/sample/Threads.java")).ok();
    work.run("java -ea -cp . Threads").quiet();
}

#[test]
#[ignore = "needs javac"]
fn defaults_fit_the_limits_of_a_class_file() {
    let work = Work::new();
    let fields: String = (0..9000).map(|at| format!("field=f{at},d4.2\n")).collect();
    work.write("s.ini", one_table(&format!("{fields}field=long,c40000,,{}", "x".repeat(40_000))));
    work.makesrc("-O java -o Wide.java -Dgen-standalone=1 -Dgen-scheme-string=0 s.ini").quiet();
    work.run(&format!("{JAVAC} Wide.java")).ok();
}

#[test]
fn classes_that_differ_only_in_case_are_a_warning() {
    let twins = one_table("field=n,i4").replace("table=t", "table=t\ntable=T") + "[table:S:T]\nfield=n,i8";
    Work::new().write("s.ini", twins).makesrc("-O java s.ini").fails(0, "`t` and `T` compile to one file");
}
