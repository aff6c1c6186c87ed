//! What a replay does otherwise under a seed: which parts of its log it sends table by table.

use std::ops::ControlFlow;

use schemetool_recording::file::Entry;
use schemetool_runtime::stream::{Event, RESTART, Revisions, Row};

use super::by_table::{ByTable, Clear, Part, Pass};
use crate::error::FeedError;
use crate::exchange::variation::Random;
use crate::feeds::position::FeedPosition;
use crate::feeds::stream_log::LogCursor;
use crate::schedule::UNDATED;

fn every_table(tables: usize) -> Vec<Pass> {
    (0..tables).map(|table| Pass { table, clear: Clear::No, gone_entries: 0, oldest: i64::MIN }).collect()
}

/// The whole transactions of rows that come next. It ends at any other event, so that no row passes a
/// life or a clear; and where `must_end` says so of a position and of the time of the entry after it.
pub fn snapshot(
    cursor: &mut LogCursor,
    position: &FeedPosition,
    must_end: impl Fn(&FeedPosition, i64) -> bool,
    known: &Revisions,
    random: &mut Random,
) -> Result<Option<ByTable>, FeedError> {
    let mut ahead = position.clone();
    let mut end_position = position.clone();
    let mut latest = UNDATED;
    cursor.look_ahead(|time, entry| {
        let is_plain = matches!(entry, Entry::Event(Event::Begin | Event::Row(_) | Event::Commit | Event::Online));
        if !is_plain || must_end(&ahead, time) {
            return ControlFlow::Break(());
        }
        ahead.pass(entry);
        if !ahead.in_transaction {
            end_position.clone_from(&ahead);
            latest = latest.max(time);
        }
        ControlFlow::Continue(())
    })?;
    let length = end_position.entries - position.entries;
    if length == 0 {
        return Ok(None);
    }
    let start = cursor.bookmark();
    for _ in 0..length {
        cursor.next_entry()?;
    }
    let part = Part { start, length, end: cursor.bookmark(), end_position, time: latest };
    Ok(Some(ByTable::new(part, every_table(known.tables()), known.clone(), random.split())))
}

/// Empties some tables at an opening, and sends their rows up to `position` again. They are then no longer `known`.
///
/// A table is always sent so if the saved state says that this was cut short. It also is where revisions
/// may be `ambiguous` and have restarted, since those of a snapshot that came table by table mark no place in the log.
pub fn resend(
    cursor: &mut LogCursor,
    position: &FeedPosition,
    known: &mut Revisions,
    mut random: Option<&mut Random>,
    ambiguous: bool,
) -> Result<Option<ByTable>, FeedError> {
    let is_cut_short = |known: &Revisions, table| known.covers(&Row { table, rev: RESTART, data: &[], nulls: &[] });
    let is_wanted = random.is_some() || (0..known.tables()).any(|table| is_cut_short(known, table));
    if !is_wanted || !cursor.has_one_scheme() {
        return Ok(None);
    }
    let end = cursor.bookmark();
    cursor.rewind()?;
    let start = cursor.bookmark();
    let (mut passes, has_restarted) = survey(cursor, position, known.tables())?;
    cursor.go_to(&end)?;
    for pass in &mut passes {
        let is_needed = is_cut_short(known, pass.table) || (ambiguous && has_restarted[pass.table]);
        pass.clear = match &mut random {
            Some(random) if is_needed => random.choose(&[Clear::OutsideTransaction, Clear::InsideTransaction]),
            Some(random) => random.choose(&[Clear::No, Clear::No, Clear::OutsideTransaction, Clear::InsideTransaction]),
            None if is_cut_short(known, pass.table) => Clear::OutsideTransaction,
            None => Clear::No,
        };
        if pass.clear != Clear::No {
            known.expire(&Event::ClearDeleted(pass.table, RESTART));
        }
    }
    passes.retain(|pass| pass.clear != Clear::No);
    let part = Part { start, length: position.entries, end, end_position: position.clone(), time: UNDATED };
    Ok(Some(ByTable::new(part, passes, known.clone(), random.map(Random::split).unwrap_or_default())))
}

/// For each table: which of its rows up to `position` are gone, and whether its revisions ever restart in that life.
fn survey(cursor: &mut LogCursor, position: &FeedPosition, tables: usize) -> Result<(Vec<Pass>, Vec<bool>), FeedError> {
    let mut passes = every_table(tables);
    let mut has_restarted = vec![false; tables];
    let mut read = 0;
    cursor.look_ahead(|_, entry| {
        read += 1;
        let is_past = read <= position.entries;
        let Entry::Event(event) = entry else { return ControlFlow::Continue(()) };
        match *event {
            Event::Life(..) if !is_past => return ControlFlow::Break(()),
            Event::Life(..) if event.removal().is_some() => has_restarted.fill(false),
            Event::ClearDeleted(table, RESTART) => has_restarted[table] = true,
            _ => {}
        }
        if let Some(removal) = event.removal().filter(|_| is_past) {
            for pass in passes.iter_mut().filter(|pass| removal.table.is_none_or(|table| table == pass.table)) {
                if removal.below == RESTART {
                    pass.gone_entries = read;
                    pass.oldest = i64::MIN;
                } else {
                    pass.oldest = pass.oldest.max(removal.below);
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok((passes, has_restarted))
}
