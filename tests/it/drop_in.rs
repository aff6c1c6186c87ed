//! Command lines from the manual of the exchange's tool and from its users' builds, as they are.

use crate::live::StandIn;
use crate::support::run;

fn scheme(name: &str, tables: &[&str]) -> String {
    let listing: String = tables.iter().map(|table| format!("table={table}\n")).collect();
    let sections: String = tables.iter().map(|table| format!("[table:{name}:{table}]\nfield=moment,t\n")).collect();
    format!("[dbscheme:{name}]\n{listing}{sections}")
}

#[test]
fn existing_command_lines_work_and_print_only_what_was_asked_for() {
    let sdk = StandIn::new();
    sdk.0.write("forts_scheme.ini", scheme("FUTINFO", &["session"]) + &scheme("OrdBook", &["info", "other", "orders"]));
    sdk.0.write("forts_messages.ini", scheme("message", &["DelOrder", "MoveOrder", "DelUserOrders", "AddOrder"]));
    sdk.0.write("pos.ini", scheme("CustReplScheme", &["position"]));
    for (line, file, expected) in [
        ("-o futinfo.pas --output-format pas forts_scheme.ini FUTINFO", "futinfo.pas", "unit futinfo;"),
        ("-t AddOrder,DelOrder,DelUserOrders forts_messages.ini message", "", "DelUserOrders_index = 2;"),
        (
            "--output-format ini --tables orders,info --output snapshot.ini forts_scheme.ini OrdBook",
            "snapshot.ini",
            "table=orders\ntable=info\n\n",
        ),
        (
            "-O java -o Pos.java -Djava-time-format=long -Djava-user-package=a.b -Djava-class-name=Pos pos.ini CustReplScheme",
            "Pos.java",
            "public long get_moment()",
        ),
        (
            "-O ini -o s.ini --conn p2tcp://127.0.0.1:4001;app_name=st --lsn p2repl://FORTS_POS_REPL --key 11111111",
            "s.ini",
            "[dbscheme:scheme]",
        ),
        (
            "--output s.h --output-format c --verbose --key 11111111 --conn p2tcp://127.0.0.1:4001;app_name=stool \
             --stream FORTS_POS_REPL --scheme_name FORTS_POS_REPL -Dget-scheme-string=1 -Dgen-namespaces=1",
            "s.h",
            "namespace FORTS_POS_REPL {",
        ),
        ("pos.ini -O cs CustReplScheme -o pos.cs -D gen-namespaces=1", "pos.cs", "namespace CustReplScheme"),
    ] {
        let ran = run(&mut sdk.command("", &format!("makesrc {line}")));
        assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
        let printed = if line.contains("--verbose") { ran.ok() } else { ran.quiet() };
        assert_eq!(printed.is_empty(), !file.is_empty(), "{line}");
        assert!(if file.is_empty() { printed } else { sdk.0.read(file) }.contains(expected), "{line}");
    }
    sdk.0.makesrc("--load p2mq_plugin pos.ini").fails(2, "--load p2mq_plugin: plug-ins are not supported");
}
