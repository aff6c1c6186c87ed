//! A whole backtest beside hftbacktest, how it grows, and the trader's way from a row to an order.

use std::collections::HashSet;
use std::fs;
use std::sync::atomic::Ordering;
use std::time::Duration;

use schemetool_client::Client;
use schemetool_market::order::{Action, LogRow, status};
use schemetool_recording::file::EntryReader;
use schemetool_trader::{Books, Builder, Side, Trader};

use crate::gateway::built;
use crate::history::{Day, write_exchange};
use crate::measure::{Folder, medians};
use crate::runtime::ALLOCATIONS;

const DAYS: i64 = 40;

/// The strategy of `examples/market_maker.rs`. Its state counts its calls.
fn market_maker(builder: Builder<u64>, instruments: usize, is_idle: bool) -> Trader<u64> {
    let mut trader = builder.account("A100001").max_position(5).books(Books::Top5).open().unwrap();
    for at in 0..instruments {
        let instrument = trader.instrument(&format!("F{at}"));
        trader.on_change(instrument, move |calls, market| {
            *calls += 1;
            for side in Side::BOTH {
                match market.book(instrument).without_own().best(side).filter(|_| !is_idle) {
                    Some(best) => market.quote(instrument, side, best.price, 1)?,
                    None => market.withdraw(instrument, side),
                }
            }
            Ok(())
        });
    }
    trader
}

/// One contender, as a process of its own.
pub fn contend(arguments: &[String]) {
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [what @ ("quoting" | "idle"), feeds, instruments] => {
            let gateway = cgate::Gateway::builder().feeds(feeds).virtual_time().open().unwrap();
            let builder = Trader::builder(Client::builder().library(&gateway).open().unwrap());
            market_maker(builder, instruments.parse().unwrap(), what == "idle").run(&mut 0).unwrap();
        }
        [what] => react(what == "journal"),
        _ => panic!("no such contender"),
    }
}

/// It prints the allocations once it is warm. The stopwatch then prints its figures.
fn react(has_journal: bool) {
    let client = Client::builder().router("p2tcp://offline").library("./libstopwatch.so").open().unwrap();
    let builder = Trader::builder(client).rate_limit(100_000);
    _ = fs::remove_dir_all("state");
    let mut trader = market_maker(if has_journal { builder.state("state") } else { builder }, 1, false);
    let mut calls = 0;
    let allocations = [100_000, 400_000].map(|until| {
        while calls < until {
            assert!(trader.poll(&mut calls, Duration::from_millis(10)).unwrap());
        }
        ALLOCATIONS.load(Ordering::Relaxed)
    });
    println!("{}", allocations[1] - allocations[0]);
    trader.close(&mut calls).unwrap();
}

/// The rows as hftbacktest's events. It matches no history, so it gets only what rests after each step.
fn events(rows: &[LogRow]) -> Vec<u8> {
    const CLEAR: u64 = 3;
    const ADD: u64 = 10;
    const CANCEL: u64 = 11;
    const MODIFY: u64 = 12;
    const FILL: u64 = 13;
    const FOR_EXCHANGE_AND_PROGRAM: u64 = 3 << 30;
    let mut bytes = Vec::new();
    let mut push = |kind: u64, row: &LogRow, amount: i64| {
        let side = match row.side {
            _ if kind == CLEAR => 0,
            Side::Buy => 1 << 29,
            Side::Sell => 1 << 28,
        };
        let times = [row.time, row.time + 1_000_000].map(i64::cast_unsigned);
        let numbers = [row.price.to_f64(), amount as f64].map(f64::to_bits);
        let words = [
            kind | side | FOR_EXCHANGE_AND_PROGRAM,
            times[0],
            times[1],
            numbers[0],
            numbers[1],
            row.order_id as u64,
            0,
            0,
        ];
        bytes.extend(words.into_iter().flat_map(u64::to_le_bytes));
    };
    let mut session = rows[0].session;
    // A snapshot may list an order twice.
    let mut known = HashSet::new();
    for step in rows.split_inclusive(|row| row.has(status::END_OF_STEP)) {
        if std::mem::replace(&mut session, step[0].session) != session {
            push(CLEAR, &step[0], 0);
            known.clear();
        }
        let mut added = Vec::<LogRow>::new();
        for row in step {
            match (added.iter_mut().find(|add| add.order_id == row.order_id), row.action) {
                (Some(add), _) => add.rest = row.rest,
                (None, Action::Fill) if row.is_trade() => {
                    push(FILL, row, row.amount);
                    push(if row.rest == 0 { CANCEL } else { MODIFY }, row, row.rest);
                }
                (None, Action::Add | Action::Fill) => added.push(*row),
                (None, Action::Cancel) => push(CANCEL, row, 0),
            }
        }
        for add in added.iter().filter(|add| add.rest > 0) {
            push(if known.insert(add.order_id) { ADD } else { MODIFY }, add, add.rest);
        }
    }
    bytes
}

fn ours(arguments: &str) -> String {
    format!("taskset -c 0 {} --backtest {arguments}", std::env::current_exe().unwrap().display())
}

fn through_library(variables: &str, program: &str) -> String {
    format!("taskset -c 0 env LD_LIBRARY_PATH=target/release SCHEMETOOL_FEEDS=many {variables} {program}")
}

pub fn run() {
    let folder = built();
    let day = Day::find(&folder);
    let rows = day.repeated(DAYS, 1);
    write_exchange(&folder, "many", &rows, 1);
    println!("{} rows of {}\n", rows.len(), day.name);
    against_hftbacktest(&folder, &rows);
    growth(&folder, &day);
    reaction(&folder);
    for name in ["many", "few", "wide"] {
        fs::remove_dir_all(folder.0.join(name)).unwrap();
    }
    folder.write("events.bin", "").clear_output();
}

/// The example stops after so many fills. Gives its command, and how many rows have been played by then.
fn cpp_example(folder: &Folder, rows: &[LogRow]) -> (String, usize) {
    for (header, name) in [("aggr", "AGGR5_REPL"), ("srv", "SRV"), ("trade", "TRADE_REPL")] {
        folder.run(&format!("schemetool makesrc -O cpp -o {header}.hpp @/schemes/exchange/FORTS_{name}.ini"));
    }
    folder.run("g++ -std=c++17 -O2 -I. -I@/gateway/include -o market_maker @/examples/market_maker.cpp -Ltarget/release -lcgate");
    let program = format!("./market_maker {}", 100 * DAYS);
    folder.clear_output();
    folder.run(&through_library("SCHEMETOOL_RECORD=out", &program));
    let mut reader = EntryReader::open(&folder.0.join("out/FORTS_TRADE_REPL.rec")).unwrap();
    let end = std::iter::from_fn(|| reader.next_entry().unwrap().map(|(time, _)| time)).last().unwrap();
    (through_library("", &program), rows.partition_point(|row| row.time < end))
}

fn against_hftbacktest(folder: &Folder, rows: &[LogRow]) {
    folder.write("events.bin", events(rows));
    if !folder.0.join("peer").exists() {
        folder.run("python3 -m venv peer");
        folder.run("peer/bin/pip install --quiet hftbacktest==2.4.*");
    }
    let peer = |what| {
        let printed =
            folder.run(&format!("taskset -c 0 peer/bin/python @/benches/compare/peer_backtest.py events.bin {what}"));
        printed.trim().parse::<f64>().unwrap()
    };
    let (cpp, cpp_rows) = cpp_example(folder, rows);
    let contenders: [(&str, usize, &dyn Fn() -> f64); 5] = [
        ("hftbacktest, with the strategy", rows.len(), &|| peer("quoting")),
        ("the trader, with the strategy", rows.len(), &|| folder.processor_time(&ours("quoting many 1"))),
        ("hftbacktest, idle", rows.len(), &|| peer("idle")),
        ("the trader, idle", rows.len(), &|| folder.processor_time(&ours("idle many 1"))),
        ("the C++ example through `libcgate.so`", cpp_rows, &|| folder.processor_time(&cpp)),
    ];
    let speeds = medians(contenders.len(), 3, |at| contenders[at].1 as f64 / contenders[at].2());
    println!("| what | million rows a second | speed against hftbacktest with the strategy |\n| --- | --: | --: |");
    for ((name, ..), speed) in contenders.iter().zip(&speeds) {
        println!("| {name} | {:.2} | {:.2} |", speed / 1e6, speed / speeds[0]);
    }
}

fn growth(folder: &Folder, day: &Day) {
    let few = day.repeated(DAYS / 10, 1);
    write_exchange(folder, "few", &few, 1);
    write_exchange(folder, "wide", &day.repeated(DAYS / 10, 10), 10);
    let sizes = [("few", 1, 1), ("many", 10, 1), ("wide", 10, 10)];
    let lines = sizes.map(|(feeds, _, instruments)| ours(&format!("quoting {feeds} {instruments}")));
    let times = medians(lines.len(), 3, |at| folder.processor_time(&lines[at]));
    println!("\n| rows | instruments | seconds | peak MiB |\n| --: | --: | --: | --: |");
    for (((_, factor, instruments), line), time) in sizes.iter().zip(&lines).zip(times) {
        println!("| {} | {instruments} | {time:.2} | {:.1} |", factor * few.len(), folder.memory(line));
    }
}

fn reaction(folder: &Folder) {
    let c = "cc -O2 -I. -I@/gateway/include -L. -Ltarget/release";
    folder.run("schemetool makesrc -o levels.h @/schemes/exchange/FORTS_AGGR5_REPL.ini");
    folder.run("schemetool makesrc -o service.h @/schemes/exchange/FORTS_SRV.ini");
    folder
        .run(&format!("{c} -shared -fPIC -o libstopwatch.so @/benches/compare/stopwatch.c -Wl,--no-as-needed -lcgate"));
    folder.run(&format!("{c} -o quote @/benches/compare/quote.c -Wl,-rpath,. -lstopwatch -lcgate"));
    let contenders = [
        ("by hand in C", "./quote".into()),
        ("the trader", ours("plain")),
        ("the trader, with its journal", ours("journal")),
    ];
    let mut runs = vec![Vec::<Vec<u64>>::new(); contenders.len()];
    for at in (0..3).flat_map(|_| 0..contenders.len()) {
        let printed = folder.run(&through_library("", &contenders[at].1));
        runs[at].push(printed.split_whitespace().map(|word| word.parse().unwrap()).collect());
    }
    println!(
        "\n| from a row to `cg_pub_post` | allocations | commands | median, ns | 99th percentile | 99.9th |\n| --- | --: | --: | --: | --: | --: |"
    );
    for ((name, _), runs) in contenders.iter().zip(&runs) {
        let median = |column: usize| {
            let mut figures = Vec::from_iter(runs.iter().map(|run| run[column]));
            figures.sort();
            figures[figures.len() / 2]
        };
        println!("| {name} | {} |", Vec::from_iter((0..5).map(|column| median(column).to_string())).join(" | "));
    }
}
