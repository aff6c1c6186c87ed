//! Records as the table that the gateway takes as a feed.

use std::io::Write;

use indexmap::IndexSet;
use schemetool_model::{Diagnostic, Error, Field, FieldType, MAX_FILE_SIZE, Table};
use schemetool_runtime::stream::Row;
use schemetool_runtime::{TextRef, Value};

use super::case_twins;
use super::losses::{Loss, Losses};
use super::output::BufferedOutput;
use super::text_buffer::{PaddedText, TextBuffer};
use super::time_format::TimeFormatter;
use super::walk::{Filter, Item, is_null};
use crate::file::EntryReader;
use crate::sheet_syntax::{NULL, TIME, TOPIC, needs_guard};

pub(super) fn write(filter: &Filter, reader: &mut EntryReader, out: impl Write) -> Result<Vec<Diagnostic>, Error> {
    let columns = Columns::new(filter.tables(reader.schemes())?.into_iter());
    let mut output = BufferedOutput::new(out, &columns.header());
    let mut times = TimeFormatter::default();
    let mut losses = Losses::default();
    let mut tables = Vec::new();
    let walked = filter.walk(reader, |item| {
        match item {
            Item::Row(metadata, row) => {
                let (start, record): &(String, TsvRecord) = &tables[row.table];
                output.buffer.push(start.as_bytes());
                output.buffer.push(times.moscow(metadata.time).as_bytes());
                record.write(&row, &mut output.buffer, &mut losses);
                output.buffer.push(b"\n");
            }
            Item::Scheme(_, scheme) => {
                losses.scheme(scheme);
                tables = scheme
                    .tables()
                    .map(|table| (format!("{}\t", table.name()), TsvRecord::new(table, &columns)))
                    .collect();
            }
            Item::Event(_, event) => losses.event(&event),
            Item::Gap(_) => {}
        }
        Ok(output.flush_if_full())
    });
    output.finish()?;
    if output.size > MAX_FILE_SIZE {
        losses.add(Loss::Size);
    }
    Ok(walked?.into_iter().chain(columns.warn_of_case_twins()).chain(losses.warning()).collect())
}

/// Every field name of the tables to be printed, once.
struct Columns(IndexSet<String>);

impl Columns {
    pub fn new<'a>(tables: impl Iterator<Item = &'a Table>) -> Self {
        Self(tables.flat_map(Table::fields).map(|field| field.name().into()).collect())
    }

    pub fn warn_of_case_twins(&self) -> Vec<Diagnostic> {
        case_twins::warnings("the table", self.names().collect::<IndexSet<_>>().into_iter())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        [TOPIC, TIME].into_iter().chain(self.0.iter().map(String::as_str))
    }

    pub fn header(&self) -> String {
        Vec::from_iter(self.names()).join("\t") + "\n"
    }
}

/// Writes the cells that follow `TOPIC` and `TIME`, for one table.
struct TsvRecord {
    /// In the order of the columns: each field with the tabs before it and its position in the table.
    fields: Vec<(PaddedText, usize, Field)>,
    /// The tabs after the last.
    end: PaddedText,
    room: usize,
}

impl TsvRecord {
    pub fn new(table: &Table, Columns(columns): &Columns) -> Self {
        let placed = table
            .fields()
            .enumerate()
            .filter_map(|(at, field)| Some((columns.get_index_of(field.name())?, at, field.clone())));
        let mut placed: Vec<_> = placed.collect();
        placed.sort_by_key(|&(column, ..)| column);
        let mut started = 0;
        let mut tabs_up_to =
            |columns| PaddedText::new(&"\t".repeat(columns - std::mem::replace(&mut started, columns)));
        let fields = Vec::from_iter(placed.into_iter().map(|(column, at, field)| (tabs_up_to(column + 1), at, field)));
        let end = tabs_up_to(columns.len());
        let rooms = fields.iter().map(|(tabs, _, field)| tabs.room() + field.field_type().room_for_text());
        Self { room: rooms.sum::<usize>() + end.room(), fields, end }
    }

    pub fn write(&self, row: &Row<'_>, buffer: &mut TextBuffer, losses: &mut Losses) {
        losses.printed(row);
        buffer.add(self.room, |line| {
            for (tabs, position, field) in &self.fields {
                line.padded(tabs);
                if is_null(row, *position) {
                    // An empty cell would read back as the default, or be filled in.
                    if field.default().is_some() || field.name().starts_with("repl") {
                        line.put(NULL.as_bytes());
                    }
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
