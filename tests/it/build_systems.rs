//! The rules of docs/build-systems.md, and the CMake example.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::gateway::LIBRARY_FOLDER;
use crate::support::{Work, code_block, read_project_file, run};

fn manual_s(language: &str) -> String {
    code_block(&read_project_file("docs/build-systems.md"), language).into()
}

#[track_caller]
fn run_with_schemetool_on_the_path(work: &Work, line: &str) -> String {
    let own = Path::new(env!("CARGO_BIN_EXE_schemetool")).parent().unwrap().to_owned();
    let path = std::env::join_paths([own].into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())))
        .unwrap();
    run(work.command(line).env("PATH", path)).ok()
}

/// As when a release is unzipped, the file gets a date long before the last build.
fn replace_with_an_old_file(work: &Work, name: &str, text: String) {
    let file = File::options().write(true).open(work.write(name, text).path(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(2 * 86_400)).unwrap();
}

fn add_to_the_scheme(work: &Work, line: &str) {
    replace_with_an_old_file(work, "trades.ini", work.read("trades.ini") + line);
}

fn modified(work: &Work, name: &str) -> SystemTime {
    work.path(name).metadata().unwrap().modified().unwrap()
}

fn with_scheme(work: Work) -> Work {
    work.write("trades.ini", read_project_file("schemes/feeds/TRADES.ini"));
    work
}

#[test]
#[ignore = "needs make"]
fn make() {
    let work = with_scheme(Work::new());
    let rules = format!("copy.h: trades.h\n\tcp trades.h copy.h\n{}", manual_s("make"));
    let copies = || run_with_schemetool_on_the_path(&work, "make").contains("cp trades.h");
    work.write("Makefile", &rules);
    assert_eq!([copies(), copies()], [true, false]);
    add_to_the_scheme(&work, "; This changes no code.\n");
    assert!(!copies());

    replace_with_an_old_file(&work, "copy.h", String::new());
    add_to_the_scheme(&work, "field=lag,i4\n");
    work.write("Makefile", rules.replace("makesrc", "makesrc --values spectra"));
    assert_eq!([copies(), copies()], [true, false]);
    for expected in ["namespace Trades", "signed int lag;", "enum Side"] {
        assert!(work.read("copy.h").contains(expected), "{expected}");
    }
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
    let compiles = || work.run("cmake --build build").ok().contains("Building CXX");
    add_to_the_scheme(&work, "; This changes no code.\n");
    assert!(!compiles());
    add_to_the_scheme(&work, "field=lag,i4\n");
    assert!(compiles());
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
    run_with_schemetool_on_the_path(&work, target);
    let first = modified(&work, "obj/Trades.cs");
    run_with_schemetool_on_the_path(&work, target);
    assert_eq!(modified(&work, "obj/Trades.cs"), first);

    work.write("Program.csproj", work.read("Program.csproj").replace("makesrc", "makesrc --values spectra"));
    run_with_schemetool_on_the_path(&work, target);
    assert!(work.read("obj/Trades.cs").contains("enum Side"));
    add_to_the_scheme(&work, "field=lag,i4\n");
    run_with_schemetool_on_the_path(&work, target);
    assert!(work.read("obj/Trades.cs").contains("int lag"));

    std::fs::remove_file(work.path("obj/Trades.cs")).unwrap();
    run_with_schemetool_on_the_path(&work, "dotnet build --nologo --disable-build-servers -o out");
    assert_eq!(work.run("dotnet out/Program.dll").ok(), "40");
    let generated = work.path("obj/Debug").read_dir().unwrap().next().unwrap().unwrap().path().join("Trades.cs");
    assert!(generated.exists());
    work.run("dotnet msbuild -nodeReuse:false -target:Clean").ok();
    assert!(!generated.exists());
}
