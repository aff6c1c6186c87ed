//! What the exchange's documents say of recovery, point by point, against a library that is not our gateway.

use schemetool_client::{HandlerResult, Lookup, Replica, SubscriptionBuilder};

use super::scripted::{Scripted, play, played};
use super::stream::{A, B};
use super::{Log, everything};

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
