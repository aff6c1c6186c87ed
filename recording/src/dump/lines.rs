//! A recording as JSON Lines.

use std::io::Write;
use std::sync::Arc;

use schemetool_model::{Diagnostic, Error, Scheme, Table};
use schemetool_runtime::stream::{Event, RESTART};
use serde_json::{Value, json};

use super::json::JsonRecord;
use super::output::BufferedOutput;
use super::style::Style;
use super::text_buffer::{LineWriter, PaddedText, TextBuffer};
use super::time_format::{TimeFormatter, ZONE};
use super::walk::{Filter, Item};
use crate::file::{EntryReader, ListenerIdentity};

/// For the time, the revision, the commit's number and their keys.
const METADATA_ROOM: usize = 60 + 2 * LineWriter::INTEGER_ROOM;

pub(super) fn write(
    filter: &Filter,
    style: &Style,
    reader: &mut EntryReader,
    out: impl Write,
) -> Result<Vec<Diagnostic>, Error> {
    let mut output = BufferedOutput::new(out, "");
    let mut lines = JsonLines::new(style);
    let walked = filter.walk(reader, |item| {
        match item {
            Item::Scheme(time, scheme) if !filter.times.contains(&time) => lines.set_scheme(scheme)?,
            other => lines.print(other, &mut output.buffer)?,
        }
        Ok(output.flush_if_full())
    });
    output.finish().and(walked)
}

pub(super) struct JsonLines {
    style: Style,
    times: TimeFormatter,
    scheme: Option<Arc<Scheme>>,
    /// Each with the start of its lines.
    tables: Vec<(PaddedText, JsonRecord)>,
}

impl JsonLines {
    pub fn new(style: &Style) -> Self {
        Self { style: style.clone(), times: TimeFormatter::default(), scheme: None, tables: Vec::new() }
    }

    fn set_scheme(&mut self, scheme: &Scheme) -> Result<(), Error> {
        let scheme = self.style.with_names(scheme)?;
        let format = |table: &Table| {
            let start = format!("{{\"table\":\"{}\",\"time\":\"", table.name());
            (PaddedText::new(&start), JsonRecord::in_style(table, &self.style))
        };
        self.tables = scheme.tables().map(format).collect();
        self.scheme = Some(scheme);
        Ok(())
    }

    #[inline(always)]
    pub fn print(&mut self, item: Item<'_>, buffer: &mut TextBuffer) -> Result<(), Error> {
        if let Item::Scheme(_, scheme) = item {
            self.set_scheme(scheme)?;
        }
        if let Item::Row(metadata, row) = item {
            let (start, record) = &self.tables[row.table];
            buffer.add(start.room() + METADATA_ROOM, |line| {
                line.padded(start);
                line.put(self.times.moscow(metadata.time).as_bytes());
                line.put(ZONE.as_bytes());
                line.put(b"\",\"rev\":");
                line.value(schemetool_runtime::Value::Signed(row.rev));
                if self.style.has_commit_numbers {
                    line.put(b",\"commit\":");
                    line.value(schemetool_runtime::Value::Unsigned(metadata.commit));
                }
                line.put(b",\"fields\":");
            });
            record.write(&row, buffer);
            buffer.push(b"}\n");
        } else if self.style.has_events
            && let Some(line) = event_line(&item, &self.style, self.scheme.as_deref(), &mut self.times)
        {
            buffer.push(line.as_bytes());
        }
        Ok(())
    }
}

fn event_line(item: &Item<'_>, style: &Style, scheme: Option<&Scheme>, times: &mut TimeFormatter) -> Option<String> {
    let (name, time, details) = match *item {
        Item::Commit(time, number) if style.has_commit_numbers => {
            ("commit", Some(time), vec![("commit", json!(number))])
        }
        Item::Commit(time, _) => ("commit", Some(time), Vec::new()),
        Item::Event(time, Event::Online) => ("online", Some(time), Vec::new()),
        Item::Event(time, event @ Event::Life(life, _)) => {
            ("life", Some(time), vec![("life", json!(life)), ("keeps_rows", json!(event.removal().is_none()))])
        }
        Item::Event(time, Event::ClearDeleted(table, below)) => {
            let below = Some(below).filter(|&below| below != RESTART);
            (
                "clear_deleted",
                Some(time),
                vec![("table", json!(scheme?.table_at(table)?.name())), ("below", json!(below))],
            )
        }
        Item::Scheme(time, scheme) => {
            let tables = Value::from_iter(scheme.tables().map(Table::name));
            let string = json!(ListenerIdentity::unmarked(scheme).to_scheme_string());
            (
                "scheme",
                Some(time),
                vec![("stream", json!(scheme.name())), ("tables", tables), ("scheme_string", string)],
            )
        }
        Item::Gap(ref gap) => ("damage", None, vec![("offset", json!(gap.damage))]),
        Item::Event(..) | Item::Row(..) => return None,
    };
    let time = json!(time.map(|time| format!("{}{ZONE}", times.moscow(time))));
    let details: String = details.iter().map(|(key, value)| format!(",\"{key}\":{value}")).collect();
    Some(format!("{{\"event\":\"{name}\",\"time\":{time}{details}}}\n"))
}
