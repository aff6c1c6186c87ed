//! Under the gateway's varied guesses, a program that knows only `on` and `on_reset` has each row once.

use std::collections::BTreeSet;

use schemetool_client::{HandlerResult, Lookup, Replica, Start};
use schemetool_recording::Store;

use super::stream::{A, B};
use super::{MINUTE, client, feed};
use crate::support::Work;

#[derive(Default)]
struct Robot {
    rows: BTreeSet<i64>,
    live: Vec<i64>,
    a: Replica<A>,
}

impl Robot {
    fn add(&mut self, v: i64) -> HandlerResult {
        if self.rows.insert(v) { Ok(()) } else { Err(format!("row {v} came again, with no reset").into()) }
    }
}

/// The rows 7, 8 and 11 are published in breaks.
const DAYS: [&str; 2] = [
    "a,@0,1/b,@0,2/[drop]/a,@0,3/[online]/a,@1,5/b,@2,4/[drop]/a,@3,7/b,@3,8/[online]/a,@4,9",
    "/[drop]/a,@5,11/[online]/b,@6,6/b,@6,10",
];

fn play(rows: &str, seed: u64, start: Start, store: Option<Store>) -> Robot {
    let mut client = client(feed(rows).virtual_time().vary(seed));
    let mut stream = client
        .subscribe("S")
        .start(start)
        .replicate(|robot: &mut Robot| &mut robot.a)
        .on(|robot, row: &A| robot.add(row.v()))
        .on(|robot, row: &B| robot.add(row.v()))
        .on_live(|robot, row: &A| {
            robot.live.push(row.v());
            Ok(())
        })
        .on_reset(|robot| {
            robot.rows.clear();
            Ok(())
        })
        .on_commit(|robot| {
            assert_ne!(robot.a.lookup(1), Lookup::Absent);
            Ok(())
        });
    if let Some(store) = store {
        stream = stream.store(store).on_restored(|robot, row: &A| robot.add(row.v()));
        stream = stream.on_restored(|robot, row: &B| robot.add(row.v()));
    }
    let _subscription = stream.open().unwrap();
    let mut robot = Robot::default();
    client.poll_until(&mut robot, MINUTE, |_| false).unwrap();
    robot
}

#[test]
fn each_row_comes_once_between_resets_however_the_stream_starts() {
    for seed in 0..100 {
        for start in [Start::Snapshot, Start::Anew] {
            let robot = play(&DAYS.concat(), seed, start, None);
            assert!(robot.rows.iter().copied().eq(1..=11), "{:?}", robot.rows);
            assert!(robot.a.iter().map(A::v).eq([1, 3, 5, 7, 9, 11]) && robot.a.is_complete());
            assert_eq!(robot.live, [5, 9]);
        }
    }
}

#[test]
fn so_it_does_across_a_restart_with_a_store() {
    for seed in 0..60 {
        let work = Work::new();
        let store = || Some(Store::open(work.path("s.rec")).unwrap());
        play(DAYS[0], seed, Start::Snapshot, store());
        let robot =
            play(&DAYS.concat().replace("[drop]/", "").replace("[online]/", ""), seed + 1, Start::Snapshot, store());
        assert!(robot.rows.iter().copied().eq(1..=11), "{:?}", robot.rows);
    }
}

#[test]
fn a_stream_that_skips_old_rows_has_every_later_one() {
    let rows = "a,@0,1/b,@0,2/a,@0,3/[online]/a,@1,4/[drop]/a,@2,5/[online]/a,@3,6";
    for seed in 0..100 {
        let online = play(rows, seed, Start::Online, None);
        assert_eq!((online.rows, online.live, online.a.is_complete()), ([4, 6].into(), vec![4, 6], false));
        let mut after = play(rows, seed, Start::after(1, [("a", 1)]), None);
        assert_eq!(after.a.is_complete(), after.rows.remove(&1));
        assert!(after.rows.iter().copied().eq(2..=6), "{:?}", after.rows);
    }
}
