//! What differs on Windows.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;

use crate::gateway::Gateway;
use crate::support::{Work, read_project_file, run};

#[test]
fn a_file_that_another_program_holds_is_kept_whole_or_replaced_once_it_lets_go() {
    const FILE_SHARE_READ: u32 = 1;
    let work = Work::new();
    let held =
        File::options().read(true).share_mode(FILE_SHARE_READ).open(work.write("t.h", "old").path("t.h")).unwrap();
    work.makesrc("-o t.h @schemes/trades.ini").fails(2, "another program has it open");
    assert_eq!((work.read("t.h").as_str(), work.path("").read_dir().unwrap().count()), ("old", 1));
    let mut waiting = work.command("schemetool makesrc -o t.h @schemes/trades.ini").spawn().unwrap();
    crate::support::wait_until(|| work.path("").read_dir().unwrap().count() > 1);
    drop(held);
    assert!(waiting.wait().unwrap().success() && work.read("t.h").contains("struct deal"));
}

#[test]
fn paths_have_drives_backslashes_spaces_and_cyrillic() {
    let work = Work::new();
    let folder = work.path("Мои схемы").display().to_string();
    for name in ["TRADES.ini", "TRADES.tsv"] {
        work.write(&format!("Мои схемы/{name}"), read_project_file(&format!("schemes/feeds/{name}")));
    }
    let reference = format!(r"|FILE|{folder}\TRADES.ini|FutTrade");
    run(work.command("schemetool makesrc").args([&reference, "-o", r"новая папка\сделки.h"])).quiet();
    assert!(work.read("новая папка/сделки.h").contains("struct deal"));
    let listener = format!("p2repl://TRADES;scheme={reference}");
    run(work.command("schemetool record --snapshot").args([
        "--feeds",
        &folder,
        "--lsn",
        &listener,
        "-o",
        r"день 1\запись.rec",
    ]))
    .quiet();
    run(work.command("schemetool dump --format parquet").args([r"день 1\запись.rec", "-o", r"таблицы\"])).quiet();
    assert!(work.path("таблицы/deal.parquet").exists());
    work.makesrc("-o NUL @schemes/trades.ini").quiet();
}

#[test]
fn the_gateway_takes_a_path_in_the_russian_code_page() {
    let gateway = Gateway::with_program("tests/fixtures/windows/code_page.c");
    gateway.0.write("Мои схемы/s.ini", gateway.0.read("TRADES.ini"));
    gateway.run("", "./program").ok();
}

#[test]
fn the_library_has_either_name_and_finds_its_dependencies_beside_it() {
    let work = Work::new();
    let fetch = || {
        run(work.command("schemetool makesrc --conn p2tcp://r --stream FORTS_POS_REPL").env("CGATE_HOME", "Мой шлюз"))
    };
    work.compile("tests/fixtures/sdk/stand_in.c", "Мой шлюз/bin/cgate.dll", "-shared -DNEEDS_DEPENDENCY");
    fetch().fails(2, "cgate.dll, or a library that it needs");
    work.compile("tests/fixtures/windows/dependency.c", "Мой шлюз/bin/dependency.dll", "-shared");
    fetch().quiet();
    work.compile("tests/fixtures/sdk/stand_in.c", "Мой шлюз/bin/cgate64.dll", "-shared -DLACKS_SYMBOL");
    fetch().fails(2, "cgate64.dll has no function");
}
