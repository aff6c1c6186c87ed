//! Replay, `record` and `dump`, on recordings of two sizes.

use schemetool_recording::file::Encoder;
use schemetool_runtime::Message;
use schemetool_runtime::stream::{Event, Row};

use crate::input::{self, Random};
use crate::measure::{Folder, medians};
use crate::runtime::{random_order, trades::OrdersLog};

const TO_JSON: &str = "schemetool dump FEED.rec";
const TO_PARQUET: &str = "schemetool dump FEED.rec --format parquet -o out/tables";

/// Transactions of one to eight rows. Past so many `keys`, each row replaces one at random. Also gives the sum of the amounts.
pub fn recording(rows: i64, is_snapshot: bool, keys: i64) -> (Vec<u8>, i64) {
    let scheme = input::schemes(include_bytes!("../../schemes/trades.ini")).remove(0);
    let mut encoder = Encoder::with_file_header();
    let mut random = Random(5);
    let mut rev = 0;
    let mut sum = 0;
    encoder.push_scheme(0, &scheme);
    if !is_snapshot {
        encoder.push(0, &Event::Online);
    }
    while rev < rows {
        let time = 1_709_276_400_000_000_000 + rev * 20_000;
        encoder.push(time, &Event::Begin);
        for _ in 0..(1 + random.below(8) as i64).min(rows - rev) {
            rev += 1;
            let order = OrdersLog {
                repl_id: if rev <= keys { rev } else { 1 + random.below(keys as _) as i64 },
                repl_rev: rev,
                ..random_order(&mut random)
            };
            sum += order.amount();
            encoder.push(
                time,
                &Event::Row(Row { table: 0, rev, data: order.as_bytes(), nulls: &[0; OrdersLog::FIELDS.len()] }),
            );
        }
        encoder.push(time, &Event::Commit);
    }
    (encoder.into_bytes(), sum)
}

/// A folder with the gateway's library, and `replay`.
pub fn built() -> Folder {
    let folder = Folder::new("gateway");
    folder.run("cargo build --release --manifest-path @/Cargo.toml --package schemetool-gateway --target-dir target");
    folder.run("schemetool makesrc -o trades.h @/schemes/trades.ini");
    folder.run("cc -O2 -I. -I@/gateway/include -o replay @/benches/compare/replay.c -Ltarget/release -lcgate");
    folder
}

pub fn on_one_core(line: &str) -> String {
    format!("taskset -c 0 env LD_LIBRARY_PATH=target/release SCHEMETOOL_FEEDS=. SCHEMETOOL_STRICT=1 {line}")
}

pub fn run() {
    let folder = built();
    println!("| what | records | million a second | peak MiB |\n| --- | --: | --: | --: |");
    for rows in [300_000, 3_000_000] {
        let (bytes, sum) = recording(rows, false, rows);
        folder.write("WHOLE.rec", recording(rows, true, rows).0);
        assert_eq!(folder.write("FEED.rec", bytes).run(&on_one_core("./replay")), format!("{rows} {sum}\n"));
        assert_eq!(folder.run(&on_one_core("./replay 3")), format!("{} {}\n", 3 * rows, 3 * sum));
        let contenders = [
            ("replay", "./replay"),
            (
                "record, with the replay that feeds it",
                "schemetool record --conn p2tcp://offline --stream WHOLE --snapshot -o out/copy.rec",
            ),
            ("replay of three streams, merged", "./replay 3"),
            ("dump", TO_JSON),
            ("dump --latest", "schemetool dump FEED.rec --latest"),
            ("dump --format tsv", "schemetool dump FEED.rec --format tsv"),
            ("dump --format csv", "schemetool dump FEED.rec --format csv -t orders_log"),
            ("dump --format parquet", TO_PARQUET),
        ];
        let held = contenders.map(|(name, line)| (name, on_one_core(line)));
        let free = [("dump, on both cores", TO_JSON), ("dump --format parquet, on both cores", TO_PARQUET)];
        let contenders: Vec<_> = held.into_iter().chain(free.map(|(name, line)| (name, line.into()))).collect();
        let times = medians(contenders.len(), 5, |at| {
            folder.clear_output();
            folder.time(&contenders[at].1, 0)
        });
        for ((name, line), time) in contenders.iter().zip(&times) {
            let rows = if line.ends_with('3') { 3 * rows } else { rows };
            folder.clear_output();
            let memory = folder.memory(line);
            println!("| {name} | {rows} | {:.2} | {memory:.0} |", rows as f64 / time / 1e6);
        }
        println!("| record, less the time of a replay | {rows} | {:.2} | |", rows as f64 / (times[1] - times[0]) / 1e6);
    }
    folder.write("FEED.rec", "").write("WHOLE.rec", "").clear_output();
}
