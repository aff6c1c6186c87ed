//! The numbers and texts of a QScalp file, and the place of a fault among them.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use schemetool_model::Error;

use crate::import::files::Input;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// In place of a growing number, it says that a signed one follows.
const ESCAPE: i64 = 268_435_455;

const MAX_TEXT_SIZE: i64 = 1 << 20;

pub struct Bytes<'a> {
    pub name: &'a str,
    reader: BufReader<Box<dyn Read + 'a>>,
    is_gzipped: bool,
    offset: u64,
    /// From 1. The header is 0.
    frame: u64,
    frame_offset: u64,
}

impl<'a> Bytes<'a> {
    pub fn open(input: &'a dyn Input) -> Result<Self, Error> {
        let name = input.name();
        let mut file = BufReader::new(input.open()?);
        let start = file.fill_buf().map_err(|cause| Error::io(format!("cannot read {name}"), cause))?;
        let is_gzipped = start.starts_with(&GZIP_MAGIC);
        let unpacked: Box<dyn Read> = if is_gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        Ok(Self { name, reader: BufReader::new(unpacked), is_gzipped, offset: 0, frame: 0, frame_offset: 0 })
    }

    /// The file, and where the current frame starts.
    pub fn place(&self) -> String {
        let unpacked = if self.is_gzipped { " of the unpacked data" } else { "" };
        match self.frame {
            0 => format!("{}: the header, before byte {}{unpacked}", self.name, self.offset),
            frame => format!("{}: frame {frame}, at byte {}{unpacked}", self.name, self.frame_offset),
        }
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        Error::new(format!("{}: {cause}", self.place()))
    }

    fn unreadable(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.fault("the file is cut short"),
            _ => Error::io(self.place(), cause),
        }
    }

    /// Whether there is another one.
    pub fn start_frame(&mut self) -> Result<bool, Error> {
        self.frame += 1;
        self.frame_offset = self.offset;
        let has_more = self.reader.fill_buf().map(|rest| !rest.is_empty());
        has_more.map_err(|cause| self.unreadable(cause))
    }

    /// Whether these bytes come next. It reads as many.
    pub fn take_magic(&mut self, magic: &[u8]) -> Result<bool, Error> {
        let mut found = Vec::new();
        let read = self.reader.by_ref().take(magic.len() as u64).read_to_end(&mut found);
        self.offset += found.len() as u64;
        read.map(|_| found == magic).map_err(|cause| self.unreadable(cause))
    }

    fn fill(&mut self, buffer: &mut [u8]) -> Result<(), Error> {
        self.offset += buffer.len() as u64;
        self.reader.read_exact(buffer).map_err(|cause| self.unreadable(cause))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn leb128(&mut self, is_signed: bool) -> Result<i64, Error> {
        let mut value = 0i128;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            value |= i128::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                if is_signed && byte & 0x40 != 0 {
                    value -= 1 << (shift + 7);
                }
                return value.try_into().map_err(|_| self.too_large());
            }
        }
        Err(self.too_large())
    }

    fn too_large(&self) -> Error {
        self.fault("a number does not fit in 64 bits")
    }

    pub fn signed(&mut self) -> Result<i64, Error> {
        self.leb128(true)
    }

    pub fn relative(&mut self, last: i64) -> Result<i64, Error> {
        last.checked_add(self.signed()?).ok_or_else(|| self.too_large())
    }

    pub fn growing(&mut self, last: i64) -> Result<i64, Error> {
        match self.leb128(false)? {
            ESCAPE => self.relative(last),
            growth => last.checked_add(growth).ok_or_else(|| self.too_large()),
        }
    }

    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn text(&mut self) -> Result<String, Error> {
        let length = self.leb128(false)?;
        if length > MAX_TEXT_SIZE {
            return Err(self.fault("a text is limited to 1 MiB"));
        }
        let mut text = vec![0; length as usize];
        self.fill(&mut text).map(|()| String::from_utf8_lossy(&text).into())
    }
}
