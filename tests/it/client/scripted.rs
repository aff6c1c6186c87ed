//! Runs a client against `fixtures/client/scripted.c`, whose head explains the scripts.

use schemetool_client::{Builder, Client};

use super::{Log, MINUTE, ManualClock};
use crate::support::{STRICT_C, Work};

/// A library of its own for each test, since it keeps its state in statics.
pub struct Scripted(pub Work);

impl Scripted {
    /// The client has the usual pauses, which take no real time.
    pub fn builder<S: 'static>(scripts: &str) -> (Self, Builder<S>) {
        let work = Work::new();
        work.compile("tests/fixtures/client/scripted.c", "scripted.so", &format!("{STRICT_C} -g -shared -fPIC"));
        let router = format!("p2tcp://router;calls={};{scripts}", work.path("calls").display());
        let builder = Client::builder().library(work.path("scripted.so")).clock(ManualClock::new().clock());
        (Self(work), builder.router(router))
    }

    pub fn open<S: 'static>(scripts: &str) -> (Self, Client<S>) {
        let (library, builder) = Self::builder(scripts);
        (library, builder.open().unwrap())
    }

    /// The calls so far that start with this text.
    pub fn calls(&self, start: &str) -> Vec<String> {
        let calls = String::from_utf8(self.0.bytes("calls")).unwrap();
        calls.lines().filter(|call| call.starts_with(start)).map(String::from).collect()
    }
}

/// Polls for a minute of the client's time, with no error.
#[track_caller]
pub fn play<S: 'static>(client: &mut Client<S>, state: &mut S) {
    client.poll_until(state, MINUTE, |_| false).unwrap();
}

/// What the handlers hear in that minute.
#[track_caller]
pub fn played(client: &mut Client<Log>) -> String {
    let mut log = Log::default();
    play(client, &mut log);
    log.take()
}
