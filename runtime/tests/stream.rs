#![cfg(feature = "descriptors")]
#![allow(missing_docs)]

use schemetool_runtime::cgate::url::{FileReference, Settings, Url};
use schemetool_runtime::stream::{Event, KEEP_ROWS, Mode, Position, RESTART, Removal, Resume, Row};

fn row(table: usize, rev: i64) -> Event<'static> {
    Event::Row(Row { table, rev, data: &[], nulls: &[] })
}

#[test]
fn a_stream_resumes_after_its_last_commit() {
    let mut position = Position::default();
    position.set_tables(["a", "b"].into_iter());
    let mut after = |events: &[Event<'_>]| {
        events.iter().for_each(|event| position.apply(event));
        let settings = position.resume().to_settings(Mode::Both);
        assert_eq!(Resume::of(Settings(&settings)), Ok(position.resume()));
        settings.trim_start_matches("mode=snapshot+online").to_owned()
    };
    assert_eq!(after(&[]), "");
    assert_eq!(after(&[Event::Life(3, 0), Event::Begin, row(1, 7)]), ";lifenum=3");
    assert_eq!(after(&[Event::Commit]), ";lifenum=3;rev.b=7");
    assert_eq!(after(&[Event::State("s"), Event::ClearDeleted(1, 2)]), ";replstate=s");
    assert_eq!(after(&[Event::ClearDeleted(1, RESTART), row(0, 4)]), ";lifenum=3;rev.a=4;rev.b=0");
    assert_eq!(after(&[Event::Life(4, KEEP_ROWS)]), ";lifenum=4");
}

#[test]
fn lives_and_clears_take_rows_away() {
    assert_eq!(Event::Life(2, 0).removal(), Some(Removal::EVERYTHING));
    assert_eq!(Event::Life(2, KEEP_ROWS).removal(), None);
    let below_five = Event::ClearDeleted(0, 5).removal().unwrap();
    assert!(below_five.takes(4) && !below_five.takes(5) && Removal::EVERYTHING.takes(i64::MAX));
}

#[test]
fn urls_and_references() {
    let url = Url::parse("p2mq://S; name = a;name=b;scheme=|FILE|c:\\x|y.ini|N;empty=").unwrap();
    assert_eq!(
        (url.kind, url.name, url.settings.get("name"), url.settings.get("empty")),
        ("p2mq", "S", Some("b"), None)
    );
    let reference = FileReference::parse(url.settings.get("scheme").unwrap());
    assert_eq!(reference, Some(FileReference { path: "c:\\x|y.ini", scheme: Some("N") }));
    assert_eq!(Settings("p2tcp://h;timeout=1;a=b").with("timeout", 2), "p2tcp://h;a=b;timeout=2");
    assert_eq!(Url::address("p2tcp://h,local_pass=x"), "p2tcp://h,local_pass");
}
