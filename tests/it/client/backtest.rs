//! A recording, written and read from Rust, and played to a client.

use std::time::{Duration, SystemTime};

use cgate::Gateway;
use schemetool_recording::{Event, Reader, Scheme, Writer};
use schemetool_runtime::Value;

use super::stream::{A, AField, B, SCHEME_STRING};
use super::{MINUTE, client_of};
use crate::support::Work;

fn at(second: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_709_276_400 + second)
}

fn a(n: i64) -> A {
    A { repl_id: n, repl_rev: n, repl_act: 0, v: 10 * n }
}

fn day() -> Work {
    let work = Work::new();
    let scheme = Scheme::from_scheme_string("S", SCHEME_STRING).unwrap();
    let mut writer = Writer::open(work.path("day.rec"), at(0), &scheme).unwrap();
    writer.life(at(0), 7).and(writer.row(at(1), &a(1))).and(writer.online(at(1))).unwrap();
    writer.row(at(2), &B { repl_id: 1, repl_rev: 1, ..B::default() }).and(writer.commit(at(2))).unwrap();
    drop(writer);
    let mut writer = Writer::open(work.path("day.rec"), at(3), &scheme).unwrap();
    writer
        .row_with_nulls(at(3), &a(2), [AField::V])
        .and(writer.clear_deleted::<A>(at(3), Some(2)))
        .and(writer.commit(at(3)))
        .unwrap();
    writer.row(at(4), &a(3)).unwrap();
    assert!(writer.finish().is_err_and(|error| error.to_string().contains("never committed")));
    work
}

#[test]
fn what_is_written_is_read() {
    let work = day();
    let open = || Reader::open(work.path("day.rec")).unwrap();
    assert_eq!(open().rows().collect::<Result<Vec<_>, _>>().unwrap(), [(at(1), a(1)), (at(3), a(2))]);
    let mut reader = open();
    let mut words = Vec::new();
    while let Some((_, event)) = reader.next_event().unwrap() {
        words.push(match event {
            Event::Scheme(scheme) => scheme.name().into(),
            Event::Row(row) => format!(
                "{}={}",
                row.table().name(),
                row.get("v").unwrap().as_ref().map_or("NULL".into(), Value::to_string)
            ),
            other => format!("{other:?}"),
        });
    }
    let expected = "S Life { number: 7, keeps_rows: false } a=10 Commit Online b=0 Commit a=NULL \
        ClearDeleted { table: \"a\", below: Some(2) } Commit";
    assert_eq!(words.join(" "), expected);
    let errors: Vec<_> = open().rows::<super::orders::Ask>().map(Result::unwrap_err).collect();
    assert!(errors.len() == 1 && errors[0].to_string().contains("no table `Ask`"), "{errors:?}");
}

#[test]
fn a_row_of_another_layout_is_neither_written_nor_read() {
    let work = Work::new();
    work.write("S.ini", crate::scenario::SCHEME.replacen("=v,i8", "=v,u8", 1)).write("S.tsv", "TOPIC\tv\na\t1\n");
    work.run("schemetool record --feeds . --stream S --snapshot -o x.rec").quiet();
    let errors: Vec<_> = Reader::open(work.path("x.rec")).unwrap().rows::<A>().map(Result::unwrap_err).collect();
    assert!(errors.len() == 1 && errors[0].to_string().contains("`v`"), "{errors:?}");
    let mut writer = Writer::open(work.path("y.rec"), at(0), &crate::support::parse(work.read("S.ini"))[0]).unwrap();
    assert!(writer.row(at(0), &a(1)).is_err());
}

#[test]
fn a_recording_drives_the_handlers_to_its_end() {
    let work = day();
    let gateway = Gateway::builder().strict().recording("MARKET", work.path("day.rec")).open().unwrap();
    let clock = gateway.clone();
    let mut client = client_of(&gateway);
    let on_row = move |heard: &mut Vec<_>, row: &A| {
        heard.push((clock.time(), row.repl_id()));
        Ok(())
    };
    let _market = client.subscribe("MARKET").on(on_row).open();
    let mut heard = Vec::new();
    assert!(!gateway.is_played_out() && client.poll_until(&mut heard, MINUTE, |_| gateway.is_played_out()).unwrap());
    assert_eq!(heard, [(Some(at(1)), 1), (Some(at(3)), 2)]);
}

#[test]
fn a_revision_that_does_not_rise_is_refused() {
    let work = day();
    let scheme = Scheme::from_scheme_string("S", SCHEME_STRING).unwrap();
    let mut writer = Writer::open(work.path("day.rec"), at(5), &scheme).unwrap();
    let takes = |writer: &mut Writer, revisions: [i64; 3]| revisions.map(|n| writer.row(at(5), &a(n)).is_ok());
    let refusal = writer.row(at(5), &a(1)).unwrap_err().to_string();
    assert!(refusal.contains("a row of `a` has the revision 1, which is not above 2"), "{refusal}");
    // The file's row 3 was never committed.
    assert_eq!(takes(&mut writer, [2, 3, 3]), [false, true, false]);
    writer.life(at(5), 7).and(writer.clear_deleted::<A>(at(5), Some(9))).unwrap();
    writer.clear_deleted::<B>(at(5), None).unwrap();
    assert_eq!(takes(&mut writer, [1, 3, 4]), [false, false, true]);
    writer.clear_deleted::<A>(at(5), None).unwrap();
    assert_eq!(takes(&mut writer, [1, 1, 5]), [true, false, true]);
    writer.life(at(5), 8).unwrap();
    assert_eq!(takes(&mut writer, [0, 0, 1]), [true, false, true]);
    writer.commit(at(5)).and(writer.finish()).unwrap();
    let rows = Reader::open(work.path("day.rec")).unwrap().rows::<A>();
    assert_eq!(Vec::from_iter(rows.map(|row| row.unwrap().1.repl_id())), [1, 2, 3, 4, 1, 5, 0, 1]);
    work.run("schemetool check day.rec").quiet();
}
