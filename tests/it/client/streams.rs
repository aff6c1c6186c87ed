use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use cgate::Gateway;
use schemetool_client::{ErrorKind, Subscription};
use schemetool_macros::FromMessage;
use schemetool_recording::file::Encoder;
use schemetool_runtime::NullMap;
use schemetool_runtime::stream::{Event, RESTART, Row};

use super::stream::{A, AField, B};
use super::{Log, MINUTE, client, everything, feed, heard, rows_as, run};
use crate::scenario::SCHEME;
use crate::scripts::{BOOK, write_book};
use crate::support::{Work, parse};

#[derive(FromMessage)]
#[scheme(file = "tests/fixtures/client/stream.ini", table = "a")]
struct OnlyV {
    v: Option<i64>,
}

#[test]
fn handlers_of_every_kind_run_in_the_order_of_their_adding() {
    let mut client = client(feed("a,@0,1/a,@0/b,@0,2/[online]/[cleardeleted a 2]/[cleardeleted b max]"));
    let _subscription =
        everything(client.subscribe("S").on_other(|log: &mut Log, row| log.say(format_args!("{row:?}"))))
            .on_matching("a*", |log, row| {
                log.say(format_args!("{}@{}={:?}", row.table(), row.revision(), row.get("v")?))
            })
            .on_struct(|log, row: OnlyV| log.say(format_args!("{:?}", row.v)))
            .on_with_nulls(|log, _: &A, nulls: NullMap<'_, A>| log.say(nulls.is_null(AField::V)))
            .open()
            .unwrap();
    assert_eq!(
        heard(&mut client),
        "a1 a@1=Some(Signed(1)) Some(1) false a0 a@2=None None true b { replID: 1, replRev: 1, replAct: 0, v: 2 } \
         commit online clear:a:Some(2) clear:b:None"
    );
}

#[test]
fn a_table_is_found_by_name_and_one_that_differs_stops_only_its_readers() {
    let moved =
        SCHEME.replace("table=a\ntable=b", "table=b\ntable=a").replacen("field=v,i8", "field=extra,i4\nfield=v,i8", 1);
    let mut client = client(feed("a,,1/b,,2").file("S.ini", moved));
    let typed = rows_as("a", client.subscribe("S")).on(|log, _: &B| log.say("never")).open().unwrap();
    let others =
        client.subscribe("S").on(|log, row: &B| log.say(row.v())).on_struct(|log, row: OnlyV| log.say(row.v.unwrap()));
    let others = others.on_matching("b", |_, row| Ok(row.get("w").map(drop)?)).open().unwrap();
    let mut log = Log::default();
    let errors: Vec<_> = run(&mut client, &mut log).iter().map(|error| (error.kind(), error.to_string())).collect();
    let expected = [
        (ErrorKind::Layout, "stream p2repl://S: table `a`, field `extra`: live at offset 24, but not compiled"),
        (ErrorKind::Handler, "table `b`, field `w`: there is no such field"),
    ];
    assert_eq!(errors, expected.map(|(kind, text)| (kind, text.to_owned())));
    assert_eq!((log.take().as_str(), typed.is_active(), others.is_online()), ("1 2", false, true));
}

#[test]
fn rows_come_once_across_breaks_and_a_new_life_resets() {
    let mut client =
        client(feed("a,@0,1/[drop]/a,@0,2/[drop]/a,@0,3/[online]/a,@1,4/[drop]/[lifenum 2]/a,@2,5/[online]"));
    everything(client.subscribe("S")).open().unwrap().detach();
    assert_eq!(heard(&mut client), "a1 a2 a3 commit online a4 commit offline online offline reset a5 commit online");
}

#[test]
fn a_broken_transaction_in_which_revisions_restart_resets() {
    let records = [1i64, 2, 3].map(|v| [v, 1, 0, v].map(i64::to_le_bytes).concat());
    let [first, second, third] = records.each_ref().map(|data| Event::Row(Row { table: 0, rev: 1, data, nulls: &[] }));
    let mut encoder = Encoder::with_file_header();
    encoder.push_scheme(0, &parse(SCHEME)[0]);
    let restart = Event::ClearDeleted(0, RESTART);
    [Event::Begin, first, restart, second, restart, third, Event::Commit]
        .iter()
        .for_each(|event| encoder.push(0, event));
    let mut client = client(feed("").file("S.rec", encoder.into_bytes()).drop_after(2));
    everything(client.subscribe("S")).open().unwrap().detach();
    assert_eq!(heard(&mut client), "a1 clear:a:None a2 reset a1 clear:a:None a2 clear:a:None a3 commit online");
}

#[test]
fn an_error_or_a_panic_in_a_handler_costs_no_row() {
    let mut client = client(feed("a,@0,1/a,@0,2/a,@0,3"));
    let failing = client.subscribe("S").on(|_: &mut Log, row: &A| match row.v() {
        1 => Ok("x".parse::<u8>().map(drop)?),
        2 => std::panic::resume_unwind(Box::new(7)),
        _ => Ok(()),
    });
    let _subscriptions = [failing.open(), rows_as("a", client.subscribe("S")).open()];
    let mut log = Log::default();
    let error = client.poll_until(&mut log, MINUTE, |_| false).unwrap_err();
    assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
    assert_eq!(log.take(), "a1");
    let panic = catch_unwind(AssertUnwindSafe(|| client.poll(&mut log, MINUTE))).unwrap_err();
    assert_eq!((panic.downcast_ref(), log.take().as_str()), (Some(&7), "a2"));
    assert_eq!(heard(&mut client), "a3");
}

#[test]
fn handlers_subscribe_and_unsubscribe_and_a_late_joiner_gets_its_snapshot() {
    let mut client = client(feed("a,@0,1/a,@0,2/a,@0,3"));
    let handle = client.handle();
    let own = Rc::new(RefCell::new(None::<Subscription>));
    let held = Rc::clone(&own);
    let first = rows_as("first", client.subscribe("S")).on(move |_, row: &A| {
        if row.v() == 2 {
            *held.borrow_mut() = Some(rows_as("late", handle.subscribe("S")).open()?);
        }
        Ok(())
    });
    *own.borrow_mut() = Some(rows_as("after", first).open().unwrap());
    assert_eq!(heard(&mut client), "first1 after1 first2 late1 late2 late3");
}

#[test]
fn subscriptions_share_a_listener_and_the_last_closes_it() {
    let gateway = feed("a,,1").open().unwrap();
    let mut client = super::client_of(&gateway);
    let open = |client: &schemetool_client::Client<Log>, name| rows_as(name, client.subscribe("S")).open().unwrap();
    let together = [open(&client, "x"), open(&client, "y")];
    let after = |client: &mut _| (heard(client), gateway.objects() - 1);
    assert_eq!(after(&mut client), ("x1 y1".into(), 1));
    let late = open(&client, "late");
    assert_eq!(after(&mut client), ("late1".into(), 1));
    let other = rows_as("other", client.subscribe("S").tables(["a"])).open();
    drop(together);
    assert_eq!(after(&mut client), ("other1".into(), 2));
    drop((late, other));
    assert_eq!(after(&mut client), (String::new(), 0));
}

#[test]
fn a_snapshot_ends_once_whole_failed_or_late() {
    let outcome = |rows: &str, stream: &str, timeout| {
        let mut client = client(feed(rows));
        let on_end = |log: &mut Log, outcome: Result<(), schemetool_client::Error>| {
            log.say(format_args!("{:?}", outcome.map_err(|error| error.kind())))
        };
        let request = rows_as("a", client.subscribe(stream)).snapshot(timeout, on_end).unwrap();
        let mut log = Log::default();
        assert!(client.poll_until(&mut log, MINUTE, |_| !request.is_active()).unwrap());
        assert_eq!(heard(&mut client), "");
        log.take()
    };
    assert_eq!(outcome("a,,1/[drop]/a,,2/[online]/a,,3", "S", MINUTE), "a1 a2 Ok(())");
    assert_eq!(outcome("", "ABSENT", Duration::MAX), "Err(Stream)");
    assert_eq!(outcome("[wait Never]", "S", Duration::from_millis(20)), "Err(Timeout)");
}

#[test]
fn an_order_book_resets_at_a_break() {
    let work = Work::new();
    write_book(&work);
    for by_url in [false, true] {
        let mut client = client(Gateway::builder().strict().feeds(work.path("")));
        let book = if by_url { client.subscribe(BOOK) } else { client.order_book("LOG", "BOOK") };
        book.on_matching("orders*", |log: &mut Log, row| {
            log.say(format_args!("{}={}", row.table(), row.get("v")?.unwrap()))
        })
        .on_online(|log| log.say("online"))
        .on_reset(|log| log.say("reset"))
        .open()
        .unwrap()
        .detach();
        assert_eq!(
            heard(&mut client),
            "orders=1 orders=2 online orders_log=3 orders_log=4 reset orders=2 orders=4 online orders_log=5"
        );
    }
}

#[test]
fn an_order_book_is_online_in_a_new_life_only_with_its_snapshot() {
    for seed in 0..20 {
        let feeds = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/client/book_in_new_life");
        let mut client = client(Gateway::builder().strict().feeds(feeds).virtual_time().vary(seed));
        let book = client
            .order_book("LOG", "BOOK")
            .on_matching("orders*", |log: &mut Log, row| log.say(row.get("id_ord")?.unwrap()))
            .on_reset(|log| {
                log.0.clear();
                Ok(())
            })
            .open()
            .unwrap();
        let mut log = Log::default();
        client.poll_until(&mut log, MINUTE, |_| false).unwrap();
        assert_eq!((log.take().as_str(), book.is_online()), ("101 102 103", true));
    }
}

#[test]
fn a_late_joiner_may_have_the_same_name_and_another_url_may_not() {
    let mut client = client(feed("a,,1"));
    for name in ["first", "second", "third"] {
        rows_as(name, client.subscribe("p2repl://S;name=s")).open().unwrap().detach();
        assert_eq!(heard(&mut client), format!("{name}1"));
    }
    let _other = client.subscribe("p2repl://S;name=s").tables(["a"]).open().unwrap();
    let errors = run(&mut client, &mut Log::default());
    assert!(errors[0].to_string().ends_with("that nothing else has the name `s`"), "{errors:?}");
}

#[test]
fn an_error_that_a_call_has_kept_outlasts_a_later_panic() {
    let feeds = super::feed_and_replies("[online]/[wait Ask]/a,@0,1/a,@1,2", "Ask,Answer,1,9000");
    let mut client = client(feeds.virtual_time());
    let exchange = super::publisher(&client).open().unwrap();
    let rows = client
        .subscribe("S")
        .on(|(), row: &A| if row.v() == 1 { Err("kept".into()) } else { std::panic::resume_unwind(Box::new(())) });
    let _rows = rows.open().unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| client.call(&mut (), &exchange, &super::ask(1)))).is_err());
    assert_eq!(client.poll(&mut (), Duration::ZERO).unwrap_err().to_string(), "kept");
}
