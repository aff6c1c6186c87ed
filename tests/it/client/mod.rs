//! The safe client, against the strict gateway in process and against a C stand-in.

mod asynchronous;
mod backtest;
mod commands;
mod day;
mod link;
mod model;
mod recovery;
mod replicas;
mod resets;
mod scripted;
mod stand_in;
mod store;
mod streams;
mod time;
mod varied;
mod virtual_time;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use cgate::Gateway;
use schemetool_client::internal::{Clock, TimeSource};
use schemetool_client::{
    Client, Error, Failure, HandlerResult, NotExecuted, Publisher, PublisherBuilder, SubscriptionBuilder,
};

use crate::scenario::SCHEME;
use crate::scripts::table;

mod stream {
    schemetool_macros::scheme!("tests/fixtures/client/stream.ini");
}

mod orders {
    schemetool_macros::scheme!("tests/fixtures/client/orders.ini");
}

const MINUTE: Duration = Duration::from_secs(60);

/// A clock that jumps to whatever the client waits for.
struct ManualClock {
    start: Instant,
    /// Where each jump ended, counted from the start.
    stops: Mutex<Vec<Duration>>,
}

impl ManualClock {
    fn new() -> Arc<Self> {
        Arc::new(Self { start: Instant::now(), stops: Mutex::default() })
    }

    fn clock(self: &Arc<Self>) -> Clock {
        Clock::virtual_time(self.clone())
    }

    fn elapsed(&self) -> Duration {
        self.stops.lock().unwrap().last().copied().unwrap_or_default()
    }

    fn stops_in_millis(&self) -> Vec<u128> {
        self.stops.lock().unwrap().iter().map(Duration::as_millis).collect()
    }
}

impl TimeSource for ManualClock {
    fn now(&self) -> Instant {
        self.start + self.elapsed()
    }

    fn time(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.elapsed()
    }

    fn advance_until(&self, deadline: Instant) -> bool {
        assert!(deadline > self.now(), "the client waits for a time that has come");
        self.stops.lock().unwrap().push(deadline - self.start);
        false
    }
}

/// What the handlers heard, as words.
#[derive(Default)]
struct Log(Vec<String>);

impl Log {
    fn say(&mut self, word: impl std::fmt::Display) -> HandlerResult {
        self.0.push(word.to_string());
        Ok(())
    }

    fn take(&mut self) -> String {
        std::mem::take(&mut self.0).join(" ")
    }
}

/// Serves the stream `S`.
fn feed(rows: &str) -> cgate::Builder {
    Gateway::builder()
        .strict()
        .file("S.ini", SCHEME)
        .file("S.tsv", table(&format!("TOPIC,TIME,v,replID,replAct/{rows}")))
}

/// Also serves the service `O`.
fn feed_and_replies(rows: &str, replies: &str) -> cgate::Builder {
    feed(rows).file("O.tsv", table(&format!("REQUEST,TOPIC,v,[delay],code,message/{replies}")))
}

fn publisher<S: 'static>(client: &Client<S>) -> PublisherBuilder<S> {
    client.publisher("O").scheme(orders::SCHEME_STRING).timeout(MINUTE)
}

fn ask(v: i32) -> orders::Ask {
    orders::Ask { v }
}

/// Logs the outcome.
fn post(exchange: &Publisher<Log>, v: i32) -> Result<(), NotExecuted> {
    exchange.post(&ask(v), move |log, outcome| log.say(format_args!("{v}:{}", describe(outcome))))
}

fn describe(outcome: Result<orders::AskReply, Failure>) -> String {
    match outcome {
        Ok(orders::AskReply::Answer(answer)) => answer.v().to_string(),
        Ok(other) => panic!("{other:?}"),
        Err(Failure::NotExecuted(NotExecuted::FloodControl { penalty, .. })) => format!("flood({penalty:?})"),
        Err(Failure::NotExecuted(cause)) => format!("no({cause:?})"),
        Err(Failure::MaybeExecuted(cause)) => format!("maybe({cause:?})"),
    }
}

fn asked(gateway: &Gateway) -> Vec<i32> {
    gateway.sent_of::<orders::Ask>().iter().map(orders::Ask::v).collect()
}

fn client_of<S: 'static>(gateway: &Gateway) -> Client<S> {
    Client::builder().library(gateway).retry_pause(Duration::ZERO).open().unwrap()
}

fn client<S: 'static>(feeds: cgate::Builder) -> Client<S> {
    client_of(&feeds.open().unwrap())
}

/// With the usual pauses, which take no real time.
fn timed_client<S: 'static>(gateway: &Gateway) -> (Client<S>, Arc<ManualClock>) {
    let time = ManualClock::new();
    (Client::builder().library(gateway).clock(time.clock()).open().unwrap(), time)
}

/// Polls until a short script must have ended, and gives the errors.
fn run<S: 'static>(client: &mut Client<S>, state: &mut S) -> Vec<Error> {
    (0..100).filter_map(|_| client.poll(state, Duration::ZERO).err()).collect()
}

/// What the handlers hear, with no error.
#[track_caller]
fn heard(client: &mut Client<Log>) -> String {
    let mut log = Log::default();
    let errors = run(client, &mut log);
    assert!(errors.is_empty(), "{errors:?}");
    log.take()
}

/// Logs the rows of table `a` under a name.
fn rows_as(name: &'static str, builder: SubscriptionBuilder<Log>) -> SubscriptionBuilder<Log> {
    builder.on(move |log: &mut Log, row: &stream::A| log.say(format_args!("{name}{}", row.v())))
}

/// The same, with every event that matters.
fn everything(builder: SubscriptionBuilder<Log>) -> SubscriptionBuilder<Log> {
    rows_as("a", builder)
        .on_commit(|log| log.say("commit"))
        .on_online(|log| log.say("online"))
        .on_offline(|log| log.say("offline"))
        .on_reset(|log| log.say("reset"))
        .on_clear_deleted(|log, clear| match clear.below() {
            Some(1) => Ok(()),
            below => log.say(format_args!("clear:{}:{below:?}", clear.table())),
        })
}
