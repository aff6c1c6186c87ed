//! A whole day in virtual time. `.ci/release` sets `DAY_ROWS` to a million.

use std::fmt::Write;
use std::time::{Duration, SystemTime};

use schemetool_client::{Client, Handle, HandlerResult};
use schemetool_recording::Store;

use super::stream::A;
use super::{ask, describe, feed_and_replies, publisher};
use crate::support::Work;

const DAY_MILLIS: u64 = 9 * 3600 * 1000;
const OUTAGES: u64 = 3;

/// Bursts of 50 rows, a millisecond apart, from 10:00 to 19:00.
fn feed(rows: u64) -> String {
    let mut feed = String::from("TOPIC\tTIME\tv\n[online]\t2024-03-01T10:00:00\n");
    for row in 0..rows {
        if row > 0 && row.is_multiple_of(rows / (OUTAGES + 1)) {
            feed += "[drop 5m]\n";
        }
        let at = if row == rows - 1 { DAY_MILLIS } else { row / 50 * 50 * DAY_MILLIS / rows + row % 50 };
        let [hour, minute, second] = [10 + at / 3_600_000, at / 60_000 % 60, at / 1000 % 60];
        writeln!(feed, "a\t2024-03-01T{hour}:{minute:02}:{second:02}.{:03}\t{row}", at % 1000).unwrap();
    }
    feed
}

#[derive(Default)]
struct Robot {
    /// Every call, with its time.
    journal: String,
    rows: u64,
    live_rows: u64,
    ticks: u64,
    onlines: u64,
    posts: u64,
    outcomes: u64,
}

impl Robot {
    fn note(&mut self, handle: &Handle<Self>, what: impl std::fmt::Display) -> HandlerResult {
        Ok(writeln!(self.journal, "{:?} {what}", handle.now().duration_since(SystemTime::UNIX_EPOCH)?)?)
    }
}

/// Also gives the bytes of its store.
fn play(feed: &str) -> (Robot, Vec<u8>) {
    let work = Work::new();
    let gateway = feed_and_replies("", ",[rate=4]/Ask,Answer,1,30").file("S.tsv", feed).virtual_time().open().unwrap();
    let mut client = Client::<Robot>::builder().library(&gateway).open().unwrap();
    let exchange = publisher(&client).rate_limit(5).queue(3, Duration::from_millis(900)).open().unwrap();
    let [for_rows, for_online, for_timer] = [(); 3].map(|()| client.handle());
    let stream = client
        .subscribe("S")
        .store(Store::open(work.path("s.rec")).unwrap())
        .on(|robot, row: &A| {
            assert_eq!(row.v() as u64, robot.rows);
            robot.rows += 1;
            Ok(())
        })
        .on_live(move |robot, row: &A| {
            robot.live_rows += 1;
            let handle = for_rows.clone();
            let posted = exchange.post(&ask(row.v() as i32), move |robot, outcome| {
                robot.outcomes += 1;
                robot.note(&handle, describe(outcome))
            });
            robot.posts += u64::from(posted.is_ok());
            robot.note(&for_rows, format_args!("{} {posted:?}", row.v()))
        })
        .on_online(move |robot| {
            robot.onlines += 1;
            robot.note(&for_online, "online")
        });
    let _stream = stream.open().unwrap();
    let _timer = client.every(Duration::from_secs(1), move |robot| {
        robot.ticks += 1;
        robot.note(&for_timer, "tick")
    });
    let mut robot = Robot::default();
    client.run_to_end(&mut robot).unwrap();
    client.close(&mut robot).unwrap();
    (robot, work.bytes("s.rec"))
}

#[test]
fn a_day_with_timers_limits_and_outages_gives_the_same_bytes_twice() {
    let rows = std::env::var("DAY_ROWS").map_or(20_000, |rows| rows.parse().unwrap());
    let feed = feed(rows);
    let (robot, stored) = play(&feed);
    assert_eq!((robot.rows, robot.ticks, robot.onlines), (rows, DAY_MILLIS / 1000, OUTAGES + 1));
    assert_eq!(robot.posts, robot.outcomes);
    let missed = rows * OUTAGES * 300_000 / DAY_MILLIS;
    assert!((rows - robot.live_rows).abs_diff(missed) <= 50 * OUTAGES, "{} rows were live", robot.live_rows);
    for outcome in [" 1\n", "flood(1s)", "no(Expired)", "Err(QueueFull)"] {
        assert!(robot.journal.contains(outcome), "{outcome}");
    }
    let (again, stored_again) = play(&feed);
    assert!(robot.journal == again.journal, "the calls differ");
    assert!(stored == stored_again, "the stores differ");
}
