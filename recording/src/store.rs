//! A recording behind a client's subscription.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use schemetool_client::Backing;
use schemetool_client::internal::{Change, Clock, StoreError, StoredEntry, StoredTail, StreamStore};
use schemetool_model::Error;
use schemetool_runtime::stream::Position;

use crate::file::{AtDamage, Entry, EntryReader, EntryWriter, ListenerIdentity, Locked, open_recording};
use crate::recorder::clock::ArrivalClock;
use crate::recorder::output::Output;
use crate::recorder::tail::store_error;

/// A recording from which a subscription's replicas are rebuilt after a restart.
///
/// ```no_run
/// # let client = schemetool_client::Client::<()>::builder().open()?;
/// let store = schemetool_recording::Store::open("trades.rec")?;
/// let _trades = client.subscribe("FORTS_TRADE_REPL").store(store).open()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Store {
    locked: Locked,
    reader: EntryReader,
    damaged: Option<PathBuf>,
}

impl Store {
    /// Locks the file, or makes it. One that is damaged is [set aside](Self::damaged_file).
    ///
    /// # Errors
    /// If it is no recording, cannot be written, or is in use.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let locked = Locked::open(path)?;
        let reader = EntryReader::new(path.display().to_string(), Box::new(open_recording(path)?), AtDamage::Salvage)?;
        if reader.gaps().is_empty() {
            return Ok(Self { locked, reader, damaged: None });
        }
        let damaged = set_aside(path)
            .map_err(|cause| Error::io(format!("cannot set the damaged {} aside", path.display()), cause))?;
        Ok(Self { locked: Locked::open(path)?, reader, damaged: Some(damaged) })
    }

    /// Where the file now is, if it was damaged. Replicas then have only the rows that came after the
    /// damage, and know of no other key, until the stream has sent a fresh snapshot.
    pub fn damaged_file(&self) -> Option<&Path> {
        self.damaged.as_deref()
    }

    fn restore(
        mut self,
        listener: &ListenerIdentity,
        show: &mut dyn FnMut(StoredEntry<'_>),
    ) -> Result<(EntryWriter, Position), Error> {
        if self.damaged.is_some() {
            listener.require(&self.reader)?;
            loop {
                if self.reader.take_gap()?.is_some() {
                    show(StoredEntry::Gap);
                    continue;
                }
                let Some((_, entry)) = self.reader.next_entry()? else { break };
                show(stored_entry(&entry));
            }
            self.reader = EntryReader::open(&self.locked.path)?;
        }
        EntryWriter::resume(self.locked, &mut self.reader, listener, |entry| show(stored_entry(entry)))
    }
}

/// Under the first free name of `FILE.damaged`, `FILE.damaged2`…
fn set_aside(path: &Path) -> std::io::Result<PathBuf> {
    let name =
        |count: u64| path.with_added_extension(if count == 1 { "damaged".into() } else { format!("damaged{count}") });
    let free = (1..u64::MAX).map(name).find(|other| fs::symlink_metadata(other).is_err()).unwrap_or_default();
    fs::rename(path, &free).map(|()| free)
}

fn stored_entry<'a>(entry: &Entry<'a>) -> StoredEntry<'a> {
    match entry {
        Entry::Scheme(scheme) => StoredEntry::Scheme(scheme.to_layout()),
        Entry::Event(event) => StoredEntry::Event(*event),
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("path", &self.locked.path).field("damaged", &self.damaged).finish_non_exhaustive()
    }
}

impl From<Store> for Backing {
    fn from(store: Store) -> Self {
        Self::new(FileStore::Unread(store.into(), ArrivalClock::default()))
    }
}

enum FileStore {
    Unread(Box<Store>, ArrivalClock),
    Writing(Box<OpenOutput>),
    /// It could not be read.
    Failed,
}

impl StreamStore for FileStore {
    fn set_clock(&mut self, clock: Clock) {
        if let Self::Unread(_, own) = self {
            *own = ArrivalClock::of_client(clock);
        }
    }

    fn restore(&mut self, url: &str, show: &mut dyn FnMut(StoredEntry<'_>)) -> Result<Position, StoreError> {
        let Self::Unread(store, clock) = std::mem::replace(self, Self::Failed) else {
            unreachable!("the client restores a store only once");
        };
        let listener = ListenerIdentity::of_url(url);
        let earlier = listener.with_earlier_scheme(&store.reader);
        let (writer, position) = store.restore(earlier.as_ref().unwrap_or(&listener), show).map_err(store_error)?;
        if earlier.is_some() {
            // The file lacks the tables and fields that the earlier scheme left out.
            show(StoredEntry::Gap);
        }
        *self = Self::Writing(OpenOutput(Output::new(writer, listener, clock)).into());
        Ok(position)
    }

    fn stored_after(&mut self, life: Option<u32>, revisions: &BTreeMap<String, i64>) -> Option<StoredTail> {
        let Self::Writing(output) = self else { return None };
        output.0.stored_after(life, revisions)
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), StoreError> {
        let Self::Writing(output) = self else { return Ok(()) };
        let OpenOutput(output) = &mut **output;
        output.apply(change);
        if !output.in_transaction() {
            output.flush();
        }
        match &output.failure {
            Some(error) => Err(store_error(error.clone())),
            None => Ok(()),
        }
    }
}

struct OpenOutput(Output);

/// Every commit is in the file already, so a failure here loses nothing.
impl Drop for OpenOutput {
    fn drop(&mut self) {
        _ = self.0.finish();
    }
}
