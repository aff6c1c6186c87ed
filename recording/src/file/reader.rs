use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use schemetool_model::internal::open_file;
use schemetool_model::{Diagnostic, Error, ErrorKind, Scheme};

use super::entry::{Bytes, Entry, Shapes, decode, is_bookkeeping, may_be_of_reopening, shapes};
use super::frame::{FILE_HEADER_SIZE, FrameKind, HEADER_SIZE, Header, MAGIC};
use super::salvage::salvage;
use super::scan::{Gap, Scan, WrongFormat, scan};

pub trait Input: Read + Seek + Send {}
impl<T: Read + Seek + Send> Input for T {}

/// Gives a recording's committed events in order, holding one frame at a time.
pub struct EntryReader {
    name: String,
    input: BufReader<Box<dyn Input>>,
    scan: Scan,
    frame_offset: u64,
    next_frame_offset: u64,
    is_scheme_frame: bool,
    payload: Vec<u8>,
    /// How much of the payload has been given out.
    taken: usize,
    shapes: Shapes,
    gaps_passed: usize,
}

/// A place in a recording, for a reader that looks ahead and comes back.
#[derive(Clone)]
pub struct Bookmark {
    frame_offset: u64,
    taken: usize,
    shapes: Shapes,
    gaps_passed: usize,
}

const BUFFER_SIZE: usize = 128 << 10;

#[derive(Clone)]
pub struct Survey(Scan);

/// What a reader does at damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AtDamage {
    #[default]
    Fail,
    /// It gives what can be trusted on each side. [`EntryReader::take_gap`] tells of the rest.
    Salvage,
}

impl EntryReader {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::new(path.display().to_string(), Box::new(open_recording(path)?), AtDamage::Fail)
    }

    /// Reads a recording that is in memory.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Error> {
        Self::new(name.into(), Box::new(Cursor::new(bytes)), AtDamage::Fail)
    }

    /// Errors call the input `name`.
    pub fn new(name: String, input: Box<dyn Input>, at_damage: AtDamage) -> Result<Self, Error> {
        let mut input = BufReader::with_capacity(BUFFER_SIZE, input);
        let scan = if at_damage == AtDamage::Salvage { salvage(&mut input) } else { scan(&mut input) };
        let scan = scan.map_err(|cause| unreadable(&name, cause))?;
        Self::after_scan(name, input, scan)
    }

    /// What the first pass has found, so that another reader of the same file can do without one.
    pub fn survey(&self) -> Survey {
        Survey(self.scan.clone())
    }

    /// Reads the file as far as it was at the survey.
    pub fn reopen(name: String, input: Box<dyn Input>, Survey(scan): Survey) -> Result<Self, Error> {
        Self::after_scan(name, BufReader::with_capacity(BUFFER_SIZE, input), scan)
    }

    fn after_scan(name: String, input: BufReader<Box<dyn Input>>, scan: Scan) -> Result<Self, Error> {
        let mut reader = Self {
            name,
            input,
            scan,
            frame_offset: 0,
            next_frame_offset: 0,
            is_scheme_frame: false,
            payload: Vec::new(),
            taken: 0,
            shapes: Vec::new(),
            gaps_passed: 0,
        };
        reader.rewind().map(|()| reader)
    }

    /// Goes back to the first event.
    pub fn rewind(&mut self) -> Result<(), Error> {
        (self.next_frame_offset, self.taken) = (FILE_HEADER_SIZE as u64, self.payload.len());
        self.shapes.clear();
        self.gaps_passed = 0;
        self.input
            .seek(SeekFrom::Start(self.next_frame_offset))
            .map(drop)
            .map_err(|cause| unreadable(&self.name, cause))
    }

    /// Where it is now, between two events.
    pub fn bookmark(&self) -> Bookmark {
        let (frame_offset, taken) = if self.taken == self.payload.len() {
            (self.next_frame_offset, 0)
        } else {
            (self.frame_offset, self.taken)
        };
        Bookmark { frame_offset, taken, shapes: self.shapes.clone(), gaps_passed: self.gaps_passed }
    }

    /// Goes to a place where it has been.
    pub fn go_to(&mut self, bookmark: &Bookmark) -> Result<(), Error> {
        self.next_frame_offset = bookmark.frame_offset;
        self.taken = self.payload.len();
        self.shapes.clone_from(&bookmark.shapes);
        self.gaps_passed = bookmark.gaps_passed;
        self.input.seek(SeekFrom::Start(bookmark.frame_offset)).map_err(|cause| unreadable(&self.name, cause))?;
        if bookmark.taken > 0 && self.load_frame()? {
            self.taken = bookmark.taken.min(self.payload.len());
        }
        Ok(())
    }

    /// Every scheme in the file, in order.
    pub fn schemes(&self) -> &[Arc<Scheme>] {
        &self.scan.schemes
    }

    /// What errors call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a salvage skips.
    pub fn gaps(&self) -> &[Gap] {
        &self.scan.gaps
    }

    /// Steps over the gap that comes next, if one does. A salvage asks before each entry.
    #[inline]
    pub fn take_gap(&mut self) -> Result<Option<Gap>, Error> {
        let is_next = |gap: &&Gap| gap.skipped.start == self.next_frame_offset && self.taken == self.payload.len();
        let Some(gap) = self.scan.gaps.get(self.gaps_passed).filter(is_next).cloned() else { return Ok(None) };
        self.gaps_passed += 1;
        self.next_frame_offset = gap.skipped.end;
        self.input.seek(SeekFrom::Start(gap.skipped.end)).map_err(|cause| unreadable(&self.name, cause))?;
        Ok(Some(gap))
    }

    /// The damage that the first pass has met, beyond which there may be more schemes.
    pub fn known_damage(&self) -> Option<Error> {
        self.scan.damage.map(|offset| damaged(&self.name, offset))
    }

    /// The size of the file.
    pub fn length(&self) -> u64 {
        self.scan.length
    }

    /// Where the committed part ends.
    pub fn settled_length(&self) -> u64 {
        self.scan.settled
    }

    /// Tells of a torn last frame or an uncommitted tail, which is skipped.
    pub fn warning(&self) -> Option<Diagnostic> {
        let Scan { length, settled, damage, .. } = self.scan;
        let message = || {
            format!(
                "{}: the last {} bytes, from offset {settled}, were never committed and are left out",
                self.name,
                length - settled
            )
        };
        (damage.is_none() && settled < length).then(|| Diagnostic::warning(message()))
    }

    /// Whether it has given every event, and there is no damage to report.
    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.next_frame_offset >= self.scan.settled && self.taken == self.payload.len() && self.scan.damage.is_none()
    }

    /// When the next event came, in nanoseconds since 1970 UTC; `None` at the end.
    #[inline]
    pub fn next_time(&mut self) -> Result<Option<i64>, Error> {
        if self.taken == self.payload.len() && !self.load_frame()? {
            return Ok(None);
        }
        let time =
            self.payload[self.taken + 1..].first_chunk().ok_or_else(|| damaged(&self.name, self.frame_offset))?;
        Ok(Some(i64::from_le_bytes(*time)))
    }

    /// Whether the next event is a replication state or a CLEARDELETED, with which a stream's break or reopening shows.
    #[inline]
    pub fn may_reopen_next(&mut self) -> Result<bool, Error> {
        Ok(self.next_time()?.is_some() && may_be_of_reopening(self.payload[self.taken]))
    }

    /// Steps over what only a stream's own reader needs: the start of a transaction, and a replication state.
    pub fn skip_bookkeeping(&mut self) -> Result<(), Error> {
        while self.next_time()?.is_some() && is_bookkeeping(self.payload[self.taken]) {
            self.next_entry()?;
        }
        Ok(())
    }

    /// The next entry and when it came; `None` at the end. An error gives the offset of the damage.
    #[inline(always)]
    pub fn next_entry(&mut self) -> Result<Option<(i64, Entry<'_>)>, Error> {
        if self.taken == self.payload.len() && !self.load_frame()? {
            return Ok(None);
        }
        let mut rest = Bytes(&self.payload[self.taken..]);
        // The scan must have seen every scheme that the events have.
        let is_in_place =
            |entry: &Entry<'_>| matches!(entry, Entry::Scheme(_)) == (self.is_scheme_frame && self.taken == 0);
        let decoded = decode(&mut rest, &self.shapes).filter(|(_, entry)| is_in_place(entry));
        let (time, entry) = decoded.ok_or_else(|| damaged(&self.name, self.frame_offset))?;
        self.taken = self.payload.len() - rest.0.len();
        if let Entry::Scheme(scheme) = &entry {
            self.shapes = shapes(scheme);
        }
        Ok(Some((time, entry)))
    }

    fn load_frame(&mut self) -> Result<bool, Error> {
        self.frame_offset = self.next_frame_offset;
        if self.frame_offset >= self.scan.settled {
            return self.scan.damage.map_or(Ok(false), |offset| Err(damaged(&self.name, offset)));
        }
        let mut bytes = [0; HEADER_SIZE];
        self.input.read_exact(&mut bytes).map_err(|cause| unreadable(&self.name, cause))?;
        let header = Header::decode(&bytes).ok_or_else(|| damaged(&self.name, self.frame_offset))?;
        // Nothing of the frame counts as unread until its checksum holds.
        self.payload.resize(header.length, 0);
        self.taken = header.length;
        self.input.read_exact(&mut self.payload).map_err(|cause| unreadable(&self.name, cause))?;
        if !header.matches(&self.payload) {
            return Err(damaged(&self.name, self.frame_offset));
        }
        (self.taken, self.is_scheme_frame) = (0, header.kind == FrameKind::Scheme);
        self.next_frame_offset += (HEADER_SIZE + header.length) as u64;
        Ok(true)
    }
}

/// The file, if it can be read twice.
pub fn open_recording(path: &Path) -> Result<File, Error> {
    if path.exists() && !path.is_file() {
        let name = path.display();
        return Err(Error::new(format!("cannot read {name}: a recording is read twice, so it must be a regular file"))
            .with_kind(ErrorKind::NotARecording));
    }
    open_file(path)
}

/// Whether it is a regular file that starts as a recording does.
pub fn is_recording(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
}

#[cold]
fn unreadable(name: &str, cause: io::Error) -> Error {
    match cause.downcast::<WrongFormat>() {
        Ok(wrong) => Error::new(format!("cannot read {name}: {wrong}")).with_kind(wrong.kind()),
        Err(cause) => Error::io(format!("cannot read {name}"), cause),
    }
}

#[cold]
fn damaged(name: &str, offset: u64) -> Error {
    let help = format!(
        "`head -c {offset}` copies the undamaged start of the file, and `dump --salvage` also reads what follows"
    );
    let diagnostic = Diagnostic::error(format!("{name} is damaged in the frame at byte offset {offset}"));
    Error::from(diagnostic.with_help(help)).with_kind(ErrorKind::Damaged)
}
