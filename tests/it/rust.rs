use crate::support::{RUNTIME, Work, one_table};

pub const SHARED_ID: &str = "[dbscheme:Old]\ntable=Ask\ntable=A\ntable=B\n\
    [table:Old:Ask]\nfield=x,i4,,5\nmsgid=4000000000\nrequest=1\n[table:Old:A]\nfield=x,i1\nmsgid=33\n[table:Old:B]\nfield=x,c900000\nmsgid=33\n";

#[test]
fn builds_without_a_warning_under_the_strictest_lints() {
    is_quiet_under("check");
}

#[test]
#[ignore = "needs clippy"]
fn is_clean_under_pedantic_clippy() {
    is_quiet_under("clippy");
}

#[test]
fn is_clean_under_rustdoc() {
    is_quiet_under("doc");
}

fn is_quiet_under(tool: &str) {
    for edition in [2021, 2024] {
        let work = Work::new();
        work.write("old.ini", SHARED_ID).write("bare.ini", one_table("field=x,f,,3.14159\nrequest=1\nreplies=7"));
        let mixed = "field=a,u8\nfield=b,i1\nmsgid=1\nrequest=1\n[enum:Ok]\nvalue=A,1\nuse=t.*\n";
        work.write("odd.ini", one_table(mixed) + "[dbscheme:rustfmt]\ntable=u\n[table:rustfmt:u]\nfield=c,i1\n");
        let sharing = format!("--values-module crate::values {}", crate::values::NAMED);
        let sources = [
            "--all --values odd.ini odd.ini",
            "@schemes/every_type.ini",
            "@schemes/trades.ini",
            "@schemes/commands.ini",
            "--all @tests/fixtures/keywords.ini",
            "old.ini",
            "bare.ini",
            crate::values::NAMED,
            &sharing,
        ];
        let mut lib =
            "//! A crate.\n#![no_std]\n#![forbid(unsafe_code)]\n#![deny(missing_docs, warnings, clippy::pedantic)]\n"
                .to_owned();
        work.write("src/lib.rs", "").make_crate(&format!("strict_{tool}_{edition}"), edition, RUNTIME);
        work.makesrc("-O rust -o src/values.rs --shared-values --values @tests/fixtures/values/named.ini").quiet();
        lib += "/// Shared.\npub mod values;\nmod unused_values { include!(\"values.rs\"); }\n";
        // rustdoc names a file after each item, and one of the keywords' tables has 255 characters.
        for (at, source) in sources.iter().filter(|source| tool != "doc" || !source.contains("keywords")).enumerate() {
            work.makesrc(&format!("-O rust -o src/s{at}.rs {source}")).ok();
            lib += &format!("/// Exported.\npub mod s{at};\nmod unused{at} {{ include!(\"s{at}.rs\"); }}\n");
        }
        work.write("src/lib.rs", lib).cargo(&format!("{tool} --quiet")).quiet();
    }
}

#[test]
fn a_list_does_not_hide_a_value_of_the_prelude() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,i1\n[enum:ok]\nvalue=A,1\nuse=t.a"));
    assert!(work.makesrc("-O rust --values s.ini s.ini").quiet().contains("pub struct Ok_(pub i8)"));
}

#[test]
fn a_request_stays_one_way_when_the_others_are_not_selected() {
    assert!(
        Work::new().makesrc("-O rust -t KeepAlive @schemes/commands.ini").quiet().contains("type Reply = rt::NoReply;")
    );
}

#[test]
fn a_request_stays_one_way_in_a_written_ini() {
    let work = Work::new();
    work.makesrc("-O ini -o client.ini -t KeepAlive,Failure @schemes/commands.ini").quiet();
    let direct = work.makesrc("-O rust -t KeepAlive,Failure @schemes/commands.ini").quiet();
    assert_eq!(work.makesrc("-O rust client.ini").quiet(), direct);
}

#[test]
fn a_reply_that_is_not_selected_is_a_warning() {
    let work = Work::new();
    work.makesrc("-O rust -t CancelOrder @schemes/commands.ini").fails(0, "not selected: `OrderCancelled`, `Failure`");
    work.makesrc("-O rust -t CancelOrder,OrderCancelled @schemes/commands.ini").fails(0, "not selected: `Failure`");
    work.write("old.ini", SHARED_ID).makesrc("-O rust -t Ask old.ini").fails(0, "not selected: `A`, `B`");
    work.makesrc("-t CancelOrder @schemes/commands.ini").quiet();
}

#[test]
#[ignore = "needs rustfmt"]
fn rustfmt_leaves_the_file_alone() {
    let work = Work::new();
    for source in [crate::values::NAMED, "@schemes/every_type.ini", "--all @tests/fixtures/keywords.ini"] {
        work.makesrc(&format!("-O rust -o x.rs {source}")).ok();
        for width in [60, 100, 120] {
            work.run(&format!("rustfmt --edition 2024 --config max_width={width} x.rs")).ok();
            work.makesrc(&format!("-O rust --check -o x.rs {source}")).ok();
        }
    }
}

#[test]
fn a_wrong_offset_is_a_build_error_that_names_the_field() {
    let work = Work::new();
    let fields = "field=first,i4\nfield=dir,i1\nfield=isinId,i4\nfield=text,c99\nfield=last,i8";
    let code = work.write("s.ini", one_table(fields)).makesrc("-O rust s.ini").quiet();
    work.write("src/first.rs", code.replace("at = 0", "at = 4"));
    work.write("src/padded.rs", code.replace("at = 8", "at = 5"));
    work.write("src/longer.rs", code.replace("Text<100>", "Text<104>"));
    work.write("src/lib.rs", "mod first; mod padded; mod longer;").make_crate("wrong_offset", 2024, RUNTIME);
    let errors =
        work.cargo("check").fails(101, "field `first` of table `t` is at offset 0, but the scheme has it at 4");
    assert!(errors.contains("field `isinId` of table `t` is at offset 8, but the scheme has it at 5"), "{errors}");
    assert!(errors.contains("field `last` of table `t` is at offset 116, but the scheme has it at 112"), "{errors}");
}

/// As the exchange's older files, it does not say which reply answers which request.
pub const COMMON_REPLIES: &str = "[dbscheme:Old]\ntable=Ask\ntable=Done\ntable=Other\ntable=Flood\ntable=Fault\n\
    [table:Old:Ask]\nfield=x,i4\nmsgid=1\nrequest=1\n[table:Old:Done]\nfield=x,i4\nmsgid=101\n[table:Old:Other]\nfield=x,i4\nmsgid=102\n\
    [table:Old:Flood]\nfield=x,i4\nmsgid=99\n[table:Old:Fault]\nfield=x,i4\nmsgid=100\n";

#[test]
fn replies_99_and_100_are_missed_also_where_no_request_lists_its_replies() {
    let work = Work::new();
    work.write("old.ini", COMMON_REPLIES);
    work.makesrc("-O rust -t Ask,Done old.ini").fails(0, "not selected: `Flood`, `Fault`\n");
    work.makesrc("-O rust -t Ask,Done,Flood,Fault old.ini").quiet();
}
