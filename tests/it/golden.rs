//! What each output looks like. After a change, review and accept with `INSTA_UPDATE=always`.

use base64::Engine;

use crate::support::{Work, parse, read_project_file};
use crate::values::NAMED;

#[test]
fn outputs() {
    for (name, arguments) in [
        ("every_type.h", "@schemes/every_type.ini"),
        (
            "commands_options.h",
            "@schemes/commands.ini -t Failure -Dgen-namespaces=1 -Dgen-table-prefix=1 -Dgen-typedef=1",
        ),
        ("every_type.pas", "-O pas @schemes/every_type.ini"),
        ("deal_helpers.h", "@schemes/trades.ini -t deal -Dgen-helpers=1"),
        ("deal.java", "-O java @schemes/trades.ini -t deal"),
        ("deal.cs", "-O cs @schemes/trades.ini -t deal -Dgen-namespaces=1"),
        ("commands.json", "-O json @schemes/commands.ini -t CancelOrder"),
        ("every_type.sql", "--template @templates/examples/sql.j2 @schemes/every_type.ini"),
        ("every_type.ini", "-O ini @schemes/every_type.ini"),
        ("named.h", &format!("-t Order {NAMED}")),
        ("named.py", &format!("-O python {NAMED}")),
        ("named.rs", &format!("-O rust -t Order,Done {NAMED}")),
        ("named.json", &format!("-O json -t log --fields log=dir {NAMED}")),
        ("defaults.rs", "-O rust @schemes/every_type.ini -t defaults"),
        ("commands.rs", "-O rust @schemes/commands.ini -t CancelOrder,OrderCancelled,KeepAlive"),
    ] {
        insta::assert_snapshot!(name, Work::new().makesrc(arguments).ok(), arguments);
    }
}

#[test]
fn scheme_string() {
    let ini = read_project_file("schemes/every_type.ini") + "LocalTimeField=code\nrequest=1\nnote=it's <b>\n";
    let text = parse(ini)[0].to_scheme_string();
    let compressed = base64::engine::general_purpose::URL_SAFE.decode(text.strip_prefix("|STRING|X").unwrap()).unwrap();
    let xml = String::from_utf8(miniz_oxide::inflate::decompress_to_vec_zlib(&compressed).unwrap()).unwrap();
    insta::assert_snapshot!(xml.replace("><", ">\n<"));
}
