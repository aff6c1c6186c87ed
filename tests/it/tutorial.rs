//! Follows docs/tutorial.md: saves its files, runs its commands, and compares what they print with the page.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use crate::support::{Work, project_file, read_project_file, run};

/// Building the reader's crate is slow. So this binary has copies of its programs, and runs the one that this variable names.
const PROGRAM: &str = "TUTORIAL_PROGRAM";

/// It ends what the test harness prints before such a program.
const PROGRAM_STARTS: &str = "the program starts\n";

const COPIES: [&str; 4] = ["deals.ini", "src/bin/stream.rs", "src/bin/order.rs", "src/bin/maker.rs"];

mod robot {
    pub mod deals {
        schemetool_macros::scheme!("tests/fixtures/tutorial/deals.ini");
    }
}

mod stream {
    use super::robot;
    include!("../fixtures/tutorial/src/bin/stream.rs");
    pub const MAIN: fn() -> Result<()> = main;
}

mod order {
    include!("../fixtures/tutorial/src/bin/order.rs");
    pub const MAIN: fn() -> Result<()> = main;
}

mod maker {
    include!("../fixtures/tutorial/src/bin/maker.rs");
    pub const MAIN: fn() -> Result<()> = main;
}

enum Step {
    Save { name: String, content: String },
    Run { command: String, printed: String },
}

/// Blocks of `sh` are left out: they install the program, or need the real exchange.
fn steps() -> Vec<Step> {
    let page = read_project_file("docs/tutorial.md");
    let parts = Vec::from_iter(page.split("```"));
    let mut steps = Vec::new();
    for [text, block] in parts.as_chunks().0 {
        let (language, content) = block.split_once('\n').unwrap();
        match language {
            "sh" => {}
            "console" => {
                for part in format!("\n{content}").split("\n$ ").skip(1) {
                    let (command, printed) = part.split_once('\n').unwrap_or((part, ""));
                    steps.push(Step::Run { command: command.into(), printed: printed.into() });
                }
            }
            _ => {
                let name = text.strip_suffix("`:\n\n").and_then(|text| text.rsplit_once("Save this as `"));
                let (_, name) = name.unwrap_or_else(|| panic!("the page names no file for:\n{content}"));
                steps.push(Step::Save { name: name.into(), content: content.into() });
            }
        }
    }
    steps
}

/// `adapt` may replace a command with another. The result is the folder that has the clone and the crate.
fn follow_the_page(adapt: impl Fn(&str) -> String) -> Work {
    let work = Work::new();
    symlink(project_file(""), work.path("schemetool")).unwrap();
    std::fs::create_dir(work.path("bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_schemetool"), work.path("bin/schemetool")).unwrap();
    let path = format!("{}:{}", work.path("bin").display(), std::env::var("PATH").unwrap());

    let mut folder = work.path("");
    for step in steps() {
        match step {
            Step::Save { name, content } => std::fs::write(folder.join(name), content).unwrap(),
            Step::Run { command, .. } if command.starts_with("cd ") => folder.push(&command["cd ".len()..]),
            Step::Run { command, printed } => {
                let mut shell = work.command("sh -c");
                shell.arg(format!("exec 2>&1; {}", adapt(&command))).current_dir(&folder).env("PATH", &path);
                let output = run(shell.env_remove("SCHEMETOOL_STRICT").env_remove("CARGO_TARGET_DIR")).ok();
                let output = output.rsplit(PROGRAM_STARTS).next().unwrap();
                assert_eq!(output.trim_end(), printed.trim_end(), "after `{command}`");
            }
        }
    }
    assert!(work.read("robot/report.html").contains("SiH4"));
    work
}

#[test]
fn each_command_prints_what_the_page_shows() {
    if let Ok(program) = std::env::var(PROGRAM) {
        print!("{PROGRAM_STARTS}");
        match program.as_str() {
            "stream" => stream::MAIN().unwrap(),
            "order" => order::MAIN().unwrap(),
            "maker" => maker::MAIN().unwrap(),
            _ => panic!("tests/fixtures/tutorial has no program {program}"),
        }
        std::process::exit(0);
    }

    let tests = std::env::current_exe().unwrap();
    let this_test = "--exact tutorial::each_command_prints_what_the_page_shows --nocapture";
    let work = follow_the_page(|command| match command.strip_prefix("cargo run -q --bin ") {
        Some(program) => format!("{PROGRAM}={program} '{}' {this_test}", tests.display()),
        None => command.into(),
    });
    for name in COPIES {
        let copy = format!("tests/fixtures/tutorial/{name}");
        assert_eq!(work.read(&format!("robot/{name}")), read_project_file(&copy), "{copy} differs from the page");
    }
}

#[test]
#[ignore = "builds the reader's crate and all of its dependencies"]
fn the_crate_builds_from_nothing() {
    follow_the_page(str::to_owned);
}
