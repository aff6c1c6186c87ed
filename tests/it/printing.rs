//! Every language prints the same named values alike.

use crate::support::{STRICT_C, Work};
use crate::{csharp, java, python};

const FLAGS: &str = "None|Plain Day|Plain|0x40 0x300 Low|High|One Two|0x8000000000000000";
const LARGEST: u64 = u64::MAX;

fn generated(options: &str) -> Work {
    let work = Work::new();
    let file = "@tests/fixtures/printing/printing.ini";
    work.makesrc(&format!("{options} --values {file} {file}")).quiet();
    work
}

fn expected() -> String {
    format!("{FLAGS} Zero {LARGEST} -1 {LARGEST}\n")
}

#[cfg(unix)]
#[test]
fn in_c() {
    let work = generated("-o printing.h -Dgen-helpers=1");
    work.run(&format!("cc {STRICT_C} -I. -o show @tests/fixtures/printing/show.c")).ok();
    let row = format!("t status=None|Plain big={LARGEST} mixed={LARGEST} small=-1");
    assert_eq!(work.run("./show").ok(), format!("{FLAGS} Zero\n{row}\n"));
}

#[test]
#[ignore = "needs g++"]
fn in_cpp() {
    let work = generated("-O cpp -o printing.hpp");
    work.run(&format!("g++ -std=c++17 {STRICT_C} -I. -o show @tests/fixtures/printing/show.cpp")).ok();
    assert_eq!(work.run("./show").ok(), expected());
}

#[test]
#[ignore = "needs fpc"]
fn in_pascal() {
    let work = generated("-O pas -o printing.pas");
    work.run("fpc -Mdelphi -Sew -Cr -Fu. -FE. @tests/fixtures/printing/show.pas").ok();
    assert_eq!(work.run("./show").ok(), expected().replace("0x", "$"));
}

#[test]
#[ignore = "needs javac"]
fn in_java() {
    let work = generated("-O java -o Printing.java");
    work.run(&format!("{} Printing.java @tests/fixtures/printing/Show.java", java::JAVAC)).ok();
    assert_eq!(work.run("java -cp . Show").ok(), expected());
}

#[test]
#[ignore = "needs mcs"]
fn in_csharp() {
    let work = generated("-O cs -o printing.cs");
    work.run(&format!("{} -checked -out:show.exe printing.cs @tests/fixtures/printing/Show.cs", csharp::MCS)).ok();
    // No enumeration of C# holds both an `i1` and the largest `u8`.
    assert_eq!(work.run("mono show.exe").ok(), format!("{FLAGS} Zero {LARGEST} -1\n"));
}

#[test]
#[ignore = "needs python3"]
fn in_python() {
    let work = generated("-O python -o printing.py");
    let printed = work.run(&python::script(&work, "tests/fixtures/printing/show.py")).quiet();
    assert_eq!(printed, expected().to_uppercase().replace("0X", "0x"));
}
