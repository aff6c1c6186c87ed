use crate::support::{Work, long_string_scheme, parse};

#[test]
#[ignore = "needs fpc"]
fn compiles_in_both_modes() {
    let work = Work::new();
    for source in
        ["@schemes/every_type.ini", "@tests/fixtures/keywords.ini class", "--all @tests/fixtures/keywords.ini"]
    {
        for unit in ["Tall", "my.records", "pos", "format", "length"] {
            work.makesrc(&format!("-O pas -o {unit}.pas {source}")).ok();
            for mode in ["delphi", "objfpc"] {
                work.run(&format!("fpc -M{mode} -B -Sew {unit}.pas")).ok();
            }
        }
    }
}

#[test]
#[ignore = "needs fpc"]
fn a_long_scheme_string_arrives_whole() {
    let work = Work::new();
    let ini = long_string_scheme();
    work.write("long.ini", &ini).makesrc("-O pas -o long.pas long.ini").quiet();
    work.write(
        "print.pas",
        "{$H+} program print; uses long; var S: string; begin S := S_scheme_string; Write(S); end.",
    );
    work.run("fpc -Mdelphi print.pas").ok();
    assert_eq!(work.run("./print").ok(), parse(ini)[0].to_scheme_string());
}

#[test]
fn a_file_name_that_cannot_name_a_unit_is_refused() {
    Work::new().makesrc("-O pas -o my-unit.pas @schemes/trades.ini").fails(2, "cannot be named `my-unit`");
}
