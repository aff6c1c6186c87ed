use std::fs;
use std::process::Stdio;

use crate::support::{Ran, Work, long_string_scheme, one_table, read_project_file, run};

fn with_trades() -> Work {
    let work = Work::new();
    work.write("trades.ini", read_project_file("schemes/trades.ini"));
    work
}

#[test]
fn every_way_to_name_the_source_gives_the_same_code() {
    let work = with_trades();
    let expected = work.makesrc("trades.ini FutTrade").quiet();
    for source in ["trades.ini", "--all trades.ini", "|FILE|trades.ini|FutTrade", "@schemes/trades.ini -O c -o -"] {
        assert_eq!(work.makesrc(source).quiet(), expected, "{source}");
    }
    assert_eq!(
        run(work.command("schemetool makesrc -").stdin(fs::File::open(work.path("trades.ini")).unwrap())).quiet(),
        expected
    );
}

#[test]
fn a_header_is_regenerated_from_its_own_scheme_string() {
    let work = Work::new();
    let header = work.write("s.ini", one_table("field=a,d16.5,,1\nindex=i,a\nmsgid=7")).makesrc("s.ini").quiet();
    let pieces = header.split_once("S_scheme_string[] =").unwrap().1.split_once(';').unwrap().0;
    assert_eq!(run(work.command("schemetool makesrc").args([pieces, "S"])).quiet(), header);
    assert!(run(work.command("schemetool show").arg(pieces)).quiet().starts_with("scheme\n"));
    assert_eq!(run(work.command("schemetool diff --strict s.ini").arg(pieces)).quiet(), "");
    let commands = crate::support::parse(read_project_file("schemes/commands.ini"))[0].to_scheme_string();
    assert_eq!(work.run(&format!("schemetool diff --strict @schemes/commands.ini {commands}")).quiet(), "");
    work.makesrc("|STRING|Xabc").fails(2, "the scheme string is invalid");
}

#[test]
fn tables_are_renumbered_and_the_scheme_renamed() {
    let header = with_trades().makesrc("-t heartbeat,deal --scheme_name Mine trades.ini").quiet();
    assert!(header.contains("heartbeat_index = 0;") && header.contains("deal_index = 1;"));
    assert!(header.contains("Mine_scheme_string[]") && !header.contains("orders_log"));
}

#[test]
fn only_schemes_that_clash_get_a_prefix() {
    let work = Work::new();
    let first = one_table("field=a,i4");
    work.write("clash.ini", first.clone() + &first.replace(":S", ":R"));
    work.write("apart.ini", first + "[dbscheme:R]\ntable=u\n[table:R:u]\nfield=a,i4");
    assert!(work.makesrc("clash.ini R S").quiet().contains("struct R_t {"));
    assert!(work.makesrc("--all apart.ini").quiet().contains("struct u {"));
    work.makesrc("--all apart.ini --scheme_name X").fails(2, "2 are selected");
}

#[test]
fn check_tells_a_missing_or_stale_file_and_writes_nothing() {
    let work = with_trades();
    work.makesrc("--check -o t.h trades.ini").fails(1, "t.h is missing");
    assert_eq!(work.makesrc("-o t.h trades.ini").quiet(), "");
    let written = work.read("t.h");
    work.makesrc("--check -o t.h trades.ini").quiet();
    work.makesrc("--check -o t.h trades.ini -t deal").fails(1, "t.h is stale");
    assert_eq!(work.read("t.h"), written);
}

#[test]
fn the_output_is_untouched_when_unchanged_or_on_failure() {
    let work = with_trades();
    work.makesrc("-o t.h trades.ini").quiet();
    fs::File::options().write(true).open(work.path("t.h")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    work.makesrc("-v -o t.h trades.ini").fails(0, "t.h is up to date");
    work.makesrc("-o t.h trades.ini -t nothing").fails(2, "no table `nothing`");
    work.makesrc("-o t.h/t.h trades.ini").fails(2, "t.h/t.h");
    assert_eq!(fs::metadata(work.path("t.h")).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    assert_eq!(fs::read_dir(work.path("")).unwrap().count(), 2);
}

#[test]
fn the_input_is_never_written_over() {
    let work = with_trades();
    fs::hard_link(work.path("trades.ini"), work.path("link.ini")).unwrap();
    work.makesrc("-O ini -o ./trades.ini trades.ini").fails(2, "is the input");
    work.makesrc("-O ini -o link.ini trades.ini").fails(2, "is the input");
    let input = fs::File::open(work.path("trades.ini")).unwrap();
    run(work.command("schemetool makesrc -O ini -o trades.ini -").stdin(input)).fails(2, "is the input");
    assert_eq!(work.read("trades.ini"), read_project_file("schemes/trades.ini"));
}

#[cfg(unix)]
#[test]
fn a_link_and_permissions_survive_a_rewrite() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let work = with_trades();
    fs::set_permissions(work.write("real.h", "old").path("real.h"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.h", work.path("link.h")).unwrap();
    work.makesrc("-o link.h trades.ini").quiet();
    assert!(work.path("link.h").is_symlink() && work.read("real.h").contains("struct deal"));
    assert_eq!(fs::metadata(work.path("real.h")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_missing_folder_is_made_and_a_read_only_file_is_kept() {
    let work = with_trades();
    work.makesrc("-o new/er/t.h trades.ini").quiet();
    let mut permissions = fs::metadata(work.path("new/er/t.h")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(work.path("new/er/t.h"), permissions).unwrap();
    work.makesrc("-o new/er/t.h trades.ini").quiet();
    work.makesrc("-o new/er/t.h trades.ini -t deal").fails(2, "read-only");
    assert!(work.read("new/er/t.h").contains("orders_log"));
}

#[test]
fn a_checkout_with_crlf_is_up_to_date() {
    let work = with_trades();
    let crlf = work.makesrc("trades.ini").quiet().replace('\n', "\r\n");
    work.write("t.h", &crlf).makesrc("--check -o t.h trades.ini").quiet();
    work.makesrc("-o t.h trades.ini").quiet();
    assert_eq!(work.read("t.h"), crlf);
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_descriptor_is_written_to_and_its_file_is_not_replaced() {
    let work = with_trades();
    let header = work.makesrc("trades.ini").quiet();
    for (path, number) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/7", 7), ("/proc/self/fd/1", 1)] {
        let script = format!("echo keep >log; \"$0\" makesrc -o {path} trades.ini {number}>>log");
        run(work.command("sh -c").args([&script, env!("CARGO_BIN_EXE_schemetool")])).quiet();
        assert_eq!(work.read("log"), format!("keep\n{header}"), "{path}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let work = Work::new();
    let mut command = work.write("long.ini", long_string_scheme()).command("schemetool makesrc long.ini");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    Ran::from(child.wait_with_output().unwrap()).quiet();
}

#[test]
fn help_and_completions() {
    let work = with_trades();
    assert!(work.makesrc("--help").quiet().contains("Examples:"));
    assert!(work.run("schemetool completions bash").quiet().contains("--scheme_name"));
    work.makesrc("-O rsut trades.ini").fails(2, "rust");
    work.makesrc("-o t.rs trades.ini").fails(0, "did you mean `-O rust`?");
}
