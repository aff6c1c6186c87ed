//! Named values in the C header: their namespace, and headers that share them.

use schemetool::{Format, Generator, Values};

use crate::support::{STRICT_C, Work, one_table, parse};

const LISTS: &str = "[enum:Side]\nvalue=Buy,1\nvalue=Sell,2\nuse=*.dir\n\
    [flags:Status]\nvalue=Day,1\nvalue=Top,0x8000000000000000\nuse=*.status\n";

const COMPILERS: [&str; 2] = ["cc -xc -std=c99", "g++ -xc++ -std=c++11"];

/// Writes `TABLE.h`, for a table that has both lists and these other fields.
fn header(work: &Work, table: &str, fields: &[&str], options: &str) {
    let fields: String = fields.iter().map(|field| format!("field={field},i4\n")).collect();
    let ini =
        format!("[dbscheme:S{table}]\ntable={table}\n[table:S{table}:{table}]\nfield=dir,i1,,1\nfield=status,i8,,1\n");
    work.write("s.ini", ini + &fields).write("v.ini", LISTS);
    work.makesrc(&format!("-o {table}.h --values v.ini -Dgen-helpers=1 {options} s.ini")).quiet();
}

#[test]
#[ignore = "needs g++"]
fn a_namespace_frees_the_global_names_and_is_shared_whatever_else_a_header_has() {
    let work = Work::new();
    header(&work, "plain", &[], "-Dc-values-namespace=moex");
    header(&work, "Side", &["Side_Sell", "Status_Day", "Side_name"], "-Dc-values-namespace=moex");
    header(&work, "Side_Buy", &[], "-Dc-values-namespace=moex -Dgen-typedef=1");
    header(&work, "other", &[], "-Dc-values-namespace=Sother -Dgen-namespaces=1");
    let program = r#"
        #include "plain.h"
        #include "Side.h"
        #include "Side_Buy.h"
        #include "other.h"
        #ifdef __cplusplus
        enum class Status { Bid, Ask };
        static const moex::Side side = moex::Side_Sell;
        static_assert(moex::Status_Top >> 63 == Sother::Status_Day, "");
        #else
        static const enum moex_Side side = moex_Side_Sell;
        typedef char flags[moex_Status_Top >> 63 == Sother_Status_Day ? 1 : -1];
        #endif
        int main(void) {
            struct Side row;
            Side_init(&row);
            row.Status_Day = side;
            Side_print(&row, stdout);
            return 0;
        }"#;
    work.write("use.c", program.to_owned() + "\n");
    for compiler in COMPILERS {
        work.run(&format!("{compiler} {STRICT_C} -o use use.c")).ok();
        assert_eq!(work.run("./use").ok(), "Side dir=Buy status=Day Side_Sell=0 Status_Day=2 Side_name=0\n");
    }
}

#[test]
fn a_name_that_a_namespace_cannot_have_is_an_error() {
    let work = Work::new();
    work.write("s.ini", one_table("field=dir,i1\nfield=status,i8\nfield=x_Status_Day,i1")).write("v.ini", LISTS);
    let generate = |namespace| work.makesrc(&format!("--values v.ini -Dc-values-namespace={namespace} s.ini"));
    for (namespace, taken) in [("class", "`class`"), ("t", "`t`"), ("x", "`x_Status_Day`"), ("CG", "`CG_Side_Buy`")] {
        generate(namespace).fails(2, &format!("the name {taken} is taken"));
    }
    generate("a::b").fails(2, "it takes an identifier");
    work.write("v.ini", LISTS.replace("flags:Status", "flags:Side_Buy"));
    generate("moex").fails(2, "two lists have this name");
}

#[test]
#[ignore = "needs g++"]
fn headers_share_a_global_list_though_a_field_has_changed_its_names_in_one() {
    let work = Work::new();
    header(&work, "a", &[], "");
    header(&work, "b", &["Side_Buy", "Status_Day"], "");
    header(&work, "c", &["Side_Sell", "Side_name"], "");
    header(&work, "d", &["Status_print"], "");
    let main = r#"int main(void) {
        enum Side sides[] = {Side_Buy, Side_Buy_, Side_Sell, Side_Sell_};
        Status_print(Status_Day_, stdout);
        Status_print_(Status_Day, stdout);
        return printf(" %s %s", Side_name(sides[1]), Side_name_(sides[3])) < 0;
    }"#;
    for (order, compiler) in ["abcd", "bcda", "cdab", "dcba"].into_iter().zip(COMPILERS.into_iter().cycle()) {
        let includes: String = order.chars().map(|name| format!("#include \"{name}.h\"\n")).collect();
        work.write("use.c", includes + main + "\n").run(&format!("{compiler} {STRICT_C} -o use use.c")).ok();
        assert_eq!(work.run("./use").ok(), "DayDay Buy Sell", "{order}");
    }
}

#[test]
fn a_changed_constant_never_takes_the_number_of_another() {
    let work = Work::new();
    work.write("s.ini", one_table("field=dir,i1\nfield=Side_Buy,i1")).write("v.ini", LISTS.replace("Sell", "Buy_"));
    assert!(work.makesrc("--values v.ini s.ini").ok().contains("{\n    Side_Buy_ = 1,\n    Side_Buy__ = 2\n}"));
}

fn is_warned_of(list: &str, value: &str) -> bool {
    let mut schemes = parse(one_table("field=n,i4"));
    let text = format!("[enum:{list}]\nvalue={value},1\nuse=t.n\n");
    Values::new().reader("v.ini", text.as_bytes()).unwrap().apply(&mut schemes).unwrap();
    !Generator::new(Format::C).warnings(&schemes).is_empty()
}

#[test]
fn a_name_of_windows_is_a_warning() {
    assert!(is_warned_of("STATUS", "PENDING") && is_warned_of("MAX", "PATH") && is_warned_of("CURRENCY", "Rub"));
    assert!(!is_warned_of("STATUS", "DAY") && !is_warned_of("Error", "SUCCESS") && !is_warned_of("WM", "Close"));
}

#[test]
#[ignore = "needs MinGW"]
fn the_warning_knows_the_macros_of_windows_and_a_namespace_avoids_them() {
    let work = Work::new();
    work.write("s.ini", one_table("field=n,i4\n[enum:ERROR]\nvalue=SUCCESS,7\nuse=t.n"));
    assert!(work.makesrc("--values s.ini s.ini").fails(0, "-Dc-values-namespace").contains("`ERROR`, `ERROR_SUCCESS`"));
    work.makesrc("-o s.h --values s.ini -Dgen-helpers=1 -Dc-values-namespace=moex s.ini").quiet();
    work.write("use.c", "#include <windows.h>\n#include \"s.h\"\ntypedef char kept[ERROR_SUCCESS == 0 ? 1 : -1];\n");
    for language in ["c", "c++"] {
        work.run(&format!("x86_64-w64-mingw32-gcc -x{language} {STRICT_C} -fsyntax-only use.c")).ok();
    }

    let macros = work.run("x86_64-w64-mingw32-gcc -E -dM use.c").ok();
    let mut names = Vec::from_iter(macros.lines().filter_map(|line| line.split([' ', '(']).nth(1)));
    names.sort_unstable();
    let samples = names.iter().step_by(20).filter_map(|name| name.split_once('_'));
    let is_word = |word: &str| word.starts_with(char::is_alphabetic);
    // The header's own macros are among them, and a constant that would be `SEEK_SET` is renamed.
    let possible =
        samples.filter(|(list, value)| is_word(list) && is_word(value) && !["SCHEMETOOL", "SEEK"].contains(list));
    let (known, missed): (Vec<_>, Vec<_>) = possible.partition(|(list, value)| is_warned_of(list, value));
    // Another release of MinGW may have a few more.
    assert!(missed.len() * 50 < known.len(), "{missed:?}");
}
