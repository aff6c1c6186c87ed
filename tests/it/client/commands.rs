use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use schemetool_client::{ErrorKind, Failure, NotExecuted};

use super::orders::{self, Beat};
use super::stream::A;
use super::{
    Log, MINUTE, ask, asked, client, client_of, describe, feed_and_replies, heard, post, publisher, rows_as, run,
    timed_client,
};
use crate::support::wait_until;

#[test]
fn each_request_has_one_outcome_of_the_right_kind() {
    let replies = ",[rate=5]/Ask,Answer,7/Ask,SystemError,,,3,сбой/Ask,Beat,1/Ask,[timeout],,1/Ask,Answer,8,59000";
    let gateway = feed_and_replies("", replies).open().unwrap();
    let (mut client, _) = timed_client(&gateway);
    let exchange = publisher(&client).open().unwrap();
    assert_eq!(post(&exchange, 0), Err(NotExecuted::LinkDown));
    assert_eq!(heard(&mut client), "");
    (1..=6).for_each(|v| post(&exchange, v).unwrap());
    let mut log = Log::default();
    // The client's time stands still, so the penalty holds. The script's timeout is in the gateway's time.
    wait_until(|| run(&mut client, &mut log).is_empty() && log.0.len() == 5);
    let throttled = post(&exchange, 9);
    client.close(&mut log).unwrap();
    assert_eq!(throttled, Err(NotExecuted::Throttled(Duration::from_secs(1))));
    assert_eq!(
        log.take(),
        "1:7 2:maybe(SystemError { code: 3, message: \"сбой\" }) 3:maybe(Unreadable(\"no expected message has id 3\")) \
         6:flood(1s) 4:maybe(Timeout) 5:maybe(Timeout)"
    );
    assert_eq!(
        (asked(&gateway), post(&exchange, 9), gateway.objects()),
        (vec![1, 2, 3, 4, 5, 6], Err(NotExecuted::Closed), 0)
    );
}

#[test]
fn the_first_row_finds_the_publisher_ready_and_a_break_sends_nothing_again() {
    let gateway =
        feed_and_replies("a,@0,1/[online]/[wait Ask]/[drop]/a,@1,2", "Ask,[timeout]/Ask,Answer,5").open().unwrap();
    let mut client = client_of(&gateway);
    let exchange = publisher(&client).on_ready(|log: &mut Log, _| log.say("ready")).open().unwrap();
    client.subscribe("S").on(move |_, row: &A| Ok(post(&exchange, row.v() as i32)?)).open().unwrap().detach();
    assert_eq!(heard(&mut client), "ready 1:maybe(Timeout) ready 2:5");
    assert_eq!(asked(&gateway), [1, 2]);
}

#[test]
fn a_queue_is_bounded_ordered_and_expires() {
    let gateway = feed_and_replies("", "Ask,Answer,5").open().unwrap();
    let mut client = client_of(&gateway);
    let patient = publisher(&client).queue(2, MINUTE).open().unwrap();
    let hasty = publisher(&client).queue(2, Duration::ZERO).open().unwrap();
    assert_eq!([1, 2, 3].map(|v| post(&patient, v)), [Ok(()), Ok(()), Err(NotExecuted::QueueFull)]);
    post(&hasty, 4).unwrap();
    assert_eq!(patient.send(&ask(5)), Err(NotExecuted::LinkDown.into()));
    assert_eq!(heard(&mut client), "4:no(Expired) 1:5 2:5");
    client.disconnect();
    assert_eq!(heard(&mut client), "");
    post(&patient, 6).unwrap();
    let mut log = Log::default();
    client.close(&mut log).unwrap();
    assert_eq!((log.take().as_str(), asked(&gateway)), ("6:no(Closed)", vec![1, 2]));
}

#[test]
fn a_heartbeat_goes_on_until_the_last_handle_is_gone() {
    let gateway = feed_and_replies("", "").open().unwrap();
    let (mut client, _) = timed_client::<()>(&gateway);
    let exchange = publisher(&client).heartbeat(Beat { v: 4 }, Duration::from_millis(1)).rate_limit(1).open().unwrap();
    assert!(client.poll_until(&mut (), MINUTE, |()| gateway.sent().len() >= 3).unwrap());
    assert!(gateway.sent().iter().all(|sent| sent.service() == "O" && sent.read() == Some(Beat { v: 4 })));
    drop(exchange);
    assert!(run(&mut client, &mut ()).is_empty());
    assert_eq!(gateway.objects(), 1);
}

#[test]
fn a_call_keeps_streams_flowing_and_its_outcome_through_a_handlers_error() {
    let mut client = client(feed_and_replies("[online]/a,@0,0/[wait Ask]/a,@0,1", "Ask,Answer,5,50"));
    let exchange = publisher(&client).open().unwrap();
    let _subscription = rows_as("a", client.subscribe("S")).on_commit(|_| Err("no".into())).open();
    let mut log = Log::default();
    assert_eq!((describe(client.call(&mut log, &exchange, &ask(1))), log.take()), ("5".into(), "a0 a1".into()));
    assert_eq!(run(&mut client, &mut log).len(), 2);
    let mut other = super::client::<Log>(feed_and_replies("", ""));
    assert_eq!(describe(other.call(&mut log, &exchange, &ask(2))), "no(Closed)");
}

#[test]
fn a_panic_in_a_call_keeps_the_errors_before_it() {
    let mut client = client(feed_and_replies("[online]/[wait Ask]/a,@0,1/a,@0,2", "Ask,[timeout]"));
    let exchange = publisher(&client).open().unwrap();
    let subscription = client.subscribe("S").on(|_: &mut Log, row: &A| match row.v() {
        1 => Err("first".into()),
        _ => std::panic::resume_unwind(Box::new(())),
    });
    let _subscription = subscription.open();
    let mut log = Log::default();
    assert!(catch_unwind(AssertUnwindSafe(|| client.call(&mut log, &exchange, &ask(1)))).is_err());
    assert_eq!(run(&mut client, &mut log).iter().map(ToString::to_string).collect::<Vec<_>>(), ["first"]);
}

#[test]
fn a_command_that_is_not_the_publishers_is_never_sent() {
    let drifted = include_str!("../../fixtures/client/orders.ini").replacen("field=v,i4", "field=v,u4", 1);
    let gateway = feed_and_replies("", "").open().unwrap();
    let mut client = client_of(&gateway);
    let exchange = publisher(&client).scheme(&crate::support::parse(drifted)[0].to_scheme_string()).open().unwrap();
    let outcome = client.call(&mut Log::default(), &exchange, &ask(1));
    assert!(matches!(outcome, Err(Failure::NotExecuted(NotExecuted::Invalid(cause))) if cause.contains("field `v`")));
    assert_eq!(gateway.sent(), []);
    assert_eq!(client.publisher("O").open().unwrap_err().kind(), ErrorKind::Settings);

    let mut client = super::client(feed_and_replies("", "Ask,Nothing"));
    let exchange = client.publisher("O").scheme(orders::SCHEME_STRING).open().unwrap();
    let errors = run(&mut client, &mut Log::default());
    assert!(errors.len() == 1 && errors[0].to_string().starts_with("publisher p2mq://O: O.tsv: line 2"), "{errors:?}");
    assert_eq!(post(&exchange, 1), Err(NotExecuted::Closed));
}
