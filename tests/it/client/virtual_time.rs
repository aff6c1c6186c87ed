//! Backtests: one clock for rows, timers and limits, and a sure end.

use std::time::{Duration, SystemTime};

use schemetool_client::{Client, ErrorKind, Handle, HandlerResult, NotExecuted};
use schemetool_recording::{Scheme, Store, Writer};

use super::stream::A;
use super::{Log, MINUTE, ask, asked, client_of, feed, feed_and_replies, post, publisher, rows_as};
use crate::scenario::SCHEME;
use crate::scripts::table;
use crate::support::Work;

/// Adds a second stream, `T`.
fn with_second(feeds: cgate::Builder, rows: &str) -> cgate::Builder {
    feeds.file("T.ini", SCHEME).file("T.tsv", table(&format!("TOPIC,TIME,v/{rows}")))
}

#[test]
fn a_backtest_is_not_played_out_before_a_stream_opens_or_during_a_break() {
    let gateway = with_second(feed(""), "[online]/a,@0,1/[drop]/a,@1,2").open().unwrap();
    let mut client = client_of(&gateway);
    let mut log = Log::default();
    let names = client.subscribe("S").open().unwrap();
    assert!(client.poll_until(&mut log, MINUTE, |_| names.is_online()).unwrap());
    let _prices = rows_as("a", client.subscribe("T")).open();
    assert!(client.poll_until(&mut log, MINUTE, |_| gateway.is_played_out()).unwrap());
    assert_eq!(log.take(), "a1 a2");
}

const SECOND: Duration = Duration::from_secs(1);

fn virtual_client<S: 'static>(feeds: cgate::Builder) -> (cgate::Gateway, Client<S>) {
    let gateway = feeds.virtual_time().open().unwrap();
    let client = Client::builder().library(&gateway).open().unwrap();
    (gateway, client)
}

/// From ten o'clock, where `@0` is.
fn elapsed<S: 'static>(handle: &Handle<S>) -> Duration {
    handle.now().duration_since(SystemTime::UNIX_EPOCH + 1_709_276_400 * SECOND).unwrap()
}

/// A handler that logs a word with the time.
fn stamp(client: &Client<Log>, word: &'static str) -> impl Fn(&mut Log) -> HandlerResult + use<> {
    let handle = client.handle();
    move |log| log.say(format_args!("{word}@{:?}", elapsed(&handle)))
}

fn to_end(client: &mut Client<Log>) -> String {
    let mut log = Log::default();
    client.run_to_end(&mut log).unwrap();
    log.take()
}

/// A row in each second of an hour, and one at its end.
fn an_hour() -> String {
    let rows = (0..=3600).map(|at| format!("/a,2024-03-01T{}:{:02}:{:02},{at}", 10 + at / 3600, at / 60 % 60, at % 60));
    format!("[online]{}", rows.collect::<String>())
}

#[test]
fn in_an_hour_a_timer_fires_each_second_and_limits_follow_the_feed() {
    for replies in ["Ask,Answer,1", ",[rate=1]/Ask,Answer,1"] {
        let (gateway, mut client) = virtual_client::<u32>(feed_and_replies(&an_hour(), replies));
        let exchange = publisher(&client).rate_limit(30).open().unwrap();
        let _stream = client
            .subscribe("S")
            .on(move |_, _: &A| Ok(exchange.post(&ask(1), |_, outcome| Ok(outcome.map(drop)?))?))
            .open();
        let _timer = client.every(SECOND, |ticks| {
            *ticks += 1;
            Ok(())
        });
        let mut ticks = 0;
        client.run_to_end(&mut ticks).unwrap();
        assert_eq!((ticks, asked(&gateway).len(), elapsed(&client)), (3600, 3601, 3600 * SECOND));
    }
}

#[test]
fn a_penalty_lasts_for_its_time_in_the_feed() {
    let rows = "[online]/a,@0,1/a,@0,2/a,@0.999,3/a,@1,4";
    let (_gateway, mut client) = virtual_client(feed_and_replies(rows, ",[rate=1]/Ask,Answer,7"));
    let over = stamp(&client, "over");
    let exchange = publisher(&client).on_penalty_end(move |log, _| over(log)).open().unwrap();
    let on_row = move |log: &mut Log, row: &A| {
        post(&exchange, row.v() as i32).or_else(|cause| log.say(format_args!("{cause:?}")))
    };
    let _stream = client.subscribe("S").on(on_row).open();
    assert_eq!(to_end(&mut client), "1:7 2:flood(1s) Throttled(1ms) over@1s 4:7");
}

#[test]
fn a_run_ends_when_later_streams_and_the_last_commands_have() {
    let feeds =
        with_second(feed_and_replies("[online]/a,@0,0", "Ask,Answer,7,2500/Ask,[timeout]"), "[online]/a,@1,1/a,@2,2");
    let (_gateway, mut client) = virtual_client(feeds);
    let exchange = publisher(&client).open().unwrap();
    let handle = client.handle();
    let subscribe = move |_: &mut Log| {
        let exchange = exchange.clone();
        handle.subscribe("T").on(move |_, row: &A| Ok(post(&exchange, row.v() as i32)?)).open()?.detach();
        Ok(())
    };
    let _names = client.subscribe("S").on_online(subscribe).open();
    let _timer = client.every(SECOND, stamp(&client, "tick"));
    assert_eq!(to_end(&mut client), "tick@1s tick@2s 1:7 2:maybe(Timeout)");
    assert_eq!(elapsed(&client), 62 * SECOND);
}

#[test]
fn a_run_covers_its_own_part_of_the_day() {
    let at = |seconds: u32| SystemTime::UNIX_EPOCH + (1_709_276_400 + seconds) * SECOND;
    let part_of = |rows: &str| {
        let (_gateway, mut client) = virtual_client(feed(rows).start_at(at(2)).stop_at(at(4)));
        let _stream = rows_as("a", client.subscribe("S")).on_online(stamp(&client, "online")).open();
        let _timer = client.every(SECOND, stamp(&client, "tick"));
        to_end(&mut client)
    };
    for ending in ["", "/a,@9,9", "/[drop 2h]/a,@3,3", "/[drop]/[online],@6"] {
        let rows = format!("[online]/a,@1,1/a,@2,2{ending}");
        assert_eq!(part_of(&rows), "a1 online@2s a2 tick@3s tick@4s", "{ending}");
    }
}

#[test]
fn a_timer_can_end_a_wait_or_a_hold_while_the_feeds_time_stands() {
    let feeds = with_second(feed_and_replies("[online],@0/a,@1,1/[wait Ask]/a,@2,2/a,@3,3", "Ask,Answer,7"), "");
    let (_gateway, mut client) = virtual_client(feeds.hold_until_online(["S", "T"]));
    let exchange = publisher(&client).open().unwrap();
    let row = stamp(&client, "row");
    let _stream = client.subscribe("S").on(move |log, _: &A| row(log)).open();
    let second = client.subscribe("T").on_online(stamp(&client, "second"));
    let _opens = client.after(MINUTE, |_| Ok(second.open().map(schemetool_client::Subscription::detach)?));
    let _posts = client.after(5 * MINUTE, move |_| Ok(post(&exchange, 0)?));
    assert_eq!(to_end(&mut client), "second@0ns row@1s 0:7 row@2s row@3s");
}

#[test]
fn a_run_that_can_never_go_on_names_what_it_waits_for() {
    let cause = |feeds: cgate::Builder, period: Option<Duration>| {
        let mut client = client_of::<Log>(&feeds.open().unwrap());
        let _stream = client.subscribe("S").open();
        let _timer = period.map(|period| client.every(period, |_| Ok(())));
        let error = client.run_to_end(&mut Log::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stalled);
        error.to_string()
    };
    let waits = "the run cannot go on: S.tsv: line 4: the script waits for the command `Ask`, and";
    for rows in ["[online]/a,@1,1/[wait Ask]/a,@2,2", "[online]/a,@1,1/[wait Ask]", "a,,1/a,,2/[wait Ask]/[online]"] {
        assert_eq!(cause(feed(rows), None), format!("{waits} the program has nothing left to do"));
        assert_eq!(cause(feed(rows).virtual_time(), None), format!("{waits} the program has nothing left to do"));
        assert_eq!(cause(feed(rows).virtual_time(), Some(MINUTE)), format!("{waits} that has not happened in an hour"));
    }
    let held = with_second(feed("[online]/a,@1,1"), "").hold_until_online(["T"]).virtual_time();
    assert!(cause(held, None).contains("held until the stream T is online"));

    let (_gateway, mut client) = virtual_client::<Log>(feed("a,,1"));
    let _stream = client.subscribe("S").open();
    client.disconnect();
    assert!(client.run_to_end(&mut Log::default()).unwrap_err().to_string().contains("wait for `connect`"));
}

#[test]
fn a_login_and_a_timer_of_no_period_do_not_stop_the_clock() {
    let gateway = feed("[online],@0/a,@1,1").virtual_time().open().unwrap();
    let mut client = Client::<Log>::builder().library(&gateway).login("me", "secret").open().unwrap();
    let _stream = rows_as("a", client.subscribe("S")).on_online(stamp(&client, "online")).open();
    let _timer = client.every(Duration::ZERO, |_| Ok(()));
    assert_eq!(to_end(&mut client), "online@0ns a1");
}

#[test]
fn a_timer_that_always_fails_does_not_keep_the_client_from_connecting() {
    let mut client = client_of(&feed("a,,1").open().unwrap());
    let _stream = rows_as("a", client.subscribe("S")).open();
    let _timer = client.every(Duration::ZERO, |_| Err("the link is down".into()));
    let mut log = Log::default();
    assert_eq!(super::run(&mut client, &mut log).len(), 100);
    assert_eq!(log.take(), "a1");
}

#[test]
fn a_publisher_and_a_handler_wait_until_several_streams_are_online() {
    let feeds = feed_and_replies("[online],@0/a,@2,1/[drop 1s]/a,@7,3", "Ask,Answer,7");
    let (gateway, mut client) = virtual_client(with_second(feeds, "a,@1,0/[online]/a,@1,1/a,@2.5,2"));
    let ready = stamp(&client, "ready");
    let exchange = publisher(&client).wait_for_streams(["S", "p2repl://T"]).queue(9, MINUTE);
    let exchange = exchange.on_ready(move |log, _| ready(log)).open().unwrap();
    let on_offline = exchange.clone();
    let _first = rows_as("s", client.subscribe("S")).on_offline(move |_| Ok(post(&on_offline, 2)?)).open();
    let sent = gateway.clone();
    let count = move |log: &mut Log| log.say(format_args!("sent:{}", sent.sent().len()));
    let _second = rows_as("t", client.subscribe("T")).on_online(count).open();
    client.on_all_online(["S", "T"], stamp(&client, "all"));
    post(&exchange, 1).unwrap();
    client.poll_until(&mut Log::default(), SECOND / 2, |_| false).unwrap();
    assert!(client.are_online(["S"]) && !client.are_online(["S", "T"]) && !client.are_online(["U"]));
    assert_eq!(
        (exchange.is_ready(), exchange.send(&ask(0))),
        (false, Err(NotExecuted::StreamOffline("T".into()).into()))
    );
    assert_eq!(to_end(&mut client), "t0 sent:0 all@1s ready@1s 1:7 t1 s1 t2 sent:1 all@3s ready@3s 2:7 s3");
}

#[test]
fn by_default_a_reply_may_take_a_minute() {
    let (_gateway, mut client) = virtual_client(feed_and_replies("", "Ask,Answer,7,59000/Ask,Answer,8,61000"));
    let exchange = client.publisher("O").scheme(super::orders::SCHEME_STRING).open().unwrap();
    let outcomes = [1, 2].map(|v| super::describe(client.call(&mut Log::default(), &exchange, &ask(v))));
    assert_eq!(outcomes, ["7", "maybe(Timeout)"]);
}

#[test]
fn what_a_recorder_fetched_after_a_break_is_not_live_in_a_backtest() {
    let rows = "[online],@0/a,@1,1/[cleardeleted b 2]/a,@2,2/[drop 2500ms]/a,@3,3/a,@7,4";
    let scheme = Scheme::from_scheme_string("S", super::stream::SCHEME_STRING).unwrap();
    let work = Work::new();
    let (_gateway, mut client) = virtual_client(feed(rows));
    let _stream = client.subscribe("S").store(Store::open(work.path("closed.rec")).unwrap()).open();
    to_end(&mut client);
    // A recorder that is killed leaves no state.
    let at = |seconds: u32| SystemTime::UNIX_EPOCH + (1_709_276_400 + seconds) * SECOND;
    let mut killed = Writer::open(work.path("killed.rec"), at(0), &scheme).unwrap();
    killed.online(at(0)).unwrap();
    for (v, second) in [(1, 1), (2, 2), (3, 5), (4, 7)] {
        if v == 2 || v == 3 {
            killed.clear_deleted::<A>(at(second), Some(1)).unwrap();
        }
        killed.row(at(second), &A { repl_id: v, repl_rev: v, repl_act: 0, v }).unwrap();
        if v == 3 { killed.online(at(second)) } else { killed.commit(at(second)) }.unwrap();
    }
    killed.finish().unwrap();
    for file in ["closed.rec", "killed.rec"] {
        let (_gateway, mut client) = virtual_client(cgate::Gateway::builder().recording("S", work.path(file)));
        let stream = rows_as("a", client.subscribe("S")).on_live(|log, _: &A| log.say("live"));
        let _stream = stream.on_online(|log| log.say("online")).on_offline(|log| log.say("offline")).open();
        assert_eq!(to_end(&mut client), "online a1 live a2 live offline a3 online a4 live", "{file}");
    }
}

#[test]
fn a_second_subscription_to_an_online_stream_is_no_break() {
    let (_gateway, mut client) = virtual_client(feed_and_replies("[online],@0/a,@2,1", "Ask,Answer,7"));
    let exchange =
        publisher(&client).wait_for_streams(["S"]).on_ready(|log: &mut Log, _| log.say("ready")).open().unwrap();
    let _first = client.subscribe("S").on_live(move |_, row: &A| Ok(post(&exchange, row.v() as i32)?)).open();
    let second = client.subscribe("S");
    let _timer = client.after(2 * SECOND, |_| Ok(second.open().map(schemetool_client::Subscription::detach)?));
    assert_eq!(to_end(&mut client), "ready 1:7");
}

#[test]
fn a_backtest_that_could_never_trade_fails() {
    let error = |feeds, awaited| {
        let (_gateway, mut client) = virtual_client::<Log>(feeds);
        let _exchange = publisher(&client).wait_for_streams([awaited]).open().unwrap();
        let _stream = client.subscribe("S").open().unwrap();
        client.run_to_end(&mut Log::default()).unwrap_err().to_string()
    };
    let rows = "[online],@0/a,@9,1";
    assert_eq!(
        error(feed_and_replies(rows, ""), "Z"),
        "the run has waited for the stream Z, but nothing has subscribed to it"
    );
    let with_no_cause = feed_and_replies(rows, "Ask,Nothing").vary(2);
    assert!(error(with_no_cause, "S").starts_with("publisher p2mq://O: it has not opened in 4 tries"));
}
