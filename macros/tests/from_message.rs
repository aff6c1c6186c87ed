//! A user's struct, read from the compiled scheme and from schemes that have changed since.
#![forbid(unsafe_code)]
#![deny(warnings, clippy::pedantic)]

use schemetool::SchemeFile;
use schemetool_macros::FromMessage;
use schemetool_runtime::{Decimal, Error, FromMessage, Layout, Message, Time, ValueError};

mod trades {
    schemetool_macros::scheme!("tests/trades.ini");
}

mod moved {
    schemetool_macros::scheme!(
        "tests/trades.ini",
        tables = [heartbeat, orders_log],
        fields = { orders_log: [comment, moment, price, type, replID] }
    );
}

#[derive(FromMessage, Debug, PartialEq)]
#[scheme(file = "tests/trades.ini", table = "orders_log")]
struct Order {
    price: Option<Decimal>,
    repl_id: i64,
    r#type: i8,
    #[scheme(rename = "comment")]
    note: String,
    moment: Option<Time>,
}

fn expected() -> Order {
    Order { price: Some(Decimal::new(-25, 1)), repl_id: 9, r#type: 2, note: "да".into(), moment: None }
}

fn record() -> trades::OrdersLog {
    let price = "-2.5".parse().unwrap();
    let comment = "да".parse().unwrap();
    trades::OrdersLog { repl_id: 9, r#type: 2, price, comment, ..Default::default() }
}

fn live(from: &str, to: &str) -> Layout {
    let ini = include_str!("trades.ini").replace(from, to);
    SchemeFile::from_bytes("live.ini", ini.as_bytes()).unwrap().scheme("FutTrade").unwrap().to_layout()
}

#[test]
fn reads_at_any_alignment_with_or_without_tail_padding() {
    let shifted = [&[0], record().as_bytes()].concat();
    assert_eq!(Order::from_message(&shifted[1..]), Ok(expected()));
    assert_eq!(Order::from_message(&shifted[1..60]), Ok(expected()));
    assert_eq!(Order::from_message(&shifted), Err(Error::Length { table: "orders_log", expected: 60, actual: 61 }));
    assert!(Order::from_message(&shifted[1..59]).is_err());
}

#[test]
fn a_null_is_none_or_an_error_that_names_the_field() {
    let read = |nulls: &[u8]| Order::from_message_with_nulls(record().as_bytes(), nulls);
    assert_eq!(read(&[0, 1, 0, 1, 0, 0]), Ok(Order { price: None, ..expected() }));
    assert_eq!(read(&[1, 0, 0, 0, 0, 0]), Err(Error::Field { field: "replID", cause: ValueError::Absent }));
    assert!(matches!(read(&[0]), Err(Error::NullMapLength { .. })));
}

#[test]
fn a_bound_reader_follows_moved_tables_and_fields() {
    let selection = schemetool::Selection::new()
        .tables(["heartbeat", "orders_log"])
        .fields("orders_log", ["comment", "moment", "price", "type", "replID"]);
    let layout = SchemeFile::open("tests/trades.ini").unwrap().select(&selection).unwrap().schemes[0].to_layout();
    let trades::OrdersLog { repl_id, r#type, price, comment, .. } = record();
    let record = moved::OrdersLog { comment, price, r#type, repl_id, ..Default::default() };
    let reader = Order::bind(&layout).unwrap();
    assert_eq!((reader.table_index(), reader.read(record.as_bytes())), (1, Ok(expected())));
    assert_eq!(reader.read_with_nulls(record.as_bytes(), &[0, 0, 1, 0, 0]).unwrap().price, None);
    assert_eq!(moved::verify(&layout), Ok(()));
}

#[test]
fn binding_names_what_is_gone_or_retyped() {
    let error = |layout: Layout| Order::bind(&layout).unwrap_err().to_string();
    assert_eq!(error(live("price", "cost")), "table `orders_log`, field `price`: not in the live scheme");
    assert!(error(live("d16.5", "d16.4")).contains("`price`: compiled as d16.5 (11 bytes), but live as d16.4"));
    assert_eq!(error(live("orders_log", "orders")), "table `orders_log`: not in the live scheme");
    let mut lying = live("", "");
    lying.tables[0].fields[3].offset = usize::MAX;
    assert!(error(lying).contains("past the record"));
}

#[test]
fn verify_names_the_first_difference() {
    let error = |from, to| trades::verify(&live(from, to)).unwrap_err().to_string();
    assert_eq!(trades::verify(&live("", "")), Ok(()));
    assert_eq!(
        error("field=type", "field=flags,i4\nfield=type"),
        "table `orders_log`, field `flags`: live at offset 16, but not compiled"
    );
    assert!(error("c20", "c20\nfield=last,i1").contains("`last`"));
    assert!(
        error("field=replID,i8\nfield=id_ord,i8", "field=id_ord,i8\nfield=replID,i8")
            .contains("`replID`: compiled at offset 0")
    );
    assert!(
        error("table=orders_log\ntable=heartbeat", "table=heartbeat\ntable=orders_log").contains("live at index 1")
    );
}

mod named {
    schemetool_macros::scheme!(
        "tests/trades.ini",
        values = "tests/values.ini",
        values = "spectra",
        encoding = "cp1251"
    );
}

#[derive(FromMessage)]
#[scheme(file = "tests/trades.ini", table = "orders_log", values = "tests/values.ini")]
struct Named {
    r#type: Option<named::Kind>,
    id_ord: named::Marks,
}

#[test]
fn named_values_keep_what_has_no_name() {
    let record = named::OrdersLog { r#type: named::Kind::DAY, id_ord: named::Marks(u64::MAX), ..Default::default() };
    let read = Named::from_message(record.as_bytes()).unwrap();
    assert_eq!(format!("{:?} {}", read.r#type, read.id_ord), "Some(Day) First|0xfffffffffffffffe");
}
