//! Against `fixtures/client/exchange.c`, so that the client and the gateway do not share one mistake.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use schemetool_client::{Builder, Client, ErrorKind, Failure, MaybeExecuted, NotExecuted, Replica};

use super::stream::A;
use super::{Log, MINUTE, ManualClock, ask, describe, everything, heard, post, publisher, rows_as, run};
use crate::support::{STRICT_C, Work, run as run_command};

/// A library of its own for each test, since it keeps its state in statics.
fn exchange<S: 'static>() -> (Work, Builder<S>) {
    let work = Work::new();
    work.compile("tests/fixtures/client/exchange.c", "exchange.so", &format!("{STRICT_C} -g -shared -fPIC"));
    let builder = Client::builder().library(work.path("exchange.so")).retry_pause(Duration::ZERO);
    (work, builder.router("p2tcp://router;app_name=robot;local_pass=p"))
}

/// The same with the usual pauses, on a manual clock.
pub fn timed_exchange<S: 'static>() -> (Work, Builder<S>, Arc<ManualClock>) {
    let (work, builder) = exchange();
    let time = ManualClock::new();
    (work, builder.retry_pause(Duration::from_secs(1)).clock(time.clock()), time)
}

#[test]
fn rows_come_once_through_a_silent_break() {
    let (_work, builder) = exchange();
    let mut client = builder.open().unwrap();
    let _subscription = everything(client.subscribe("S")).open();
    assert_eq!(heard(&mut client), "a10 a20 commit a30 a40 commit a50 a60 commit online");
}

#[test]
fn a_snapshot_is_whole_at_its_close_with_no_online() {
    let (_work, builder) = exchange::<(Replica<A>, bool)>();
    let mut client = builder.open().unwrap();
    let request = client.subscribe("S").replicate(|state| &mut state.0).snapshot(MINUTE, |state, outcome| {
        state.1 = true;
        Ok(outcome?)
    });
    let mut state = Default::default();
    assert!(run(&mut client, &mut state).is_empty() && !request.unwrap().is_active());
    assert!(state.1 && state.0.is_complete() && state.0.iter().map(A::v).eq([10, 20, 30, 40, 50, 60]));
}

#[test]
fn a_command_has_its_outcome_whatever_the_library_leaves_out() {
    let (_work, builder, _) = timed_exchange();
    let mut client = builder.retry_pause(Duration::ZERO).open().unwrap();
    let exchange = publisher(&client).timeout(Duration::from_secs(2)).open().unwrap();
    let mut log = Log::default();
    assert!(client.poll_until(&mut log, MINUTE, |_| exchange.is_ready()).unwrap());
    let mut call = |v| client.call(&mut log, &exchange, &ask(v));
    assert_eq!(
        [1, 100, 0].map(&mut call).map(describe),
        ["1", "maybe(SystemError { code: 2, message: \"why\" })", "maybe(Timeout)"]
    );
    assert!(matches!(call(-1), Err(Failure::MaybeExecuted(MaybeExecuted::Library(_)))));
    let Err(Failure::NotExecuted(NotExecuted::FloodControl { penalty, message, .. })) = call(99) else { panic!() };
    assert_eq!((penalty, message.as_str()), (Duration::from_millis(30), "why"));
    client.poll(&mut log, penalty).unwrap();
    post(&exchange, 0).unwrap();
    client.subscribe("S").open().unwrap().detach();
    assert_eq!(heard(&mut client), "0:maybe(LinkLost)");
    assert_eq!(describe(client.call(&mut log, &exchange, &ask(1))), "7");
}

#[test]
fn a_login_waits_out_a_busy_router_and_a_typo_loads_no_other_library() {
    let (work, builder) = exchange();
    let mut refused = builder.clone().login("me", "wrong").open().unwrap();
    assert_eq!(
        run(&mut refused, &mut Log::default()).iter().map(|error| error.kind()).collect::<Vec<_>>(),
        [ErrorKind::Login]
    );
    let too_long =
        builder.clone().login("me", "x".repeat(50)).open().unwrap().poll_until(&mut Log::default(), MINUTE, |_| false);
    assert!(too_long.unwrap_err().to_string().ends_with("has 50 bytes, but 72 are needed"));
    let mut client = builder.clone().login("me", "secret").open().unwrap();
    let _subscription = rows_as("a", client.subscribe("S")).open();
    assert_eq!(heard(&mut client), "a10 a20 a30 a40 a50 a60");
    assert_eq!(builder.library(work.path("typo.so")).open().unwrap_err().kind(), ErrorKind::Library);
}

/// A client in the middle of a transaction, after a panic and with a command on its way; and its handles.
fn busy(builder: &Builder<Log>) -> Vec<Box<dyn Any>> {
    let mut client = builder.clone().open().unwrap();
    let exchange = publisher(&client).open().unwrap();
    let held = (client.handle(), exchange.clone());
    let subscription = client.subscribe("S").on(move |_, _: &A| {
        let cycle = held.clone();
        held.1.post(&ask(0), move |_, _| Ok(cycle.1.send(&ask(0))?))?;
        std::panic::resume_unwind(Box::new(()))
    });
    let subscription = subscription.open().unwrap();
    let timer = client.every(MINUTE, |_| Ok(()));
    assert!(catch_unwind(AssertUnwindSafe(|| client.poll_until(&mut Log::default(), MINUTE, |_| false))).is_err());
    let handle = client.handle();
    vec![Box::new(client), Box::new(exchange), Box::new(subscription), Box::new(timer), Box::new(handle)]
}

/// Ends the handles in the order of this number, and uses a publisher that outlives each.
fn end(mut handles: Vec<Box<dyn Any>>, mut order: usize, mut end_one: impl FnMut(Box<dyn Any>)) {
    while !handles.is_empty() {
        let count = handles.len();
        end_one(handles.remove(order % count));
        order /= count;
        let has_client = handles.iter().any(|handle| handle.is::<Client<Log>>());
        let posted = handles.iter().find_map(|handle| handle.downcast_ref()).map(|exchange| post(exchange, 0));
        assert!(posted.is_none_or(|posted| posted.is_ok() || (!has_client && posted == Err(NotExecuted::Closed))));
    }
}

#[test]
fn handles_drop_in_any_order() {
    let (_work, builder) = exchange();
    (0..120).for_each(|order| end(busy(&builder), order, drop));
}

#[test]
fn any_handle_may_be_forgotten() {
    let (_work, builder) = exchange();
    for forgotten in 0..32 {
        let mut fates = (0..5).map(|at| forgotten >> at & 1 == 1);
        end(busy(&builder), forgotten * 7, |handle| {
            if fates.next() == Some(true) {
                std::mem::forget(handle)
            }
        });
    }
}

/// Valgrind sees a callback that reads freed data.
#[test]
fn any_handle_may_outlive_its_destroy_and_is_then_forgotten() {
    let (_work, builder) = exchange();
    let mut client = builder.open().unwrap();
    for stream in ["UNDYING", "STEADY"] {
        let _subscription = rows_as("a", client.subscribe(stream)).open();
        assert_eq!(heard(&mut client), "a10 a20 a30 a40 a50 a60");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn valgrind_finds_no_fault_and_no_leak() {
    let tests = std::env::current_exe().unwrap();
    for (leaks, filter) in [
        ("definite,indirect", "client::stand_in client::streams client::link --skip forgotten"),
        ("none", "any_handle_may"),
    ] {
        let valgrind = format!(
            "valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds={leaks} --show-leak-kinds={leaks}"
        );
        let ran = run_command(Work::new().command(&valgrind).arg(&tests).args(filter.split(' ')));
        assert!(!ran.ok().contains(" 0 passed"));
    }
}
