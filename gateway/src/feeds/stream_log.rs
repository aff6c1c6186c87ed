//! A stream's one log: what its feed holds, and then what has been appended since. Each listener is a cursor into it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use schemetool_model::Scheme;
use schemetool_recording::feed::{Feed, ScriptStep};
use schemetool_recording::file::{
    Bookmark, Bytes, Entry, EntryReader, Shapes, Survey, decode, encode_event, open_recording, shapes,
};
use schemetool_runtime::stream::{Event, Row};

use crate::error::FeedError;
use crate::spool::{Spool, SpoolCursor};

/// The first part of a log.
pub enum Recorded {
    /// Each cursor streams it, and so also sees what a recorder has added before that cursor was made.
    File(PathBuf),
    /// A recording in memory, and what to call it.
    Bytes(String, Arc<[u8]>),
    Table(Feed),
    /// Only the life and the scheme. The simulated exchange appends the rest.
    Simulated(Arc<[u8]>),
}

pub struct StreamLog {
    pub name: String,
    /// Its number among the gateway's logs, from 0.
    pub id: usize,
    recorded: Recorded,
    /// Entries as a recording has them, in the last scheme of the recorded part.
    pub appended: Spool,
    /// Why no more will be appended. A cursor gets it at the log's end.
    pub fault: OnceLock<FeedError>,
    /// Once it is set, the file counts only as far as it then was.
    survey: OnceLock<Survey>,
}

/// The error is for an event that does not fit the scheme.
fn check(event: &Event<'_>, scheme: &Scheme) -> Result<(), String> {
    let table_at = |index| scheme.table_at(index).ok_or_else(|| format!("its scheme has no table {index}"));
    match *event {
        Event::Row(Row { table, data, nulls, .. }) => {
            let layout = table_at(table)?;
            let fits = data.len() == layout.size() && [0, layout.fields().len()].contains(&nulls.len());
            if fits { Ok(()) } else { Err(format!("the row does not have the size of `{}`", layout.name())) }
        }
        Event::ClearDeleted(table, _) => table_at(table).map(drop),
        Event::State(_) => Err("each listener makes its own replication state".into()),
        Event::Begin | Event::Commit | Event::Online | Event::Life(..) => Ok(()),
    }
}

impl StreamLog {
    pub fn new(name: &str, id: usize, recorded: Recorded) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            id,
            recorded,
            appended: Spool::default(),
            fault: OnceLock::new(),
            survey: OnceLock::new(),
        })
    }

    #[cold]
    fn unreadable(&self, cause: std::io::Error) -> FeedError {
        FeedError(format!("cannot read the temporary file of {}: {cause}", self.name))
    }

    #[inline]
    fn end<T>(&self) -> Result<Option<T>, FeedError> {
        self.fault.get().cloned().map_or(Ok(None), Err)
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.recorded, Recorded::Simulated(_))
    }

    /// That of the recorded part's end.
    pub fn last_scheme(&self) -> Result<Option<Arc<Scheme>>, FeedError> {
        Ok(self.reader()?.schemes().last().cloned())
    }

    /// What its table asks of the gateway.
    #[inline]
    pub fn script(&self) -> &[ScriptStep] {
        match &self.recorded {
            Recorded::Table(feed) => &feed.steps,
            Recorded::File(_) | Recorded::Bytes(..) | Recorded::Simulated(_) => &[],
        }
    }

    /// Such as `feeds/S.tsv: line 4`.
    pub fn place_of(&self, step: &ScriptStep) -> String {
        let file = if let Recorded::Table(feed) = &self.recorded { &feed.name } else { &self.name };
        format!("{file}: line {}", step.line)
    }

    fn reader(&self) -> Result<EntryReader, FeedError> {
        Ok(match &self.recorded {
            Recorded::File(path) if let Some(survey) = self.survey.get() => {
                EntryReader::reopen(path.display().to_string(), Box::new(open_recording(path)?), survey.clone())?
            }
            Recorded::File(path) => EntryReader::open(path)?,
            Recorded::Bytes(label, bytes) => EntryReader::from_bytes(label, Arc::clone(bytes))?,
            Recorded::Table(feed) => feed.reader()?,
            Recorded::Simulated(bytes) => EntryReader::from_bytes(&self.name, Arc::clone(bytes))?,
        })
    }

    /// From now on, what a recorder adds to the file is not read. A history is read several times, and must stay the same.
    pub fn freeze(&self) -> Result<(), FeedError> {
        if let Recorded::File(_) = self.recorded {
            _ = self.survey.set(self.reader()?.survey());
        }
        Ok(())
    }

    /// A cursor at the start.
    pub fn cursor(self: &Arc<Self>) -> Result<LogCursor, FeedError> {
        let reader = self.reader()?;
        if let Some(warning) = reader.warning() {
            crate::log::own(&warning.to_string());
        }
        let shapes = reader.schemes().last().map(|scheme| shapes(scheme)).unwrap_or_default();
        Ok(LogCursor { log: Arc::clone(self), reader, appended: SpoolCursor::default(), shapes })
    }

    /// Adds all of the events, which are in the last scheme of the recorded part, or none of them.
    pub fn append(&self, time: i64, events: &[Event<'_>]) -> Result<(), FeedError> {
        let refuse = |cause: &str| FeedError(format!("cannot append to {}: {cause}", self.name));
        let scheme = self.last_scheme()?.ok_or_else(|| refuse("it has no scheme yet"))?;
        let mut entries = Vec::new();
        for event in events {
            check(event, &scheme).map_err(|cause| refuse(&cause))?;
            encode_event(time, event, &mut entries);
        }
        self.appended.append(&[&entries]);
        Ok(())
    }
}

/// A place in a log. At the log's end it gives nothing, until more is appended.
pub struct LogCursor {
    pub log: Arc<StreamLog>,
    reader: EntryReader,
    appended: SpoolCursor,
    /// Of the appended rows.
    shapes: Shapes,
}

/// A place to which a cursor can come back.
#[derive(Clone)]
pub struct LogBookmark(Bookmark, u64);

impl LogCursor {
    /// Whether the next entry may be where a recorder lost its stream.
    pub fn may_reopen_next(&mut self) -> Result<bool, FeedError> {
        Ok(matches!(self.log.recorded, Recorded::File(_) | Recorded::Bytes(..)) && self.reader.may_reopen_next()?)
    }

    pub fn has_one_scheme(&self) -> bool {
        self.reader.schemes().len() == 1
    }

    pub fn bookmark(&self) -> LogBookmark {
        LogBookmark(self.reader.bookmark(), self.appended.offset())
    }

    pub fn go_to(&mut self, LogBookmark(recorded, appended): &LogBookmark) -> Result<(), FeedError> {
        self.appended.go_to(*appended);
        Ok(self.reader.go_to(recorded)?)
    }

    /// Reads on until `look` breaks or the log ends, and comes back. Damage is left for the replay to report.
    pub fn look_ahead(&mut self, mut look: impl FnMut(i64, &Entry<'_>) -> ControlFlow<()>) -> Result<(), FeedError> {
        let bookmark = self.bookmark();
        while let Ok(Some((time, entry))) = self.next_entry()
            && look(time, &entry).is_continue()
        {}
        self.go_to(&bookmark)
    }

    pub fn rewind(&mut self) -> Result<(), FeedError> {
        self.appended.go_to(0);
        Ok(self.reader.rewind()?)
    }

    /// The time of the next entry.
    #[inline(always)]
    pub fn next_time(&mut self) -> Result<Option<i64>, FeedError> {
        if !self.reader.is_at_end()
            && let Some(time) = self.reader.next_time()?
        {
            return Ok(Some(time));
        }
        // An entry starts with a byte for its kind, and then its time.
        match *self.appended.peek(&self.log.appended).map_err(|cause| self.log.unreadable(cause))? {
            [_, a, b, c, d, e, f, g, h, ..] => Ok(Some(i64::from_le_bytes([a, b, c, d, e, f, g, h]))),
            _ => self.log.end(),
        }
    }

    #[inline(always)]
    pub fn next_entry(&mut self) -> Result<Option<(i64, Entry<'_>)>, FeedError> {
        if !self.reader.is_at_end()
            && let Some(recorded) = self.reader.next_entry()?
        {
            return Ok(Some(recorded));
        }
        let entry = self.appended.next(
            &self.log.appended,
            #[inline(always)]
            |rest| {
                let mut bytes = Bytes(rest);
                let entry = decode(&mut bytes, &self.shapes);
                *rest = bytes.0;
                entry
            },
        );
        entry.map_err(|cause| self.log.unreadable(cause))?.map_or_else(|| self.log.end(), |entry| Ok(Some(entry)))
    }
}
