//! The fuzzer's seeds and past findings, and input past each limit.

mod targets;

use std::fs;

use crate::support::project_file;

#[test]
fn kept_inputs_pass() {
    let all = [
        ("ini", targets::ini as fn(&[u8])),
        ("scheme_string", targets::scheme_string),
        ("recording", targets::recording),
        ("salvage", targets::salvage),
        ("feed", targets::feed),
        ("script", targets::script),
        ("qscalp", targets::qscalp),
        ("values", targets::values),
        ("exchange", targets::exchange),
    ];
    for (name, target) in all {
        let paths: Vec<_> = fs::read_dir(project_file("tests/fixtures/fuzz").join(name))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        assert!(!paths.is_empty());
        for path in paths {
            println!("{}", path.display());
            target(&fs::read(path).unwrap());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_within_a_gibibyte() {
    use std::os::unix::fs::FileExt;

    use crate::support::{Work, one_table, run};

    let work = Work::new();
    // The last byte is not zero: a debug build takes a minute to look through a recording's tail of 4 GiB of zeros.
    fs::File::create(work.path("huge.ini")).unwrap().write_all_at(b"x", 4 << 30).unwrap();
    work.write("record.ini", one_table("field=a,c4000000000")).write("digits.ini", one_table("field=a,d64.0"));
    for (script, words) in [
        ("\"$0\" makesrc huge.ini", "limited to 64 MiB"),
        ("yes | \"$0\" makesrc -", "limited to 64 MiB"),
        ("\"$0\" makesrc --template /dev/zero digits.ini", "limited to 64 MiB"),
        ("\"$0\" makesrc record.ini", "limited to 1 MiB"),
        ("\"$0\" makesrc digits.ini", "limited to 63 digits"),
        ("\"$0\" dump huge.ini", "not a recording"),
    ] {
        run(work.command("sh -c").args([&format!("ulimit -v 1048576; {script}"), env!("CARGO_BIN_EXE_schemetool")]))
            .fails(2, words);
    }
}
