//! A subscription that survives a restart.

use std::time::Duration;

use cgate::Gateway;
use proptest::prelude::*;
use proptest::sample::Index;
use schemetool_client::{Client, ErrorKind, Lookup, Replica, Subscription};
use schemetool_recording::Store;
use schemetool_recording::file::Encoder;
use schemetool_runtime::stream::{Event, KEEP_ROWS, Row};

use super::stream::{A, B};
use super::{MINUTE, client_of, feed, run};
use crate::random::seeded;
use crate::scenario::{self, SCHEME, Scenario};
use crate::support::{Work, parse};

#[derive(Default)]
struct Robot {
    a: Replica<A>,
    b: Replica<B>,
    heard: Vec<i64>,
    /// At each commit, the values and the file, which is all that `kill -9` would leave.
    commits: Vec<(Vec<i64>, Vec<u8>)>,
}

impl Robot {
    fn values(&self) -> Vec<i64> {
        let mut values: Vec<_> = self.a.iter().map(A::v).chain(self.b.iter().map(B::v)).collect();
        values.sort_unstable();
        values
    }
}

/// Restarts with the store `s.rec`, and does not connect.
fn restart(work: &Work, gateway: &Gateway) -> (Client<Robot>, Robot, Subscription, bool) {
    let path = work.path("s.rec");
    let store = Store::open(&path).unwrap();
    let was_damaged = store.damaged_file().is_some();
    let mut client = client_of(gateway);
    client.disconnect();
    let subscription =
        client.subscribe("S").store(store).replicate(|robot: &mut Robot| &mut robot.a).replicate(|robot| &mut robot.b);
    let subscription = subscription
        .on(|robot, row: &A| {
            robot.heard.push(row.v());
            Ok(())
        })
        .on_commit(move |robot| {
            robot.commits.push((robot.values(), std::fs::read(&path)?));
            Ok(())
        });
    let subscription = subscription.open().unwrap();
    let mut robot = Robot::default();
    client.poll(&mut robot, Duration::ZERO).unwrap();
    (client, robot, subscription, was_damaged)
}

fn catch_up(client: &mut Client<Robot>, robot: &mut Robot, gateway: &Gateway) {
    client.connect();
    assert!(client.poll_until(robot, MINUTE, |robot| !robot.a.is_stale() && gateway.is_played_out()).unwrap());
}

fn played(work: &Work, feeds: cgate::Builder) -> Robot {
    let gateway = feeds.open().unwrap();
    let (mut client, mut robot, _subscription, _) = restart(work, &gateway);
    catch_up(&mut client, &mut robot, &gateway);
    robot
}

#[test]
fn replicas_come_back_stale_and_resume_with_no_snapshot() {
    let work = Work::new();
    assert_eq!(played(&work, feed("a,,1,1/a,,2,2")).heard, [1, 2]);
    let gateway = feed("a,,1,1/a,,2,2/[online]/a,,3,1").open().unwrap();
    let (mut client, mut robot, _subscription, _) = restart(&work, &gateway);
    assert_eq!((robot.values(), robot.a.is_stale(), robot.a.lookup(7)), (vec![1, 2], true, Lookup::Absent));
    assert!(Store::open(work.path("s.rec")).is_err_and(|error| error.to_string().contains("is recording to")));
    catch_up(&mut client, &mut robot, &gateway);
    assert_eq!((robot.values(), robot.heard), (vec![2, 3], vec![3]));
    assert_eq!(work.run("schemetool dump s.rec").quiet().lines().count(), 3);
}

#[test]
fn stored_rows_do_not_come_again_where_revisions_have_restarted() {
    let rows = "b,,1,1/a,,2,2/[online]/a,,3,3/[cleardeleted a max]/a,,4,4";
    let work = Work::new();
    let first = played(&work, feed(rows));
    assert_eq!(first.heard, [2, 3, 4]);
    let (_, killed) = first.commits.last().unwrap();
    let second = played(work.write("s.rec", killed), feed(rows));
    assert_eq!((second.values(), second.heard), (vec![1, 4], vec![]));
    let third = played(work.write("s.rec", killed), feed(&format!("{rows}/a,,5,5")));
    assert_eq!((third.values(), third.heard), (vec![1, 4, 5], vec![5]));
    assert_eq!(work.run("schemetool dump s.rec").quiet().lines().count(), 5);
}

#[test]
fn a_store_of_an_older_layout_serves_nothing_and_starts_anew() {
    let work = Work::new();
    let old = feed("a,,1,1/a,,2,2").file("S.ini", SCHEME.replacen("=v,i8", "=v,i4", 1)).open().unwrap();
    let mut client = client_of::<()>(&old);
    let _subscription = client.subscribe("S").store(Store::open(work.path("s.rec")).unwrap()).open();
    client.poll_until(&mut (), MINUTE, |()| old.is_played_out()).unwrap();
    drop(client);
    let (client, robot, ..) = restart(&work, &old);
    assert_eq!(robot.a.lookup(1), Lookup::Unknown);
    drop(client);
    assert_eq!(played(&work, feed("a,,1,1/a,,2,2")).values(), [1, 2]);
    assert!(played(&work, feed("a,,1,1/a,,2,2")).heard.is_empty());
}

#[test]
fn another_stream_s_file_is_refused_and_kept() {
    let work = Work::new();
    played(&work, feed("a,,1,1"));
    let before = work.bytes("s.rec");
    let mut client = client_of(&feed("").open().unwrap());
    let store = Store::open(work.path("s.rec")).unwrap();
    let _other = client.subscribe("T").store(store).replicate(|robot: &mut Robot| &mut robot.a).open();
    let mut robot = Robot::default();
    let errors = run(&mut client, &mut robot);
    assert!(errors[0].kind() == ErrorKind::Store && errors[0].to_string().contains("a recording of S, not of T"));
    assert!(std::error::Error::source(&errors[0]).unwrap().is::<schemetool_recording::Error>());
    assert!(robot.a.is_empty() && work.bytes("s.rec") == before);
    assert!(Store::open(work.write("notes.txt", "my own notes").path("notes.txt")).is_err());
}

#[test]
fn only_rows_after_the_damage_are_served_and_none_if_it_may_hide_a_scheme() {
    let work = Work::new();
    let rows = "a,,1,1/a,,2,2/[online]/a,2024-03-01T10:00,3,1/a,2024-03-01T10:01,4,3";
    let commits = played(&work, feed(rows)).commits;
    let whole = work.bytes("s.rec");
    let end = commits[commits.len() - 2].1.len();
    let payload = 3 * 9 + 16 + size_of::<A>() + 4;
    for (at, served, kept_as) in [(end - 20, vec![4], "s.rec.damaged"), (end - payload - 16, vec![], "s.rec.damaged2")]
    {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        let salvaged = work.write("s.rec", &bytes).run("schemetool dump s.rec --latest --salvage");
        assert!(salvaged.stderr.contains("incomplete") && salvaged.ok().lines().count() == served.len());
        let gateway = feed(rows).open().unwrap();
        let (mut client, mut robot, _subscription, was_damaged) = restart(&work, &gateway);
        assert!(was_damaged && work.bytes(kept_as) == bytes);
        assert_eq!((robot.values(), robot.a.lookup(1), robot.a.lookup(7)), (served, Lookup::Unknown, Lookup::Unknown));
        catch_up(&mut client, &mut robot, &gateway);
        assert_eq!((robot.values(), robot.a.lookup(7)), (vec![2, 3, 4], Lookup::Absent));
    }
}

#[test]
fn a_new_client_scheme_takes_a_fresh_snapshot() {
    let work = Work::new();
    work.write("old.ini", SCHEME.replace("table=b\n", "")).write("new.ini", SCHEME);
    let heard = |ini: &str| {
        let mut client = super::client(feed("a,,1/b,,2"));
        let subscription = client.subscribe("S").scheme(&format!("|FILE|{}|S", work.path(ini).display()));
        let _subscription = subscription
            .store(Store::open(work.path("s.rec")).unwrap())
            .on_other(|log: &mut super::Log, row| log.say(row.table()))
            .on_reset(|log| log.say("reset"))
            .open();
        super::heard(&mut client)
    };
    assert_eq!(["old.ini", "new.ini", "new.ini"].map(heard), ["a", "reset a b", ""]);
}

#[test]
fn on_restored_gets_the_current_rows_by_revision_and_then_on_gets_the_new_ones() {
    let work = Work::new();
    let rows = "a,,1,7/[online]/[lifenum 2]/a,,2,1/a,,3,2/a,,4,3/b,,5,1/a,,6,1/a,,0,2,1/[online]";
    played(&work, feed(rows));
    let mut client = super::client(feed(&format!("{rows}/a,,7,4")));
    let stream =
        || client.subscribe("S").on_restored(|log: &mut super::Log, row: &A| log.say(format_args!("old{}", row.v())));
    assert_eq!(stream().open().unwrap_err().to_string(), "stream p2repl://S: it has `on_restored`, but no `store`");
    let _subscription = super::rows_as("new", stream()).store(Store::open(work.path("s.rec")).unwrap()).open();
    assert_eq!(super::heard(&mut client), "old4 old6 new7");
}

#[test]
fn a_new_life_that_keeps_its_rows_is_incomplete_until_online_also_after_a_restart() {
    let data = [1i64, 1, 0, 5].map(i64::to_le_bytes).concat();
    let row = Event::Row(Row { table: 0, rev: 1, data: &data, nulls: &[] });
    let mut encoder = Encoder::with_file_header();
    encoder.push_scheme(0, &parse(SCHEME)[0]);
    for event in [Event::Life(1, 0), Event::Begin, row, Event::Commit, Event::Online, Event::Life(2, KEEP_ROWS)] {
        encoder.push(0, &event);
    }
    let file = encoder.into_bytes();
    let work = Work::new();
    let (_client, robot, ..) = restart(work.write("s.rec", &file), &feed("").open().unwrap());
    assert_eq!((robot.values(), robot.a.lookup(7)), (vec![5], Lookup::Unknown));

    let mut client = super::client(feed("").file("S.rec", file));
    let subscription = client.subscribe("S").replicate(|robot: &mut Robot| &mut robot.a).on_life(|robot, life| {
        assert_eq!(robot.a.lookup(7), Lookup::Unknown);
        robot.heard.push(life.into());
        Ok(())
    });
    let _subscription = subscription.open().unwrap();
    let mut robot = Robot::default();
    assert!(run(&mut client, &mut robot).is_empty());
    assert_eq!((robot.values(), robot.heard), (vec![5], vec![1, 2]));
}

/// One run that ends at the row `last`, or else once it is online. It gives the rows that it has heard.
fn run_until(work: &Work, last: i64, has_changed_table: bool) -> Vec<i64> {
    let rows: String = (1..=100).map(|v| format!("a,,{v}/")).collect();
    let mut client = super::client(feed(&rows).file("S.ini", format!("{SCHEME}field=extra,i4\n")));
    let mut builder = client.subscribe("S").store(Store::open(work.path("s.rec")).unwrap());
    if has_changed_table {
        builder = builder.on(|_, _: &B| Ok(()));
    }
    let builder = builder.on(move |(heard, subscription): &mut (Vec<i64>, Option<Subscription>), row: &A| {
        heard.push(row.v());
        subscription.take_if(|_| row.v() == last);
        Ok(())
    });
    let mut state = (Vec::new(), Some(builder.open().unwrap()));
    let is_over = |state: &(_, Option<Subscription>)| state.1.as_ref().is_none_or(Subscription::is_online);
    assert_eq!(client.poll_until(&mut state, MINUTE, is_over).is_err(), has_changed_table);
    client.close(&mut state).unwrap();
    state.0
}

#[test]
fn a_store_ends_with_its_subscription() {
    let work = Work::new();
    assert!(run_until(&work, 0, true).is_empty());
    assert_eq!(run_until(&work, 3, false), [1, 2, 3]);
    // The commit of row 3 came after the end.
    assert_eq!(run_until(&work, 0, false), (3..=100).collect::<Vec<_>>());
}

#[test]
fn a_dropped_subscription_unlocks_its_store_at_once() {
    let work = Work::new();
    let mut client = super::client(feed("a,,1"));
    for is_polled in [false, true, false] {
        let subscription = client.subscribe("S").store(Store::open(work.path("s.rec")).unwrap()).open().unwrap();
        if is_polled {
            assert!(client.poll_until(&mut (), MINUTE, |()| subscription.is_online()).unwrap());
        }
    }
    assert_eq!(work.run("schemetool dump s.rec").quiet().lines().count(), 1);
}

#[derive(Clone, Debug)]
enum Harm {
    Flip(u8),
    CutOut(usize),
    CutOff,
    Zero(usize),
}

fn harm() -> impl Strategy<Value = (Index, Harm)> {
    let kinds = prop_oneof![
        (1..=255u8).prop_map(Harm::Flip),
        (1..200usize).prop_map(Harm::CutOut),
        Just(Harm::CutOff),
        (1..99usize).prop_map(Harm::Zero)
    ];
    (any::<Index>(), kinds)
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_kill_at_any_commit_loses_nothing(steps in scenario::steps(15)) {
        let scenario = Scenario::of(&steps);
        let feeds = || feed("").file("S.tsv", &*scenario.feed);
        let work = Work::new();
        for (values, file) in played(&work, feeds()).commits {
            let gateway = feeds().open().unwrap();
            let (mut client, mut robot, _subscription, was_damaged) = restart(work.write("s.rec", file), &gateway);
            prop_assert_eq!((robot.values(), was_damaged), (values, false));
            catch_up(&mut client, &mut robot, &gateway);
            prop_assert_eq!(robot.values(), scenario.latest_values());
        }
    }

    #[test]
    fn no_harm_to_the_file_serves_a_wrong_row(steps in scenario::steps(25), harms in proptest::collection::vec(harm(), 25)) {
        let scenario = Scenario::of(&steps);
        let feeds = || feed("").file("S.tsv", &*scenario.feed);
        let work = Work::new();
        played(&work, feeds());
        let whole = work.bytes("s.rec");
        let latest = scenario.latest_values();
        for (at, harm) in harms {
            let mut bytes = whole.clone();
            let at = at.index(bytes.len());
            match harm {
                Harm::Flip(mask) => bytes[at] ^= mask,
                Harm::CutOut(length) => drop(bytes.drain(at..whole.len().min(at + length))),
                Harm::CutOff => bytes.truncate(at),
                Harm::Zero(length) => bytes[at..whole.len().min(at + length)].fill(0),
            }
            if Store::open(work.write("probe.rec", &bytes).path("probe.rec")).is_err() {
                prop_assert!(at < 16 && work.bytes("probe.rec") == bytes);
                continue;
            }
            let gateway = feeds().open().unwrap();
            let (mut client, mut robot, _subscription, was_damaged) = restart(work.write("s.rec", bytes), &gateway);
            let served = robot.values();
            prop_assert!(robot.a.is_stale());
            if was_damaged {
                prop_assert!(served.iter().all(|value| latest.contains(value)) && !robot.a.is_complete(), "{:?} at {}", harm, at);
            } else {
                // A file that only ends early is as of an earlier commit, and resumes from there.
                prop_assert!(whole.starts_with(&work.bytes("s.rec")), "{:?} at {}", harm, at);
            }
            catch_up(&mut client, &mut robot, &gateway);
            prop_assert_eq!(robot.values(), latest.clone(), "{:?} at {}", harm, at);
        }
    }
}
