//! Backtests: one clock for rows, timers and limits, and a sure end.

use std::time::{Duration, SystemTime};

use schemetool_client::{Client, ErrorKind, Handle, HandlerResult, NotExecuted};

use super::stream::A;
use super::{Log, MINUTE, ask, asked, client_of, feed, feed_and_replies, post, publisher, rows_as};
use crate::scenario::SCHEME;
use crate::scripts::table;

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
