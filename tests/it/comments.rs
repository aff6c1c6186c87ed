//! Comments as documentation. `values.rs` compiles the hostile ones in each language.

use crate::support::{Work, one_table, parse};

#[test]
fn only_what_describes_its_line_is_kept() {
    for (above, doc) in [
        ("; Lots\n;  left to fill ", "Lots\nleft to fill"),
        ("# One\n;\n;\n;; Two\n;", "One\n\nTwo"),
        ("; Far\n", ""),
        ("; -------\n; Ruled\n; =======", "Ruled"),
        ("; --- Prices ---", ""),
        ("; The old one\n;field=old,i4", ""),
        (";Sfield=old,i4\n; The new one", "The new one"),
        (";[table:S:old]", ""),
        ("; 1=buy, x=y", "1=buy, x=y"),
        (";DDS;  | Spectra release: 1\n;SPECTRA 7.21\n;ORDLOG border", ""),
        ("; a\u{202e}b\u{2028}c\u{85}d\te", "a b c d e"),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let ini = one_table(&format!("field=a,i4 ; trailing\n{above}\nfield=b,i4")).replace('\n', line_end);
            assert_eq!(parse(ini)[0].table("t").unwrap().field("b").unwrap().doc(), doc, "{above:?}");
        }
    }
}

#[test]
fn a_table_takes_the_comment_of_its_section_or_else_of_its_listing() {
    let ini = "; Stream\n[dbscheme:S]\n; -----\n; Heading\ntable=a\n; Listed\ntable=b\n; Listed\ntable=c\n\
        [table:S:a]\nfield=x,i4\n[table:S:b]\nfield=x,i4\n; Own\n[table:S:c]\nfield=x,i4";
    let scheme = &parse(ini)[0];
    assert_eq!(
        (scheme.doc(), Vec::from_iter(scheme.tables().map(|table| table.doc()))),
        ("Stream", vec!["", "Listed", "Own"])
    );
}

#[test]
fn every_output_has_them_and_no_comparison_does() {
    let work = Work::new();
    let bare = "[dbscheme:S]\ntable=t\n[table:S:t]\nfield=rest,i8\n";
    let commented = bare
        .replace("[db", "; Of the scheme\n[db")
        .replace("[ta", "; Of the table\n[ta")
        .replace("fie", "; Of the field\nfie");
    work.write("bare.ini", bare).write("s.ini", &commented);
    for format in ["c", "cpp", "pas", "java", "cs", "rust", "json", "ini", "python"] {
        let code = work.makesrc(&format!("-O {format} s.ini")).quiet();
        assert!(["scheme", "table", "field"].iter().all(|what| code.contains(&format!("Of the {what}"))), "{code}");
    }
    assert_eq!(work.run("schemetool diff --strict bare.ini s.ini").quiet(), "");
    assert_eq!(parse(bare)[0].to_scheme_string(), parse(&commented)[0].to_scheme_string());

    work.write("feeds/S.ini", &commented).write("feeds/S.tsv", "TOPIC\trest\nt\t1\n");
    let fetched = work.makesrc("-O ini --feeds feeds --stream S").quiet();
    assert!(fetched.contains("; Of the table\n[table:scheme:t]\n; Of the field\n"), "{fetched}");
}

#[test]
fn another_encoding_is_left_out_unless_it_is_named() {
    let work = Work::new();
    work.write("s.ini", b"[dbscheme:S]\ntable=t\n[table:S:t]\n; Price\n; \xd6\xe5\xed\xe0\nfield=a,i4\n");
    assert!(!work.makesrc("s.ini").quiet().contains("Price"));
    assert!(work.makesrc("--encoding windows-1251 s.ini").quiet().contains("Цена"));
    assert!(work.makesrc("-O java --encoding windows-1251 s.ini").quiet().contains("\\u0426\\u0435"));
    assert!(work.makesrc("-O java -Djava-encoding=utf-8 --encoding windows-1251 s.ini").quiet().contains("Цена"));
}

#[test]
fn a_reply_is_the_answer_to_its_requests() {
    for format in ["c", "cpp", "pas", "java", "cs", "rust", "python"] {
        let code = Work::new().makesrc(&format!("-O {format} @schemes/commands.ini")).quiet();
        assert!(code.contains("The answer to PlaceOrder and CancelOrder."), "{code}");
    }
}
