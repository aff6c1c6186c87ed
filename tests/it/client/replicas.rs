use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::*;
use schemetool_client::{Lookup, Replica};

use super::stream::A;
use super::{client, feed, run};
use crate::random::seeded;

struct State {
    rows: Replica<A, (i64, i64)>,
    seen: Vec<String>,
}

impl State {
    /// The key is the tens and the units of `v`.
    fn new() -> Self {
        Self { rows: Replica::keyed(|row: &A| (row.v() / 10, row.v() % 10)), seen: Vec::new() }
    }

    fn look(&mut self, when: &str) -> schemetool_client::HandlerResult {
        let values: Vec<_> = self.rows.iter().map(A::v).collect();
        let stale = if self.rows.is_stale() { " stale" } else { "" };
        self.seen.push(format!("{when} {values:?} {:?}{stale}", self.rows.lookup(99)));
        Ok(())
    }
}

#[test]
fn a_replica_changes_at_commits_and_says_what_it_knows() {
    let mut client = client(feed(
        "a,@0,1/[drop]/a,@0,2/[online]/a,@1,3,1/a,@1,0,2,5/[drop]/a,@2,4/[cleardeleted a 4]/[lifenum 2]/a,@3,5/[online]",
    ));
    let subscription = client
        .subscribe("S")
        .on(|state: &mut State, _: &A| state.look("row"))
        .on_commit(|state| state.look("commit"))
        .on_online(|state| state.look("online"))
        .on_offline(|state| state.look("offline"))
        .on_reset(|state| state.look("reset"))
        .on_clear_deleted(|state, clear| if clear.removes(1) { state.look("clear") } else { Ok(()) })
        .replicate(|state: &mut State| &mut state.rows)
        .open();
    let mut state = State::new();
    assert!(run(&mut client, &mut state).is_empty());
    drop(subscription);
    state.look("end").unwrap();
    insta::assert_snapshot!(state.seen.join("\n"));
}

#[test]
fn a_replica_finds_and_lists_rows_by_the_users_key() {
    let mut client = client(feed("a,,22/a,,-11/a,,21/a,,35/a,,19/a,,29/a,,36,4/a,,0,6,1/a,,21/a,,22,1"));
    let _subscription = client.subscribe("S").replicate(|state: &mut State| &mut state.rows).open();
    let mut state = State::new();
    assert_eq!(state.rows.find(&(2, 1)), Lookup::Unknown);
    assert!(run(&mut client, &mut state).is_empty());
    let rows = &state.rows;
    let ids = |first: i64| rows.starting_with(&first).map(A::repl_id).collect::<Vec<_>>();
    assert_eq!([ids(-1), ids(0), ids(2), ids(3)], [vec![2], vec![], vec![3, 7, 1], vec![4]]);
    assert_eq!(rows.find(&(2, 1)), Lookup::Found(rows.get(7).unwrap()));
    assert_eq!([rows.find(&(3, 5)), rows.find(&(2, 9))], [Lookup::Absent; 2]);
    assert_eq!(rows.len(), 6);
}

#[test]
fn many_rows_may_share_a_key() {
    let ids = || (1..=30_000).chain((1..=30_000).rev());
    let rows: String = ids().map(|id| format!("a,@0,11,{id}/")).collect();
    let mut client = client(feed(&rows));
    let _subscription = client.subscribe("S").replicate(|state: &mut State| &mut state.rows).open();
    let mut state = State::new();
    assert!(client.poll_until(&mut state, Duration::MAX, |state| state.rows.is_complete()).unwrap());
    assert!(state.rows.starting_with(&1).map(A::repl_id).eq((1..=30_000).rev()));
}

#[test]
fn a_panic_in_a_key_function_costs_no_row() {
    let mut client = client(feed("a,@0,1/a,@0,0/a,@0,5/a,@0,2/[online]/a,@1,10,2"));
    let mut rows = Replica::keyed(|row: &A| if row.v() == 0 { resume_unwind(Box::new(())) } else { 10 / row.v() });
    let _subscription = client
        .subscribe("S")
        .replicate(|rows: &mut Replica<A, i64>| rows)
        .on_online(|rows| {
            assert!(rows.iter().map(A::v).eq([1, 0, 5, 2]));
            assert_eq!((rows.find(&7), rows.lookup(7)), (Lookup::Unknown, Lookup::Absent));
            Ok(())
        })
        .open();
    assert!(catch_unwind(AssertUnwindSafe(|| run(&mut client, &mut rows))).is_err());
    assert!(run(&mut client, &mut rows).is_empty());
    assert_eq!((rows.find(&1), rows.find(&7)), (Lookup::Found(rows.get(2).unwrap()), Lookup::Absent));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn ranges_from_either_end_are_those_of_a_sorted_list(
        changes in vec((1..12i64, 0..3i64, 0..3i64, weighted(0.2)), 1..40),
        ends in [(0..3usize, 0..4i64, 0..4i64), (0..3usize, 0..4i64, 0..4i64)],
        taken_from_front in 0..4usize,
    ) {
        let mut script = String::new();
        let mut model = Vec::new();
        for (id, tens, units, is_deleted) in changes {
            script += &format!("a,,{},{id},{}/", 10 * tens + units, u8::from(is_deleted));
            model.retain(|&(_, other)| other != id);
            model.extend((!is_deleted).then_some(((tens, units), id)));
        }
        model.sort_by_key(|&(key, _)| key);
        let mut client = client(feed(&script));
        let _subscription = client.subscribe("S").replicate(|state: &mut State| &mut state.rows).open();
        let mut state = State::new();
        prop_assert!(run(&mut client, &mut state).is_empty());

        let keys: (_, _) = ends.map(|(kind, tens, units)| [Included((tens, units)), Excluded((tens, units)), Unbounded][kind]).into();
        let expected: Vec<_> = model.iter().filter(|(key, _)| keys.contains(key)).map(|&(_, id)| id).collect();
        let mut found = state.rows.range(keys).map(A::repl_id);
        let front: Vec<_> = found.by_ref().take(taken_from_front).collect();
        let back: Vec<_> = found.rev().collect();
        prop_assert!(front.iter().chain(back.iter().rev()).eq(&expected));
        let ones = model.iter().filter(|((tens, _), _)| *tens == 1).map(|&(_, id)| id);
        prop_assert!(state.rows.starting_with(&1).rev().map(A::repl_id).eq(ones.rev()));
    }
}
