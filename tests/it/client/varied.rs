//! The model test under the gateway's varied guesses, in virtual time, with a store and with kills.

use std::collections::BTreeSet;
use std::time::Duration;

use cgate::Gateway;
use proptest::prelude::*;
use schemetool_client::{Client, HandlerResult, Replica};
use schemetool_recording::Store;

use super::stream::{A, B};
use super::{ask, asked, feed_and_replies, publisher};
use crate::random::seeded;
use crate::scenario::{self, Scenario, Step, TABLES};
use crate::support::Work;

/// One process of the program.
#[derive(Default)]
struct Robot {
    a: Replica<A>,
    b: Replica<B>,
    /// For each table, the rows that its handler has had since it was last told to forget them.
    known: [BTreeSet<i64>; 2],
    heard: Vec<i64>,
    /// Each replica's rows, whenever it said that it was complete.
    complete: Vec<(usize, Vec<i64>)>,
    /// Both replicas' rows, whenever they said that they were current.
    current: Vec<[Vec<i64>; 2]>,
    outcomes: usize,
}

impl Robot {
    fn row(&mut self, table: usize, v: i64) -> HandlerResult {
        self.heard.push(v);
        if self.known[table].insert(v) { Ok(()) } else { Err(format!("row {v} came again, with no reset").into()) }
    }

    fn values(&self) -> [Vec<i64>; 2] {
        [self.a.iter().map(A::v).collect(), self.b.iter().map(B::v).collect()]
    }

    fn look(&mut self) -> HandlerResult {
        let values = self.values();
        for (table, is_complete) in [self.a.is_complete(), self.b.is_complete()].into_iter().enumerate() {
            if is_complete {
                self.complete.push((table, values[table].clone()));
            }
        }
        if !self.a.is_stale() {
            self.current.push(values);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
struct Kill {
    after_polls: usize,
    /// Whether the gateway starts its day again too.
    restarts_gateway: bool,
}

fn start(gateway: &Gateway, store: Option<Store>, pause: Duration) -> Client<Robot> {
    let client = Client::builder().library(gateway).retry_pause(pause).open().unwrap();
    let exchange = publisher(&client).open().unwrap();
    let mut stream = client
        .subscribe("S")
        .replicate(|robot: &mut Robot| &mut robot.a)
        .replicate(|robot: &mut Robot| &mut robot.b)
        .on(|robot, row: &A| robot.row(0, row.v()))
        .on(|robot, row: &B| robot.row(1, row.v()))
        .on_live(move |_, row: &A| {
            Ok(exchange.post(&ask(row.v() as i32), |robot, _| {
                robot.outcomes += 1;
                Ok(())
            })?)
        })
        .on_reset(|robot| {
            robot.known = Default::default();
            Ok(())
        })
        .on_clear_deleted(|robot, clear| {
            if clear.below().is_none() {
                robot.known[usize::from(clear.table() == TABLES[1])].clear();
            }
            robot.look()
        })
        .on_commit(Robot::look)
        .on_online(Robot::look);
    if let Some(store) = store {
        stream = stream.store(store);
    }
    stream.open().unwrap().detach();
    client
}

/// With no list of kills, it has no store.
fn play(steps: &[Step], seed: u64, pause: Duration, kills: Option<&[Kill]>) -> Result<(), TestCaseError> {
    let scenario = Scenario::of(steps);
    let feeds = feed_and_replies("", "Ask,Answer,1,2").file("S.tsv", &*scenario.feed).virtual_time().vary(seed);
    let work = Work::new();
    let store = || kills.map(|_| Store::open(work.path("s.rec")).unwrap());
    let mut gateways = vec![feeds.clone().open().unwrap()];
    let mut robots = Vec::new();
    for kill in kills.unwrap_or_default() {
        let mut client = start(gateways.last().unwrap(), store(), pause);
        let mut robot = Robot::default();
        for _ in 0..kill.after_polls {
            client.poll(&mut robot, Duration::from_millis(1))?;
            robot.look().unwrap();
        }
        // A kill leaves the file as it is now, without what closing would add.
        let left = work.bytes("s.rec");
        drop(client);
        work.write("s.rec", left);
        robots.push(robot);
        if kill.restarts_gateway {
            gateways.push(feeds.clone().open().unwrap());
        }
    }
    let gateway = gateways.last().unwrap();
    let sent_before = gateway.sent().len();
    let mut last = Robot::default();
    let mut client = start(gateway, store(), pause);
    client.run_to_end(&mut last)?;

    prop_assert_eq!(Some(&last.values()), scenario.states.last());
    prop_assert!(!last.a.is_stale() && last.a.is_complete() && last.b.is_complete());
    prop_assert_eq!(last.outcomes, gateway.sent().len() - sent_before);
    robots.push(last);
    for robot in &robots {
        for (table, values) in &robot.complete {
            let was_ever_so = scenario.states.iter().any(|state| state[*table] == *values);
            prop_assert!(was_ever_so, "table {table} was complete with {values:?}");
        }
        for values in &robot.current {
            prop_assert!(scenario.states.contains(values), "the replicas were current with {values:?}");
        }
    }
    let heard: BTreeSet<_> = robots.iter().flat_map(|robot| &robot.heard).collect();
    prop_assert!(scenario.latest_values().iter().all(|v| heard.contains(v)), "a current row is not among {heard:?}");
    for gateway in &gateways {
        prop_assert!(asked(gateway).is_sorted_by(|earlier, later| earlier < later), "{:?} were sent", asked(gateway));
    }
    Ok(())
}

/// A table was emptied for a resend that a kill cut short. Its row then looked like a repeat, and was held for ever.
#[test]
fn a_row_that_only_looks_repeated_is_not_lost() {
    let row = Step::Row { table: 0, id: 1, action: 0, joins: false };
    let kills = [(11, false), (6, true), (4, false)]
        .map(|(after_polls, restarts_gateway)| Kill { after_polls, restarts_gateway });
    play(&[Step::Online, row, Step::Drop, row, Step::Life], 7445, Duration::ZERO, Some(&kills)).unwrap();
}

fn kills() -> impl Strategy<Value = Vec<Kill>> {
    let kill =
        (0..25usize, any::<bool>()).prop_map(|(after_polls, restarts_gateway)| Kill { after_polls, restarts_gateway });
    proptest::collection::vec(kill, 0..4)
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn under_any_guesses_replicas_say_only_what_is_true_and_no_row_is_sent_on_twice(
        steps in scenario::steps(30),
        seed in 0..10_000u64,
        pause in 0..3u64,
    ) {
        play(&steps, seed, Duration::from_millis(pause), None)?;
    }

    #[test]
    fn so_they_do_with_a_store_and_kills(
        steps in scenario::steps(30),
        seed in 0..10_000u64,
        pause in 0..3u64,
        kills in kills(),
    ) {
        play(&steps, seed, Duration::from_millis(pause), Some(&kills))?;
    }
}
