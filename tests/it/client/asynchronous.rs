use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};
use std::time::Duration;

use cgate::Gateway;
use futures_lite::StreamExt;
use futures_lite::future::block_on;
use schemetool_client::asynchronous::{AsyncClient, Update, Updates};
use schemetool_client::{Client, ErrorKind, LinkEvent, Replica, Start};
use schemetool_recording::Store;

use super::orders::{Beat, SCHEME_STRING};
use super::stream::{A, AField, B};
use super::{MINUTE, ask, asked, describe, feed, feed_and_replies};
use crate::scripts::table;
use crate::support::{Work, wait_until};

fn spawn(gateway: &Gateway) -> AsyncClient {
    AsyncClient::spawn(Client::builder().library(gateway).retry_pause(Duration::ZERO)).unwrap()
}

/// To their end, without commits and clears.
fn words(updates: Updates<Update<i64>>) -> String {
    let word = |update: Result<_, schemetool_client::Error>| match update {
        Ok(Update::Row(v)) => Some(format!("{v}")),
        Ok(Update::Commit | Update::ClearDeleted { .. }) => None,
        other => Some(format!("{:?}", other.map_err(|error| error.kind()))),
    };
    block_on(updates.filter_map(word).collect::<Vec<_>>()).join(" ")
}

#[test]
fn replies_are_futures_and_rows_are_streams_on_any_thread() {
    let rows = "a,@0,1/[online]/[wait Ask]/b,@1,2/[wait Ask]/[drop]/a,@2,3/[wait Ask]";
    let gateway = feed_and_replies(rows, "Ask,Answer,7/Ask,[timeout]").open().unwrap();
    let client = spawn(&gateway);
    let mut link = client.link_events(9);
    let updates = client.subscribe("S").on(A::v).on(B::v).open(99);
    let other = client.clone();
    let trade = async move {
        let exchange = other.publisher("O", |builder| builder.scheme(SCHEME_STRING).timeout(MINUTE)).await.unwrap();
        exchange.ready().await.unwrap();
        exchange.send(&Beat { v: 0 }).await.unwrap();
        let outcomes = [describe(exchange.post(&ask(1)).await), describe(exchange.post(&ask(2)).await)];
        while !matches!(link.next().await, Some(Ok(LinkEvent::Lost { .. }))) {}
        (outcomes, exchange)
    };
    let (outcomes, exchange) = std::thread::spawn(move || block_on(trade)).join().unwrap();
    assert_eq!(outcomes, ["7", "maybe(Timeout)"]);
    let rows = block_on(
        updates
            .filter_map(|update| if let Ok(Update::Row(v)) = update { Some(v) } else { None })
            .take(3)
            .collect::<Vec<_>>(),
    );
    assert_eq!(rows, [1, 2, 3]);
    let cut_off = exchange.post(&ask(3));
    block_on(client.close());
    assert_eq!(
        [describe(block_on(cut_off)), describe(block_on(exchange.post(&ask(4))))],
        ["maybe(Timeout)", "no(Closed)"]
    );
    assert_eq!((asked(&gateway), gateway.objects()), (vec![1, 2, 3], 0));
}

/// Reports how many objects the gateway has at the moment when a task is woken.
struct ObjectCounter(Gateway, mpsc::Sender<usize>);

impl Wake for ObjectCounter {
    fn wake(self: Arc<Self>) {
        _ = self.1.send(self.0.objects());
    }
}

#[test]
fn a_second_close_also_waits_for_the_connection() {
    let gateway = feed("a,,1").open().unwrap();
    let client = spawn(&gateway);
    let (report_pause, paused) = mpsc::channel();
    let (resume, resumed) = mpsc::channel();
    // It holds the client's thread until both requests wait.
    let _updates = client.subscribe("S").on(move |_: &A| (report_pause.send(()), resumed.recv())).open(9);
    paused.recv().unwrap();
    let _first = client.close();
    let second = pin!(client.close());
    let (report, objects) = mpsc::channel();
    let waker = Waker::from(Arc::new(ObjectCounter(gateway, report)));
    assert!(second.poll(&mut Context::from_waker(&waker)).is_pending());
    resume.send(()).unwrap();
    assert_eq!(objects.recv_timeout(MINUTE), Ok(0));
}

#[test]
fn a_slow_reader_gets_an_error_and_no_gap() {
    let gateway = feed("a,@0,1/a,@0,2/a,@0,3/a,@0,4").open().unwrap();
    let client = spawn(&gateway);
    let slow = client.subscribe("S").on(A::v).open(4);
    assert_eq!(words(client.subscribe("S").on(A::v).snapshot(99, MINUTE)), "1 2 3 4 Ok(Online)");
    assert_eq!(words(slow), "1 2 Err(Lagged)");
    assert_eq!(words(client.subscribe("ABSENT").open(9)), "Err(Stream)");
    drop(client);
    wait_until(|| gateway.objects() == 0);
}

#[test]
fn what_ends_the_client_ends_every_stream_with_its_cause() {
    let script = table("REQUEST,TOPIC,[delay]/RouterLogin,LogonFailed,1");
    let gateway = feed("a,,1").file("p2sys.tsv", script).open().unwrap();
    let client = AsyncClient::spawn(Client::builder().library(&gateway).login("me", "secret")).unwrap();
    let kind = |mut updates: Updates<Update<i64>>| block_on(updates.next()).unwrap().unwrap_err().kind();
    assert_eq!([(); 2].map(|()| kind(client.subscribe("S").open(9))), [ErrorKind::Login; 2]);

    assert_eq!(AsyncClient::spawn(Client::builder()).unwrap_err().kind(), ErrorKind::Settings);
}

#[test]
fn a_panic_ends_its_own_subscription_with_its_cause_and_no_other() {
    let gateway = feed("a,,1").open().unwrap();
    let client = spawn(&gateway);
    let faulty = client.subscribe("S").on(|_: &A| -> i64 { std::panic::resume_unwind(Box::new("mine")) }).open(9);
    let error = block_on(faulty.filter_map(Result::err).next()).unwrap();
    assert_eq!(error.to_string(), "a function panicked on the client's thread: mine");
    assert_eq!(words(client.subscribe("S").on(A::v).snapshot(99, MINUTE)), "1 Ok(Online)");
}

#[test]
fn the_builder_has_what_the_plain_one_has() {
    let gateway = feed("a,,1/a,/b,,3/[online]").open().unwrap();
    let client = spawn(&gateway);
    let snapshot =
        |builder: schemetool_client::asynchronous::AsyncSubscriptionBuilder<i64>| words(builder.snapshot(99, MINUTE));
    let stream = || client.subscribe("S");
    let nulls = stream().on_with_nulls(|_: &A, nulls| nulls.is_null(AField::V).into()).on_other(|row| -row.revision());
    assert_eq!(snapshot(nulls), "0 1 -1 Ok(Online)");
    assert_eq!(snapshot(stream().tables(["b"]).on_other(|row| row.revision())), "1 Ok(Online)");
    assert_eq!(
        snapshot(stream().scheme(super::stream::SCHEME_STRING).on_life(i64::from).on_live(A::v)),
        "1 Ok(Online)"
    );
    assert_eq!(snapshot(stream().start(Start::after(1, [("a", 1)])).on(A::repl_rev)), "2 Ok(Online)");
    assert_eq!(snapshot(stream().start(Start::Online)), "Err(Settings)");

    let work = Work::new();
    let rows = Arc::new(Mutex::new(Replica::<B>::default()));
    let stored = || stream().store(Store::open(work.path("s.rec")).unwrap()).replicate(&rows).on_restored(B::v);
    assert_eq!([snapshot(stored()), snapshot(stored())], ["Ok(Online)", "3 Ok(Online)"]);
    assert!(rows.lock().unwrap().iter().map(B::v).eq([3]));
}

#[test]
fn a_refused_stream_is_an_update_and_the_client_goes_on() {
    let (_library, builder) = super::scripted::Scripted::builder("S=E|E|E|E|E|1O(a1)N");
    let client = AsyncClient::spawn(builder).unwrap();
    let updates: Vec<_> = block_on(client.subscribe("S").on(A::v).open(9).take(2).map(Result::unwrap).collect());
    assert!(matches!(&updates[..], [Update::Refused(cause), Update::Row(10)] if cause.contains("log=std")));
    block_on(client.close());
}
