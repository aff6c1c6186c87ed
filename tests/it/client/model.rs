use proptest::prelude::*;
use schemetool_client::{HandlerResult, Publisher, Replica};

use super::stream::{A, B};
use super::{MINUTE, ask, asked, client_of, describe, feed_and_replies, publisher};
use crate::random::seeded;
use crate::scenario::{self, Scenario, Step};

/// Posts a command for each row.
#[derive(Default)]
struct Robot {
    a: Replica<A>,
    b: Replica<B>,
    heard: Vec<String>,
    last_row: usize,
    /// The last row and the replicas, at each commit.
    commits: Vec<(usize, Vec<i64>)>,
    outcomes: Vec<(usize, String)>,
}

impl Robot {
    fn row(&mut self, exchange: &Publisher<Self>, v: i64) -> HandlerResult {
        self.heard.push(v.to_string());
        self.last_row = v as usize;
        Ok(exchange.post(&ask(v as i32), move |robot, outcome| {
            robot.outcomes.push((v as usize, describe(outcome)));
            Ok(())
        })?)
    }

    fn values(&self) -> Vec<i64> {
        let mut values: Vec<_> = self.a.iter().map(A::v).chain(self.b.iter().map(B::v)).collect();
        values.sort_unstable();
        values
    }
}

/// Whether a table's first event after a break is a restart. That looks like a table that is sent again, and brings a reset.
fn restarts_at_a_reopening(steps: &[Step]) -> bool {
    let mut is_after_break = [false; 2];
    for &step in steps {
        match step {
            Step::Drop => is_after_break = [true; 2],
            Step::Life => is_after_break = [false; 2],
            Step::Row { table, .. } => is_after_break[table] = false,
            Step::Restart(table) if is_after_break[table] => return true,
            _ => {}
        }
    }
    false
}

fn play(steps: &[Step], delays: &[i32]) -> Result<(), TestCaseError> {
    if restarts_at_a_reopening(steps) {
        return Ok(());
    }
    let scenario = Scenario::of(steps);
    let replies: String = delays.iter().enumerate().map(|(at, delay)| format!("Ask,Answer,{at},{delay}/")).collect();
    let gateway = feed_and_replies("", &replies).file("S.tsv", &*scenario.feed).open().unwrap();
    let mut client = client_of(&gateway);
    let exchange = publisher(&client).open().unwrap();
    let for_b = exchange.clone();
    let _subscription = client
        .subscribe("S")
        .replicate(|robot: &mut Robot| &mut robot.a)
        .replicate(|robot: &mut Robot| &mut robot.b)
        .on(move |robot, row: &A| robot.row(&exchange, row.v()))
        .on(move |robot, row: &B| robot.row(&for_b, row.v()))
        .on_reset(|robot| {
            robot.heard.push("reset".into());
            Ok(())
        })
        .on_commit(|robot| {
            robot.commits.push((robot.last_row, robot.values()));
            Ok(())
        })
        .open();
    let mut robot = Robot::default();
    let is_over = |robot: &Robot| robot.a.get(9).is_some() && robot.outcomes.len() >= scenario.rows.len();
    prop_assert!(client.poll_until(&mut robot, MINUTE, is_over).unwrap());
    client.close(&mut robot).unwrap();

    prop_assert_eq!(&robot.heard, &scenario.heard);
    prop_assert!(robot.commits.iter().all(|(last_row, values)| *values == scenario.moments[*last_row].2));
    prop_assert_eq!(robot.values(), scenario.latest_values());
    prop_assert!(asked(&gateway).into_iter().map(i64::from).eq(scenario.rows));
    let outcome = |(at, (time, next_break, _)): (usize, &(i32, Option<i32>, _))| {
        let is_cut_off = next_break.is_some_and(|next_break| next_break < time + delays[at]);
        (at, if is_cut_off { "maybe(Timeout)".into() } else { at.to_string() })
    };
    robot.outcomes.sort();
    prop_assert_eq!(robot.outcomes, scenario.moments.iter().enumerate().map(outcome).collect::<Vec<_>>());
    Ok(())
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_break_at_any_point_leaves_rows_replicas_and_outcomes_as_the_models(
        steps in scenario::steps(25),
        delays in proptest::collection::vec(0..3i32, 26),
    ) {
        for at in 0..=steps.len() {
            play(&[&steps[..at], &[Step::Drop], &steps[at..]].concat(), &delays)?;
        }
    }
}
