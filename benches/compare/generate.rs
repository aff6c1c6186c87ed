//! The generator: beside flatc, and as its input grows.

use std::path::Path;

use crate::input;
use crate::measure::{Folder, medians};

const BUILD_USER: &str =
    "fn main() { schemetool::Build::new(\"in.ini\").all_schemes().out_dir(\"out\").write(\"all\").unwrap() }";

/// A label, the ini, and how many rounds to time.
fn inputs(file: Option<&Path>) -> Vec<(String, Vec<u8>, usize)> {
    match file {
        Some(path) => vec![(path.file_name().unwrap().display().to_string(), std::fs::read(path).unwrap(), 21)],
        None => [(1, 21), (10, 5), (100, 3)]
            .map(|(scale, rounds)| (format!("{scale}×"), input::release(scale).into(), rounds))
            .into(),
    }
}

/// The same tables as `in.ini` and `in.fbs`.
pub fn write_for_both(folder: &Folder, ini: &[u8]) {
    folder.write("in.ini", ini).write("in.fbs", input::flatbuffers(&input::schemes(ini)));
}

/// A language that both tools call `language`, in processor time.
pub fn language_against_flatc(folder: &Folder, language: &str, file: Option<&Path>) {
    let lines = [
        format!("schemetool makesrc --all -O {language} -o out/all in.ini"),
        format!("flatc --{language} -o out in.fbs"),
    ];
    println!("\n| input | makesrc -O {language}, ms | flatc --{language}, ms | ratio |\n| --- | --: | --: | --: |");
    for (label, ini, rounds) in inputs(file) {
        write_for_both(folder, &ini);
        let times = medians(2, rounds, |at| {
            folder.clear_output();
            folder.processor_time(&lines[at])
        });
        println!("| {label} | {:.0} | {:.0} | {:.2} |", times[0] * 1e3, times[1] * 1e3, times[0] / times[1]);
    }
}

pub fn against_flatc(file: Option<&Path>) {
    let folder = Folder::new("generate");
    folder
        .make_crate("[dependencies]\nschemetool = { path = '@', default-features = false }")
        .write("src/main.rs", BUILD_USER);
    folder.run("cargo build --release");
    folder.run("cargo build");
    let contenders = [
        ("flatc --cpp", "flatc --cpp -o out in.fbs", 0),
        ("makesrc -O c", "schemetool makesrc --all -o out/all.h in.ini", 0),
        ("flatc --rust", "flatc --rust -o out in.fbs", 2),
        ("Build", "env target/release/user", 2),
        ("Build, unoptimised", "env target/debug/user", 2),
        ("makesrc -O rust", "schemetool makesrc --all -O rust -o out/all.rs in.ini", 2),
    ];
    println!(
        "| input | command | ms | time against flatc | peak MiB | output KiB |\n| --- | --- | --: | --: | --: | --: |"
    );
    for (label, ini, rounds) in inputs(file) {
        write_for_both(&folder, &ini);
        let times = medians(contenders.len(), rounds, |at| {
            folder.clear_output();
            folder.time(contenders[at].1, 0)
        });
        for ((name, line, peer), time) in contenders.iter().zip(&times) {
            folder.clear_output();
            let memory = folder.memory(line);
            let size = folder.output_size() / 1024;
            println!("| {label} | {name} | {:.1} | {:.2} | {memory:.0} | {size} |", time * 1e3, time / times[*peer]);
        }
    }
}

pub fn growth() {
    let folder = Folder::new("growth");
    let pairs = [
        (input::release(1), input::release(10), false),
        (input::release(10), input::release(100), false),
        (input::wide_table(1000), input::wide_table(10_000), false),
        (input::faults(1000), input::faults(10_000), true),
    ];
    let formats = ["c", "pas", "java", "cs", "rust", "ini", "json", "python", "cpp"]
        .map(|format| (format, format!("makesrc --all -O {format} #.ini"), 0));
    let others = [
        ("template", "makesrc --all --template @/templates/examples/sql.j2 #.ini".into(), 0),
        ("check", "check #.ini".into(), 0),
        ("diff", "diff #.ini #new.ini".into(), 1),
    ];
    for (at, ini) in pairs.iter().flat_map(|(small, large, _)| [small, large]).enumerate() {
        folder.write(&format!("{at}.ini"), ini).write(&format!("{at}new.ini"), input::changed(ini));
    }
    println!(
        "| command | 1× to 10× | 10× to 100× | 1,000 to 10,000 fields | 1,000 to 10,000 faults |\n| --- | --: | --: | --: | --: |"
    );
    for (name, line, status) in formats.iter().chain(&others) {
        let ratio = |(pair, (.., is_faulty)): (usize, &(String, String, bool))| {
            let line = |size: usize| format!("schemetool {}", line.replace('#', &(2 * pair + size).to_string()));
            let times = medians(2, if pair == 1 { 3 } else { 5 }, |size| {
                folder.time(&line(size), if *is_faulty { 2 } else { *status })
            });
            format!(" {:.1} |", times[1] / times[0])
        };
        println!("| {name} |{}", pairs.iter().enumerate().map(ratio).collect::<String>());
    }
}
