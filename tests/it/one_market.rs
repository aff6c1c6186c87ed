//! What the connections of one gateway share: each stream's log, and the clock.

use std::time::{Duration, SystemTime};

use cgate::Gateway;
use schemetool_client::{Client, Subscription};
use schemetool_runtime::stream::{Event, Row};

use crate::scenario::SCHEME;
use crate::scripts::table;

/// The rows that have come, and ONLINE.
type Heard = Vec<String>;

pub fn feeds(streams: &[(&str, &str)]) -> cgate::Builder {
    let mut builder = Gateway::builder().strict();
    for (name, rows) in streams {
        let rows = table(&format!("TOPIC,TIME,v/{rows}"));
        builder = builder.file(format!("{name}.ini"), SCHEME).file(format!("{name}.tsv"), rows);
    }
    builder
}

pub fn follow(gateway: &Gateway, stream: &str) -> (Client<Heard>, Subscription) {
    let client = Client::<Heard>::builder().library(gateway).retry_pause(Duration::ZERO).open().unwrap();
    let subscription = client
        .subscribe(stream)
        .on_other(|heard, row| {
            heard.push(row.get("v")?.unwrap().to_string());
            Ok(())
        })
        .on_online(|heard| {
            heard.push("online".into());
            Ok(())
        });
    (client, subscription.open().unwrap())
}

/// Polls each in turn.
fn heard_by<const N: usize>(mut clients: [&mut Client<Heard>; N]) -> String {
    let mut heard = Heard::new();
    for _ in 0..100 {
        for client in &mut clients {
            client.poll(&mut heard, Duration::ZERO).unwrap();
        }
    }
    heard.join(" ")
}

/// A row of table `a` whose revision is also its key and its value.
fn append(gateway: &Gateway, rev: i64) -> Result<(), String> {
    let data = [rev, rev, 0, rev].map(i64::to_le_bytes).concat();
    let row = Event::Row(Row { table: 0, rev, data: &data, nulls: &[] });
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_709_276_400 + rev as u64);
    gateway.append("S", time, &[Event::Begin, row, Event::Commit])
}

#[test]
fn a_log_grows_while_it_is_read_and_a_listener_resumes_in_what_was_appended() {
    let gateway = feeds(&[("S", "a,@1,1/[online]")]).open().unwrap();
    let (mut first, _subscription) = follow(&gateway, "S");
    assert_eq!(heard_by([&mut first]), "1 online");
    append(&gateway, 2).unwrap();
    assert_eq!(heard_by([&mut first]), "2");
    first.disconnect();
    assert_eq!(heard_by([&mut first]), "");
    append(&gateway, 3).unwrap();
    first.connect();
    assert_eq!(heard_by([&mut first]), "online 3");
    let (mut second, _subscription) = follow(&gateway, "S");
    assert_eq!(heard_by([&mut second]), "1 online 2 3");

    let short = Event::Row(Row { table: 0, rev: 4, data: &[0; 8], nulls: &[] });
    let refused = gateway.append("S", SystemTime::UNIX_EPOCH, &[Event::Begin, short, Event::Commit]);
    assert_eq!(refused.unwrap_err(), "cannot append to S: the row does not have the size of `a`");
    assert_eq!(heard_by([&mut first, &mut second]), "");
}

#[test]
fn connections_on_one_clock_get_their_rows_in_the_order_of_time() {
    let streams = [("A", "[online]/a,@1,1/a,@2,2/a,@3,3/a,@6,6"), ("B", "[online]/a,@4,4/a,@5,5/a,@7,7")];
    let heard = |builder: cgate::Builder| {
        let gateway = builder.open().unwrap();
        let [(mut a, _first), (mut b, _second)] = ["A", "B"].map(|stream| follow(&gateway, stream));
        heard_by([&mut a, &mut b])
    };
    assert_eq!(heard(feeds(&streams).share_clock()), "online online 1 2 3 4 5 6 7");
    assert_eq!(heard(feeds(&streams)), "online online 1 4 2 5 3 7 6");
}

#[test]
fn the_market_does_not_wait_for_a_connection_that_is_no_longer_read() {
    let gateway = feeds(&[("A", "[online]/a,@1,1/a,@3,3"), ("B", "[online]/a,@2,2")]).share_clock().open().unwrap();
    let [(mut a, _first), (mut b, second)] = ["A", "B"].map(|stream| follow(&gateway, stream));
    while !second.is_online() {
        a.poll(&mut Heard::new(), Duration::ZERO).and(b.poll(&mut Heard::new(), Duration::ZERO)).unwrap();
    }
    assert_eq!([heard_by([&mut a]), heard_by([&mut b])], ["1 3", "2"]);
}
