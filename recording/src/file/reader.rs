use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use schemetool_model::internal::open_file;
use schemetool_model::{Diagnostic, Error, Scheme};

use super::entry::{Bytes, Entry, decode};
use super::frame::{FILE_HEADER_SIZE, HEADER_SIZE, Header, Kind};
use super::scan::{Scan, scan};

trait Input: Read + Seek + Send {}
impl<T: Read + Seek + Send> Input for T {}

/// Gives a recording's committed events in order, holding one frame at a time.
pub struct Reader {
    name: String,
    input: BufReader<Box<dyn Input>>,
    scan: Scan,
    frame_offset: u64,
    next_frame_offset: u64,
    is_scheme_frame: bool,
    payload: Vec<u8>,
    /// How much of the payload has been given out.
    taken: usize,
    shapes: Vec<(usize, usize)>,
}

impl Reader {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if path.exists() && !path.is_file() {
            return Err(Error::new(format!(
                "cannot read {name}: a recording is read twice, so it must be a regular file"
            )));
        }
        Self::new(name, Box::new(open_file(path)?))
    }

    /// Reads a recording that is in memory.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Self, Error> {
        Self::new(name.into(), Box::new(Cursor::new(bytes)))
    }

    fn new(name: String, input: Box<dyn Input>) -> Result<Self, Error> {
        let mut input = BufReader::with_capacity(128 << 10, input);
        let scan = scan(&mut input).map_err(|cause| Error::new(format!("cannot read {name}: {cause}")))?;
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
        };
        reader.rewind().map(|()| reader)
    }

    /// Goes back to the first event.
    pub fn rewind(&mut self) -> Result<(), Error> {
        (self.next_frame_offset, self.taken) = (FILE_HEADER_SIZE as u64, self.payload.len());
        self.shapes.clear();
        self.input.seek(SeekFrom::Start(self.next_frame_offset)).map(drop).map_err(|cause| self.unreadable(&cause))
    }

    /// Every scheme in the file, in order.
    pub fn schemes(&self) -> &[Arc<Scheme>] {
        &self.scan.schemes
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

    /// The next entry and when it came; `None` at the end. An error gives the offset of the damage.
    #[inline]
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
            self.shapes = scheme.tables().map(|table| (table.size(), table.fields().len())).collect();
        }
        Ok(Some((time, entry)))
    }

    fn load_frame(&mut self) -> Result<bool, Error> {
        self.frame_offset = self.next_frame_offset;
        if self.frame_offset >= self.scan.settled {
            return self.scan.damage.map_or(Ok(false), |offset| Err(damaged(&self.name, offset)));
        }
        let mut bytes = [0; HEADER_SIZE];
        self.input.read_exact(&mut bytes).map_err(|cause| self.unreadable(&cause))?;
        let header = Header::decode(&bytes).ok_or_else(|| damaged(&self.name, self.frame_offset))?;
        // Nothing of the frame counts as unread until its checksum holds.
        self.payload.resize(header.length, 0);
        self.taken = header.length;
        self.input.read_exact(&mut self.payload).map_err(|cause| self.unreadable(&cause))?;
        if !header.matches(&self.payload) {
            return Err(damaged(&self.name, self.frame_offset));
        }
        (self.taken, self.is_scheme_frame) = (0, header.kind == Kind::Scheme);
        self.next_frame_offset += (HEADER_SIZE + header.length) as u64;
        Ok(true)
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::new(format!("cannot read {}: {cause}", self.name))
    }
}

#[cold]
fn damaged(name: &str, offset: u64) -> Error {
    let help = format!("what comes before it is sound: `head -c {offset}` copies that part");
    Diagnostic::error(format!("{name} is damaged in the frame at byte offset {offset}")).with_help(help).into()
}
