//! `-O cpp`. `interop.rs` and `mantissas.rs` hold it to the other languages.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::gateway::{Gateway, LIBRARY_FOLDER};
use crate::support::{Work, code_block, long_string_scheme, one_table, read_project_file};
use crate::values::NAMED;

pub const STRICT_CPP: &str = "-Wall -Wextra -Wpedantic -Wold-style-cast -Werror -I.";

/// Headers with every type, hostile comments and awkward names, and `all.cpp`, which uses them together.
fn with_headers() -> Work {
    let work = Work::new();
    work.write("long.ini", long_string_scheme());
    let mut all = "#ifdef _WIN32\n#include <windows.h>\n#endif\n#include <cerrno>\n#include <ostream>\n".to_owned();
    for (name, source) in [
        ("every", "@schemes/every_type.ini"),
        ("named", NAMED),
        ("odd", "--values @tests/fixtures/cpp/odd.ini @tests/fixtures/cpp/odd.ini"),
        ("keywords", "--all @tests/fixtures/keywords.ini"),
        ("long", "long.ini"),
    ] {
        work.makesrc(&format!("-O cpp -o {name}.hpp {source}")).ok();
        all += &format!("#include \"{name}.hpp\"\n#include \"{name}.hpp\"\n");
    }
    all += "void print(std::ostream& out, const void* data) {\n\
        const auto visitor = [&](const auto& row) { out << row; };\n\
        every::visit(0, data, 4, visitor), odd::visit(0, data, 4, visitor), odd::visit_reply(0, data, 4, visitor);\n\
        named::visit(0, data, 4, visitor), keywords::index::visit(0, data, 4, visitor);\n}\n";
    work.write("all.cpp", all);
    work
}

fn compiles_cleanly(compilers: &[&str]) {
    let work = with_headers();
    for compiler in compilers {
        work.run(&format!("{compiler} {STRICT_CPP} -fsyntax-only all.cpp")).quiet();
    }
}

fn keeps_its_promises(compiler: &str) -> String {
    let work = with_headers();
    work.run(&format!("{compiler} {STRICT_CPP} -o records @tests/fixtures/cpp/records.cpp")).quiet();
    work.run("./records").quiet()
}

#[test]
#[ignore = "needs clang and MinGW"]
fn awkward_names_and_comments_compile() {
    compiles_cleanly(&[
        "clang++ -std=c++20 -Wdocumentation -fno-exceptions -I@gateway/include",
        "x86_64-w64-mingw32-g++ -std=gnu++17",
    ]);
}

#[test]
#[ignore = "needs clang, g++-multilib and MinGW"]
fn is_clean_under_every_compiler() {
    compiles_cleanly(&[
        "g++ -std=c++17 -fno-exceptions -fno-rtti -Wconversion -I@gateway/include",
        "g++ -std=gnu++23",
        "g++ -std=c++17 -m32",
        "clang++ -std=c++17 -Wdocumentation",
        "i686-w64-mingw32-g++ -std=c++20 -I@gateway/include",
    ]);
    let expected = keeps_its_promises("g++ -std=c++17 -O2 -Wconversion");
    for compiler in ["g++ -std=c++20 -O3", "clang++ -std=c++17 -O2", "clang++ -std=c++20"] {
        assert_eq!(keeps_its_promises(compiler), expected, "{compiler}");
    }
}

#[test]
#[ignore = "needs g++"]
fn records_keep_their_promises_under_the_sanitizers() {
    insta::assert_snapshot!(keeps_its_promises("g++ -std=c++17 -fsanitize=address,undefined"));
}

#[test]
#[ignore = "needs g++"]
fn headers_with_the_same_names_link_and_a_refusal_without_exceptions_aborts() {
    let work = Work::new();
    for (folder, default) in [("a", 1), ("b", 2)] {
        work.write("s.ini", one_table(&format!("field=x,i1,,{default}")));
        work.makesrc(&format!("-O cpp -o {folder}/s.hpp s.ini")).quiet();
    }
    work.makesrc("-o s.h -Dgen-helpers=1 s.ini").quiet();
    work.write("a.cpp", "#include \"a/s.hpp\"\n#include \"s.h\"\nint of_a() { return s::t().x(); }\n");
    let main =
        "#include \"b/s.hpp\"\nint of_a();\nint main() { s::t().set_x(100 * s::t().x() + of_a() == 201 ? 128 : 0); }\n";
    work.write("b.cpp", main).run(&format!("g++ -std=c++17 -fno-exceptions {STRICT_CPP} -o both a.cpp b.cpp")).quiet();
    work.run("./both").fails(-1, "t.x: the value is out of range");
}

fn build(gateway: &Gateway, source: &str) {
    gateway.0.compile(source, "program", &format!("-std=c++17 -Wshadow {STRICT_CPP} -L{} -lcgate", *LIBRARY_FOLDER));
}

#[test]
#[ignore = "needs g++"]
fn the_manual_s_first_program_prints_what_the_manual_shows() {
    let manual = read_project_file("docs/cpp.md");
    let block = |language| code_block(&manual, language);
    let gateway = Gateway::new();
    gateway.0.write("first.cpp", block("cpp")).makesrc("-O cpp -o trades.hpp @schemes/trades.ini").quiet();
    let options = format!("-std=c++17 -Wall -Werror -I@gateway/include -L{}", *LIBRARY_FOLDER);
    gateway.0.run(&format!("g++ {options} -o first first.cpp -lcgate")).quiet();
    let mut program = gateway.command("", "./first").stdout(Stdio::piped()).spawn().unwrap();
    let printed = Vec::from_iter(BufReader::new(program.stdout.take().unwrap()).lines().take(2).map(Result::unwrap));
    gateway.0.interrupt(&program);
    assert!(program.wait().unwrap().success());
    // The first line is the gateway's, on standard error.
    assert_eq!(printed, Vec::from_iter(block("text").lines().skip(1)));
}

#[test]
#[ignore = "needs g++"]
fn the_example_answers_a_live_row_with_one_order() {
    assert!(read_project_file("examples/trader.cpp").lines().count() < 80);
    let gateway = Gateway::new();
    gateway.0.makesrc("-O cpp --values spectra -o trades.hpp TRADES.ini").quiet();
    gateway.0.makesrc("-O cpp -o commands.hpp commands.ini").quiet();
    build(&gateway, "examples/trader.cpp");
    let printed = gateway.run("SCHEMETOOL_SENT=sent.jsonl", "./program").ok();
    assert!(printed.contains("order 102: Sell 2 at 101.75000\n"), "{printed}");
    assert!(printed.ends_with("OrderPlaced order_id=103 message=\"accepted\"\n"), "{printed}");
    let sent = gateway.0.read("sent.jsonl");
    assert!(sent.lines().count() == 1 && sent.contains("\"101.75000\"") && sent.contains("\"ext_id\":-1"), "{sent}");
}

#[test]
#[ignore = "needs g++"]
fn the_market_maker_ends_with_the_position_that_the_exchange_has() {
    let gateway = Gateway::new();
    for (header, scheme) in [("aggr", "AGGR5_REPL"), ("trade", "TRADE_REPL"), ("srv", "SRV")] {
        gateway.0.makesrc(&format!("-O cpp -o {header}.hpp @schemes/exchange/FORTS_{scheme}.ini")).quiet();
    }
    gateway.0.write("exchange.ini", read_project_file("examples/day/exchange.ini"));
    build(&gateway, "examples/market_maker.cpp");
    for seed in ["", "SCHEMETOOL_VARY=1", "SCHEMETOOL_VARY=2", "SCHEMETOOL_VARY=3"] {
        let printed = gateway.run(&format!("SCHEMETOOL_RECORD=out {seed}"), "./program").ok();
        let [bought, sold] = [" bought 1 at ", " sold 1 at "].map(|words| printed.matches(words).count() as i64);
        assert!(bought > 0 && sold > 0 && bought + sold >= 20, "{seed}: {printed}");
        assert!(printed.ends_with(&format!("{} fills, position {}\n", bought + sold, bought - sold)), "{printed}");
        let position = gateway.0.run("schemetool dump --latest -t position out/FORTS_POS_REPL.rec").quiet();
        let position: serde_json::Value = serde_json::from_str(&position).unwrap();
        assert_eq!(
            ["xbuys_qty", "xsells_qty"].map(|name| position["fields"][name].as_i64()),
            [Some(bought), Some(sold)],
            "{seed}"
        );
    }
}

#[test]
#[ignore = "needs g++"]
fn a_listener_finds_tables_by_name_verifies_them_and_keeps_exceptions_in() {
    let gateway = Gateway::new();
    gateway.0.makesrc("-O cpp -o reordered.hpp -t deal,orders_log TRADES.ini").quiet();
    gateway.0.makesrc("-O cpp -o changed.hpp -t orders_log --fields orders_log=replID,price TRADES.ini").quiet();
    gateway.0.write("padded.ini", one_table("field=code,c4\nmsgid=1\nrequest=1"));
    gateway.0.makesrc("-O cpp -o padded.hpp padded.ini").quiet();
    build(&gateway, "tests/fixtures/cpp/listeners.cpp");
    insta::assert_snapshot!(gateway.run("", "./program").ok());
}

#[test]
#[ignore = "needs g++"]
fn a_handler_that_would_never_be_called_does_not_compile() {
    let work = Work::new();
    work.makesrc("-O cpp -o trades.hpp @schemes/trades.ini").quiet();
    let source = "#include \"trades.hpp\"\n\
        schemetool::stream_listener handlers(trades::scheme(), schemetool::overloaded{\n\
        [](const trades::deal&) {}, [](trades::orders_log&) {}});\n\
        auto callback = handlers.callback;\n";
    work.write("a.cpp", source);
    work.run("g++ -std=c++17 -I@gateway/include -fsyntax-only a.cpp").fails(1, "by const reference");
}

#[test]
fn the_namespace_is_the_option_or_the_stem_or_the_scheme() {
    let work = Work::new();
    work.write("s.ini", one_table("field=x,i1"));
    assert!(work.makesrc("-O cpp s.ini").quiet().contains("\nnamespace S {\n"));
    for (file, option, namespace) in
        [("2024-fut.hpp", "", "x2024_fut"), ("time.hpp", "", "time_"), ("s.hpp", "-Dcpp-namespace=a::new", "a::new_")]
    {
        work.makesrc(&format!("-O cpp -o {file} {option} s.ini")).quiet();
        assert!(work.read(file).contains(&format!("\nnamespace {namespace} {{\n")), "{namespace}");
    }
    work.makesrc("-O cpp -Dcpp-namespace=a.b s.ini").fails(2, "such as `a::b`");
}

#[test]
fn a_file_s_extension_still_gives_c_in_silence() {
    let work = Work::new();
    let in_c = work.makesrc("@schemes/trades.ini").quiet();
    for file in ["s.hpp", "s.hh", "s.hxx", "s.cpp"] {
        work.makesrc(&format!("-o {file} @schemes/trades.ini")).quiet();
        assert_eq!(work.read(file), in_c);
    }
}

/// What all headers share is in `templates/cpp` as it is printed, so it is left out here.
#[test]
fn golden() {
    for (name, source) in [
        ("named.hpp", format!("-t Order,Done {NAMED}")),
        ("defaults.hpp", "-t defaults @schemes/every_type.ini".into()),
    ] {
        let header = Work::new().makesrc(&format!("-O cpp {source}")).ok();
        insta::assert_snapshot!(name, header.rsplit_once("} // namespace schemetool\n#endif\n").unwrap().1);
    }
}
