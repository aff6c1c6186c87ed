//! A first pass over the frames' headers. It finds how much of a file is committed, so that the
//! reader can hand out a transaction of any size without holding it.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use schemetool_model::Scheme;

use super::entry::{Bytes, Entry, decode};
use super::frame::{FILE_HEADER_SIZE, HEADER_SIZE, Header, Kind, MAGIC, VERSION};

#[derive(Debug, Default)]
pub(super) struct Scan {
    pub length: u64,
    /// The end of the last settled frame.
    pub settled: u64,
    /// Where a damaged frame starts. What follows `settled` is otherwise only a torn tail.
    pub damage: Option<u64>,
    pub schemes: Vec<Arc<Scheme>>,
}

pub(super) fn scan(input: &mut BufReader<impl Read + Seek>) -> io::Result<Scan> {
    let mut scan = Scan { length: input.seek(SeekFrom::End(0))?, ..Scan::default() };
    input.rewind()?;
    if !has_file_header(input)? {
        return Ok(scan);
    }
    let mut offset = FILE_HEADER_SIZE as u64;
    let mut bytes = [0; HEADER_SIZE];
    scan.settled = offset;
    while offset + HEADER_SIZE as u64 <= scan.length {
        input.read_exact(&mut bytes)?;
        let Some(header) = Header::decode(&bytes) else {
            // After a power cut, a file may end in zeros that were never written.
            let is_unwritten = bytes == [0; HEADER_SIZE] && is_all_zero(input.take(scan.length - offset))?;
            scan.damage = (!is_unwritten).then_some(offset);
            break;
        };
        let end = offset + (HEADER_SIZE + header.length) as u64;
        if end > scan.length {
            break;
        } else if header.kind != Kind::Scheme {
            input.seek_relative(header.length as i64)?;
        } else if let Some(scheme) = read_scheme(input, &header)? {
            scan.schemes.push(scheme);
        } else {
            scan.damage = Some(offset);
            break;
        }
        offset = end;
        if header.kind != Kind::Open {
            scan.settled = end;
        }
    }
    Ok(scan)
}

/// False for a file that was cut inside its header.
fn has_file_header(input: &mut impl Read) -> io::Result<bool> {
    let mut start = Vec::new();
    input.take(FILE_HEADER_SIZE as u64).read_to_end(&mut start)?;
    let (magic, version) = start.split_at(start.len().min(MAGIC.len()));
    match version.try_into().map(u32::from_le_bytes) {
        _ if !MAGIC.starts_with(magic) => Err(io::Error::other("it is not a recording")),
        Ok(VERSION) => Ok(true),
        Ok(other) => {
            Err(io::Error::other(format!("its format is version {other}, and this schemetool reads version {VERSION}")))
        }
        Err(_) => Ok(false),
    }
}

fn is_all_zero(mut input: impl BufRead) -> io::Result<bool> {
    loop {
        let length = match input.fill_buf()? {
            [] => return Ok(true),
            bytes if bytes.iter().any(|&byte| byte != 0) => return Ok(false),
            bytes => bytes.len(),
        };
        input.consume(length);
    }
}

fn read_scheme(input: &mut impl Read, header: &Header) -> io::Result<Option<Arc<Scheme>>> {
    let mut payload = vec![0; header.length];
    input.read_exact(&mut payload)?;
    Ok(match header.matches(&payload).then(|| decode(&mut Bytes(&payload), &[])) {
        Some(Some((_, Entry::Scheme(scheme)))) => Some(scheme),
        _ => None,
    })
}
