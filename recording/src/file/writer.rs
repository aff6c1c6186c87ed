use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use schemetool_model::{Diagnostic, Error, Scheme};
use schemetool_runtime::stream::{Event, Position, RESTART};

use super::entry::Entry;
use super::frame::Encoder;
use super::identity::ListenerIdentity;
use super::locked::{Locked, unwritable};
use super::reader::EntryReader;

const FLUSH_AT: usize = 256 << 10;

/// Appends to a recording, which it holds locked. Only an uncommitted tail is ever cut off.
pub struct EntryWriter {
    locked: Locked,
    encoder: Encoder,
    /// The file's length; the encoder's bytes follow it.
    written: u64,
    /// The end of the last settled frame, in the file or in the encoder.
    settled: u64,
    /// The same, in the file alone.
    settled_on_disk: u64,
    pub scheme: Option<Arc<Scheme>>,
    /// Whether any table's revisions have restarted.
    pub has_restarts: bool,
    /// The latest time that the file had when it was opened.
    pub latest_found: i64,
    /// Why the file is no longer ours to touch.
    lost: Option<Error>,
}

impl EntryWriter {
    /// Also gives where the stream stands, and the warning for a tail that it cut off. What is there must be of the same listener.
    pub fn open(path: &Path, listener: &ListenerIdentity) -> Result<(Self, Position, Option<Diagnostic>), Error> {
        let locked = Locked::open(path)?;
        let mut reader = EntryReader::open(path)?;
        let (writer, position) = Self::resume(locked, &mut reader, listener, |_| {})?;
        Ok((writer, position, reader.warning()))
    }

    /// Goes on after what `reader`, which is of the same file, gives. It shows each of those entries.
    pub fn resume(
        locked: Locked,
        reader: &mut EntryReader,
        listener: &ListenerIdentity,
        mut show: impl FnMut(&Entry<'_>),
    ) -> Result<(Self, Position), Error> {
        listener.require(reader)?;
        let mut position = Position::default();
        let mut has_restarts = false;
        let mut latest_found = i64::MIN;
        while let Some((time, entry)) = reader.next_entry()? {
            latest_found = latest_found.max(time);
            has_restarts |= matches!(entry, Entry::Event(Event::ClearDeleted(_, RESTART)));
            entry.advance(&mut position);
            show(&entry);
        }
        let length = reader.settled_length();
        let encoder = if length == 0 { Encoder::with_file_header() } else { Encoder::default() };
        let settled = length + encoder.complete as u64;
        let scheme = reader.schemes().last().cloned();
        let written = reader.length();
        let mut writer = Self {
            locked,
            encoder,
            written,
            settled,
            settled_on_disk: length,
            scheme,
            has_restarts,
            latest_found,
            lost: None,
        };
        writer.verify()?;
        writer.cut(length).map_err(|cause| unwritable(writer.path(), cause))?;
        Ok((writer, position))
    }

    pub fn path(&self) -> &Path {
        &self.locked.path
    }

    pub fn in_transaction(&self) -> bool {
        self.encoder.in_transaction
    }

    /// Whether the file has been given another name.
    pub fn is_moved(&self) -> bool {
        self.locked.is_moved
    }

    /// It comes before each change to the file.
    fn verify(&mut self) -> Result<(), Error> {
        if let Some(error) = &self.lost {
            return Err(error.clone());
        }
        self.locked.verify(self.written).inspect_err(|error| self.lost = Some(error.clone()))
    }

    fn cut(&mut self, length: u64) -> io::Result<()> {
        self.written = length;
        if self.locked.file.metadata()?.len() > length {
            self.locked.file.set_len(length)?;
        }
        self.locked.file.seek(SeekFrom::Start(length)).map(drop)
    }

    pub fn push(&mut self, time: i64, event: &Event<'_>) -> Result<(), Error> {
        self.encoder.push(time, event);
        self.has_restarts |= matches!(event, Event::ClearDeleted(_, RESTART));
        self.settle()
    }

    pub fn push_scheme(&mut self, time: i64, scheme: Scheme) -> Result<(), Error> {
        self.encoder.push_scheme(time, &scheme);
        self.scheme = Some(Arc::new(scheme));
        self.settle()
    }

    fn settle(&mut self) -> Result<(), Error> {
        if !self.encoder.in_transaction {
            self.settled = self.written + self.encoder.complete as u64;
        }
        if self.encoder.complete >= FLUSH_AT { self.flush() } else { Ok(()) }
    }

    /// Drops the open transaction, which the stream will send again.
    pub fn abort(&mut self) -> Result<(), Error> {
        self.encoder.complete = self.settled.saturating_sub(self.written) as usize;
        self.encoder.bytes.truncate(self.encoder.complete);
        self.encoder.in_transaction = false;
        self.verify()?;
        self.cut(self.written.min(self.settled)).map_err(|cause| unwritable(self.path(), cause))
    }

    /// Writes the whole frames. After a failure the file ends at a commit, and nothing more may be pushed.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.verify()?;
        if let Err(cause) = self.locked.file.write_all(&self.encoder.bytes[..self.encoder.complete]) {
            (self.encoder, self.settled) = (Encoder::default(), self.settled_on_disk);
            // If even this fails, what is left is a torn tail, which readers skip.
            _ = self.cut(self.settled);
            return Err(unwritable(self.path(), cause));
        }
        self.written += self.encoder.complete as u64;
        self.encoder.bytes.drain(..self.encoder.complete);
        (self.encoder.complete, self.settled_on_disk) = (0, self.settled);
        Ok(())
    }

    /// A new file into which no stream ever came is removed.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.locked.forget_look_up();
        self.verify()?;
        if self.locked.is_new && self.scheme.is_none() {
            return self.locked.remove();
        }
        self.abort()?;
        self.flush()?;
        self.verify()?;
        self.locked.file.sync_data().map_err(|cause| unwritable(self.path(), cause))
    }
}
