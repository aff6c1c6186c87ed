//! A tab-separated text, read a line at a time.

use std::io::{self, Read};
use std::ops::Range;

use schemetool_model::internal::{Encoding, Locator};
use schemetool_model::{Diagnostic, Error, Location};

/// Without it, a stray quote would bring the rest of a file of any size into memory.
const MAX_LINE_SIZE: usize = 16 << 20;

/// A table's text, which can be read more than once.
pub(crate) trait TableText {
    fn name(&self) -> &str;

    /// That of the file.
    fn encoding(&self) -> Encoding;

    /// UTF-8 from the start, with U+FFFD for bytes that were no text.
    fn open(&self) -> Result<Box<dyn Read + '_>, Error>;
}

/// A table's file, decoded and held in memory.
pub struct Text {
    name: String,
    encoding: Encoding,
    text: String,
}

impl Text {
    pub fn decode(name: &str, bytes: &[u8], encoding: Encoding) -> Result<Self, Error> {
        Ok(Self { name: name.into(), encoding, text: encoding.decode(name, bytes)? })
    }
}

impl TableText for Text {
    fn name(&self) -> &str {
        &self.name
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn open(&self) -> Result<Box<dyn Read + '_>, Error> {
        Ok(Box::new(self.text.as_bytes()))
    }
}

/// A row of the table. Inside quotes, it may have line ends.
#[derive(Default)]
pub(super) struct Line {
    pub cells: csv::StringRecord,
    /// As it is written.
    pub text: String,
    /// Where it starts, from 1.
    pub number: usize,
}

impl Line {
    pub fn locate(&self, file: &str, span: Range<usize>) -> Location {
        Locator::new(file, &self.text).starting_on(self.number).locate(span)
    }
}

pub(super) struct Lines<'a> {
    text: &'a dyn TableText,
    reader: csv::Reader<Tap<'a>>,
}

impl<'a> Lines<'a> {
    pub fn open(text: &'a dyn TableText) -> Result<Self, Error> {
        let tap = Tap { input: text.open()?, kept: Vec::new(), start: 0, offset: 0, line: 1, is_after_cr: false };
        let reader = csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).flexible(true).from_reader(tap);
        Ok(Self { text, reader })
    }

    /// The next line that is not empty.
    pub fn next(&mut self) -> Result<Option<Line>, Error> {
        let mut cells = csv::StringRecord::new();
        if !self.reader.read_record(&mut cells).map_err(|cause| self.unreadable(cause))? {
            return Ok(None);
        }
        let end = self.reader.position().byte();
        let tap = self.reader.get_mut();
        tap.pass_line_ends();
        let number = tap.line;
        let written = tap.pass(end.saturating_sub(tap.offset) as usize);
        let text = String::from_utf8_lossy(written).trim_start_matches(['\r', '\n', '\u{feff}']).into();
        let line = Line { cells, text, number };
        self.check_encoding(&line)?;
        Ok(Some(line))
    }

    fn unreadable(&self, cause: csv::Error) -> Error {
        let (name, tap) = (self.text.name(), self.reader.get_ref());
        if tap.is_full() {
            let fault = Diagnostic::error(format!("{name}: line {}: a row is limited to 16 MiB", tap.line));
            let help = "look there for a cell that starts with a quote, but does not end with one";
            return fault.with_help(help.to_owned()).into();
        }
        Error::io(format!("cannot read {name}"), cause.into())
    }

    fn check_encoding(&self, line: &Line) -> Result<(), Error> {
        let Some(at) = line.text.find(char::REPLACEMENT_CHARACTER) else { return Ok(()) };
        let location = line.locate(self.text.name(), at..at);
        let encoding = self.text.encoding().name();
        let fault = Diagnostic::error(format!("line {}: the text is not valid {encoding}", location.line()));
        let help =
            "save it as UTF-8, or name its encoding, as in SCHEMETOOL_ENCODING=windows-1251 or --encoding windows-1251";
        Err(fault.with_help(help.to_owned()).at(location).into())
    }
}

/// Keeps what the csv crate reads, which itself gives neither a row's own text nor the number of a line after a CR.
struct Tap<'a> {
    input: Box<dyn Read + 'a>,
    kept: Vec<u8>,
    /// The first byte that has not been passed: its place in `kept`, in the whole text, and its line.
    start: usize,
    offset: u64,
    line: usize,
    is_after_cr: bool,
}

impl Tap<'_> {
    fn pass(&mut self, length: usize) -> &[u8] {
        let passed = &self.kept[self.start..][..length];
        for &byte in passed {
            self.line += usize::from(byte == b'\r' || (byte == b'\n' && !self.is_after_cr));
            self.is_after_cr = byte == b'\r';
        }
        self.start += length;
        self.offset += length as u64;
        passed
    }

    fn pass_line_ends(&mut self) {
        self.pass(self.kept[self.start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count());
    }

    fn is_full(&self) -> bool {
        self.kept.len() > MAX_LINE_SIZE
    }
}

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_full() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.pass_line_ends();
        self.kept.drain(..std::mem::take(&mut self.start));
        let length = self.input.read(buffer)?;
        self.kept.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}
