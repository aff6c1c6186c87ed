//! One set of named values for several Rust modules.

use schemetool::{Build, Format, Generator, Values};

use crate::support::{RUNTIME, Work, one_table, read_project_file};

/// A crate that has `named.ini`, a scheme with its values.
fn with_scheme(name: &str, manifest: &str) -> Work {
    let work = Work::new();
    work.write("named.ini", read_project_file("tests/fixtures/values/named.ini"));
    work.write("src/main.rs", "").make_crate(name, 2024, manifest);
    work
}

/// `modules` declares `values`, `stream` and `commands`.
fn run_robot(work: &Work, modules: &str) {
    work.write("src/main.rs", read_project_file("tests/fixtures/values/shared.rs") + modules);
    assert_eq!(work.cargo("run --quiet").quiet(), "Short Short 7 Fast|Top FillOrKill Day|End Most\n");
}

#[test]
fn in_files() {
    let work = with_scheme("shared_in_files", RUNTIME);
    let user = "-O rust --values named.ini named.ini --values-module";
    work.makesrc("-O rust --values named.ini --shared-values -o src/values.rs").quiet();
    work.makesrc(&format!("{user} crate::values -t log -o src/stream.rs")).quiet();
    work.makesrc(&format!("{user} super::values -t Order,Done -o src/commands.rs")).quiet();
    run_robot(&work, "mod values; mod stream; mod commands;");
}

#[test]
fn in_a_build_script() {
    let manifest = format!("{RUNTIME}\n[build-dependencies]\nschemetool = {{ path = '@', default-features = false }}");
    let work = with_scheme("shared_in_a_build", &manifest);
    let script = r#"fn main() -> Result<(), schemetool::Error> {
        schemetool::Build::shared_values("named.ini").values("spectra_like.ini").write("values")?;
        let build = schemetool::Build::new("named.ini").values("named.ini").values_module("crate::values");
        build.clone().tables(["log"]).write("stream")?;
        build.tables(["Order", "Done"]).write("commands")
    }"#;
    work.write("build.rs", script).write("spectra_like.ini", "[enum:Unused]\nvalue=A,1\n");
    let module = |name| format!("mod {name} {{ schemetool_runtime::include_scheme!(\"{name}\"); }}");
    run_robot(&work, &(["values", "stream", "commands"].map(module).concat() + "const _: i64 = values::Unused::A.0;"));
}

#[test]
fn in_macros() {
    let work = with_scheme("shared_in_macros", &format!("{RUNTIME}\nschemetool-macros = {{ path = '@macros' }}"));
    let module = |name, tables| {
        let options = r#"values = "named.ini", values_module = "crate::values""#;
        format!("mod {name} {{ schemetool_macros::scheme!(\"named.ini\", tables = [{tables}], {options}); }}")
    };
    let values = "mod values { schemetool_macros::shared_values!(\"named.ini\"); }";
    run_robot(&work, &[values, &module("stream", "log"), &module("commands", "Order, Done")].concat());
}

#[test]
fn a_set_that_differs_from_a_modules_does_not_compile() {
    let work = with_scheme("shared_mismatch", RUNTIME);
    let ini = work.read("named.ini");
    let edits = [
        ("Side", "value=Sell,2", "value=Sell,3"),
        ("Kind", "value=class,3", "value=Other,3"),
        ("Status", "value=End,0x1000", "value=End,0x1000\nvalue=New,0x2"),
        ("OldStatus", "value=Slow,0x2,0x6", "value=Slow,0x2"),
    ];
    work.makesrc("-O rust --values named.ini named.ini --values-module crate::values -o src/user.rs").quiet();
    work.write("src/main.rs", "mod values; mod user; fn main() {}");
    let check_with = |values: String| {
        work.write("v.ini", values).makesrc("-O rust --values v.ini --shared-values -o src/values.rs").ok();
        work.cargo("check")
    };
    check_with(ini.replace("; The side:", "; Another comment:")).ok();
    let errors = check_with(edits.iter().fold(ini.clone(), |ini, (_, from, to)| ini.replace(from, to))).stderr;
    for (list, ..) in edits {
        assert!(errors.contains(&format!("the shared list `{list}` differs")), "{list}: {errors}");
    }
    assert!(!errors.contains("the shared list `log` differs"), "{errors}");
    check_with(ini.replace("[enum:Kind]", "[enum:Sort]")).fails(101, "unresolved import `crate::values::Kind`");

    work.makesrc("-O rust --values named.ini named.ini -o src/values.rs").quiet();
    work.cargo("check").fails(101, "is not from a module of shared values");
}

#[test]
fn a_relative_path_starts_at_the_file_also_with_several_schemes() {
    let work = with_scheme("shared_by_schemes", RUNTIME);
    let second = "[dbscheme:T]\ntable=u\n[table:T:u]\nfield=dir,u4\n[enum:Side]\nvalue=Buy,1\nuse=*.dir\n";
    work.write("s.ini", one_table("field=dir,i1") + second);
    work.makesrc("-O rust --values s.ini --shared-values -o src/values.rs").quiet();
    work.makesrc("-O rust --values s.ini --values-module super::values --all s.ini -o src/all.rs").quiet();
    let main = "assert_eq!(all::s::T { dir: 1, ..Default::default() }.dir(), all::t::U { dir: 1 }.dir()); print!(\"{}\", all::t::U { dir: !0 }.dir())";
    work.write("src/main.rs", format!("mod values; mod all; fn main() {{ {main} }}"));
    assert_eq!(work.cargo("run --quiet").quiet(), "4294967295");
}

#[test]
fn what_cannot_be_shared_is_refused() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,u8\n[enum:Side]\nvalue=Buy,1\nuse=t.a\n[enum:side]\nvalue=A,1"));
    let refusals = [
        ("-O rust --values s.ini --shared-values", "the lists `Side` and `side` are both `Side` in Rust"),
        ("-O rust --values s.ini --values-module crate::v s.ini", "`t.a` is `u8`, which the `i64` of the shared list"),
        ("-O rust --values s.ini --values-module v;fn s.ini", "is not the path of a module"),
        ("-O rust --values-module crate::v s.ini", "--values <FILE>"),
        ("-O rust --shared-values", "--values <FILE>"),
        ("-O rust --values spectra --shared-values s.ini", "cannot be used with"),
        ("--values spectra --shared-values", "only Rust"),
        ("--values spectra --values-module crate::v s.ini", "only Rust"),
    ];
    for (arguments, words) in refusals {
        work.makesrc(arguments).fails(2, words);
    }
    let build = Build::new(work.path("s.ini")).values_module("crate::v").out_dir(work.path(""));
    assert!(build.write("s").unwrap_err().to_string().contains("`values_module` needs `values`"));
    assert!(Generator::new(Format::Rust).generate_shared_values(&Values::new()).is_err());
}

/// Kept files hold it. The number is FNV-1a of `enum Side i64\nBuy BUY 1\n`, from another program.
#[test]
fn a_fingerprint_never_changes() {
    let code = Work::new().write("v.ini", "[enum:Side]\nvalue=Buy,1").makesrc("-O rust --values v.ini --shared-values");
    assert!(code.quiet().contains("#[fingerprint(0x6728_2402_5635_cfeb)]"));
}
