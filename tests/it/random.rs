//! Seeded property tests over random schemes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use schemetool::{Format, Generator, SchemeFile, Selection};

use crate::support::{RUNTIME, STRICT_C, Work, parse, read_project_file};

/// `MORE_CASES=N` runs N times as many.
pub fn seeded(cases: u32) -> Config {
    let cases = cases * std::env::var("MORE_CASES").map_or(1, |times| times.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

fn quoted_text() -> impl Strategy<Value = String> {
    r#"[a-zя ,;#"'\\<&*/\t]{0,6}"#.prop_map(|text| format!("\"{}\"", text.replace('"', "\"\"")))
}

/// A type, and perhaps a default.
pub fn field_type() -> impl Strategy<Value = String> {
    prop_oneof![
        "[iu][1248](,,[0-9]{1,2})?",
        "f(,,-?[0-9]{1,3}\\.[0-9](e-?[0-9]{2})?)?",
        "t(,,20[0-9]{2}-0[1-9]-1[0-9]( 10:00:00[.]5)?)?|a(,,[a-z])?",
        "[bz][2-9](,,0x[0-9a-f]{4})?|[cw][1-9][0-9]?",
        ("[cw][6-9]", "|third", quoted_text()).prop_map(|(kind, third, text)| format!("{kind},{third},{text}")),
        ("[ds]", 1..30u8, 0..30u8, "(,,-?[0-9])?")
            .prop_map(|(letter, whole, scale, default)| format!("{letter}{}.{scale}{default}", whole + scale)),
    ]
}

fn table() -> impl Strategy<Value = String> {
    let name = prop_oneof![
        "[a-zA-Z_][a-zA-Z0-9_]{0,5}",
        select(&["asc", "desc", "unique", "UNIQUE", "class"][..]).prop_map(String::from)
    ];
    let indices = vec(("(,UNIQUE)?", vec((any::<Index>(), "(,Asc|,DESC)?"), 1..4)), 0..3);
    let extras = ("(msgid=[0-9]{1,3}\n)?(request=1\nreplies=[0-9],[0-9]\n)?", quoted_text());
    (vec((name, field_type()), 1..12), indices, extras).prop_map(|(fields, indices, (extras, hint))| {
        let fields: indexmap::IndexMap<_, _> = fields.into_iter().collect();
        let mut text: String = fields.iter().map(|(name, kind)| format!("field={name},{kind}\n")).collect();
        for (unique, parts) in indices {
            let part = |(at, order): &(Index, String)| {
                format!(",\"{}\"{order}", fields.get_index(at.index(fields.len())).unwrap().0)
            };
            text += &format!("index=i{unique}{}\n", parts.iter().map(part).collect::<String>());
        }
        format!("{text}{extras}note={hint}\n")
    })
}

pub fn scheme(tables: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    vec(table(), tables).prop_map(|tables| {
        let listing: String = (0..tables.len()).map(|at| format!("table=t{at}\n")).collect();
        let sections: String =
            tables.iter().enumerate().map(|(at, lines)| format!("[table:S:t{at}]\n{lines}")).collect();
        format!("[dbscheme:S]\n{listing}{sections}")
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_written_ini_reads_back_as_the_same_model(ini in scheme(1..4)) {
        let schemes = parse(ini);
        prop_assert_eq!(parse(Generator::new(Format::Ini).generate(&schemes).unwrap()), schemes);
    }

    #[test]
    fn a_damaged_file_gives_diagnostics_or_a_model_that_reads_back(ini in scheme(1..3), edits in vec((any::<Index>(), any::<u8>()), 1..4)) {
        let mut bytes = ini.into_bytes();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        match SchemeFile::from_bytes("s.ini", &bytes).unwrap().select(&Selection::new()) {
            Ok(selected) => prop_assert_eq!(parse(Generator::new(Format::Ini).generate(&selected.schemes).unwrap()), selected.schemes),
            Err(error) => prop_assert!(error.to_string().contains("error: ")),
        }
    }
}

proptest! {
    #![proptest_config(seeded(5))]

    /// The header asserts every offset of the model, but leaves the placing to the compiler.
    #[test]
    fn the_c_compiler_confirms_every_offset(ini in scheme(80..81)) {
        let work = Work::new();
        work.write("s.ini", &ini).makesrc("-o s.h s.ini").ok();
        prop_assert_eq!(work.read("s.h").matches("\nSCHEMETOOL_FIELD(").count(), ini.matches("\nfield=").count());
        work.run(&format!("cc {STRICT_C} -xc -fsyntax-only s.h")).ok();
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(1) })]

    #[test]
    fn rustc_confirms_what_the_runtime_makes_of_each_member(tables in vec(vec(field_type(), 1..12), 30)) {
        let mut ini = "[dbscheme:S]\n".to_owned();
        ini.extend((0..tables.len()).map(|at| format!("table=t{at}\n")));
        let mut checks = String::new();
        for (at, fields) in tables.iter().enumerate() {
            ini += &format!("[table:S:t{at}]\n");
            checks += &format!("check!(T{at}, T{at}Field");
            for (at, field) in fields.iter().enumerate() {
                ini += &format!("field=f{at},{field}\n");
                checks += &format!(", f{at} F{at} {:?}", field.split(',').next().unwrap());
            }
            checks += ");\n";
        }
        let work = Work::new();
        work.write("s.ini", ini).write("src/checks.rs", format!("{{{checks}}}"));
        work.write("src/main.rs", read_project_file("tests/fixtures/consumers/members.rs"));
        work.make_crate("members", 2024, RUNTIME);
        work.makesrc("-O rust -o src/random.rs s.ini").ok();
        work.makesrc(&format!("-O rust -o src/named.rs {}", crate::values::NAMED)).ok();
        work.cargo("run").ok();
    }
}
