//! A stream's one log: what its feed holds, and then what has been appended since. Each listener is a cursor into it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use schemetool_model::Scheme;
use schemetool_recording::feed::{Feed, ScriptStep};
use schemetool_recording::file::{Bookmark, Entry, EntryReader};
use schemetool_runtime::stream::{Event, Row};

use crate::error::{FeedError, lock};

/// The first part of a log.
pub enum Recorded {
    /// Each cursor streams it, and so also sees what a recorder has added before that cursor was made.
    File(PathBuf),
    /// A recording in memory, and what to call it.
    Bytes(String, Arc<[u8]>),
    Table(Feed),
}

pub struct StreamLog {
    pub name: String,
    /// Its number among the gateway's logs, from 0.
    pub id: usize,
    recorded: Recorded,
    appended: Mutex<Vec<Arc<AppendedEntry>>>,
}

struct AppendedEntry {
    time: i64,
    event: OwnedEvent,
}

enum OwnedEvent {
    Row { table: usize, rev: i64, data: Box<[u8]>, nulls: Box<[u8]> },
    Other(Event<'static>),
}

impl OwnedEvent {
    /// The error is for an event that does not fit the scheme.
    fn new(event: &Event<'_>, scheme: &Scheme) -> Result<Self, String> {
        let table_at = |index| scheme.table_at(index).ok_or_else(|| format!("its scheme has no table {index}"));
        Ok(match *event {
            Event::Row(Row { table, rev, data, nulls }) => {
                let layout = table_at(table)?;
                if data.len() != layout.size() || ![0, layout.fields().len()].contains(&nulls.len()) {
                    return Err(format!("the row does not have the size of `{}`", layout.name()));
                }
                Self::Row { table, rev, data: data.into(), nulls: nulls.into() }
            }
            Event::ClearDeleted(table, rev) => Self::Other(Event::ClearDeleted(table_at(table)?.index(), rev)),
            Event::Begin => Self::Other(Event::Begin),
            Event::Commit => Self::Other(Event::Commit),
            Event::Online => Self::Other(Event::Online),
            Event::Life(life, flags) => Self::Other(Event::Life(life, flags)),
            Event::State(_) => return Err("each listener makes its own replication state".into()),
        })
    }

    fn borrow(&self) -> Event<'_> {
        match *self {
            Self::Row { table, rev, ref data, ref nulls } => Event::Row(Row { table, rev, data, nulls }),
            Self::Other(event) => event,
        }
    }
}

impl StreamLog {
    pub fn new(name: &str, id: usize, recorded: Recorded) -> Arc<Self> {
        Arc::new(Self { name: name.into(), id, recorded, appended: Mutex::default() })
    }

    /// What its table asks of the gateway.
    #[inline]
    pub fn script(&self) -> &[ScriptStep] {
        match &self.recorded {
            Recorded::Table(feed) => &feed.steps,
            Recorded::File(_) | Recorded::Bytes(..) => &[],
        }
    }

    /// Such as `feeds/S.tsv: line 4`.
    pub fn place_of(&self, step: &ScriptStep) -> String {
        let file = if let Recorded::Table(feed) = &self.recorded { &feed.name } else { &self.name };
        format!("{file}: line {}", step.line)
    }

    fn reader(&self) -> Result<EntryReader, FeedError> {
        Ok(match &self.recorded {
            Recorded::File(path) => EntryReader::open(path)?,
            Recorded::Bytes(label, bytes) => EntryReader::from_bytes(label, Arc::clone(bytes))?,
            Recorded::Table(feed) => feed.reader()?,
        })
    }

    /// A cursor at the start.
    pub fn cursor(self: &Arc<Self>) -> Result<LogCursor, FeedError> {
        let reader = self.reader()?;
        if let Some(warning) = reader.warning() {
            crate::log::own(&warning.to_string());
        }
        Ok(LogCursor { log: Arc::clone(self), reader, appended_taken: 0, current: None })
    }

    /// Adds all of the events, which are in the last scheme of the recorded part, or none of them.
    pub fn append(&self, time: i64, events: &[Event<'_>]) -> Result<(), FeedError> {
        let refuse = |cause: &str| FeedError(format!("cannot append to {}: {cause}", self.name));
        let reader = self.reader()?;
        let scheme = reader.schemes().last().ok_or_else(|| refuse("it has no scheme yet"))?;
        let mut entries = Vec::new();
        for event in events {
            let event = OwnedEvent::new(event, scheme).map_err(|cause| refuse(&cause))?;
            entries.push(Arc::new(AppendedEntry { time, event }));
        }
        lock(&self.appended).append(&mut entries);
        Ok(())
    }
}

/// A place in a log. At the log's end it gives nothing, until more is appended.
pub struct LogCursor {
    pub log: Arc<StreamLog>,
    reader: EntryReader,
    appended_taken: usize,
    /// The appended entry that it gave last.
    current: Option<Arc<AppendedEntry>>,
}

/// A place to which a cursor can come back.
#[derive(Clone)]
pub struct LogBookmark(Bookmark, usize);

impl LogCursor {
    /// Whether the next entry may be where a recorder lost its stream.
    pub fn may_reopen_next(&mut self) -> Result<bool, FeedError> {
        Ok(!matches!(self.log.recorded, Recorded::Table(_)) && self.reader.may_reopen_next()?)
    }

    pub fn has_one_scheme(&self) -> bool {
        self.reader.schemes().len() == 1
    }

    pub fn bookmark(&self) -> LogBookmark {
        LogBookmark(self.reader.bookmark(), self.appended_taken)
    }

    pub fn go_to(&mut self, LogBookmark(recorded, appended_taken): &LogBookmark) -> Result<(), FeedError> {
        self.appended_taken = *appended_taken;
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
        self.appended_taken = 0;
        Ok(self.reader.rewind()?)
    }

    /// The time of the next entry.
    #[inline(always)]
    pub fn next_time(&mut self) -> Result<Option<i64>, FeedError> {
        match self.reader.next_time()? {
            Some(time) => Ok(Some(time)),
            None => Ok(lock(&self.log.appended).get(self.appended_taken).map(|entry| entry.time)),
        }
    }

    #[inline(always)]
    pub fn next_entry(&mut self) -> Result<Option<(i64, Entry<'_>)>, FeedError> {
        if let Some(recorded) = self.reader.next_entry()? {
            return Ok(Some(recorded));
        }
        self.current = lock(&self.log.appended).get(self.appended_taken).cloned();
        let Some(entry) = &self.current else { return Ok(None) };
        self.appended_taken += 1;
        Ok(Some((entry.time, Entry::Event(entry.event.borrow()))))
    }
}
