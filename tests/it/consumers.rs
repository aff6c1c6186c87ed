//! Users' crates, built and run: one for each way in.

use std::fs;

use schemetool::{Build, Format, Generator};

use crate::rust::{COMMON_REPLIES, SHARED_ID};
use crate::support::{RUNTIME, Work, parse, project_file, read_project_file};

/// A crate with the example schemes, and `order.bin`, which a C program wrote.
fn consumer(name: &str, manifest: &str) -> Work {
    let work = Work::new();
    work.write("src/main.rs", read_project_file(&format!("tests/fixtures/consumers/{name}.rs")))
        .make_crate(name, 2024, manifest);
    for scheme in ["trades.ini", "commands.ini"] {
        work.write(scheme, read_project_file(&format!("schemes/{scheme}")));
    }
    work.makesrc("-o trades.h trades.ini").quiet();
    work.run("cc -I. -o write_order @tests/fixtures/consumers/write_order.c").ok();
    work.run("./write_order").ok();
    work
}

fn edit_scheme(work: &Work, from: &str, to: &str) {
    work.write("trades.ini", work.read("trades.ini").replace(from, to));
}

fn assert_does_without(work: &Work, crates: &[&str]) {
    let tree = work.cargo("tree --prefix none").ok();
    assert!(tree.contains("\nquote v") && crates.iter().all(|name| !tree.contains(&format!("\n{name} v"))), "{tree}");
}

#[test]
fn a_build_script() {
    let work = consumer(
        "with_build_script",
        &format!("{RUNTIME}\n[build-dependencies]\nschemetool = {{ path = '@', default-features = false }}"),
    );
    work.write("build.rs", read_project_file("tests/fixtures/consumers/build.rs"));
    assert_eq!(work.cargo("run").ok(), "Deal { price: 0.00000, isin_id: 0 }\n");
    assert_does_without(&work, &["clap", "minijinja", "syn", "tempfile", "libloading"]);

    edit_scheme(&work, "field=server_time,t", "field=server_time,w4");
    work.cargo("check").fails(0, "the layout of type `w4` is unconfirmed");
    edit_scheme(&work, "field=fee,d26.2", "field=fee,d26,2");
    assert!(work.cargo("check").fails(101, "--> trades.ini:39:11").contains("did you mean `d26.2`?"));
}

#[test]
fn macros() {
    let work = consumer("with_macros", &format!("{RUNTIME}\nschemetool-macros = {{ path = '@macros' }}"));
    assert_eq!(work.cargo("run").ok(), "77 at -12.34567; a deal has 84 bytes\n");
    assert_does_without(&work, &["clap", "minijinja", "libloading"]);
    edit_scheme(&work, "field=fee,d26.2\n", "");
    assert_eq!(work.cargo("run").ok(), "77 at -12.34567; a deal has 68 bytes\n");
}

#[test]
fn a_macro_warns_of_an_unselected_reply_and_no_lint_level_makes_that_an_error() {
    let work = Work::new();
    work.write("old.ini", COMMON_REPLIES).write("new.ini", COMMON_REPLIES.replace("request=1", "replies=101,99,100"));
    let write_main = |tables| {
        let module =
            |name| format!("mod {name} {{ schemetool_macros::scheme!(\"{name}.ini\", tables = [{tables}]); }}\n");
        let lints = "#![deny(warnings)] #![forbid(deprecated)]";
        work.write("src/main.rs", format!("{lints}\n{}{}fn main() {{}}", module("old"), module("new")))
    };
    write_main("Ask, Done, Flood").make_crate(
        "macro_warning",
        2024,
        &format!("{RUNTIME}\nschemetool-macros = {{ path = '@macros' }}"),
    );
    let printed = work.cargo("build --quiet").fails(0, "help: select that too");
    for line in [2, 3] {
        let warning =
            format!("warning: `Ask` may be answered by what is not selected: `Fault`\n --> src/main.rs:{line}:38\n");
        assert!(printed.replace('\\', "/").contains(&warning), "{printed}");
    }
    write_main("Ask, Done, Flood, Fault").cargo("build --quiet").quiet();
}

#[test]
fn generated_files_with_the_optional_features() {
    let work = consumer(
        "with_features",
        "[dependencies]
        schemetool-runtime = { path = '@runtime', features = ['serde', 'chrono', 'rust_decimal'] }
        serde = { version = '1', features = ['derive'] }
        serde_json = '1'
        chrono = { version = '0.4', default-features = false }
        rust_decimal = { version = '1', default-features = false }",
    );
    let generator = Generator::new(Format::Rust).derive("serde::Serialize").derive("serde::Deserialize");
    work.write("src/every.rs", generator.generate(&parse(read_project_file("schemes/every_type.ini"))).unwrap());
    work.write("src/shared.rs", Generator::new(Format::Rust).generate(&parse(SHARED_ID)).unwrap());
    assert_eq!(work.cargo("run").ok(), "message id 33 belongs to both `A` and `B`\n");
}

#[test]
fn a_build_leaves_an_unchanged_file_alone() {
    let work = Work::new();
    let build = Build::new(project_file("schemes/trades.ini")).out_dir(work.path(""));
    let modified = || fs::metadata(work.path("t.rs")).unwrap().modified().unwrap();
    build.write("t").unwrap();
    fs::File::options().write(true).open(work.path("t.rs")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    build.write("t").unwrap();
    assert!(
        build
            .clone()
            .derive("Hash)] fn f() {}")
            .write("t")
            .unwrap_err()
            .to_string()
            .contains("not the path of a derive")
    );
    assert_eq!(modified(), std::time::UNIX_EPOCH);
    build.derive("Hash").write("t").unwrap();
    assert_ne!(modified(), std::time::UNIX_EPOCH);
}
