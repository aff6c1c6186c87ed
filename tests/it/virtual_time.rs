//! The gateway's side of virtual time.

use std::time::{Duration, SystemTime};

use cgate::Gateway;
use schemetool_client::Client;

use crate::one_market::{feeds, follow};

const TEN_O_CLOCK: u64 = 1_709_276_400;

fn seconds(gateway: &Gateway) -> u64 {
    gateway.time().unwrap().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() - TEN_O_CLOCK
}

#[test]
fn the_clock_starts_where_the_first_feed_goes_online() {
    let start = |streams: &[(&str, &str)]| seconds(&feeds(streams).virtual_time().open().unwrap());
    assert_eq!(start(&[("A", "a,@1,1/a,@3,3/[online]/a,@5,5"), ("B", "[online]/a,@4,4")]), 3);
    assert_eq!(start(&[("A", "a,@1,1/[online]"), ("B", "[online]/a,@4,4"), ("C", "a,,1"), ("D", "nonsense")]), 4);
    assert_eq!(start(&[("A", "a,@1,1/[online]"), ("B", "a,@2,2/[online]")]), 2);
    assert_eq!(start(&[("A", "a,@2,1/a,@6,2"), ("B", "[online]/a,@4,4")]), 2);
    assert!(Gateway::builder().virtual_time().speed(2.0).open().is_err());
}

#[test]
fn timers_rows_and_an_outage_share_the_clock() {
    let gateway =
        feeds(&[("S", "[online],@0/a,@1,1/[drop 2500ms],@2/a,@3,3/a,@4,4/a,@6,6")]).virtual_time().open().unwrap();
    let mut client = Client::<Vec<String>>::builder().library(&gateway).open().unwrap();
    let say = |word: &'static str| {
        let gateway = gateway.clone();
        move |heard: &mut Vec<String>| {
            heard.push(format!("{word}@{}", seconds(&gateway)));
            Ok(())
        }
    };
    let row = say("row");
    let _stream = client.subscribe("S").on_other(move |heard, _| row(heard)).on_online(say("online")).open();
    let _timer = client.every(Duration::from_secs(4), say("tick"));
    let mut heard = Vec::new();
    assert!(!client.poll_until(&mut heard, Duration::from_secs(8), |_| false).unwrap());
    assert_eq!(heard.join(" "), "online@0 row@1 tick@4 row@5 row@5 online@5 row@6 tick@8");
}

#[test]
fn clients_that_are_polled_in_turn_get_each_row_at_its_time() {
    let streams = [("A", "[online],@0/a,@1,1/a,@2,2/a,@5,5"), ("B", "[online],@0/a,@3,3/a,@4,4/a,@6,6")];
    let gateway = feeds(&streams).virtual_time().open().unwrap();
    let mut clients = ["A", "B"].map(|stream| follow(&gateway, stream));
    let mut heard = Vec::new();
    while heard.len() < 2 {
        for (client, _) in &mut clients {
            client.poll(&mut heard, Duration::ZERO).unwrap();
        }
    }
    while heard.len() < 8 {
        for (client, _) in &mut clients {
            let before = heard.len();
            client.poll(&mut heard, Duration::from_secs(60)).unwrap();
            assert!(heard[before..].iter().all(|row| *row == seconds(&gateway).to_string()), "{heard:?}");
        }
    }
    assert_eq!(heard.join(" "), "online online 1 2 3 4 5 6");
}
