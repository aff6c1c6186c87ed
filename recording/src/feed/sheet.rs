//! A tab-separated table whose lines are records of a scheme's tables.

use std::cell::OnceCell;
use std::collections::HashSet;

use indexmap::IndexMap;
use schemetool_model::internal::{Quoted, did_you_mean, nearest_or_all};
use schemetool_model::{Diagnostic, Error, Field, Scheme, Table};

use super::cell;
use super::directive::echoed_field;
use super::lines::{Line, Lines, TableText};
use super::number::{self, Separators};
use crate::sheet_syntax::{DELAY, NULL, REQUEST, TOPIC};

/// A short line can stand for a large record, so the file's own limit does not bound the memory.
pub(super) const MAX_RECORDS_SIZE: usize = 256 << 20;

type Read<T> = Result<T, Diagnostic>;

pub(super) struct Sheet<'a> {
    text: &'a dyn TableText,
    scheme: &'a Scheme,
    lines: Lines<'a>,
    header: csv::StringRecord,
    topic: usize,
    /// The column of `TIME` or `REQUEST`.
    own: Option<usize>,
    /// The column of `[delay]`, in a table of replies.
    delay: Option<usize>,
    fields: IndexMap<String, usize>,
    /// Whether `1,250` has a decimal comma. The whole table decides, so it is read for that only when such a number comes.
    has_commas: OnceCell<bool>,
    /// Whether it is a table of replies.
    has_requests: bool,
}

pub(super) fn find_table<'a>(scheme: &'a Scheme, name: &str) -> Result<&'a Table, Diagnostic> {
    let help = || nearest_or_all(name, scheme.tables().map(Table::name));
    scheme.table(name).ok_or_else(|| Diagnostic::error(format!("there is no table {}", Quoted(name))).with_help(help()))
}

impl<'a> Sheet<'a> {
    /// The first column called `own` is the sheet's own, like `TOPIC`; a second is a field.
    pub fn new(text: &'a dyn TableText, scheme: &'a Scheme, own: &str) -> Result<Self, Error> {
        let mut sheet = Self {
            text,
            scheme,
            lines: Lines::open(text)?,
            header: csv::StringRecord::new(),
            topic: 0,
            own: None,
            delay: None,
            fields: IndexMap::new(),
            has_commas: OnceCell::new(),
            has_requests: own == REQUEST,
        };
        let Some(first) = sheet.next_line()? else { return Ok(sheet) };
        let header = &first.cells;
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
        (sheet.topic, sheet.own) = (column(TOPIC).ok_or_else(|| sheet.fault(&first, 0, no_topic))?, column(own));
        sheet.delay = column(DELAY).filter(|_| sheet.has_requests);
        let all = || scheme.tables().flat_map(Table::fields).map(Field::name);
        let known: HashSet<_> = all().collect();
        for (at, name) in header.iter().map(str::trim).enumerate() {
            if sheet.is_own(at) || name.is_empty() {
                continue;
            } else if !known.contains(name) {
                let fault = Diagnostic::error(format!("no table has a field {}", Quoted(name)));
                return Err(sheet.fault(&first, at, fault.with_help(did_you_mean(name, all().chain([own])))));
            } else if sheet.fields.insert(name.into(), at).is_some() {
                return Err(sheet.fault(
                    &first,
                    at,
                    Diagnostic::error(format!("{} is in the header twice", Quoted(name))),
                ));
            }
        }
        Ok(Self { header: first.cells, ..sheet })
    }

    fn has_commas(&self) -> Result<bool, Error> {
        if let Some(&known) = self.has_commas.get() {
            return Ok(known);
        }
        let mut lines = Lines::open(self.text)?;
        let mut separators = Separators::Unknown;
        while separators != Separators::Point
            && let Some(line) = lines.next()?
        {
            for field in self.scheme.table(self.topic(&line)).into_iter().flat_map(Table::fields) {
                if number::has_fraction(field.field_type()) {
                    separators.see(self.field_cell(&line, field.name()));
                }
            }
        }
        Ok(*self.has_commas.get_or_init(|| separators == Separators::Comma))
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> Result<Option<Line>, Error> {
        while let Some(line) = self.lines.next()? {
            self.check_quotes(&line)?;
            if !line.cells.as_slice().trim().is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// The csv crate reads past a stray quote, which would swallow rows or drop the quotes of a name.
    fn check_quotes(&self, line: &Line) -> Result<(), Error> {
        let mut rest = line.text.as_str();
        for (column, cell) in line.cells.iter().enumerate() {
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

    pub fn fault_in_field(&self, line: &Line, field: &str, fault: Diagnostic) -> Error {
        self.fault(line, self.fields.get(field).copied().unwrap_or(self.topic), fault)
    }

    fn topic<'l>(&self, line: &'l Line) -> &'l str {
        line.cells.get(self.topic).unwrap_or_default().trim()
    }

    fn is_own(&self, column: usize) -> bool {
        [Some(self.topic), self.own, self.delay].contains(&Some(column))
    }

    /// Reads a cell, which is empty if there is no such column, and places the fault.
    fn cell<T>(&self, line: &Line, column: Option<usize>, read: impl FnOnce(&str) -> Read<T>) -> Result<T, Error> {
        let text = column.and_then(|at| line.cells.get(at)).unwrap_or_default();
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
        (0..line.cells.len()).filter(|&at| !self.is_own(at) && !line.cells[at].trim().is_empty())
    }

    pub fn has_fields(&self, line: &Line) -> bool {
        self.filled(line).next().is_some()
    }

    pub fn check_no_fields(&self, line: &Line) -> Result<(), Error> {
        let fault = || Diagnostic::error(format!("{} takes no fields", Quoted(self.topic(line))));
        self.filled(line).next().map_or(Ok(()), |at| Err(self.fault(line, at, fault())))
    }

    pub fn is_empty(&self, line: &Line, field: &str) -> bool {
        self.field_cell(line, field).trim().is_empty()
    }

    pub fn field_cell<'l>(&self, line: &'l Line, field: &str) -> &'l str {
        self.fields.get(field).and_then(|&at| line.cells.get(at)).unwrap_or_default()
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
            let cell = self.fields.get(field.name()).and_then(|&at| Some((at, line.cells.get(at)?)));
            let (bytes, is_null) = match cell
                .filter(|(_, text)| !self.has_requests || echoed_field(text).is_none())
                .filter(|(_, text)| !if field.is_text() { text } else { text.trim() }.is_empty())
            {
                None => (field.initial_bytes(), field.default().is_none()),
                Some((_, NULL)) => {
                    (field.field_type().decimal().map(|(digits, scale)| vec![scale, digits]).unwrap_or_default(), true)
                }
                Some((at, text)) => {
                    let has_commas = number::needs_table(text.trim(), field.field_type()) && self.has_commas()?;
                    (cell::encode(field, text, has_commas).map_err(|fault| self.fault(line, at, fault))?, false)
                }
            };
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
            nulls.push(is_null.into());
        }
        Ok((table, data, nulls))
    }

    /// Points at a cell. A tab inside quotes can shift the caret, but not the column's number.
    fn fault(&self, line: &Line, column: usize, fault: Diagnostic) -> Error {
        let rest = line.text.as_str();
        let cells = || rest.split(['\r', '\n']).next().unwrap_or_default().split('\t');
        let cell = cells().nth(column).or(cells().next_back()).unwrap_or(rest);
        let start = cell.as_ptr().addr() - rest.as_ptr().addr();
        let location = line.locate(self.text.name(), start..start + cell.len());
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
