//! A recording behind a client's subscription.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use schemetool_client::Backing;
use schemetool_client::internal::{Change, StoredEntry, StreamStore};
use schemetool_model::Error;
use schemetool_runtime::Layout;
use schemetool_runtime::stream::Position;

use crate::file::{AtDamage, Entry, EntryReader, EntryWriter, ListenerIdentity, Locked, open_recording};
use crate::recorder::output::Output;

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
        tell: &mut dyn FnMut(StoredEntry<'_>),
    ) -> Result<(EntryWriter, Position), Error> {
        if self.damaged.is_some() {
            listener.require(&self.reader)?;
            loop {
                if self.reader.take_gap()?.is_some() {
                    tell(StoredEntry::Gap);
                    continue;
                }
                let Some((_, entry)) = self.reader.next_entry()? else { break };
                tell(stored_entry(&entry));
            }
            self.reader = EntryReader::open(&self.locked.path)?;
        }
        EntryWriter::resume(self.locked, &mut self.reader, listener, |entry| tell(stored_entry(entry)))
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
        Self::new(FileStore { store: Some(store), output: None })
    }
}

/// It has first the one, and after `restore` the other.
struct FileStore {
    store: Option<Store>,
    output: Option<(ListenerIdentity, Output)>,
}

impl FileStore {
    fn write(&mut self, step: impl FnOnce(&ListenerIdentity, &mut Output) -> Result<(), Error>) -> Result<(), String> {
        let Some((listener, output)) = &mut self.output else { return Ok(()) };
        step(listener, output).map_err(|error| words(&error))?;
        if !output.in_transaction() {
            output.flush();
        }
        output.failure.as_ref().map_or(Ok(()), |error| Err(words(error)))
    }
}

fn words(error: &Error) -> String {
    error.diagnostics()[0].message().into()
}

impl StreamStore for FileStore {
    fn restore(&mut self, url: &str, tell: &mut dyn FnMut(StoredEntry<'_>)) -> Result<Position, String> {
        let listener = ListenerIdentity::of_url(url);
        let store = self.store.take().ok_or("the store is restored already")?;
        let (writer, position) = store.restore(&listener, tell).map_err(|error| words(&error))?;
        self.output = Some((listener, Output::new(writer)));
        Ok(position)
    }

    fn opened(&mut self, layout: &Layout) -> Result<(), String> {
        self.write(|listener, output| listener.scheme(layout).map(|(scheme, _)| _ = output.set_scheme(scheme)))
    }

    fn apply(&mut self, change: Change<'_>) -> Result<(), String> {
        self.write(|_, output| {
            output.apply(change);
            Ok(())
        })
    }
}

/// Every commit is in the file already, so a failure here loses nothing.
impl Drop for FileStore {
    fn drop(&mut self) {
        self.output.iter_mut().for_each(|(_, output)| _ = output.finish());
    }
}
