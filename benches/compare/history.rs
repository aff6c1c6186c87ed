//! One day of an order log, repeated to any size.

use std::fs;
use std::path::Path;

use schemetool_market::history::{HistoryStep, MadeUp, MadeUpMarket};
use schemetool_market::instrument::{Fee, Instrument, Valuation};
use schemetool_market::order::{LogRow, status};
use schemetool_market::spectra::streams::Stream;
use schemetool_market::spectra::tables::ORDERS_LOG;
use schemetool_market::spectra::{Binding, Record, Writer, read, write};
use schemetool_market::time::{MILLISECOND, SECOND};
use schemetool_recording::file::{Encoder, Entry, EntryReader};
use schemetool_runtime::stream::{Event, Row};

use crate::input;
use crate::measure::{Folder, ROOT};

/// Its first rows are a snapshot, which is dated a second before the rest.
pub struct Day {
    pub name: &'static str,
    rows: Vec<LogRow>,
}

impl Day {
    /// The real log where a folder `../shared` has it, and otherwise a made-up day.
    pub fn find(folder: &Folder) -> Self {
        let shared = std::env::var("SHARED").unwrap_or(format!("{ROOT}/../shared"));
        let files = fs::read_dir(Path::new(&shared).join("market")).into_iter().flatten().flatten();
        match files.map(|file| file.path()).find(|path| path.extension().is_some_and(|ending| ending == "qsh")) {
            Some(log) => Self::imported(folder, &log),
            None => Self::made_up(),
        }
    }

    fn imported(folder: &Folder, log: &Path) -> Self {
        folder.clear_output();
        folder.run(&format!("schemetool import {} -o out", log.display()));
        let mut reader = EntryReader::open(&folder.0.join("out/FORTS_ORDLOG_REPL.rec")).unwrap();
        let binding = Binding::new(&ORDERS_LOG, &reader.schemes()[0].to_layout().tables[0], read::LOG_ROW).unwrap();
        let mut rows = Vec::new();
        let mut snapshot = 0;
        while let Some((time, entry)) = reader.next_entry().unwrap() {
            match entry {
                Entry::Event(Event::Row(row)) => {
                    rows.push(read::log_row(&Record::new(&binding, row.data, row.nulls).unwrap(), time).unwrap())
                }
                Entry::Event(Event::Online) => snapshot = rows.len(),
                _ => {}
            }
        }
        let opening = rows[snapshot].time;
        for row in &mut rows[..snapshot] {
            row.time = opening - SECOND;
        }
        Self { name: "the real log", rows }
    }

    fn made_up() -> Self {
        let instrument = Instrument {
            isin_id: 7,
            ticker: Default::default(),
            base_contract: Default::default(),
            min_step: 1.into(),
            step_price: 1.into(),
            valuation: Valuation::new(1.into(), 1.into()).unwrap(),
            settlement_price: Some(90_000.into()),
            limit_up: None,
            limit_down: None,
            taker_fee: Fee(0),
            maker_fee: Fee(0),
        };
        let begin = 1_709_276_400 * SECOND;
        let mut market =
            MadeUpMarket::new(&[instrument], MadeUp { seed: 1, activity: 1, begin, end: begin + 31_500 * SECOND });
        let mut step = HistoryStep::default();
        let mut rows = Vec::new();
        while market.next_step(&mut step) {
            rows.extend(step.rows.iter().map(|row| LogRow { session: 1, ..*row }));
            rows.last_mut().unwrap().status |= status::END_OF_STEP;
        }
        Self { name: "a made-up day", rows }
    }

    /// The days follow each other with their own pace, each in new sessions. Each further instrument repeats the first, a millisecond later.
    pub fn repeated(&self, days: i64, instruments: i32) -> Vec<LogRow> {
        let [first, last] = [self.rows[0], self.rows[self.rows.len() - 1]];
        let mut rows = Vec::new();
        for day in 0..days {
            for instrument in 0..instruments {
                let id_shift = (day * i64::from(instruments) + i64::from(instrument)) << 40;
                rows.extend(self.rows.iter().map(|row| LogRow {
                    order_id: row.order_id + id_shift,
                    deal_id: if row.deal_id == 0 { 0 } else { row.deal_id + id_shift },
                    session: row.session + day as i32 * last.session,
                    isin_id: 7 + instrument,
                    time: row.time + day * (last.time - first.time + SECOND) + i64::from(instrument) * MILLISECOND,
                    ..*row
                }));
            }
        }
        rows.sort_by_key(|row| (row.session, row.time));
        rows
    }
}

/// Gives each row as a record of the built-in scheme, with its NULL map.
pub fn records(rows: &[LogRow], mut take: impl FnMut(&LogRow, Row<'_>)) {
    let mut writer = Writer::new(&ORDERS_LOG, &scheme().to_layout().tables[0], &[]).unwrap();
    for (row, rev) in rows.iter().zip(1..) {
        writer.start();
        write::replication(&mut writer, rev, rev, false);
        write::log_row(&mut writer, row);
        let (data, nulls) = writer.finish().unwrap();
        take(row, Row { table: 0, rev, data, nulls });
    }
}

pub fn scheme() -> schemetool::Scheme {
    input::schemes(Stream::OrderLog.scheme_file("FORTS_ORDLOG_REPL").as_bytes()).remove(0)
}

/// Makes a simulated exchange of this name in the folder. Its tickers are `F0`, `F1` and so on.
pub fn write_exchange(folder: &Folder, name: &str, rows: &[LogRow], instruments: i32) {
    let mut encoder = Encoder::with_file_header();
    encoder.push_scheme(0, &scheme());
    // As in a recorded or imported history. Without it, the gateway reads the whole file to learn that there is none.
    encoder.push(rows[0].time, &Event::Online);
    let mut is_open = false;
    records(rows, |row, record| {
        if !is_open {
            encoder.push(row.time, &Event::Begin);
        }
        encoder.push(row.time, &Event::Row(record));
        is_open = !row.has(status::END_OF_STEP);
        if !is_open {
            encoder.push(row.time, &Event::Commit);
        }
    });
    let mut settings = String::from("[exchange]\ndate=2024-03-01\n");
    for at in 0..instruments {
        settings += &format!("[instrument:F{at}]\nisin_id={}\nmin_step=1\nstep_price=1\n", 7 + at);
    }
    folder
        .write(&format!("{name}/FORTS_ORDLOG_REPL.rec"), encoder.into_bytes())
        .write(&format!("{name}/exchange.ini"), settings);
}
