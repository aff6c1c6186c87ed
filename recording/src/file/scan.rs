//! A first pass over the frames' headers. It finds how much of a file is committed, so that the
//! reader can hand out a transaction of any size without holding it.

use std::fmt;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use schemetool_model::{ErrorKind, Scheme};

use super::entry::{Bytes, Entry, decode};
use super::frame::{FILE_HEADER_SIZE, FrameKind, HEADER_SIZE, Header, MAGIC, VERSION};

#[derive(Clone, Debug, Default)]
pub(super) struct Scan {
    pub length: u64,
    /// The end of the last settled frame.
    pub settled: u64,
    /// Where a damaged frame starts. What follows `settled` is otherwise only a torn tail.
    pub damage: Option<u64>,
    pub schemes: Vec<Arc<Scheme>>,
    /// Only a salvage has these, in place of `damage`.
    pub gaps: Vec<Gap>,
}

/// A part of the file that cannot be read.
#[derive(Clone, Debug)]
pub struct Gap {
    pub skipped: Range<u64>,
    /// Where the first damaged frame in it starts.
    pub damage: u64,
}

pub(super) fn scan(input: &mut BufReader<impl Read + Seek>) -> io::Result<Scan> {
    let mut scan = Scan { length: input.seek(SeekFrom::End(0))?, ..Scan::default() };
    input.rewind()?;
    if !has_file_header(input)? {
        return Ok(scan);
    }
    let zeros = start_of_zeros(input.get_mut(), scan.length)?;
    let mut offset = input.seek(SeekFrom::Start(FILE_HEADER_SIZE as u64))?;
    let mut bytes = [0; HEADER_SIZE];
    scan.settled = offset;
    while offset + HEADER_SIZE as u64 <= scan.length {
        input.read_exact(&mut bytes)?;
        let Some(header) = Header::decode(&bytes) else {
            scan.damage = (zeros >= offset + HEADER_SIZE as u64).then_some(offset);
            break;
        };
        let end = offset + (HEADER_SIZE + header.length) as u64;
        if end > scan.length {
            break;
        } else if header.kind != FrameKind::Scheme && end <= zeros {
            input.seek_relative(header.length as i64)?;
        } else {
            let payload = read_payload(input, &header)?;
            match (header.kind, payload.as_deref().map(|payload| decode(&mut Bytes(payload), &[]))) {
                (_, None) if end > zeros => break,
                (FrameKind::Scheme, Some(Some((_, Entry::Scheme(scheme))))) => scan.schemes.push(scheme),
                (FrameKind::Open | FrameKind::Settled, _) => {}
                (FrameKind::Scheme, _) => {
                    scan.damage = Some(offset);
                    break;
                }
            }
        }
        offset = end;
        if header.kind != FrameKind::Open {
            scan.settled = end;
        }
    }
    Ok(scan)
}

/// Why a file's header is refused. It travels inside an `io::Error`.
#[derive(Debug)]
pub(super) enum WrongFormat {
    NoMagic,
    Version(u32),
}

impl WrongFormat {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::NoMagic => ErrorKind::NotARecording,
            Self::Version(_) => ErrorKind::UnsupportedVersion,
        }
    }
}

impl fmt::Display for WrongFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoMagic => f.write_str("it is not a recording"),
            Self::Version(other) => {
                write!(f, "its format is version {other}, and this schemetool reads version {VERSION}")
            }
        }
    }
}

impl std::error::Error for WrongFormat {}

/// False for a file that was cut inside its header.
pub(super) fn has_file_header(input: &mut impl Read) -> io::Result<bool> {
    let mut start = Vec::new();
    input.take(FILE_HEADER_SIZE as u64).read_to_end(&mut start)?;
    let (magic, version) = start.split_at(start.len().min(MAGIC.len()));
    match version.try_into().map(u32::from_le_bytes) {
        _ if !MAGIC.starts_with(magic) => Err(io::Error::other(WrongFormat::NoMagic)),
        Ok(VERSION) => Ok(true),
        Ok(other) => Err(io::Error::other(WrongFormat::Version(other))),
        Err(_) => Ok(false),
    }
}

/// After a power cut, a file may end in zeros that were never written. A frame that they spoil is torn.
pub(super) fn start_of_zeros(input: &mut (impl Read + Seek), length: u64) -> io::Result<u64> {
    let mut block = [0; 4096];
    let mut end = length;
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        input.seek(SeekFrom::Start(start))?;
        input.read_exact(block)?;
        if let Some(last) = block.iter().rposition(|&byte| byte != 0) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

/// `None` if it fails its checksum.
pub(super) fn read_payload(input: &mut impl Read, header: &Header) -> io::Result<Option<Vec<u8>>> {
    let mut payload = vec![0; header.length];
    input.read_exact(&mut payload)?;
    Ok(header.matches(&payload).then_some(payload))
}
