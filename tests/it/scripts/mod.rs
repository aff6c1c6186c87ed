//! Scripted feeds as a C program sees them, and the helpers that write and play them.

mod clock;
mod directives;
mod order_books;
mod publishers;
mod seeds;

use crate::gateway::Gateway;
use crate::support::Work;

pub const BOOK: &str = "p2ordbook://LOG;snapshot=BOOK";
const ORDERS: &str = "pub p2mq://O;name=p;timeout=3000 lsn p2mqreply://;ref=p";

/// Each table has the replication fields, then `v` and its own.
fn stream_scheme(tables: &[(&str, &str)]) -> String {
    let list: String = tables.iter().map(|(name, _)| format!("table={name}\n")).collect();
    let section = |(name, own): &(&str, &str)| {
        format!("[table:S:{name}]\nfield=replID,i8\nfield=replRev,i8\nfield=replAct,i8\nfield=v,i8\n{own}")
    };
    format!("[dbscheme:S]\n{list}{}", tables.iter().map(section).collect::<String>())
}

/// Lines are parted by `/`, and cells by `,`. `@N` is a time in seconds.
pub fn table(text: &str) -> String {
    text.replace('/', "\n").replace(',', "\t").replace('@', "2024-03-01T10:00:0")
}

/// The snapshot is published at the log's revision 2, and again at 4. The connection breaks after 4.
pub fn write_book(work: &Work) {
    let info = "field=trades_rev,i8\nfield=trades_lifenum,i8\nfield=publication_state,i1\n";
    work.write("LOG.ini", stream_scheme(&[("sys_events", ""), ("orders_log", "")]));
    work.write("BOOK.ini", stream_scheme(&[("orders", ""), ("info", info)]));
    let log =
        "orders_log,1/sys_events,7/orders_log,2/sys_events,8/orders_log,3/[online]/orders_log,4/[drop]/orders_log,5";
    work.write("LOG.tsv", table(&format!("TOPIC,v/[lifenum 6]/{log}")));
    let first = "info,,1,,0,6,0/orders,1/[online]/orders,2/info,,1,,2,6,1";
    let second = "info,,1,,2,6,0/orders,,1,1/orders,4/info,,1,,4,6,1/orders,9/info,,1,,99,6,1";
    work.write(
        "BOOK.tsv",
        table(&format!("TOPIC,v,replID,replAct,trades_rev,trades_lifenum,publication_state/{first}/{second}")),
    );
}

struct Steps(Gateway);

impl Steps {
    fn new() -> Self {
        let gateway = Gateway::with_program("tests/fixtures/gateway/steps.c");
        let messages = "[table:O:Ask]\nfield=v,i4\nmsgid=1\n[table:O:Answer]\nfield=v,i4\nmsgid=2\n";
        gateway.0.write("O.ini", format!("[dbscheme:O]\ntable=Ask\ntable=Answer\n{messages}"));
        Self(gateway)
    }

    /// The stream's one table has its name.
    fn stream(&self, name: &str, rows: &str) -> &Self {
        self.0.0.write(&format!("{name}.ini"), stream_scheme(&[(name, "")]));
        self.0.0.write(&format!("{name}.tsv"), table(&format!("TOPIC,TIME,v/{rows}")));
        self
    }

    fn replies(&self, rows: &str) -> &Self {
        self.0.0.write("O.tsv", table(&format!("REQUEST,TOPIC,v,[delay]/{rows}")));
        self
    }

    #[track_caller]
    fn run(&self, variables: &str, steps: &str) -> String {
        let ran = self.0.run(variables, &format!("./program {steps}"));
        assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
        ran.ok().trim_end_matches([' ', '|']).into()
    }
}
