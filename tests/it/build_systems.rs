//! The rules of docs/build-systems.md, and the CMake example.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::gateway::LIBRARY_FOLDER;
use crate::support::{Work, read_project_file, run};

fn manual_s(language: &str) -> String {
    let manual = read_project_file("docs/build-systems.md");
    manual.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

#[track_caller]
fn run_with_schemetool_on_the_path(work: &Work, line: &str) -> String {
    let own = Path::new(env!("CARGO_BIN_EXE_schemetool")).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())))
        .unwrap();
    run(work.command(line).env("PATH", path)).ok()
}

/// `build` prints `mark` if it runs the generator, which writes `output`.
fn regenerates_exactly_when_the_scheme_changes(work: &Work, build: &str, mark: &str, output: &str) {
    let generates = || run_with_schemetool_on_the_path(work, build).contains(mark);
    assert_eq!([generates(), generates()], [true, false]);
    for edit in ["; This changes no code.\n", "field=lag,i4\n"] {
        // Some of these tools see only whole seconds.
        let before_the_edit = SystemTime::now() - Duration::from_secs(2);
        File::options().write(true).open(work.path(output)).unwrap().set_modified(before_the_edit).unwrap();
        work.write("trades.ini", work.read("trades.ini") + edit);
        assert_eq!([generates(), generates()], [true, false], "{edit}");
    }
}

fn with_scheme(work: Work) -> Work {
    work.write("trades.ini", read_project_file("schemes/feeds/TRADES.ini"));
    work
}

#[test]
#[ignore = "needs make"]
fn make() {
    let work = with_scheme(Work::new());
    work.write("Makefile", manual_s("make"));
    regenerates_exactly_when_the_scheme_changes(&work, "make", "makesrc", "trades.h");
    assert!(work.read("trades.h").contains("namespace Trades"));
}

#[test]
#[ignore = "needs cmake and g++"]
fn cmake() {
    let work = with_scheme(Work::new());
    let tools = format!("-DSCHEMETOOL={} -DCMAKE_LIBRARY_PATH={}", env!("CARGO_BIN_EXE_schemetool"), *LIBRARY_FOLDER);
    let scheme = work.path("trades.ini").display().to_string();
    work.run(&format!("cmake -S @examples/cmake -B build -DCMAKE_CXX_FLAGS=-Werror {tools} -DSCHEME={scheme}")).ok();
    work.run("cmake --build build").ok();
    assert!(work.run("ctest --test-dir build").ok().contains("100% tests passed"));
    std::fs::remove_file(work.path("build/trades.h")).unwrap();
    regenerates_exactly_when_the_scheme_changes(&work, "cmake --build build", "Generating trades.h", "build/trades.h");
    assert!(work.run("ctest --test-dir build --output-on-failure").stdout.contains("the feed has no field"));
}

#[test]
#[ignore = "needs dotnet"]
fn msbuild() {
    let work = with_scheme(crate::dotnet::project());
    work.write("Program.csproj", work.read("Program.csproj").replace("</Project>", &(manual_s("xml") + "</Project>")));
    work.write("Main.cs", "System.Console.Write(Trades.heartbeat.MSG_SIZE);");
    // The target alone, since each run of the compiler takes seconds.
    let target =
        "dotnet msbuild -nodeReuse:false -verbosity:normal -target:Schemetool -property:IntermediateOutputPath=obj/";
    regenerates_exactly_when_the_scheme_changes(&work, target, "schemetool makesrc", "obj/Trades.cs");
    run_with_schemetool_on_the_path(&work, "dotnet build --nologo --disable-build-servers -o out");
    assert_eq!(work.run("dotnet out/Program.dll").ok(), "40");
}
