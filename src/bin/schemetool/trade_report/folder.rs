//! A folder's recordings, and their rows bound by name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use schemetool::Scheme;
use schemetool_market::spectra::read::is_deleted;
use schemetool_market::spectra::report::Reading;
use schemetool_market::spectra::streams::{SIMULATED, Stream};
use schemetool_market::spectra::{Binding, Record};
use schemetool_recording::file::{Entry, EntryReader};
use schemetool_runtime::stream::Event;

pub struct Folder {
    pub name: String,
    pub trade: PathBuf,
    pub reference: PathBuf,
    pub positions: Option<PathBuf>,
    pub common: Option<PathBuf>,
    pub is_simulated: bool,
    /// When the recording of one's deals began.
    pub began: i64,
}

impl Folder {
    /// The earliest comes first.
    pub fn find_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut places = HashSet::new();
        let mut folders = Vec::new();
        for path in paths {
            let name = path.display();
            let place = path.canonicalize().with_context(|| format!("cannot read {name}"))?;
            ensure!(place.is_dir(), "{name} is not a folder; name the folder that has the recordings");
            ensure!(places.insert(place), "the folder {name} is given twice");
            folders.push(Self::find(path)?);
        }
        folders.sort_by(|a, b| (a.began, &a.name).cmp(&(b.began, &b.name)));
        Ok(folders)
    }

    fn find(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = |stream: Stream| stream.names().map(|name| path.join(name + ".rec")).find(|file| file.exists());
        let needed = |stream: Stream, content: &str| {
            file(stream).with_context(|| format!("{name} has no {}.rec, which gives {content}", stream.name()))
        };
        let trade = needed(Stream::Trade, "your deals")?;
        let reference = needed(Stream::Reference, "the worth of a price in roubles")?;
        let mut reader = EntryReader::open(&trade)?;
        let is_simulated = reader.schemes().iter().any(|scheme| scheme.hints().iter().any(|h| h.key() == SIMULATED));
        let mut began = 0;
        // An entry at 0 has no time, as in a feed table.
        while began == 0
            && let Some((time, _)) = reader.next_entry()?
        {
            began = time;
        }
        let (positions, common) = (file(Stream::Positions), file(Stream::Common));
        Ok(Self { name, trade, reference, positions, common, is_simulated, began })
    }
}

/// By the table's index in the recording.
type Bound<T> = Vec<Option<(&'static Reading<T>, Binding)>>;

/// What some tables of a recording say. It must have the first of them.
pub struct Rows<T: 'static> {
    reader: EntryReader,
    name: String,
    readings: &'static [Reading<T>],
    bound: Bound<T>,
    has_been_online: bool,
    pub last_arrival: i64,
}

impl<T> Rows<T> {
    pub fn open(path: &Path, readings: &'static [Reading<T>]) -> Result<Self> {
        let reader = EntryReader::open(path)?;
        let name = path.display().to_string();
        reader.known_damage().map_or(Ok(()), Err)?;
        let rows = Self { reader, name, readings, bound: Vec::new(), has_been_online: false, last_arrival: 0 };
        let table = readings[0].table.name;
        ensure!(rows.has_table(table), "{} has no table `{table}`", rows.name);
        Ok(rows)
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.reader.schemes().iter().any(|scheme| scheme.table(table).is_some())
    }

    pub fn next(&mut self) -> Result<Option<T>> {
        while let Some((arrival, entry)) = self.reader.next_entry()? {
            self.last_arrival = self.last_arrival.max(arrival);
            match entry {
                Entry::Scheme(scheme) => {
                    self.bound = bind(&scheme, self.readings).map_err(|cause| anyhow!("{}: {cause}", self.name))?;
                }
                Entry::Event(Event::Row(row)) => {
                    let Some((reading, binding)) = &self.bound[row.table] else { continue };
                    let fault = |cause| anyhow!("{}, at revision {}: {cause}", self.name, row.rev);
                    let record = Record::new(binding, row.data, row.nulls).map_err(fault)?;
                    if !is_deleted(&record)
                        && let Some(item) = (reading.read)(&record, arrival).map_err(fault)?
                    {
                        return Ok(Some(item));
                    }
                }
                Entry::Event(Event::Online) => self.has_been_online = true,
                Entry::Event(_) => {}
            }
        }
        Ok(None)
    }

    /// What may be missing, once all is read.
    pub fn warning(&self) -> Option<String> {
        if self.reader.settled_length() < self.reader.length() {
            Some(format!("{} ends in rows that were never committed; they are left out", self.name))
        } else {
            (!self.has_been_online).then(|| format!("the snapshot in {} is unfinished; rows may be missing", self.name))
        }
    }
}

fn bind<T>(scheme: &Scheme, readings: &'static [Reading<T>]) -> Result<Bound<T>, String> {
    let mut bound = Vec::new();
    for table in scheme.to_layout().tables {
        bound.push(match readings.iter().find(|reading| reading.table.name == table.name) {
            Some(reading) => Some((reading, Binding::new(reading.table, &table, reading.required)?)),
            None => None,
        });
    }
    Ok(bound)
}
