//! One record of every type with edge values, and one of defaults, between the languages.

use crate::support::{RUNTIME, STRICT_C, Work, read_project_file};

const EVERY_TYPE: &str = "@schemes/every_type.ini";

/// Each of these builds its language's program, and gives the command that runs it.
type Program = fn(&Work) -> &'static str;

fn c(work: &Work) -> &'static str {
    work.makesrc(&format!("-o every.h {EVERY_TYPE}")).ok();
    work.run(&format!("cc {STRICT_C} -I. -o sample_c @tests/fixtures/sample/sample.c")).ok();
    "./sample_c"
}

fn rust(work: &Work) -> &'static str {
    work.write("src/main.rs", read_project_file("tests/fixtures/sample/sample.rs")).make_crate("sample", 2024, RUNTIME);
    work.makesrc(&format!("-O rust -o src/every.rs {EVERY_TYPE}")).ok();
    work.cargo("install --quiet --debug --offline --path . --root .").ok();
    "./bin/sample"
}

fn pascal(work: &Work) -> &'static str {
    work.makesrc(&format!("-O pas -o every.pas {EVERY_TYPE}")).ok();
    work.run("fpc -Mobjfpc -Cr -Co -Fu. -FE. -osample_pas @tests/fixtures/sample/sample.pas").ok();
    "./sample_pas"
}

fn write_alike_and_read_back(programs: &[Program]) {
    let work = Work::new();
    for (at, program) in programs.iter().map(|build| build(&work)).enumerate() {
        work.run(&format!("{program} write {at}.bin")).ok();
        assert_eq!(work.bytes(&format!("{at}.bin")), work.bytes("0.bin"), "written by {program}");
        work.run(&format!("{program} read 0.bin")).ok();
    }
}

#[test]
fn c_and_rust_agree() {
    write_alike_and_read_back(&[c, rust]);
}

#[test]
#[ignore = "needs fpc"]
fn c_and_pascal_agree() {
    write_alike_and_read_back(&[c, pascal]);
}
