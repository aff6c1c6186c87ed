//! The rows of a feed's tables, bound by name.

use std::sync::Arc;

use schemetool_market::spectra::{Binding, Name, Record, TableSpec};
use schemetool_model::Scheme;
use schemetool_recording::file::Entry;
use schemetool_runtime::stream::{Event, Removal};

use crate::error::FeedError;
use crate::feeds::stream_log::{LogCursor, StreamLog};

/// Tables, each with the fields that it must have. A feed must have the first.
pub type Wanted = &'static [(&'static TableSpec, &'static [Name])];

pub enum Item<'a> {
    /// With the table's place among those that are wanted.
    Row {
        table: usize,
        rev: i64,
        record: Record<'a>,
    },
    Commit,
    Online,
    /// Of the first table.
    Removal(Removal),
    Other,
}

pub struct FeedReader {
    name: String,
    cursor: LogCursor,
    wanted: Wanted,
    /// By the table's index in the feed.
    bound: Vec<Option<(usize, Binding)>>,
    life: Option<u32>,
    /// When its first ONLINE came.
    pub online: Option<i64>,
}

fn bind(scheme: &Scheme, wanted: Wanted) -> Result<Vec<Option<(usize, Binding)>>, String> {
    scheme.table(wanted[0].0.name).ok_or_else(|| format!("it has no table `{}`", wanted[0].0.name))?;
    let mut bound = Vec::new();
    for table in scheme.to_layout().tables {
        let place = wanted.iter().position(|(spec, _)| spec.name == table.name);
        bound.push(
            place
                .map(|at| Binding::new(wanted[at].0, &table, wanted[at].1).map(|binding| (at, binding)))
                .transpose()?,
        );
    }
    Ok(bound)
}

impl FeedReader {
    pub fn new(log: &Arc<StreamLog>, wanted: Wanted) -> Result<Self, FeedError> {
        Ok(Self { name: log.name.clone(), cursor: log.cursor()?, wanted, bound: Vec::new(), life: None, online: None })
    }

    #[cold]
    pub fn fault(&self, rev: i64, cause: &str) -> FeedError {
        FeedError(format!("the history in {}, at revision {rev}: {cause}", self.name))
    }

    /// With the time of its arrival.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(i64, Item<'_>)>, FeedError> {
        let fault = |cause| FeedError(format!("the history in {}: {cause}", self.name));
        let Some((time, entry)) = self.cursor.next_entry()? else { return Ok(None) };
        let item = match entry {
            Entry::Event(Event::Row(row)) => match &self.bound[row.table] {
                Some((table, binding)) => Item::Row {
                    table: *table,
                    rev: row.rev,
                    record: Record::new(binding, row.data, row.nulls).map_err(fault)?,
                },
                None => Item::Other,
            },
            Entry::Event(Event::Commit) => Item::Commit,
            Entry::Event(Event::Online) => {
                self.online.get_or_insert(time);
                Item::Online
            }
            Entry::Event(Event::Life(life, _)) if self.life.replace(life) == Some(life) => Item::Other,
            Entry::Event(event) => {
                let is_first = |table: usize| matches!(self.bound[table], Some((0, _)));
                event.removal().filter(|removal| removal.table.is_none_or(is_first)).map_or(Item::Other, Item::Removal)
            }
            Entry::Scheme(scheme) => {
                self.bound = bind(&scheme, self.wanted).map_err(fault)?;
                Item::Other
            }
        };
        Ok(Some((time, item)))
    }
}

/// After a failure the exchange sends a log again. Its rows are told by their times, and within the last time by their number.
#[derive(Default)]
pub struct Repeats {
    /// The latest time, and how many rows have had it.
    latest: Option<(i64, u64)>,
    /// The same of what is being sent again, less the rows that have come again.
    until: Option<(i64, u64)>,
}

impl Repeats {
    pub fn note(&mut self, removal: Removal) {
        if removal.takes(i64::MAX) {
            self.until = self.latest;
        }
    }

    #[inline]
    pub fn is_repeat(&mut self, time: i64) -> bool {
        match &mut self.until {
            Some((until, _)) if time < *until => return true,
            Some((until, left @ 1..)) if time == *until => {
                *left -= 1;
                return true;
            }
            _ => {}
        }
        match &mut self.latest {
            Some((latest, _)) if time < *latest => {}
            Some((latest, count)) if time == *latest => *count += 1,
            latest => *latest = Some((time, 1)),
        }
        false
    }
}
