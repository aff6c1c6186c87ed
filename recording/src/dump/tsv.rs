//! Records as the table that the gateway takes as a feed.

use std::io::Write;

use indexmap::IndexSet;
use schemetool_model::{Diagnostic, Error, Field, FieldType, MAX_FILE_SIZE, Table};
use schemetool_runtime::stream::Row;
use schemetool_runtime::{TextRef, Value};

use super::case_twins;
use super::losses::{Loss, Losses};
use super::output::BufferedOutput;
use super::per_table::{COMMIT_COLUMN, Source};
use super::style::Style;
use super::text_buffer::{PaddedText, TextBuffer};
use super::time_format::TimeFormatter;
use super::walk::{Filter, Item, is_null};
use crate::file::EntryReader;
use crate::sheet_syntax::{NULL, TIME, TOPIC, needs_guard};

pub(super) fn write(
    filter: &Filter,
    style: &Style,
    reader: &mut EntryReader,
    out: impl Write,
) -> Result<Vec<Diagnostic>, Error> {
    let mut lines = TsvLines::new(&filter.tables(reader.schemes())?, style);
    let mut output = BufferedOutput::new(out, &lines.header());
    let walked = filter.walk(reader, |item| {
        lines.print(item, &mut output.buffer)?;
        Ok(output.flush_if_full())
    });
    output.finish()?;
    if output.size > MAX_FILE_SIZE {
        lines.losses.add(Loss::Size);
    }
    Ok(walked?.into_iter().chain(lines.warn_of_case_twins()).chain(lines.losses.warning()).collect())
}

pub(super) struct TsvLines {
    style: Style,
    columns: Columns,
    times: TimeFormatter,
    losses: Losses,
    /// Each with the start of its lines.
    tables: Vec<(String, TsvRecord)>,
}

impl TsvLines {
    pub fn new(tables: &[&Table], style: &Style) -> Self {
        let columns =
            Columns(tables.iter().flat_map(|table| table.fields()).map(|field| field.name().into()).collect());
        let mut losses = Losses::default();
        if style.has_commit_numbers {
            losses.add(Loss::CommitNumbers);
        }
        Self { style: style.clone(), columns, times: TimeFormatter::default(), losses, tables: Vec::new() }
    }

    fn column_names(&self) -> impl Iterator<Item = &str> {
        let commit = self.style.has_commit_numbers.then_some(COMMIT_COLUMN);
        [TOPIC, TIME].into_iter().chain(commit).chain(self.columns.0.iter().map(String::as_str))
    }

    pub fn header(&self) -> String {
        Vec::from_iter(self.column_names()).join("\t") + "\n"
    }

    pub fn warn_of_case_twins(&self) -> Vec<Diagnostic> {
        case_twins::warnings("the table", self.column_names())
    }

    #[inline(always)]
    pub fn print(&mut self, item: Item<'_>, buffer: &mut TextBuffer) -> Result<(), Error> {
        match item {
            Item::Row(metadata, row) => {
                let (start, record) = &self.tables[row.table];
                buffer.push(start.as_bytes());
                buffer.push(self.times.moscow(metadata.time).as_bytes());
                if self.style.has_commit_numbers {
                    buffer.push(b"\t");
                    buffer.push(itoa::Buffer::new().format(metadata.commit).as_bytes());
                }
                record.write(&row, buffer, &mut self.losses);
                buffer.push(b"\n");
            }
            Item::Scheme(_, scheme) => {
                self.losses.scheme(scheme);
                let format = |table: &Table| (format!("{}\t", table.name()), TsvRecord::new(table, &self.columns));
                self.tables = self.style.with_names(scheme)?.tables().map(format).collect();
            }
            Item::Event(_, event) => self.losses.event(&event),
            Item::Commit(..) | Item::Gap(_) => {}
        }
        Ok(())
    }
}

/// Every field name of the tables to be printed, once.
struct Columns(IndexSet<String>);

/// Writes the cells that hold fields, for one table.
struct TsvRecord {
    /// In the order of the columns: each field with the tabs before it.
    fields: Vec<(PaddedText, Source)>,
    /// The tabs after the last.
    end: PaddedText,
    room: usize,
}

impl TsvRecord {
    pub fn new(table: &Table, Columns(columns): &Columns) -> Self {
        let placed = table
            .fields()
            .enumerate()
            .filter_map(|(at, field)| Some((columns.get_index_of(field.name())?, Source::new(at, field))));
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by_key(|&(column, ..)| column);
        let mut started = 0;
        let mut tabs_up_to =
            |columns| PaddedText::new(&"\t".repeat(columns - std::mem::replace(&mut started, columns)));
        let fields = Vec::from_iter(placed.into_iter().map(|(column, source)| (tabs_up_to(column + 1), source)));
        let end = tabs_up_to(columns.len());
        let rooms = fields.iter().map(|(tabs, source)| tabs.room() + source.room());
        Self { room: rooms.sum::<usize>() + end.room(), fields, end }
    }

    pub fn write(&self, row: &Row<'_>, buffer: &mut TextBuffer, losses: &mut Losses) {
        losses.printed(row);
        buffer.add(self.room, |line| {
            for (tabs, Source { position, field, names }) in &self.fields {
                line.padded(tabs);
                if is_null(row, *position) {
                    // An empty cell would read back as the default, or be filled in.
                    if field.default().is_some() || field.name().starts_with("repl") {
                        line.put(NULL.as_bytes());
                    }
                    continue;
                }
                if let Some(names) = names {
                    losses.add(Loss::Names);
                    names.write(row.data, line);
                    continue;
                }
                field.with_value(
                    row.data,
                    #[inline(always)]
                    |value| match value {
                        Ok(value @ Value::Text(stored)) => line.text(value, |text| {
                            let text = str::from_utf8(text).ok()?;
                            if !loads_again(field, stored, text) {
                                losses.add(Loss::Text);
                            }
                            escape(text)
                        }),
                        Ok(value) => line.value(value),
                        Err(_) => {
                            losses.add(Loss::NoValue);
                            line.put(format!("invalid {}", Value::Bytes(field.bytes(row.data))).as_bytes());
                        }
                    },
                );
            }
            line.padded(&self.end);
        });
    }
}

/// `text` is what `stored` spells.
#[inline]
fn loads_again(field: &Field, stored: TextRef<'_>, text: &str) -> bool {
    match field.field_type() {
        // In Windows-1251 every byte is a character.
        FieldType::Text(room) => stored.as_bytes().len() <= room as usize,
        other => !text.contains(char::REPLACEMENT_CHARACTER) && other.encode(text).is_ok(),
    }
}

fn escape(text: &str) -> Option<String> {
    let guard = if needs_guard(text) { "'" } else { "" };
    // DuckDB would take two bare cells that end in `'` for one in quotes, and lose the rows between.
    if text.is_empty() || text.ends_with('\'') || text.bytes().any(|byte| matches!(byte, b'"' | b'\t' | b'\n' | b'\r'))
    {
        Some(["\"", guard, &text.replace('"', "\"\""), "\""].concat())
    } else {
        (!guard.is_empty()).then(|| format!("{guard}{text}"))
    }
}
