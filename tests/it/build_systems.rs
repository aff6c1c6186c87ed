//! The rules of docs/build-systems.md, and the CMake example.

use std::path::Path;

use crate::gateway::LIBRARY_FOLDER;
use crate::support::{Work, read_project_file, run};

fn manual_s(language: &str) -> String {
    let manual = read_project_file("docs/build-systems.md");
    manual.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

/// `build` prints `mark` if it runs the generator.
fn regenerates_exactly_when_the_scheme_changes(work: &Work, build: &str, mark: &str) {
    let own = Path::new(env!("CARGO_BIN_EXE_schemetool")).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())))
        .unwrap();
    let generates = || run(work.command(build).env("PATH", &path)).ok().contains(mark);
    assert_eq!([generates(), generates()], [true, false]);
    for edit in ["; This changes no code.\n", "field=lag,i4\n"] {
        // Some of these tools see only whole seconds.
        std::thread::sleep(std::time::Duration::from_millis(1100));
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
    regenerates_exactly_when_the_scheme_changes(work.write("Makefile", manual_s("make")), "make", "makesrc");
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
    regenerates_exactly_when_the_scheme_changes(&work, "cmake --build build", "Generating trades.h");
    assert!(work.run("ctest --test-dir build --output-on-failure").stdout.contains("the scheme has changed"));
}

#[test]
#[ignore = "needs dotnet"]
fn msbuild() {
    let work = with_scheme(crate::dotnet::project());
    work.write("Program.csproj", work.read("Program.csproj").replace("</Project>", &(manual_s("xml") + "</Project>")));
    work.write("Main.cs", "System.Console.Write(Trades.heartbeat.MSG_SIZE);");
    let build = "dotnet build --nologo --disable-build-servers --verbosity normal -o out";
    regenerates_exactly_when_the_scheme_changes(&work, build, "schemetool makesrc");
    assert_eq!(work.run("dotnet out/Program.dll").ok(), "40");
}
