//! Printing what is in a recording.

pub(crate) mod json;
mod latest;
mod losses;
mod plain;
mod tsv;

use std::io::{self, Write};
use std::path::Path;

use schemetool_model::{Diagnostic, Error, MAX_FILE_SIZE, Scheme, Selection, Table};
use schemetool_runtime::stream::{Event, Row};
use schemetool_runtime::{Time, UtcOffset};

use self::json::JsonRecord;
use self::losses::{Loss, Losses};
use self::tsv::{Columns, TsvRecord};
use crate::file::{Entry, Reader};

/// How [`Dump`] prints records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DumpFormat {
    /// One JSON object on each line.
    #[default]
    JsonLines,
    /// One table, which the offline gateway takes as a feed.
    Tsv,
}

/// Prints the committed records of a recording.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Dump {
    format: DumpFormat,
    selection: Selection,
    latest: bool,
}

impl Dump {
    /// Every record, in the order in which it came.
    pub fn new(format: DumpFormat) -> Self {
        Self { format, ..Self::default() }
    }

    /// Only these tables.
    pub fn tables(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { selection: self.selection.tables(names), ..self }
    }

    /// Only the current row for each `replID`. Then nothing is printed from a damaged file.
    pub fn latest(self) -> Self {
        Self { latest: true, ..self }
    }

    /// Prints the recording at `path` to `out`, and gives the warnings, such as that a table would not replay as it was
    /// recorded. It stops quietly if `out`
    /// is a pipe that closes.
    ///
    /// # Errors
    /// For damage, with its byte offset; the records before it have been printed.
    pub fn write(&self, path: impl AsRef<Path>, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
        self.write_from(Reader::open(path.as_ref())?, out)
    }

    #[doc(hidden)]
    pub fn write_from(&self, mut reader: Reader, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
        let schemes = reader.schemes().to_vec();
        let tables = || schemes.iter().flat_map(|scheme| scheme.tables());
        if !schemes.is_empty() {
            self.selection.check_tables(tables().map(Table::name))?;
        }
        let columns = Columns::new(tables().filter(|table| self.selection.takes_table(table.name())));
        let header = if self.format == DumpFormat::Tsv { columns.header() } else { String::new() };
        let tables = schemes.iter().map(|scheme| self.formats(scheme, &columns)).collect();
        let current = self.latest.then(|| latest::current_rows(&mut reader, &self.selection)).transpose()?;
        let losses = Losses::default();
        let mut printer =
            Printer { tables, clock: Clock::default(), buffer: header.into(), out, size: 0, losses, failure: None };
        let printed = print(&mut reader, current.as_deref(), &mut printer);
        printer.flush();
        if self.format == DumpFormat::Tsv && printer.size > MAX_FILE_SIZE {
            printer.losses.add(Loss::Size);
        }
        match printer.failure {
            Some(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the records: {cause}")))
            }
            _ => printed.map(|()| reader.warning().into_iter().chain(printer.losses.warning()).collect()),
        }
    }

    fn formats(&self, scheme: &Scheme, columns: &Columns) -> Vec<Option<RecordFormat>> {
        let format = |table: &Table| match self.format {
            DumpFormat::JsonLines => {
                RecordFormat::Json(format!("{{\"table\":\"{}\",\"time\":\"", table.name()), JsonRecord::new(table))
            }
            DumpFormat::Tsv => RecordFormat::Tsv(format!("{}\t", table.name()), TsvRecord::new(table, columns)),
        };
        scheme.tables().map(|table| self.selection.takes_table(table.name()).then(|| format(table))).collect()
    }
}

/// Every row, or those whose numbers are `current`.
fn print(reader: &mut Reader, mut current: Option<&[u64]>, printer: &mut Printer<impl Write>) -> Result<(), Error> {
    let mut schemes_seen = 0;
    let mut rows_seen = 0;
    while let Some((time, entry)) = reader.next_entry()?.filter(|_| printer.failure.is_none()) {
        match entry {
            Entry::Scheme(scheme) => {
                schemes_seen += 1;
                printer.losses.scheme(&scheme);
            }
            Entry::Event(Event::Row(row)) => {
                if current.is_none_or(|current| current.first() == Some(&rows_seen)) {
                    current = current.map(|current| &current[1..]);
                    printer.print(schemes_seen - 1, time, &row);
                }
                rows_seen += 1;
            }
            Entry::Event(event) if current.is_none() => printer.losses.event(&event),
            Entry::Event(_) => {}
        }
    }
    Ok(())
}

/// The start of a table's lines, and the writer of its fields.
enum RecordFormat {
    Json(String, JsonRecord),
    Tsv(String, TsvRecord),
}

struct Printer<W> {
    /// For each scheme of the recording, for each of its tables that is wanted.
    tables: Vec<Vec<Option<RecordFormat>>>,
    clock: Clock,
    buffer: Vec<u8>,
    out: W,
    /// Of what has been flushed.
    size: usize,
    losses: Losses,
    failure: Option<io::Error>,
}

impl<W: Write> Printer<W> {
    fn print(&mut self, scheme: usize, time: i64, row: &Row<'_>) {
        let out = &mut self.buffer;
        match &mut self.tables[scheme][row.table] {
            None => return,
            Some(RecordFormat::Json(start, record)) => {
                let mut rev = itoa::Buffer::new();
                for part in [start, self.clock.moscow(time), "+03:00\",\"rev\":", rev.format(row.rev), ",\"fields\":"] {
                    out.extend_from_slice(part.as_bytes());
                }
                record.write(row.data, row.nulls, out);
                out.push(b'}');
            }
            Some(RecordFormat::Tsv(start, record)) => {
                out.extend_from_slice(start.as_bytes());
                out.extend_from_slice(self.clock.moscow(time).as_bytes());
                record.write(row, out, &mut self.losses);
            }
        }
        out.push(b'\n');
        if out.len() >= 64 << 10 {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(&self.buffer).and_then(|()| self.out.flush()).err();
        }
        self.size += self.buffer.len();
        self.buffer.clear();
    }
}

/// Keeps the last arrival time as text, since many rows come in one millisecond.
#[derive(Default)]
struct Clock(Option<(i64, String)>);

impl Clock {
    fn moscow(&mut self, nanos: i64) -> &str {
        let millis = nanos.div_euclid(1_000_000);
        self.0.take_if(|(known, _)| *known != millis);
        // Any 64 bits of nanoseconds are within the years that a time can have.
        &self
            .0
            .get_or_insert_with(|| {
                (millis, Time::from_unix_millis(millis, UtcOffset::MOSCOW).unwrap_or_default().to_string())
            })
            .1
    }
}
