use schemetool::{DefaultValue, FieldType, Hint, SchemeFile, Selection, Table};

use crate::support::{one_table, parse};

const CLEAN: &str = "\
[dbscheme:S]
table=a
table=b
lifenumber=7
[table:S:a]
field=id,i1
field=price,d16.5,,1.5
field=note,c9,,\"; x #\"
field=stamp,t
index=key,UNIQUE,id,price,asc
index=late,stamp,desc
msgid=5
request=1
replies=6,99
nullable=price,note
LocalTimeField=stamp
[table:S:b]
field=code,c4,,0
msgid=5
";

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_typed() {
    let each_line =
        |change: fn(&str) -> String| CLEAN.lines().map(|line| change(line) + "\n").collect::<String>().into_bytes();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect();
    let (head, tail) = CLEAN.split_at(CLEAN.find("[table:S:b]").unwrap());
    let shouted = CLEAN
        .replace("field=", "FIELD=")
        .replace("[table", "[Table")
        .replace("dbscheme", "DBScheme")
        .replace("msgid", "MsgId");
    let variants: [(&str, Vec<u8>); 14] = [
        ("BOM", format!("\u{feff}{CLEAN}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("Windows-1251", [b"; \xd6\xe5\xed\xe0\n", CLEAN.trim_end().as_bytes(), b" ; \xff\n"].concat()),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("no final newline", CLEAN.trim_end().into()),
        ("blank and indented", each_line(|line| format!("\n \t{line}\u{a0} "))),
        (
            "spaces",
            each_line(|line| {
                line.replace('=', " = ").replace(',', " , ").replace('[', "[ ").replace(']', " ]").replace(':', " : ")
            }),
        ),
        (
            "letter case",
            shouted
                .replace(",d16", ",D16")
                .replace("UNIQUE", "unique")
                .replace("replies", "REPLIES")
                .replace("LocalTimeField", "localtimefield")
                .into(),
        ),
        ("comments after", each_line(|line| format!("{line} ; it's \"x\n# field=y,i4"))),
        ("hash after", each_line(|line| format!("{line}# note"))),
        ("section order", format!("{tail}{head}").into()),
        (
            "other sections",
            format!("[p2syslog]\nfield=?\n{head}[table:S:unlisted]\nfield=x,i3\n{tail}[cgate:x]\njunk\n").into(),
        ),
    ];
    for (name, bytes) in variants {
        assert_eq!(parse(bytes), parse(CLEAN), "{name}");
    }
}

#[test]
fn the_model_has_what_the_file_says() {
    let scheme = parse(CLEAN).remove(0);
    let a = scheme.table("a").unwrap();
    let b = scheme.table_at(1).unwrap();
    assert_eq!(a.fields().map(|field| field.offset()).collect::<Vec<_>>(), [0, 1, 12, 22]);
    assert_eq!((a.size(), b.size(), b.unpadded_size(), b.index()), (32, 8, 5, 1));
    assert_eq!(a.field("price").unwrap().field_type(), FieldType::Decimal(16, 5));
    assert_eq!(a.field("price").unwrap().default(), Some(&DefaultValue::Decimal("1.5".into())));
    assert_eq!(a.field("note").unwrap().default(), Some(&DefaultValue::Text("; x #".into())));
    assert_eq!(b.field("code").unwrap().default(), Some(&DefaultValue::Text("0".into())));
    assert_eq!((a.msg_id(), b.msg_id(), a.is_request(), b.is_request()), (Some(5), Some(5), true, false));
    assert_eq!(a.replies().collect::<Vec<_>>(), [6, 99]);
    let [key, late] = a.indices() else { panic!("two indices") };
    assert!(key.is_unique() && key.fields().len() == 2 && !key.fields()[1].is_descending());
    assert!(!late.is_unique() && late.fields()[0].is_descending());
    assert_eq!((scheme.hints()[0].key(), scheme.hints()[0].value()), ("lifenumber", "7"));
}

#[test]
fn a_client_scheme_is_laid_out_anew_and_keeps_what_still_holds() {
    let selection = Selection::new().tables(["b", "a"]).fields("a", ["price", "id"]);
    let scheme =
        SchemeFile::from_bytes("s.ini", CLEAN.as_bytes()).unwrap().select(&selection).unwrap().schemes.remove(0);
    assert_eq!(scheme.tables().map(Table::name).collect::<Vec<_>>(), ["b", "a"]);
    let a = scheme.table("a").unwrap();
    assert_eq!((a.index(), a.size(), a.field("id").unwrap().offset()), (1, 12, 11));
    assert_eq!(a.indices().iter().map(|index| index.name()).collect::<Vec<_>>(), ["key"]);
    assert_eq!(a.hints().iter().map(Hint::value).collect::<Vec<_>>(), ["1", "6,99", "price"]);
}

#[test]
fn a_record_may_have_exactly_one_mebibyte() {
    assert_eq!(parse(one_table("field=a,b1048572\nfield=b,i4"))[0].table("t").unwrap().size(), 1 << 20);
}
