use crate::support::{STRICT_C, Work, long_string_scheme, one_table, parse};

const OPTION_SETS: [&str; 4] = [
    "",
    "-Dgen-typedef=1 -Dgen-helpers=1",
    "-Dgen-namespaces=1 -Dgen-typedef=1 -Dgen-helpers=1",
    "-Dgen-table-prefix=1",
];

fn compiles_cleanly(compilers: &[&str]) {
    let work = Work::new();
    work.write("long.ini", long_string_scheme());
    let sources =
        ["@schemes/every_type.ini", "@tests/fixtures/keywords.ini class", "--all @tests/fixtures/keywords.ini"];
    let mut cases = vec![("long.ini", OPTION_SETS[2])];
    for source in sources {
        cases.extend(OPTION_SETS.map(|options| (source, options)));
    }
    work.write("use.c", "#include <errno.h>\n#include <stdio.h>\n#include <string.h>\n#include <time.h>\n#include \"s.h\"\n#include \"s.h\"\n");
    for (source, options) in cases {
        work.makesrc(&format!("-o s.h {source} {options}")).ok();
        for compiler in compilers {
            work.run(&format!("{compiler} {STRICT_C} -fsyntax-only -I@gateway/include use.c")).ok();
            work.run(&format!("{compiler} {STRICT_C} -c -o s.o s.h")).ok();
        }
    }
}

#[test]
fn is_clean_as_c() {
    compiles_cleanly(&["cc -xc -std=c99", "cc -xc -std=c11", "cc -xc -std=gnu11"]);
}

#[test]
#[ignore = "needs g++"]
fn is_clean_as_cpp() {
    compiles_cleanly(&["g++ -xc++ -std=c++11 -Wold-style-cast", "g++ -xc++ -std=gnu++20"]);
}

#[test]
#[ignore = "needs clang"]
fn is_clean_under_clang() {
    compiles_cleanly(&[
        "clang -xc -std=c99",
        "clang -xc -std=c11",
        "clang++ -xc++ -std=c++11",
        "clang++ -xc++ -std=c++20 -Wold-style-cast -Wdocumentation",
    ]);
}

#[test]
fn works_from_two_files_with_cgate_h_before_or_after() {
    let work = Work::new();
    work.makesrc("-o s.h @schemes/commands.ini").quiet();
    work.write("a.c", "#include <cgate.h>\n#include \"s.h\"\nint kind(size_t index) { switch (index) { case Failure_index: return Failure_msgid; default: return 0; } }\n");
    work.write("b.c", "#include \"s.h\"\n#include <cgate.h>\nint kind(size_t);\nstatic char room[sizeof_Failure];\nint main(void) { return kind(4) != 90 || sizeof room != 136 || Commands_scheme_string[0] != '|'; }\n");
    work.run(&format!("cc {STRICT_C} -I@gateway/include -o both a.c b.c")).ok();
    work.run("./both").ok();
}

#[test]
fn schemes_of_one_name_have_different_guards() {
    let work = Work::new();
    work.write("a.ini", one_table("field=x,t"))
        .write("b.ini", one_table("field=x,c4").replace("=t", "=u").replace(":t", ":u"));
    work.makesrc("-o a.h a.ini -Dgen-scheme-string=0").quiet();
    work.makesrc("-o b.h b.ini -Dget-scheme-string=0").quiet();
    work.write("use.c", "#include \"a.h\"\n#include \"b.h\"\nint main(void) { return sizeof(struct t) != 12 || sizeof(struct u) != 8; }\n");
    work.run(&format!("cc {STRICT_C} -o use use.c")).ok();
    work.run("./use").ok();
}

#[test]
fn a_long_scheme_string_arrives_whole() {
    let work = Work::new();
    let ini = long_string_scheme();
    work.write("long.ini", &ini).makesrc("-o s.h long.ini").quiet();
    work.write(
        "use.c",
        "#include <stdio.h>\n#include \"s.h\"\nint main(void) { return fputs(S_scheme_string, stdout) < 0; }\n",
    );
    work.run(&format!("cc {STRICT_C} -std=c99 -o use use.c")).ok();
    assert_eq!(work.run("./use").ok(), parse(ini)[0].to_scheme_string());
}

#[test]
fn a_wide_type_of_the_wrong_size_does_not_compile() {
    let work = Work::new();
    work.makesrc("-o good.h @schemes/every_type.ini -Dc-wchar-type=uint16_t").ok();
    work.run("cc -xc -fsyntax-only good.h").ok();
    work.makesrc("-o bad.h @schemes/every_type.ini -Dc-wchar-type=int").ok();
    work.run("cc -xc -fsyntax-only bad.h").fails(1, "wrong layout of sample");
    work.run("cc -xc -std=c99 -fsyntax-only bad.h").fails(1, "schemetool_wrong_layout");
}

#[test]
fn verify_names_the_table_and_field_that_differ() {
    let work = Work::new();
    for (from, to, verdict) in [
        ("", "", "same"),
        (
            "d16.5,,-12.34567",
            "d16.4",
            "table position, field price: compiled as d16.4 at offset 9, but the live scheme has price as d16.5",
        ),
        ("field=rate,f,,0.5\n", "", "table position, field rate: live, but not compiled"),
        ("msgid=474", "field=more,a", "table Transfer, field more: not in the live scheme"),
        ("msgid=474", "msgid=423", "table Transfer: compiled with message id 423, but live with 474"),
        ("table=position\n", "", "table Transfer: compiled at index 0, where the live scheme has position"),
    ] {
        work.write("live.ini", crate::support::read_project_file("tests/fixtures/sdk/live.ini").replace(from, to));
        work.makesrc("-o live.h -Dgen-helpers=1 live.ini").quiet();
        work.run("cc -I. -I@gateway/include -o verify @tests/fixtures/sdk/verify.c @tests/fixtures/sdk/stand_in.c")
            .ok();
        assert!(work.run("./verify").ok().starts_with(verdict), "{verdict}");
    }
}

#[cfg(unix)]
#[test]
fn a_field_keeps_its_name_beside_a_macro_of_the_system() {
    let work = Work::new();
    work.write("s.ini", one_table("field=st_mtime,i4\nfield=si_pid,d4.2\nfield=EINVAL,i4,,1\nfield=errno,i4"));
    work.makesrc("-o s.h -Dgen-helpers=1 s.ini").quiet();
    let program = "#include <errno.h>\n#include <signal.h>\n#include <sys/stat.h>\n#include \"s.h\"\n\
        long kept(struct stat *file) { return file->st_mtime + EINVAL; }\n\
        #undef st_mtime\nint own(struct t *row) { return row->st_mtime + row->errno_; }\n";
    work.write("use.c", program).run(&format!("cc {STRICT_C} -fsyntax-only use.c")).ok();
}

#[test]
fn a_table_named_like_a_type_of_windows_is_a_warning() {
    let work = Work::new();
    work.write("s.ini", one_table("field=n,i4").replace("=t\n", "=CURRENCY\n").replace(":t]", ":CURRENCY]"));
    assert!(work.makesrc("s.ini").fails(0, "-Dgen-table-prefix=1").contains("`CURRENCY`"));
    work.makesrc("s.ini -Dgen-table-prefix=1").quiet();
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_may_go_to_a_misaligned_member() {
    let work = Work::new();
    work.write("s.ini", one_table("field=a,i4\nfield=n,i8\nfield=p,d4.2\nfield=at,t,,2024-03-01"));
    work.makesrc("-o s.h -Dgen-helpers=1 s.ini").quiet();
    let program = "#include \"s.h\"\nint main(void) { static _Alignas(8) struct t row; t_init(&row);\n\
        return t_get_p(&row, &row.n) || schemetool_time_to_unix_ms(&row.at, 0, &row.n); }\n";
    work.write("use.c", program).run("cc -fsanitize=undefined -o use use.c").ok();
    work.run("./use").quiet();
}
