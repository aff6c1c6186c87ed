//! History from the anonymous order log, or from a recording of `p2ordbook`.

use std::sync::Arc;

use schemetool_market::history::HistoryStep;
use schemetool_market::id_map::IdSet;
use schemetool_market::instrument::Instrument;
use schemetool_market::order::{Action, FIRST_OWN_ID, LogRow, status};
use schemetool_market::spectra::tables::{ORDERS, ORDERS_LOG};
use schemetool_market::spectra::{Name, Record, read};
use schemetool_market::time::MILLISECOND;

use super::feed_reader::{FeedReader, Item, Repeats, Wanted};
use super::kind::{History, Part};
use crate::error::FeedError;
use crate::feeds::stream_log::StreamLog;

const TABLES: Wanted = &[(&ORDERS_LOG, read::LOG_ROW), (&ORDERS, read::LOG_ROW)];
const LOG: usize = 0;

pub struct OrderLog {
    reader: FeedReader,
    isin_ids: IdSet,
    repeats: Repeats,
    /// The first row of the next step.
    ahead: Option<(LogRow, Part)>,
    has_had_log_rows: bool,
}

/// What a row of the feed is.
enum Found {
    Log(LogRow),
    /// Of `orders`.
    Order(LogRow),
    /// On a row that is left out.
    EndOfStep,
}

/// QScalp's files have such rows. They are of no order that a book could hold.
#[inline(always)]
fn is_off_book_with_no_side(record: &Record<'_>) -> bool {
    record.integer(Name::Dir) == 0 && record.integer(Name::Status) & status::OFF_BOOK != 0
}

#[inline(always)]
fn found(table: usize, record: &Record<'_>, arrival: i64, isin_ids: &IdSet) -> Result<Option<Found>, String> {
    if read::is_deleted(record) {
        return Ok(None);
    } else if !isin_ids.contains(&record.integer(Name::IsinId)) || is_off_book_with_no_side(record) {
        let ends_step = table == LOG && record.integer(Name::Status) & status::END_OF_STEP != 0;
        return Ok(ends_step.then_some(Found::EndOfStep));
    }
    let row = read::log_row(record, arrival)?;
    if row.order_id >= FIRST_OWN_ID {
        return Err(
            record.fault(Name::OrderId, format_args!("ids from {FIRST_OWN_ID} on are kept for the user's own orders"))
        );
    }
    Ok(match row.action {
        _ if table == LOG => Some(Found::Log(row)),
        _ if row.rest == 0 => None,
        Action::Fill => Some(Found::Order(row)),
        Action::Add | Action::Cancel => Some(Found::Order(LogRow { action: Action::Add, amount: row.rest, ..row })),
    })
}

impl OrderLog {
    pub fn new(log: &Arc<StreamLog>, instruments: &[Instrument]) -> Result<Self, FeedError> {
        Ok(Self {
            reader: FeedReader::new(log, TABLES)?,
            isin_ids: instruments.iter().map(|instrument| instrument.isin_id.into()).collect(),
            repeats: Repeats::default(),
            ahead: None,
            has_had_log_rows: false,
        })
    }

    #[inline]
    fn next_row(&mut self) -> Result<Option<Found>, FeedError> {
        while let Some((arrival, item)) = self.reader.next()? {
            match item {
                Item::Row { table, rev, record } => match found(table, &record, arrival, &self.isin_ids) {
                    Ok(Some(Found::Log(row))) if self.repeats.is_repeat(row.time) => {}
                    Ok(Some(Found::Order(_))) if self.has_had_log_rows => {
                        let cause = "its recorder lost the order book and took another snapshot, so the log has a gap";
                        return Err(self.reader.fault(rev, cause));
                    }
                    Ok(None) => {}
                    other => return other.map_err(|cause| self.reader.fault(rev, &cause)),
                },
                Item::Removal(removal) => self.repeats.note(removal),
                Item::Commit | Item::Online | Item::Other => {}
            }
        }
        Ok(None)
    }
}

impl History for OrderLog {
    /// A step ends at its mark. Where that is missing, it ends with its millisecond. A snapshot's orders are one step.
    fn next_step(&mut self, step: &mut HistoryStep) -> Result<Option<Part>, FeedError> {
        step.rows.clear();
        let mut part = Part::Snapshot;
        if let Some((row, its_part)) = self.ahead.take() {
            step.rows.push(row);
            part = its_part;
        }
        while !(self.has_had_log_rows && step.rows.last().is_some_and(|last| last.has(status::END_OF_STEP))) {
            let key = |row: &LogRow| (row.time.div_euclid(MILLISECOND), row.session);
            match (self.next_row()?, step.rows.last_mut()) {
                (None, _) => break,
                (Some(Found::Order(row)), _) => step.rows.push(row),
                (Some(Found::EndOfStep), Some(last)) => last.status |= status::END_OF_STEP,
                (Some(Found::EndOfStep), None) => {}
                (Some(Found::Log(row)), Some(last)) if !self.has_had_log_rows || key(&row) != key(last) => {
                    self.ahead = Some((row, Part::after(self.reader.online)));
                    break;
                }
                (Some(Found::Log(row)), _) => {
                    self.has_had_log_rows = true;
                    part = Part::after(self.reader.online);
                    step.rows.push(row);
                }
            }
        }
        if !self.has_had_log_rows {
            step.rows.sort_by_key(|row| row.order_id);
            self.has_had_log_rows = true;
        }
        let Some(time) = step.rows.iter().map(|row| row.time).max() else { return Ok(None) };
        step.time = time;
        Ok(Some(part))
    }
}
