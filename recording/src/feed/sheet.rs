//! A tab-separated table whose lines are records of a scheme's tables.

use std::collections::HashSet;

use indexmap::IndexMap;
use schemetool_model::internal::{Encoding, Locator, Quoted, did_you_mean, nearest_or_all};
use schemetool_model::{Diagnostic, Error, Field, FieldType, Scheme, Table};

use super::directive::echoed_field;
use super::{cell, number};
use crate::sheet_syntax::{DELAY, NULL, REQUEST, TOPIC};

/// A short line can stand for a large record, so the file's own limit does not bound the memory.
pub(super) const MAX_RECORDS_SIZE: usize = 256 << 20;

/// A table's file, decoded.
pub struct Text {
    pub(super) name: String,
    text: String,
}

impl Text {
    pub fn decode(name: &str, bytes: &[u8], encoding: Encoding) -> Result<Self, Error> {
        let text = encoding.decode(name, bytes)?;
        let Some(at) = text.find(char::REPLACEMENT_CHARACTER) else { return Ok(Self { name: name.into(), text }) };
        let location = Locator::new(name, &text).locate(at..at);
        let fault = Diagnostic::error(format!("line {}: the text is not valid {}", location.line(), encoding.name()));
        let help =
            "save it as UTF-8, or name its encoding, as in SCHEMETOOL_ENCODING=windows-1251 or --encoding windows-1251";
        Err(fault.with_help(help.to_owned()).at(location).into())
    }
}

pub(super) type Line = csv::StringRecord;

type Read<T> = Result<T, Diagnostic>;

pub(super) struct Sheet<'a> {
    name: &'a str,
    text: &'a str,
    scheme: &'a Scheme,
    reader: csv::Reader<&'a [u8]>,
    header: Line,
    topic: usize,
    /// The column of `TIME` or `REQUEST`.
    own: Option<usize>,
    /// The column of `[delay]`, in a table of replies.
    delay: Option<usize>,
    fields: IndexMap<String, usize>,
    /// Whether `1,250` has a decimal comma.
    has_commas: bool,
    /// Whether it is a table of replies.
    has_requests: bool,
    locator: Locator<'a>,
}

pub(super) fn find_table<'a>(scheme: &'a Scheme, name: &str) -> Result<&'a Table, Diagnostic> {
    let help = || nearest_or_all(name, scheme.tables().map(Table::name));
    scheme.table(name).ok_or_else(|| Diagnostic::error(format!("there is no table {}", Quoted(name))).with_help(help()))
}

fn lines(text: &str) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).flexible(true).from_reader(text.as_bytes())
}

impl<'a> Sheet<'a> {
    /// The first column called `own` is the sheet's own, like `TOPIC`; a second is a field.
    pub fn new(Text { name, text }: &'a Text, scheme: &'a Scheme, own: &str) -> Result<Self, Error> {
        let reader = lines(text);
        let mut sheet = Self {
            name,
            text,
            scheme,
            reader,
            header: Line::new(),
            topic: 0,
            own: None,
            delay: None,
            fields: IndexMap::new(),
            has_commas: false,
            has_requests: own == REQUEST,
            locator: Locator::new(name, text),
        };
        let Some(header) = sheet.next_line()? else { return Ok(sheet) };
        let column = |wanted: &str| {
            let find = |equal: fn(&str, &str) -> bool| header.iter().position(|name| equal(name.trim(), wanted));
            // A field `time` stays a field, unless the header has it twice.
            let is_field = |at: &usize| {
                scheme.tables().any(|table| table.field(header[*at].trim()).is_some())
                    && header.iter().filter(|name| *name == &header[*at]).count() == 1
            };
            find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case).filter(|at| !is_field(at)))
        };
        let no_topic = Diagnostic::error(format!("the header has no `{TOPIC}` column"))
            .with_help("the first line names the columns, with tabs between them".to_owned());
        (sheet.topic, sheet.own) = (column(TOPIC).ok_or_else(|| sheet.fault(&header, 0, no_topic))?, column(own));
        sheet.delay = column(DELAY).filter(|_| sheet.has_requests);
        let all = || scheme.tables().flat_map(Table::fields).map(Field::name);
        let known: HashSet<_> = all().collect();
        for (at, name) in header.iter().map(str::trim).enumerate() {
            if sheet.is_own(at) || name.is_empty() {
                continue;
            } else if !known.contains(name) {
                let fault = Diagnostic::error(format!("no table has a field {}", Quoted(name)));
                return Err(sheet.fault(&header, at, fault.with_help(did_you_mean(name, all().chain([own])))));
            } else if sheet.fields.insert(name.into(), at).is_some() {
                return Err(sheet.fault(
                    &header,
                    at,
                    Diagnostic::error(format!("{} is in the header twice", Quoted(name))),
                ));
            }
        }
        Ok(Self { has_commas: text.contains(',') && number::show_commas(sheet.fractions()), header, ..sheet })
    }

    /// Every cell of a decimal or floating field.
    fn fractions(&self) -> impl Iterator<Item = String> {
        let is_fraction =
            |field: &&Field| field.field_type() == FieldType::Float || field.field_type().decimal().is_some();
        lines(self.text).into_records().map_while(Result::ok).flat_map(move |line| {
            let fields = self.scheme.table(self.topic(&line)).into_iter().flat_map(Table::fields).filter(is_fraction);
            fields.filter_map(move |field| Some(line.get(*self.fields.get(field.name())?)?.into()))
        })
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> Result<Option<Line>, Error> {
        let mut line = Line::new();
        while self.reader.read_record(&mut line).map_err(|cause| Error::new(format!("{}: {cause}", self.name)))? {
            self.check_quotes(&line)?;
            if !line.as_slice().trim().is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// The csv crate reads past a stray quote, which would swallow rows or drop the quotes of a name.
    fn check_quotes(&self, line: &Line) -> Result<(), Error> {
        let mut rest = self.text_from(line);
        for (column, cell) in line.iter().enumerate() {
            let quoted = rest.starts_with('"').then(|| format!("\"{}\"", cell.replace('"', "\"\"")));
            let after = rest.strip_prefix(quoted.as_deref().unwrap_or(cell)).ok_or_else(|| {
                let help = "put quotes around the whole cell, and write each quote inside it twice".to_owned();
                self.fault(
                    line,
                    column,
                    Diagnostic::error("the cell starts with a quote, but does not end with one").with_help(help),
                )
            })?;
            rest = after.strip_prefix('\t').unwrap_or(after);
        }
        Ok(())
    }

    fn text_from(&self, line: &Line) -> &'a str {
        self.text
            .get(line.position().map_or(0, |at| at.byte() as usize)..)
            .unwrap_or_default()
            .trim_start_matches(['\r', '\n', '\u{feff}'])
    }

    pub fn fault_in_field(&self, line: &Line, field: &str, fault: Diagnostic) -> Error {
        self.fault(line, self.fields.get(field).copied().unwrap_or(self.topic), fault)
    }

    fn topic<'l>(&self, line: &'l Line) -> &'l str {
        line.get(self.topic).unwrap_or_default().trim()
    }

    fn is_own(&self, column: usize) -> bool {
        [Some(self.topic), self.own, self.delay].contains(&Some(column))
    }

    /// Reads a cell, which is empty if there is no such column, and places the fault.
    fn cell<T>(&self, line: &Line, column: Option<usize>, read: impl FnOnce(&str) -> Read<T>) -> Result<T, Error> {
        let text = column.and_then(|at| line.get(at)).unwrap_or_default();
        read(text.trim()).map_err(|fault| self.fault(line, column.unwrap_or(0), fault))
    }

    pub fn topic_cell<T>(&self, line: &Line, read: impl FnOnce(&str) -> Read<T>) -> Result<T, Error> {
        self.cell(line, Some(self.topic), read)
    }

    pub fn own_cell<T>(&self, line: &Line, read: impl FnOnce(&str) -> Read<T>) -> Result<T, Error> {
        self.cell(line, self.own, read)
    }

    pub fn delay_cell<T>(&self, line: &Line, read: impl FnOnce(&str) -> Read<T>) -> Result<T, Error> {
        self.cell(line, self.delay, read)
    }

    /// The columns of fields in which the line has something.
    fn filled(&self, line: &Line) -> impl Iterator<Item = usize> {
        (0..line.len()).filter(|&at| !self.is_own(at) && !line[at].trim().is_empty())
    }

    pub fn has_fields(&self, line: &Line) -> bool {
        self.filled(line).next().is_some()
    }

    /// Lines are asked for in order, so the text is counted once.
    pub fn line_number(&mut self, line: &Line) -> u64 {
        let start = self.text.len() - self.text_from(line).len();
        self.locator.line_at(start) as u64
    }

    pub fn check_no_fields(&self, line: &Line) -> Result<(), Error> {
        let fault = || Diagnostic::error(format!("{} takes no fields", Quoted(self.topic(line))));
        self.filled(line).next().map_or(Ok(()), |at| Err(self.fault(line, at, fault())))
    }

    pub fn is_empty(&self, line: &Line, field: &str) -> bool {
        self.field_cell(line, field).trim().is_empty()
    }

    pub fn field_cell<'l>(&self, line: &'l Line, field: &str) -> &'l str {
        self.fields.get(field).and_then(|&at| line.get(at)).unwrap_or_default()
    }

    /// The line's table, record and NULL map.
    pub fn record(&self, line: &Line) -> Result<(&'a Table, Vec<u8>, Vec<u8>), Error> {
        let table = find_table(self.scheme, self.topic(line)).map_err(|fault| self.fault(line, self.topic, fault))?;
        for at in self.filled(line) {
            match self.header.get(at).unwrap_or_default().trim() {
                "" => return Err(self.fault(line, at, Diagnostic::error("the column has no name in the header"))),
                name if table.field(name).is_none() => return Err(self.fault(line, at, table.no_such_field(name))),
                _ => {}
            }
        }
        let mut data = vec![0; table.size()];
        let mut nulls = Vec::new();
        for field in table.fields() {
            let cell = self.fields.get(field.name()).and_then(|&at| Some((at, line.get(at)?)));
            let (bytes, is_null) = match cell
                .filter(|(_, text)| !self.has_requests || echoed_field(text).is_none())
                .filter(|(_, text)| !if field.is_text() { text } else { text.trim() }.is_empty())
            {
                None => (field.initial_bytes(), field.default().is_none()),
                Some((_, NULL)) => {
                    (field.field_type().decimal().map(|(digits, scale)| vec![scale, digits]).unwrap_or_default(), true)
                }
                Some((at, text)) => {
                    (cell::encode(field, text, self.has_commas).map_err(|fault| self.fault(line, at, fault))?, false)
                }
            };
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
            nulls.push(is_null.into());
        }
        Ok((table, data, nulls))
    }

    /// Points at a cell. A tab inside quotes can shift the caret, but not the column's number.
    fn fault(&self, line: &Line, column: usize, fault: Diagnostic) -> Error {
        let rest = self.text_from(line);
        let cells = || rest.split(['\r', '\n']).next().unwrap_or_default().split('\t');
        let cell = cells().nth(column).or(cells().next_back()).unwrap_or(rest);
        let start = cell.as_ptr().addr() - self.text.as_ptr().addr();
        let location = Locator::new(self.name, self.text).locate(start..start + cell.len());
        let name = self
            .header
            .get(column)
            .filter(|name| !name.is_empty())
            .map(|name| format!(" ({})", Quoted(name)))
            .unwrap_or_default();
        let message = format!("line {}, column {}{name}: {}", location.line(), column + 1, fault.message());
        Diagnostic::error(message).with_help(fault.help().map(String::from)).at(location).into()
    }
}
