//! A scan that reads every frame, and goes on past damage.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::entry::{Bytes, Entry, Shapes, decode, shapes};
use super::frame::{FILE_HEADER_SIZE, FrameKind, HEADER_SIZE, Header};
use super::scan::{Gap, Scan, has_file_header, read_payload, start_of_zeros};

struct Salvage {
    scan: Scan,
    /// Those of the current scheme, unless damage may hide another.
    shapes: Option<Shapes>,
    /// Where the damage starts that has not been passed yet.
    damage: Option<u64>,
}

pub(super) fn salvage(input: &mut BufReader<impl Read + Seek>) -> io::Result<Scan> {
    let length = input.seek(SeekFrom::End(0))?;
    let mut salvage = Salvage { scan: Scan { length, ..Scan::default() }, shapes: Some(Vec::new()), damage: None };
    input.rewind()?;
    if !has_file_header(input)? {
        return Ok(salvage.scan);
    }
    let zeros = start_of_zeros(input.get_mut(), length)?;
    let mut offset = input.seek(SeekFrom::Start(FILE_HEADER_SIZE as u64))?;
    salvage.scan.settled = offset;
    while offset + HEADER_SIZE as u64 <= length {
        let header = read_header(input)?;
        let end = offset + (HEADER_SIZE + header.as_ref().map_or(0, |header| header.length)) as u64;
        if let Some(header) = header.as_ref().filter(|_| end <= length)
            && let Some(payload) = read_payload(input, header)?
        {
            salvage.take(offset..end, header.kind, &payload);
            offset = end;
            continue;
        }
        // Only a sound header on each side shows that no scheme was lost between them.
        let is_enclosed =
            header.is_some_and(|header| header.kind != FrameKind::Scheme) && next_header(input, end, 1)? == Some(end);
        let next = if is_enclosed { Some(end) } else { next_header(input, offset + 1, u64::MAX)? };
        let is_torn = next.is_none() && end > zeros;
        if is_torn {
            break;
        }
        salvage.damage.get_or_insert(offset);
        salvage.shapes.take_if(|_| !is_enclosed);
        offset = next.unwrap_or(length);
        input.seek(SeekFrom::Start(offset))?;
    }
    salvage.end_gap(length);
    Ok(salvage.scan)
}

impl Salvage {
    /// A frame whose checksums hold.
    fn take(&mut self, frame: std::ops::Range<u64>, kind: FrameKind, payload: &[u8]) {
        let mut rest = Bytes(payload);
        let mut is_sound = true;
        if kind == FrameKind::Scheme {
            self.shapes = None;
            if let Some((_, Entry::Scheme(scheme))) = decode(&mut rest, &[]) {
                self.shapes = Some(shapes(&scheme));
                self.scan.schemes.push(scheme);
            }
        }
        while let Some(shapes) = self.shapes.as_ref().filter(|_| is_sound && !rest.0.is_empty()) {
            is_sound = matches!(decode(&mut rest, shapes), Some((_, Entry::Event(_))));
        }
        // Rows that are not of the scheme show that it is the wrong one.
        if !is_sound || self.shapes.is_none() {
            self.shapes = None;
            self.damage.get_or_insert(frame.start);
            return;
        }
        self.end_gap(frame.start);
        if kind != FrameKind::Open {
            self.scan.settled = frame.end;
        }
    }

    /// The transaction that damage has cut short goes with it.
    fn end_gap(&mut self, end: u64) {
        if let Some(damage) = self.damage.take() {
            self.scan.gaps.push(Gap { skipped: self.scan.settled..end, damage });
            self.scan.settled = end;
        }
    }
}

fn read_header(input: &mut impl Read) -> io::Result<Option<Header>> {
    let mut bytes = [0; HEADER_SIZE];
    input.read_exact(&mut bytes)?;
    Ok(Header::decode(&bytes))
}

/// Where the first sound header starts, of so many places from `start`.
fn next_header(input: &mut BufReader<impl Read + Seek>, start: u64, places: u64) -> io::Result<Option<u64>> {
    input.seek(SeekFrom::Start(start))?;
    let mut window = [0; HEADER_SIZE];
    let last = HEADER_SIZE as u64 - 1;
    for (count, byte) in (0..places.saturating_add(last)).zip(input.bytes()) {
        window.rotate_left(1);
        window[HEADER_SIZE - 1] = byte?;
        if count >= last && Header::decode(&window).is_some() {
            return Ok(Some(start + count - last));
        }
    }
    Ok(None)
}
