//! The safe client, against the strict gateway in process and against a C stand-in.
#![cfg(target_os = "linux")]

mod link;
mod replicas;
mod streams;

use std::time::Duration;

use cgate::Gateway;
use schemetool_client::{Client, Error, HandlerResult, SubscriptionBuilder};

use crate::scenario::SCHEME;
use crate::scripts::table;

mod stream {
    schemetool_macros::scheme!("tests/fixtures/client/stream.ini");
}

const MINUTE: Duration = Duration::from_secs(60);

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

fn client_of<S: 'static>(gateway: &Gateway) -> Client<S> {
    Client::builder().library(gateway).retry_pause(Duration::ZERO).open().unwrap()
}

fn client<S: 'static>(feeds: cgate::Builder) -> Client<S> {
    client_of(&feeds.open().unwrap())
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
