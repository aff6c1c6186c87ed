//! Frames: runs of events under a checksum.

use schemetool_model::{MAX_FILE_SIZE, Scheme};
use schemetool_runtime::stream::Event;

use super::entry::{count, encode_event, encode_scheme};

pub(super) const MAGIC: &[u8; 12] = b"schemetool\x1a\n";
pub(super) const VERSION: u32 = 1;
pub(super) const FILE_HEADER_SIZE: usize = MAGIC.len() + 4;
pub(super) const HEADER_SIZE: usize = 16;

/// The largest event is a scheme.
const MAX_PAYLOAD: usize = MAX_FILE_SIZE + 64;

/// A long transaction is cut into frames of about this size, so that neither side holds all of it.
const USUAL_PAYLOAD: usize = 64 << 10;

/// What a frame is, told without reading it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FrameKind {
    /// A transaction is still open at its end.
    Open = 0,
    /// No transaction is: everything up to its end counts.
    Settled = 1,
    /// Likewise, and its one event is a scheme.
    Scheme = 2,
}

pub(super) struct Header {
    pub length: usize,
    pub kind: FrameKind,
    checksum: u32,
}

impl Header {
    /// The header has a checksum of its own, or a damaged length would pass for a torn last frame.
    pub fn decode(bytes: &[u8; HEADER_SIZE]) -> Option<Self> {
        let [length, kind, checksum, own] = std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
        let kind = *[FrameKind::Open, FrameKind::Settled, FrameKind::Scheme].get(kind as usize)?;
        let is_valid = own == crc32fast::hash(&bytes[..12]) && (1..=MAX_PAYLOAD).contains(&(length as usize));
        is_valid.then_some(Self { length: length as usize, kind, checksum })
    }

    pub fn matches(&self, payload: &[u8]) -> bool {
        self.checksum == crc32fast::hash(payload)
    }
}

/// Turns events into the bytes of a recording.
#[derive(Debug, Default)]
pub struct Encoder {
    /// Whole frames, then the one being filled.
    pub(super) bytes: Vec<u8>,
    /// Where the frame being filled starts.
    pub(super) complete: usize,
    pub(super) in_transaction: bool,
}

impl Encoder {
    /// Starts a new recording.
    pub fn with_file_header() -> Self {
        Self { bytes: [&MAGIC[..], &VERSION.to_le_bytes()].concat(), complete: FILE_HEADER_SIZE, in_transaction: false }
    }

    /// Adds an event that came `time` nanoseconds after the start of 1970 UTC.
    pub fn push(&mut self, time: i64, event: &Event<'_>) {
        self.start_frame();
        encode_event(time, event, &mut self.bytes);
        self.in_transaction = matches!(event, Event::Begin) || (self.in_transaction && !matches!(event, Event::Commit));
        if !self.in_transaction {
            self.end_frame(FrameKind::Settled);
        } else if self.bytes.len() - self.complete >= USUAL_PAYLOAD {
            self.end_frame(FrameKind::Open);
        }
    }

    /// Adds a scheme, outside a transaction.
    pub fn push_scheme(&mut self, time: i64, scheme: &Scheme) {
        self.start_frame();
        encode_scheme(time, scheme, &mut self.bytes);
        self.end_frame(FrameKind::Scheme);
    }

    fn start_frame(&mut self) {
        if self.bytes.len() == self.complete {
            self.bytes.extend([0; HEADER_SIZE]);
        }
    }

    fn end_frame(&mut self, kind: FrameKind) {
        let (header, payload) = self.bytes[self.complete..].split_at_mut(HEADER_SIZE);
        header[..12].copy_from_slice(
            [count(payload.len()), count(kind as usize), crc32fast::hash(payload).to_le_bytes()].as_flattened(),
        );
        let own = crc32fast::hash(&header[..12]);
        header[12..].copy_from_slice(&own.to_le_bytes());
        self.complete = self.bytes.len();
    }

    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Hands over the whole frames and forgets them, once they are worth a call to the system.
    #[cfg(feature = "import")]
    pub(crate) fn drain_when_large<E>(&mut self, write: impl FnOnce(&[u8]) -> Result<(), E>) -> Result<(), E> {
        if self.complete >= USUAL_PAYLOAD {
            write(&self.bytes[..self.complete])?;
            self.bytes.drain(..std::mem::take(&mut self.complete));
        }
        Ok(())
    }

    /// The bytes so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}
