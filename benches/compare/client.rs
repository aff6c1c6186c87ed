//! The safe client beside C, on the same replay through the same library.

use std::sync::atomic::Ordering;
use std::time::Duration;

use schemetool_client::{Client, Replica};

use crate::gateway::{built, on_one_core, recording};
use crate::measure::medians;
use crate::runtime::{ALLOCATIONS, trades::OrdersLog};

mod commands {
    schemetool_macros::scheme!("schemes/commands.ini");
}

const ROWS: i64 = 3_000_000;

#[derive(Default)]
struct State {
    rows: i64,
    committed: i64,
    amounts: i64,
    replica: Replica<OrdersLog>,
    keyed: Option<Replica<OrdersLog, i32>>,
}

/// One contender, as a process of its own. It prints what `replay.c` does.
pub fn contend(what: &str) {
    let library = if what == "react" { "./libstopwatch.so" } else { "target/release" };
    let mut client = Client::<State>::builder().router("p2tcp://offline").library(library).open().unwrap();
    let mut feed = client.subscribe("FEED").on(|state: &mut State, order: &OrdersLog| {
        state.rows += 1;
        state.amounts += order.amount();
        Ok(())
    });
    if what == "replica" {
        feed = feed.replicate(|state: &mut State| &mut state.replica);
    } else if what == "shared" {
        // Every row has the same session.
        feed =
            feed.replicate(|state: &mut State| state.keyed.get_or_insert_with(|| Replica::keyed(OrdersLog::sess_id)));
    } else if what == "react" {
        let exchange = client.publisher("ORDERS").scheme(commands::SCHEME_STRING).open().unwrap();
        feed = client.subscribe("FEED").on(move |state: &mut State, order: &OrdersLog| {
            if order.repl_rev() % 100 == 0 {
                let cancel = commands::CancelOrder::new(commands::CancelOrderArgs { order_id: order.id_ord() });
                exchange.post(&cancel, |_, _| Ok(()))?;
            }
            state.rows += 1;
            Ok(())
        });
    }
    let feed = feed.on_commit(|state| {
        state.committed = state.rows;
        Ok(())
    });
    let _feed = feed.open().unwrap();
    let mut state = State::default();
    let mut allocations_at_start = None;
    while state.committed < ROWS {
        allocations_at_start = allocations_at_start.or((state.rows > 0).then(|| ALLOCATIONS.load(Ordering::Relaxed)));
        client.poll(&mut state, Duration::ZERO).unwrap();
    }
    assert!(
        what != "handler" || allocations_at_start == Some(ALLOCATIONS.load(Ordering::Relaxed)),
        "delivery allocates"
    );
    if what != "react" {
        println!("{} {}", state.rows, state.amounts);
    }
}

pub fn run() {
    let folder = built();
    folder.write("ORDERS.tsv", "REQUEST\tTOPIC\nCancelOrder\tOrderCancelled\n");
    let rust = |what| on_one_core(&format!("{} --contend {what}", std::env::current_exe().unwrap().display()));
    let contenders = [
        ("a bare C callback", on_one_core("./replay")),
        ("a handler", rust("handler")),
        ("a handler and a replica", rust("replica")),
        ("the same, with all rows under one key", rust("shared")),
    ];
    println!("| rows | what | million rows a second | time against C | time against a handler |");
    println!("| --- | --- | --: | --: | --: |");
    for (rows, keys) in [("each is new", ROWS), ("100,000 change at random", 100_000)] {
        let (bytes, sum) = recording(ROWS, false, keys);
        folder.write("FEED.rec", bytes);
        for (_, line) in &contenders {
            assert_eq!(folder.run(line), format!("{ROWS} {sum}\n"));
        }
        let times = medians(contenders.len(), 9, |at| folder.time(&contenders[at].1, 0));
        for ((name, _), time) in contenders.iter().zip(&times) {
            let rate = ROWS as f64 / time / 1e6;
            println!("| {rows} | {name} | {rate:.2} | {:.2} | {:.2} |", time / times[0], time / times[1]);
        }
    }

    let c = "cc -O2 -I. -I@/gateway/include -L. -Ltarget/release";
    folder.run("schemetool makesrc -o commands.h @/schemes/commands.ini");
    folder
        .run(&format!("{c} -shared -fPIC -o libstopwatch.so @/benches/compare/stopwatch.c -Wl,--no-as-needed -lcgate"));
    folder.run(&format!("{c} -o react @/benches/compare/react.c -Wl,-rpath,. -lstopwatch -lcgate"));
    let lines = [on_one_core("./react"), rust("react")];
    let figure = |column| {
        medians(lines.len(), 5, |at| {
            let figures: Vec<f64> =
                folder.run(&lines[at]).split_whitespace().map(|word| word.parse().unwrap()).collect();
            assert_eq!(figures[0], ROWS as f64 / 100.0);
            figures[column]
        })
    };
    let [middle, tail] = [1, 2].map(figure);
    println!("\n| from a row's callback to `cg_pub_post` | median, ns | 99th percentile, ns |\n| --- | --: | --: |");
    ["C", "the client"]
        .into_iter()
        .enumerate()
        .for_each(|(at, name)| println!("| {name} | {} | {} |", middle[at], tail[at]));
    folder.write("FEED.rec", "");
}
