//! Records that are appended once and read many times. All but the latest are in a temporary file, so a long run needs little memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::lock;

/// About so much goes to the file at once.
const PAGE_SIZE: usize = 256 << 10;

#[derive(Default)]
pub struct Spool {
    /// A reader at the end looks only at this.
    length: AtomicU64,
    content: Mutex<Content>,
}

#[derive(Default)]
struct Content {
    file: Option<File>,
    /// No record crosses one.
    page_ends: Vec<u64>,
    /// What follows the last page.
    tail: Vec<u8>,
    /// After each, the file is tried again a page later.
    failures: usize,
}

impl Content {
    fn filed(&self) -> u64 {
        self.page_ends.last().copied().unwrap_or(0)
    }

    fn file_tail(&mut self) -> io::Result<()> {
        let start = self.filed();
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(SeekFrom::Start(start))?;
        file.write_all(&self.tail)?;
        self.page_ends.push(start + self.tail.len() as u64);
        self.tail.clear();
        Ok(())
    }

    /// As far as the end of that page, or of the tail.
    fn read(&mut self, offset: u64, out: &mut Vec<u8>) -> io::Result<()> {
        out.clear();
        let filed = self.filed();
        if let Some(file) = self.file.as_mut().filter(|_| offset < filed) {
            let end = self.page_ends[self.page_ends.partition_point(|&end| end <= offset)];
            out.resize((end - offset) as usize, 0);
            file.seek(SeekFrom::Start(offset))?;
            return file.read_exact(out).inspect_err(|_| out.clear());
        }
        out.extend_from_slice(&self.tail[(offset - filed) as usize..]);
        Ok(())
    }
}

impl Spool {
    /// The parts together are one or more whole records.
    #[inline]
    pub fn append(&self, parts: &[&[u8]]) {
        let mut content = lock(&self.content);
        // Before the new records, so that a reader which keeps up never needs the file.
        if content.tail.len() >= PAGE_SIZE * (1 + content.failures)
            && let Err(cause) = content.file_tail()
        {
            content.failures += 1;
            crate::log::warn(&format!("cannot write a temporary file, so its content stays in memory: {cause}"));
        }
        for part in parts {
            content.tail.extend_from_slice(part);
        }
        self.length.store(content.filed() + content.tail.len() as u64, Ordering::Release);
    }
}

/// A place in a spool, between two records.
#[derive(Default)]
pub struct SpoolCursor {
    /// A copy of the spool from `start` on.
    window: Vec<u8>,
    start: u64,
    taken: usize,
}

impl SpoolCursor {
    pub fn offset(&self) -> u64 {
        self.start + self.taken as u64
    }

    pub fn go_to(&mut self, offset: u64) {
        self.window.clear();
        self.start = offset;
        self.taken = 0;
    }

    /// The next records; nothing at the end.
    #[inline(always)]
    pub fn peek(&mut self, spool: &Spool) -> io::Result<&[u8]> {
        if self.taken == self.window.len() && self.offset() < spool.length.load(Ordering::Acquire) {
            self.read_on(spool)?;
        }
        Ok(&self.window[self.taken..])
    }

    #[inline(never)]
    fn read_on(&mut self, spool: &Spool) -> io::Result<()> {
        self.go_to(self.offset());
        lock(&spool.content).read(self.start, &mut self.window)
    }

    /// `split` takes one record off the front of what it is given.
    #[inline(always)]
    pub fn next<'a, T>(
        &'a mut self,
        spool: &Spool,
        split: impl FnOnce(&mut &'a [u8]) -> Option<T>,
    ) -> io::Result<Option<T>> {
        if self.peek(spool)?.is_empty() {
            return Ok(None);
        }
        let mut rest = &self.window[self.taken..];
        let record = split(&mut rest).ok_or(io::ErrorKind::InvalidData)?;
        self.taken = self.window.len() - rest.len();
        Ok(Some(record))
    }
}

/// What [`split_counted`] reads ahead of a part.
pub fn count_of(part: &[u8]) -> [u8; 4] {
    (part.len() as u32).to_le_bytes()
}

pub fn split_array<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

pub fn split_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let count = u32::from_le_bytes(split_array(bytes)?);
    bytes.split_off(..count as usize)
}

#[test]
fn a_reader_gets_every_record_whether_it_keeps_up_or_not() {
    let spool = Spool::default();
    let record = |number: usize| vec![number as u8; number % 3000];
    let read = |cursor: &mut SpoolCursor| cursor.next(&spool, split_counted).unwrap().map(<[u8]>::to_vec);
    let mut prompt = SpoolCursor::default();
    for number in 0..2000 {
        spool.append(&[&count_of(&record(number)), &record(number)]);
        assert_eq!([read(&mut prompt), read(&mut prompt)], [Some(record(number)), None]);
    }
    let mut late = SpoolCursor::default();
    assert!(std::iter::from_fn(|| read(&mut late)).eq((0..2000).map(record)));
    assert!(lock(&spool.content).tail.len() < 2 * PAGE_SIZE);
}
