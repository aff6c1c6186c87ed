//! Each fast decoder of decimals against a plain one, for every N and M, with bad bytes.

use std::fmt::Write;

use schemetool_runtime::{FieldType, MAX_DECIMAL_DIGITS, ValueError};

use crate::gateway::Gateway;
use crate::support::{Work, one_table, read_project_file};

fn shapes() -> impl Iterator<Item = (u8, u8)> {
    (1..=MAX_DECIMAL_DIGITS).flat_map(|digits| (0..=digits).map(move |scale| (digits, scale)))
}

/// Digit by digit, through text.
fn plainly(digits: u8, scale: u8, bytes: &[u8]) -> Result<i64, ValueError> {
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(0);
    }
    let text: String = bytes[2..].iter().map(|pair| format!("{:02}", pair & 0x7f)).collect();
    let (before, rest) = text.split_at(usize::from((digits - scale) % 2));
    let (own, after) = rest.split_at(digits.into());
    let is_valid = bytes[..2] == [scale, digits] && text.len() == 2 * (bytes.len() - 2);
    if !is_valid || before.chars().chain(after.chars()).any(|digit| digit != '0') {
        return Err(ValueError::BadDecimal);
    }
    format!("{}{own}", if bytes[2] < 0x80 { "" } else { "-" }).parse().map_err(|_| ValueError::Overflow)
}

/// Values at each limit, and one of them with each byte in turn spoilt.
fn samples(digits: u8, scale: u8) -> Vec<Vec<u8>> {
    let width = usize::from(digits);
    let encoded = |number: &str, sign: u8| {
        let own = format!("{:0>width$}", &number[number.len().saturating_sub(width)..]);
        let text = ["0".repeat(usize::from((digits - scale) % 2)), own, "0".repeat(usize::from(scale % 2))].concat();
        let pairs = text.as_bytes().chunks(2).map(|pair| (pair[0] - b'0') * 10 + pair[1] - b'0');
        let mut bytes = Vec::from_iter([scale, digits].into_iter().chain(pairs));
        bytes[2] |= sign;
        bytes
    };
    let limits = [0, 10i128.pow(18) - 1, 10i128.pow(18), (1 << 63) - 1, 1 << 63, (1 << 63) + 1, (1 << 64) + 7];
    let numbers = limits.iter().map(i128::to_string).chain(["9".repeat(width)]);
    let mut all: Vec<_> = numbers.flat_map(|number| [0, 0x80].map(|sign| encoded(&number, sign))).collect();
    let usual = encoded("123456789876543210", 0);
    for at in 0..usual.len() {
        for byte in [11, 100, 0x80 | 90] {
            all.push([&usual[..at], &[byte], &usual[at + 1..]].concat());
        }
    }
    let zeros = vec![0; usual.len()];
    all.extend([[&zeros[1..], &[10]].concat(), [&zeros[1..], &[0x80]].concat(), zeros, usual]);
    all
}

/// `cases.bin` has N, M, the size and the bytes of each sample. A program prints a line for each.
#[track_caller]
fn assert_agrees(work: &Work, run: impl FnOnce() -> String) {
    assert_agrees_for(shapes(), work, run);
}

#[track_caller]
fn assert_agrees_for(shapes: impl Iterator<Item = (u8, u8)>, work: &Work, run: impl FnOnce() -> String) {
    let mut cases = Vec::new();
    let mut expected = Vec::new();
    for (digits, scale) in shapes {
        for bytes in samples(digits, scale) {
            cases.extend([digits, scale, bytes.len() as u8].iter().chain(&bytes));
            expected.push((plainly(digits, scale, &bytes).ok(), digits, scale, bytes));
        }
    }
    work.write("cases.bin", cases);
    let printed = run();
    assert_eq!(printed.lines().count(), expected.len());
    for (line, (mantissa, digits, scale, bytes)) in printed.lines().zip(expected) {
        assert_eq!(line.parse().ok(), mantissa, "d{digits}.{scale} {bytes:?}");
    }
}

/// With a field of every shape in `all.ini`, and a file of the fixtures.
fn work_with(program: &str) -> Work {
    let mut fields = String::new();
    shapes().for_each(|(digits, scale)| writeln!(fields, "field=d{digits}_{scale},d{digits}.{scale}").unwrap());
    let work = Work::new();
    work.write("all.ini", one_table(&fields));
    let offsets = crate::support::parse(work.read("all.ini"))[0]
        .table("t")
        .unwrap()
        .fields()
        .map(|field| format!("{}\n", field.offset()))
        .collect::<String>();
    work.write("offsets.txt", offsets)
        .write(program, read_project_file(&format!("tests/fixtures/mantissas/{program}")));
    work
}

#[test]
fn the_runtime_agrees() {
    for (digits, scale) in shapes() {
        for bytes in samples(digits, scale) {
            let fast = FieldType::Decimal(digits, scale).mantissa(&bytes);
            assert_eq!(fast, plainly(digits, scale, &bytes), "d{digits}.{scale} {bytes:?}");
        }
    }
}

#[test]
fn c_and_the_gateway_agree() {
    let gateway = Gateway::with_program("tests/fixtures/mantissas/mantissas.c");
    assert_agrees(&gateway.0, || gateway.run("", "./program").ok());
}

#[test]
#[ignore = "needs g++"]
fn cpp_agrees() {
    let work = Work::new();
    work.makesrc("-O cpp -o trades.hpp @schemes/trades.ini").quiet();
    work.compile("tests/fixtures/mantissas/mantissas.cpp", "mantissas", "-std=c++17");
    assert_agrees(&work, || work.run("./mantissas").ok());
}

#[test]
#[ignore = "needs fpc"]
fn pascal_agrees() {
    let work = work_with("mantissas.pas");
    work.makesrc("-O pas -o trades.pas @schemes/trades.ini").quiet();
    work.run("fpc -Mdelphi -Cor mantissas.pas").ok();
    assert_agrees(&work, || work.run("./mantissas").ok());
}

#[test]
#[ignore = "needs javac"]
fn java_agrees() {
    let work = work_with("Mantissas.java");
    work.makesrc("-O java -o All.java all.ini -Dgen-standalone=1 -Djava-bcd-format=long").quiet();
    work.run("javac -J-XX:TieredStopAtLevel=1 -d . All.java Mantissas.java").ok();
    assert_agrees(&work, || work.run("java -cp . Mantissas").ok());
}

#[test]
#[ignore = "needs mcs"]
fn csharp_agrees() {
    let work = work_with("Mantissas.cs");
    work.makesrc("-O cs -o all.cs all.ini -Dgen-standalone=1 -Dnet-bcd-format=long").quiet();
    work.run("mcs -unsafe -checked -out:mantissas.exe all.cs Mantissas.cs").ok();
    assert_agrees(&work, || work.run("mono mantissas.exe").ok());
}

/// A record is decoded whole, so each shape has a table of its own.
fn python_agrees_for(shapes: &[(u8, u8)]) {
    let mut listing = String::from("[dbscheme:S]\n");
    let mut sections = String::new();
    for (digits, scale) in shapes {
        writeln!(listing, "table=d{digits}_{scale}").unwrap();
        writeln!(sections, "[table:S:d{digits}_{scale}]\nfield=number,d{digits}.{scale}").unwrap();
    }
    let work = Work::new();
    work.write("shapes.ini", listing + &sections).makesrc("-O python -o shapes.py shapes.ini").quiet();
    let script = crate::python::script(&work, "tests/fixtures/mantissas/mantissas.py");
    assert_agrees_for(shapes.iter().copied(), &work, || work.run(&script).quiet());
}

#[test]
#[ignore = "needs numpy"]
fn python_agrees() {
    let is_edge = |&(digits, scale): &(u8, u8)| {
        matches!(digits, 1..=3 | 16 | 18..=20 | 26 | 63) && (scale <= 2 || scale == 5 || scale + 1 >= digits)
    };
    python_agrees_for(&Vec::from_iter(shapes().filter(is_edge)));
}

#[test]
#[ignore = "needs numpy, and is slow"]
fn python_agrees_for_every_shape() {
    python_agrees_for(&Vec::from_iter(shapes()));
}
