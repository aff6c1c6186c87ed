//! One record of every type with edge values, and one of defaults, between the languages.

use crate::support::{RUNTIME, STRICT_C, Work, built_program, read_project_file};
use crate::{csharp, java, python};

const EVERY_TYPE: &str = "@schemes/every_type.ini";

/// Each of these builds its language's program, and gives the command that runs it.
type Program = fn(&Work) -> &'static str;

fn c(work: &Work) -> &'static str {
    work.makesrc(&format!("-o every.h {EVERY_TYPE}")).ok();
    work.run(&format!("cc {STRICT_C} -I. -o sample_c @tests/fixtures/sample/sample.c")).ok();
    "./sample_c"
}

fn cpp(work: &Work) -> &'static str {
    work.makesrc(&format!("-O cpp -o every.hpp {EVERY_TYPE}")).ok();
    work.run(&format!("g++ -std=c++17 {} -o sample_cpp @tests/fixtures/sample/sample.cpp", crate::cpp::STRICT_CPP))
        .ok();
    "./sample_cpp"
}

fn rust(work: &Work) -> &'static str {
    work.write("src/main.rs", read_project_file("tests/fixtures/sample/sample.rs")).make_crate("sample", 2024, RUNTIME);
    work.makesrc(&format!("-O rust -o src/every.rs {EVERY_TYPE}")).ok();
    work.cargo("build").ok();
    built_program("sample").leak()
}

fn pascal(work: &Work) -> &'static str {
    work.makesrc(&format!("-O pas -o every.pas {EVERY_TYPE}")).ok();
    work.run("fpc -Mobjfpc -Cr -Co -Fu. -FE. -osample_pas @tests/fixtures/sample/sample.pas").ok();
    "./sample_pas"
}

fn java(work: &Work) -> &'static str {
    work.makesrc(&format!("-O java -o Every.java -Dgen-standalone=1 {EVERY_TYPE}")).ok();
    work.makesrc(&format!("-O java -o Longs.java -Dgen-standalone=1 {} {EVERY_TYPE}", java::LONGS)).ok();
    work.run(&format!("{} Every.java Longs.java @tests/fixtures/sample/Sample.java", java::JAVAC)).ok();
    "java -ea -cp . Sample"
}

fn csharp(work: &Work) -> &'static str {
    work.makesrc(&format!("-O cs -o every.cs -Dgen-standalone=1 {EVERY_TYPE}")).ok();
    work.makesrc(&format!(
        "-O cs -o longs.cs -Dgen-standalone=1 -Dnet-user-namespace=Longs {} {EVERY_TYPE}",
        csharp::LONGS
    ))
    .ok();
    work.run(&format!("{} -out:sample.exe every.cs longs.cs @tests/fixtures/sample/Sample.cs", csharp::MCS)).ok();
    "mono sample.exe"
}

fn dotnet(work: &Work) -> &'static str {
    csharp(work);
    work.write("Program.csproj", read_project_file("tests/fixtures/dotnet/Program.csproj"));
    work.write("Sample.cs", read_project_file("tests/fixtures/sample/Sample.cs"));
    crate::dotnet::build(work)
}

fn python(work: &Work) -> &'static str {
    work.makesrc(&format!("-O python -o every.py {EVERY_TYPE}")).ok();
    python::script(work, "tests/fixtures/sample/sample.py").leak()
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
#[ignore = "needs g++"]
fn c_and_cpp_agree() {
    write_alike_and_read_back(&[c, cpp]);
}

#[test]
fn c_and_rust_agree() {
    write_alike_and_read_back(&[c, rust]);
}

#[test]
#[ignore = "needs fpc, javac, mcs and dotnet"]
fn c_and_the_other_languages_agree() {
    write_alike_and_read_back(&[c, pascal, java, csharp, dotnet]);
}

#[test]
#[ignore = "needs python3"]
fn c_and_python_agree() {
    write_alike_and_read_back(&[c, python]);
}

#[test]
fn the_c_helpers_agree_with_the_record() {
    let work = Work::new();
    work.run(&format!("{} write record.bin", c(&work))).ok();
    work.makesrc(&format!("-o every.h -Dgen-helpers=1 {EVERY_TYPE}")).ok();
    work.run(&format!("cc {STRICT_C} -O2 -I. -o helpers @tests/fixtures/sample/helpers.c")).ok();
    insta::assert_snapshot!(work.run("./helpers record.bin").ok());
}
