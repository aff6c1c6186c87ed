//! Pauses and timeouts, on a manual clock. Each wait must end exactly at its deadline, with no stop between.

use std::sync::Arc;
use std::time::Duration;

use schemetool_client::{Client, ErrorKind, HandlerResult, LinkEvent, NotExecuted, Publisher};

use super::orders::{Beat, SCHEME_STRING};
use super::stand_in::timed_exchange;
use super::{Log, MINUTE, ManualClock, ask, asked, describe, feed, feed_and_replies, heard, publisher, timed_client};

const SECOND: Duration = Duration::from_secs(1);

/// A handler that logs a word with the time.
fn stamp(time: &Arc<ManualClock>, word: &'static str) -> impl FnMut(&mut Log) -> HandlerResult + use<> {
    let time = Arc::clone(time);
    move |log| log.say(format_args!("{word}@{:?}", time.elapsed()))
}

/// Logs the outcome with the time.
fn post_stamped(time: &Arc<ManualClock>, exchange: &Publisher<Log>, v: i32) -> Result<(), NotExecuted> {
    let time = Arc::clone(time);
    exchange.post(&ask(v), move |log, outcome| log.say(format_args!("{v}:{}@{:?}", describe(outcome), time.elapsed())))
}

/// What the handlers hear in so much time.
fn heard_in(client: &mut Client<Log>, duration: Duration) -> String {
    let mut log = Log::default();
    assert!(!client.poll_until(&mut log, duration, |_| false).unwrap());
    log.take()
}

#[test]
fn a_day_takes_one_stop_for_each_timer() {
    let (mut client, time) = timed_client::<u32>(&feed("a,,1").open().unwrap());
    let _subscription = client.subscribe("S").open().unwrap();
    let _hourly = client.every(60 * MINUTE, |ticks| {
        *ticks += 1;
        Ok(())
    });
    let mut ticks = 0;
    client.poll_until(&mut ticks, 24 * 60 * MINUTE, |_| false).unwrap();
    assert_eq!((ticks, time.stops_in_millis()), (24, (1..=24).map(|hour| hour * 3_600_000).collect()));
}

#[test]
fn a_lost_connection_is_opened_again_after_the_pause() {
    let (mut client, time) = timed_client(&feed("a,,1/[online]/[drop]/a,,2").open().unwrap());
    let _subscription = client.subscribe("S").on_online(stamp(&time, "online")).open();
    assert_eq!(heard_in(&mut client, MINUTE), "online@0ns online@1s");
    assert_eq!(time.stops_in_millis(), [1000, 60_000]);
}

#[test]
fn a_new_life_with_no_online_is_reopened_after_ten_seconds() {
    let (_work, builder, time) = timed_exchange();
    let mut client = builder.open().unwrap();
    let subscription = client.subscribe("NEW_LIFE").on_online(stamp(&time, "online"));
    let _subscription = subscription.on_reset(stamp(&time, "reset")).open();
    assert_eq!(heard_in(&mut client, MINUTE), "online@0ns reset@0ns online@11s");
    assert_eq!(time.stops_in_millis(), [10_000, 11_000, 60_000]);
}

#[test]
fn an_unanswered_login_is_tried_again_after_ten_seconds() {
    let (_work, builder, time) = timed_exchange();
    let mut client = builder.login("me", "ignored").open().unwrap();
    let clock = Arc::clone(&time);
    client.on_link(move |log: &mut Log, event| match event {
        LinkEvent::Unavailable { .. } => log.say(format_args!("{event}@{:?}", clock.elapsed())),
        _ => Ok(()),
    });
    let unanswered = "p2sys:// is unavailable: the login had no answer";
    // The stand-in is busy at the first post, so the second is at 1 s.
    assert_eq!(heard_in(&mut client, 22 * SECOND), format!("{unanswered}@11s {unanswered}@22s"));
    assert_eq!(time.stops_in_millis(), [1000, 11_000, 12_000, 22_000]);
    assert!(!client.is_connected());
}

#[test]
fn a_stream_that_does_not_open_is_unavailable_and_tried_each_second() {
    let (_work, builder, time) = timed_exchange();
    let mut client = builder.open().unwrap();
    client.on_link(|log: &mut Log, event| match event {
        LinkEvent::Unavailable { address, cause } => log.say(format_args!("<{address}: {cause}>")),
        _ => Ok(()),
    });
    let subscription = client.subscribe("REFUSED").open().unwrap();
    assert_eq!(
        heard_in(&mut client, SECOND * 5 / 2),
        ["<p2repl://REFUSED: it went into the ERROR state>"; 3].join(" ")
    );
    assert_eq!(time.stops_in_millis(), [1000, 2000, 2500]);
    assert!(subscription.is_active() && client.is_connected());
}

#[test]
fn a_router_that_does_not_open_has_ten_seconds_if_there_is_another() {
    let (work, _, time) = timed_exchange::<Log>();
    let builder = Client::builder().library(work.path("exchange.so")).clock(time.clock());
    let mut client = builder.router("p2tcp://silent").router("p2tcp://router").open().unwrap();
    let handle = client.handle();
    assert!(client.poll_until(&mut Log::default(), MINUTE, |_| handle.is_connected()).unwrap());
    assert_eq!(time.stops_in_millis(), [10_000, 11_000]);
}

#[test]
fn streams_wait_one_second_for_a_publisher_that_does_not_open() {
    let (_work, builder, time) = timed_exchange();
    let mut client = builder.open().unwrap();
    let _exchange = client.publisher("SILENT").scheme(SCHEME_STRING).open().unwrap();
    let _subscription = client.subscribe("STEADY").on_online(stamp(&time, "online")).open();
    assert_eq!(heard_in(&mut client, MINUTE), "online@1s");
    assert_eq!(time.stops_in_millis(), [1000, 60_000]);
}

#[test]
fn a_queue_sends_as_the_rate_limit_allows_until_it_expires() {
    let gateway = feed_and_replies("", "Ask,Answer,5").open().unwrap();
    let (mut client, time) = timed_client(&gateway);
    let exchange = publisher(&client).rate_limit(2).queue(9, Duration::from_millis(1500)).open().unwrap();
    for v in 1..=5 {
        post_stamped(&time, &exchange, v).unwrap();
    }
    assert_eq!(heard_in(&mut client, MINUTE), "1:5@0ns 2:5@0ns 3:5@1s 4:5@1s 5:no(Expired)@1.5s");
    assert_eq!((asked(&gateway), time.stops_in_millis()), (vec![1, 2, 3, 4], vec![1000, 1500, 60_000]));
}

#[test]
fn a_penalty_holds_the_queue_and_each_reply_has_its_timeout_and_grace() {
    let (_work, builder, time) = timed_exchange();
    let mut client = builder.open().unwrap();
    let exchange = publisher(&client).timeout(2 * SECOND).queue(9, MINUTE).open().unwrap();
    post_stamped(&time, &exchange, 0).unwrap();
    post_stamped(&time, &exchange, 99).unwrap();
    assert_eq!(heard(&mut client), "99:flood(30ms)@0ns");
    assert_eq!(exchange.send(&ask(1)), Err(NotExecuted::Throttled(Duration::from_millis(30)).into()));
    post_stamped(&time, &exchange, 0).unwrap();
    assert_eq!(heard_in(&mut client, MINUTE), "0:maybe(Timeout)@3s 0:maybe(Timeout)@3.03s");
    assert_eq!(time.stops_in_millis(), [30, 2000, 2030, 3000, 3030, 60_000]);
}

#[test]
fn a_heartbeat_keeps_its_period() {
    let gateway = feed_and_replies("", "").open().unwrap();
    let (mut client, time) = timed_client(&gateway);
    let _exchange = publisher(&client).heartbeat(Beat { v: 4 }, 10 * SECOND).open().unwrap();
    heard_in(&mut client, 25 * SECOND);
    assert_eq!((gateway.sent().len(), time.stops_in_millis()), (3, vec![10_000, 20_000, 25_000]));
}

#[test]
fn a_snapshot_request_ends_at_its_timeout() {
    let (mut client, time) = timed_client(&feed("[wait Never]").open().unwrap());
    let request = client.subscribe("S").snapshot(7 * SECOND, |(), outcome| {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Timeout);
        Ok(())
    });
    let request = request.unwrap();
    assert!(client.poll_until(&mut (), MINUTE, |()| !request.is_active()).unwrap());
    assert_eq!(time.stops_in_millis(), [7000]);
}
