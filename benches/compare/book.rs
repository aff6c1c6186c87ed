//! The trader's book from the order log, beside the barest loop that gives the same best prices.

use std::hint::black_box;
use std::time::Instant;

use schemetool_market::Side;
use schemetool_market::depth::Depth;
use schemetool_market::id_map::IdMap;
use schemetool_market::log_books::LogReader;
use schemetool_market::order::{LogRow, status};
use schemetool_market::spectra::tables::ORDERS_LOG;
use schemetool_market::spectra::{Binding, Record, read};

use crate::history::{self, Day};
use crate::measure::{Folder, medians};

/// Each contender gives the sum of the best prices at the end of every step.
fn bare(rows: &[LogRow]) -> i64 {
    let mut orders = IdMap::<i64>::default();
    // For each side: prices times the side's sign, rising, and their volumes.
    let mut levels: [Vec<(i64, i64)>; 2] = Default::default();
    let mut session = 0;
    let mut sum = 0i64;
    for row in rows {
        if row.session != session {
            session = row.session;
            orders.clear();
            levels = Default::default();
        }
        let old = if row.rest == 0 { orders.remove(&row.order_id) } else { orders.insert(row.order_id, row.rest) };
        let change = row.rest - old.unwrap_or(0);
        let key = row.side.sign() * row.price.mantissa();
        let side = &mut levels[row.side as usize];
        match side.binary_search_by_key(&key, |level| level.0) {
            Ok(at) if side[at].1 + change == 0 => _ = side.remove(at),
            Ok(at) => side[at].1 += change,
            Err(at) if change > 0 => side.insert(at, (key, change)),
            Err(_) => {}
        }
        if row.has(status::END_OF_STEP) {
            sum = levels.iter().filter_map(|side| side.last()).fold(sum, |sum, best| sum.wrapping_add(best.0.abs()));
        }
    }
    sum
}

fn ours(rows: impl Iterator<Item = LogRow>) -> i64 {
    let mut reader = LogReader::default();
    let mut books = [Depth::default()];
    let mut sum = 0i64;
    for row in rows {
        reader.note_session(row.session, &mut books);
        reader.apply(&row, 0, &mut books);
        if row.has(status::END_OF_STEP) {
            let best = Side::BOTH.into_iter().filter_map(|side| books[0].levels(side).next());
            sum = best.fold(sum, |sum, (price, _)| sum.wrapping_add(price.mantissa()));
        }
    }
    sum
}

pub fn run() {
    let day = Day::find(&Folder::new("backtest"));
    let rows = day.repeated(40, 1);
    let layout = history::scheme().to_layout().tables.swap_remove(0);
    let binding = Binding::new(&ORDERS_LOG, &layout, read::LOG_ROW).unwrap();
    let mut records = Vec::new();
    history::records(&rows, |_, record| records.extend_from_slice(record.data));
    let decode = |data| read::log_row(&Record::new(&binding, data, &[]).unwrap(), 0).unwrap();
    let contenders: [(&str, &dyn Fn() -> i64); 3] = [
        ("a bare hash map and sorted vector", &|| bare(black_box(&rows))),
        ("the trader's book", &|| ours(black_box(&rows).iter().copied())),
        ("the same, with each record read by field name", &|| {
            ours(black_box(&records).chunks(layout.size).map(decode))
        }),
    ];
    let sum = bare(&rows);
    let times = medians(contenders.len(), 7, |at| {
        let started = Instant::now();
        assert_eq!(contenders[at].1(), sum);
        started.elapsed().as_secs_f64()
    });
    println!(
        "{} rows of {}\n\n| what | million rows a second | time against the bare loop |\n| --- | --: | --: |",
        rows.len(),
        day.name
    );
    for ((name, _), time) in contenders.iter().zip(&times) {
        println!("| {name} | {:.1} | {:.2} |", rows.len() as f64 / time / 1e6, time / times[0]);
    }
}
