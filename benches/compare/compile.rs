//! What the generator and its output cost a user's build.

use crate::input;
use crate::measure::{Folder, medians};

const RUNTIME: &str = "[dependencies]\nschemetool-runtime = { path = '@/runtime' }";

pub fn run() {
    println!("| what | schemetool, s | peer, s | ratio |\n| --- | --: | --: | --: |");
    report("clean debug build, against prost-build", &clean_builds());
    report("cargo check of 100 tables, against flatc's Rust", &checks());
}

fn report(what: &str, times: &[f64]) {
    println!("| {what} | {:.2} | {:.2} | {:.2} |", times[0], times[1], times[0] / times[1]);
}

/// Cargo keeps incremental state for a dependency by path, and for none from a registry, so it is off for both.
fn clean_builds() -> Vec<f64> {
    let ini = input::release(1);
    let users = [Folder::new("build_ours"), Folder::new("build_prost")];
    users[0].make_crate(&format!(
        "{RUNTIME}\n[build-dependencies]\nschemetool = {{ path = '@', default-features = false }}"
    ));
    users[0].write("in.ini", &ini).write("src/lib.rs", "schemetool_runtime::include_scheme!(\"records\");");
    users[0].write(
        "build.rs",
        "fn main() { schemetool::Build::new(\"in.ini\").scheme(\"Stream0\").write(\"records\").unwrap() }",
    );
    users[1].make_crate("[dependencies]\nprost = '0.14'\n[build-dependencies]\nprost-build = '0.14'");
    users[1].write("in.proto", input::protobuf(&input::schemes(ini.as_bytes())[0]));
    users[1].write("src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/records.rs\"));");
    users[1].write("build.rs", "fn main() { prost_build::compile_protos(&[\"in.proto\"], &[\".\"]).unwrap() }");
    medians(2, 5, |at| {
        users[at].run("cargo fetch");
        users[at].run("cargo clean");
        users[at].time("env CARGO_INCREMENTAL=0 cargo build --offline", 0)
    })
}

/// With the dependencies checked already, and no incremental state.
fn checks() -> Vec<f64> {
    let ini = input::release(1);
    let users = [Folder::new("check_ours"), Folder::new("check_flatc")];
    let profile = "[profile.dev]\nincremental = false";
    users[0].make_crate(&format!("{RUNTIME}\n{profile}")).write("in.ini", &ini).write("src/lib.rs", "");
    users[0].run("schemetool makesrc --all -O rust -o src/all.rs in.ini");
    users[1].make_crate(&format!("[dependencies]\nflatbuffers = '2'\n{profile}")).write("src/lib.rs", "");
    users[1].write("in.fbs", input::flatbuffers(&input::schemes(ini.as_bytes()))).run("flatc --rust -o src in.fbs");
    let sources = ["pub mod all;", "#![allow(warnings)]\npub mod in_generated;"];
    medians(2, 9, |at| {
        users[at].run("cargo check");
        users[at].write("src/lib.rs", sources[at]).time("cargo check --offline", 0)
    })
}
