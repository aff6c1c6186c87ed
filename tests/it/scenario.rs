//! Random scripts for a stream, and a simple model of what they mean.

use std::collections::BTreeMap;

use proptest::prelude::*;

pub const TABLES: [&str; 2] = ["a", "b"];

pub const SCHEME: &str = include_str!("../fixtures/client/stream.ini");

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// With `joins`, it is in the transaction of the row before it.
    Row {
        table: usize,
        id: i64,
        action: i64,
        joins: bool,
    },
    /// Of rows below the table's last revision less this.
    Clear(usize, i64),
    Restart(usize),
    Life,
    Online,
    Drop,
}

pub fn steps(most: usize) -> impl Strategy<Value = Vec<Step>> {
    let action = proptest::sample::select(&[0, 0, 0, 1, 7][..]);
    let step = prop_oneof![
        12 => (0..2usize, 1..5i64, action, any::<bool>()).prop_map(|(table, id, action, joins)| Step::Row { table, id, action, joins }),
        1 => (0..2usize, 0..3i64).prop_map(|(table, keep)| Step::Clear(table, keep)),
        2 => (0..2usize).prop_map(Step::Restart),
        1 => Just(Step::Life),
        1 => Just(Step::Online),
        2 => Just(Step::Drop),
    ];
    proptest::collection::vec(step, 0..most)
}

/// A script as a feed, with what it should lead to. Each row's `v` is its own.
#[derive(Default)]
pub struct Scenario {
    pub feed: String,
    /// Each row's `v`, in order.
    pub rows: Vec<i64>,
    /// For each row: its time in milliseconds, that of the next break if any, and the `v` of the current rows after it.
    pub moments: Vec<(i32, Option<i32>, Vec<i64>)>,
    /// Each row's `v`, and `reset` where a new life takes away anything that has come.
    pub heard: Vec<String>,
    /// The `v` of each table's current rows, after each step.
    pub states: Vec<[Vec<i64>; 2]>,
    /// For each table and `replID`, the last revision and `v`.
    pub latest: BTreeMap<(usize, i64), (i64, i64)>,
}

impl Scenario {
    /// Its last row, in a transaction of its own, tells that everything has come.
    pub fn of(steps: &[Step]) -> Self {
        let mut scenario = Self { feed: "TOPIC\tTIME\treplID\treplAct\tv\n".into(), ..Self::default() };
        let mut revisions = [0; 2];
        let mut life = 1;
        let mut millis = 0;
        let mut has_started = false;
        let mut is_online = false;
        let last = [Step::Online, Step::Row { table: 0, id: 9, action: 0, joins: false }];
        for &step in [Step::Life].iter().chain(steps).chain(&last) {
            let line = match step {
                Step::Row { table, id, action, joins } => {
                    let v = scenario.rows.len() as i64;
                    revisions[table] += 1;
                    millis += i32::from(!joins);
                    scenario.rows.push(v);
                    scenario.latest.insert((table, id), (revisions[table], v));
                    scenario.latest.retain(|&key, _| key != (table, id) || action == 0);
                    scenario.moments.push((millis, None, scenario.latest_values()));
                    scenario.heard.push(v.to_string());
                    format!("{}\t2024-03-01T10:00:00.{millis:03}\t{id}\t{action}\t{v}", TABLES[table])
                }
                Step::Clear(table, keep) => {
                    let below = revisions[table] - keep;
                    scenario.latest.retain(|&(own, _), &mut (rev, _)| own != table || rev >= below);
                    format!("[cleardeleted {} {below}]", TABLES[table])
                }
                Step::Restart(table) => {
                    revisions[table] = 0;
                    scenario.latest.retain(|&(own, _), _| own != table);
                    format!("[cleardeleted {} max]", TABLES[table])
                }
                Step::Life => {
                    revisions = [0; 2];
                    life += 1;
                    scenario.latest.clear();
                    scenario.heard.extend(std::mem::take(&mut has_started).then(|| "reset".into()));
                    format!("[lifenum {life}]")
                }
                // It would have no effect, and get a warning.
                Step::Online if is_online => continue,
                Step::Online => "[online]".into(),
                Step::Drop => {
                    scenario.moments.iter_mut().for_each(|(_, next_break, _)| _ = next_break.get_or_insert(millis));
                    "[drop]".into()
                }
            };
            has_started |= matches!(step, Step::Row { .. } | Step::Online);
            is_online = matches!(step, Step::Online) || (is_online && !matches!(step, Step::Life | Step::Drop));
            scenario.states.push([0, 1].map(|table| scenario.values_of(table)));
            scenario.feed += &(line + "\n");
        }
        scenario
    }

    fn values_of(&self, table: usize) -> Vec<i64> {
        self.latest.iter().filter(|&(&(own, _), _)| own == table).map(|(_, &(_, v))| v).collect()
    }

    /// The `v` of each current row, in order.
    pub fn latest_values(&self) -> Vec<i64> {
        let mut values: Vec<_> = self.latest.values().map(|&(_, v)| v).collect();
        values.sort_unstable();
        values
    }
}
