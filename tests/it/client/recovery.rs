//! What the exchange's documents say of recovery, point by point, against a library that is not our gateway.

use schemetool_client::{ErrorKind, HandlerResult, LinkEvent, Lookup, Replica, Start, SubscriptionBuilder};

use super::scripted::{Scripted, play, played};
use super::stream::{A, B};
use super::{Log, ask, describe, everything, orders, post, publisher};

/// Notes, at each event, what its replica says of the rows 1 and 2.
#[derive(Default)]
struct Watcher {
    rows: Replica<A>,
    log: Log,
}

impl Watcher {
    fn look(&mut self, event: &str) -> HandlerResult {
        let [first, second] = [1, 2].map(|id| match self.rows.lookup(id) {
            Lookup::Found(_) => '+',
            Lookup::Absent => '-',
            Lookup::Unknown => '?',
        });
        self.log.say(format_args!("{event}{first}{second}"))
    }

    fn of(scripts: &str, configure: impl FnOnce(SubscriptionBuilder<Self>) -> SubscriptionBuilder<Self>) -> String {
        let (_library, mut client) = Scripted::open(scripts);
        let _subscription = configure(client.subscribe("S"))
            .replicate(|watcher: &mut Self| &mut watcher.rows)
            .on_commit(|watcher| watcher.look("commit"))
            .on_online(|watcher| watcher.look("online"))
            .on_reset(|watcher| watcher.look("reset"))
            .on_clear_deleted(|watcher, _| watcher.look("clear"))
            .open()
            .unwrap();
        let mut watcher = Self::default();
        play(&mut client, &mut watcher);
        watcher.log.take()
    }
}

fn both_tables(builder: SubscriptionBuilder<Log>) -> SubscriptionBuilder<Log> {
    everything(builder).on(|log, row: &B| log.say(format_args!("b{}", row.v())))
}

#[test]
fn an_index_needs_no_name() {
    let (library, mut client) = Scripted::open("S=1O(b1)N");
    let store = schemetool_recording::Store::open(library.0.path("s.rec")).unwrap();
    let _subscription = both_tables(client.subscribe("S").store(store)).open().unwrap();
    assert_eq!(played(&mut client), "b10 commit online");
}

#[test]
fn a_snapshot_comes_table_by_table_and_proves_nothing_at_its_commits() {
    assert_eq!(Watcher::of("S=1O(a1)(b1)(b2)N", |builder| builder), "commit+? commit+? commit+? online+-");
}

#[test]
fn a_log_resumes_from_its_state_or_else_its_revisions() {
    let (library, mut client) = Scripted::open("S=1O(a1)NE|O(a2b1)NX|ON");
    let _subscription = both_tables(client.subscribe("S")).open().unwrap();
    assert_eq!(played(&mut client), "a10 commit online offline a20 b10 commit online offline online");
    let positions = ["", ";replstate=S1", ";lifenum=1;rev.a=2;rev.b=1"];
    assert_eq!(library.calls("open S"), positions.map(|position| format!("open S(mode=snapshot+online{position})")));
}

#[test]
fn after_a_reopening_clears_a_table_a_missing_row_proves_nothing_until_online() {
    for reopening in ["OA()(a1)N", "O(A)(a1)N"] {
        assert_eq!(
            Watcher::of(&format!("S=1O(a1a2)NE|{reopening}"), |builder| builder),
            "commit++ online++ clear?? commit?? commit+? online+-"
        );
    }
}

#[test]
fn a_reset_comes_before_the_rows_of_a_table_that_is_sent_again() {
    for reopening in ["OA(a1)N", "O(Aa1)N"] {
        let (library, mut client) = Scripted::open(&format!("S=1O(a1b1)NE|{reopening}"));
        let _subscription = everything(client.subscribe("S")).open().unwrap();
        assert_eq!(played(&mut client), "a10 commit online offline clear:a:None reset a10 commit online");
        assert_eq!(library.calls("open S").len(), 2);
    }
}

#[test]
fn a_reset_for_one_of_several_tables_brings_all_of_them_again() {
    let (library, mut client) = Scripted::open("S=1O(a1b1)NE|O(Aa1)N|1OA(a1b1)N");
    let _subscription = both_tables(client.subscribe("S")).open().unwrap();
    assert_eq!(played(&mut client), "a10 b10 commit online offline reset clear:a:None a10 b10 commit online");
    assert_eq!(library.calls("open S")[2], "open S(mode=snapshot+online)");
}

#[test]
fn a_clear_inside_a_transaction_reaches_the_replica_before_its_handler() {
    assert_eq!(Watcher::of("S=1O(a1)N(a2Aa1)", |builder| builder), "commit+? online+- clear?? commit+-");
}

#[test]
fn a_late_joiner_keeps_its_listener_where_revisions_have_restarted() {
    // Both listeners stand at revision 1, the second before the restart and the first after it.
    let (library, mut client) = Scripted::open("S=1O(a1)NA(a1)|1O(a1)N");
    let _first = client.subscribe("S").open().unwrap();
    played(&mut client);
    let _late = everything(client.subscribe("S")).open().unwrap();
    assert_eq!(played(&mut client), "a10 commit online");
    client.disconnect();
    client.connect();
    played(&mut client);
    assert_eq!(library.calls("new S").len(), 4);
}

#[test]
fn missed_rows_come_before_online_and_are_not_live() {
    let (_library, mut client) = Scripted::open("S=1O(a1)N(a2)E|O(a3)N(a4)2(a1)N(a5)");
    let subscription = client.subscribe("S").on(|log: &mut Log, row: &A| log.say(row.v()));
    let _subscription = subscription.on_live(|log, _: &A| log.say("live")).open().unwrap();
    assert_eq!(played(&mut client), "10 20 live 30 40 live 10 50 live");
}

#[test]
fn a_stream_of_current_values_is_opened_anew() {
    let (library, mut client) = Scripted::open("S=1O(a1)NE|1O(a1)NX|1O(a2)N");
    let _subscription = everything(client.subscribe("S").start(Start::Anew)).open().unwrap();
    assert_eq!(
        played(&mut client),
        "a10 commit online offline reset a10 commit online offline reset a20 commit online"
    );
    assert_eq!(library.calls("open S"), ["open S(mode=snapshot+online)"; 3]);
}

#[test]
fn a_stream_that_starts_online_never_has_a_complete_replica() {
    let scripts = "S=1ON(a1)E|1ON(a2)";
    assert_eq!(Watcher::of(scripts, |builder| builder.start(Start::Online)), "online?? commit+? online?? commit?+");
    let (library, mut client) = Scripted::open(scripts);
    let _subscription = client.subscribe("S").setting("mode", "online").open().unwrap();
    played(&mut client);
    assert_eq!(library.calls("new S"), ["new S()"]);
    assert_eq!(library.calls("open S"), ["open S(mode=online)"; 2]);
}

#[test]
fn a_stream_that_starts_after_a_revision_is_complete_only_where_it_has_every_row() {
    let after = |table, scripts| Watcher::of(scripts, |builder| builder.start(Start::after(1, [(table, 2)])));
    assert_eq!(after("a", "S=O(a2a3)N"), "commit?? online??");
    assert_eq!(after("b", "S=O(a1)N"), "commit+? online+-");
    assert_eq!(after("a", "S=2O(a1)N"), "reset?? commit+? online+-");
    assert_eq!(after("a", "S=OA(a1)N"), "clear?? commit+? online+-");

    let (library, mut client) = Scripted::open("S=O(a2a3)N2(a1)N");
    let subscription = everything(client.subscribe("S").start(Start::after(1, [("a", 2)])));
    let _subscription = subscription.on_life(|log, life| log.say(format_args!("life{life}"))).open().unwrap();
    assert_eq!(played(&mut client), "a30 commit online offline reset life2 a10 commit online");
    assert_eq!(library.calls("open S"), ["open S(mode=snapshot+online;lifenum=1;rev.a=2)"]);
}

#[test]
fn a_start_that_makes_no_sense_is_refused() {
    let (library, mut client) = Scripted::open::<()>("S=ON");
    let stream = || client.subscribe("S");
    let store = || schemetool_recording::Store::open(library.0.path("s.rec")).unwrap();
    for (opened, cause) in [
        (stream().start(Start::Online).store(store()).open(), "a store keeps a whole stream"),
        (stream().start(Start::after(1, [("a", 1)])).store(store()).open(), "a store keeps a whole stream"),
        (stream().start(Start::Online).snapshot(super::MINUTE, |(), _| Ok(())), "has no snapshot to take"),
        (client.order_book("S", "B").start(Start::Online).open(), "always starts with its snapshot"),
        (stream().start(Start::after(1, [("a", -1)])).open(), "after revision -1 of the table `a`"),
        (stream().start(Start::Anew).setting("mode", "online").open(), "contradicts its `start`"),
        (stream().setting("mode", "snapshot").open(), "call `snapshot`"),
        (stream().setting("mode", "live").open(), "not `live`"),
        (stream().setting("rev.a", "1").open(), "`rev.a` has no effect"),
    ] {
        let error = opened.unwrap_err();
        assert!(error.kind() == ErrorKind::Settings && error.to_string().contains(cause), "{error}");
    }
    let _typo = stream().start(Start::after(1, [("c", 1)])).open().unwrap();
    let error = client.poll_until(&mut (), super::MINUTE, |()| false).unwrap_err();
    assert_eq!(
        error.to_string(),
        "stream p2repl://S: the subscription starts after a revision of `c`, but the stream has no such table"
    );
}

#[test]
fn a_refused_stream_is_reported_once_with_a_pointer_to_the_log_and_is_tried_on() {
    let (library, mut client) = Scripted::open("S=E|E|E|E|E|E|E|E|E|1O(a1)N");
    let _subscription = everything(client.subscribe("S")).open().unwrap();
    let error = client.run_to_end(&mut Log::default()).unwrap_err();
    assert_eq!((error.kind(), library.calls("open S").len()), (ErrorKind::Refused, 4));
    assert_eq!(
        error.to_string(),
        "stream p2repl://S: it has not opened in 4 tries, and the client keeps trying; \
         the cause is only in the library's log, which `environment(\"log=std\")` turns on"
    );
    assert_eq!(played(&mut client), "a10 commit online");
}

#[test]
fn a_program_that_starts_before_its_stream_is_served_polls_on() {
    let (_library, mut client) = Scripted::open("S=E|E|E|E|E|E|E|E|E|1O(a1)N");
    let _subscription = everything(client.subscribe("S")).open().unwrap();
    assert_eq!(played(&mut client), "a10 commit online");
}

#[test]
fn a_long_outage_of_a_stream_that_has_opened_is_told_only_to_on_link() {
    let (_library, mut client) = Scripted::open("S=1ONE|E|E|E|E|E|E|1ON");
    client.on_link(|log: &mut Log, event| match event {
        LinkEvent::Unavailable { cause, .. } => log.say(if cause.contains("log=std") { "log" } else { "down" }),
        _ => Ok(()),
    });
    let _subscription = everything(client.subscribe("S")).open().unwrap();
    assert_eq!(played(&mut client), "online offline down down down log log log log online");
}

#[test]
fn a_publisher_that_stays_failed_is_made_anew() {
    let (library, mut client) = Scripted::open("publisher=E|E|E|E|E|O");
    let exchange = publisher(&client).open().unwrap();
    played(&mut client);
    let calls: Vec<_> =
        library.calls("").iter().filter_map(|call| Some(call.split_once(" publisher")?.0.to_owned())).collect();
    assert_eq!(calls.join(" "), "new open open open open destroy new open open");
    assert_eq!(describe(client.call(&mut Log::default(), &exchange, &ask(2))), "7");
}

#[test]
fn after_a_break_commands_wait_for_the_connection_and_then_the_streams() {
    let (library, mut client) = Scripted::open("publisher=O;S=1ONX|O(a1)N;ORDERS=1O|1O(b1)N");
    let exchange = publisher(&client).queue(9, super::MINUTE).wait_for_streams(["S", "ORDERS"]);
    let exchange = exchange.on_ready(|log: &mut Log, _| log.say("ready")).open().unwrap();
    let _orders = client.subscribe("ORDERS").on_online(|log| log.say("orders")).open().unwrap();
    let _stream = client.subscribe("S").on_offline(move |_| Ok(post(&exchange, 2)?)).open().unwrap();
    assert_eq!(played(&mut client), "orders ready 2:7");
    let mut calls = library.calls("");
    calls.retain(|call| ["open connection", "online", "post"].iter().any(|start| call.starts_with(start)));
    assert_eq!(calls[2..], ["open connection()", "online ORDERS()", "online S()", "post publisher()"]);
}

#[test]
fn a_reply_has_a_minute_and_replies_99_and_100_are_read_where_the_scheme_lacks_them() {
    let (library, mut client) = Scripted::open("publisher=O");
    let exchange = client.publisher("O").scheme(orders::SCHEME_STRING).open().unwrap();
    let outcomes = [100, 99].map(|v| describe(client.call(&mut Log::default(), &exchange, &ask(v))));
    assert_eq!(outcomes, ["maybe(SystemError { code: 7, message: \"\" })", "flood(30ms)"]);
    assert_eq!(library.calls("new publisher"), ["new publisher(timeout=60000)"]);
}

#[test]
fn a_client_scheme_reaches_each_listener_that_is_made() {
    let (library, mut client) = Scripted::open("S=1ONX|ON");
    let _subscription = client.subscribe("S").scheme("|FILE|s.ini|S").open().unwrap();
    played(&mut client);
    assert_eq!(library.calls("new S"), ["new S(;scheme=|FILE|s.ini|S)"; 2]);
}

#[test]
fn more_subscriptions_than_a_login_may_hold_share_one_listener() {
    let (library, mut client) = Scripted::open("S=1O(a1)N");
    let _subscriptions: Vec<_> = (0..21).map(|_| super::rows_as("a", client.subscribe("S")).open().unwrap()).collect();
    assert_eq!((played(&mut client), library.calls("new S").len()), (["a10"; 21].join(" "), 1));
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_s_file_may_have_its_version_in_its_name() {
    let (library, _) = Scripted::open::<()>("");
    let versioned = library.0.path("libcgate.so.6.102.0.6118");
    std::fs::copy(library.0.path("scripted.so"), &versioned).unwrap();
    let router = format!("p2tcp://router;calls={};S=1O(a1)N", library.0.path("calls").display());
    let mut client = schemetool_client::Client::builder().library(versioned).router(router).open().unwrap();
    let _subscription = everything(client.subscribe("S")).open().unwrap();
    assert_eq!(super::heard(&mut client), "a10 commit online");
}
