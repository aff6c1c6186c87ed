//! A recording as JSON Lines.

use std::io::Write;
use std::sync::Arc;

use schemetool_model::{Diagnostic, Error, Scheme, Table};
use schemetool_runtime::stream::{Event, RESTART};
use serde_json::{Value, json};

use super::json::JsonRecord;
use super::output::BufferedOutput;
use super::text_buffer::{LineWriter, PaddedText};
use super::time_format::{TimeFormatter, ZONE};
use super::walk::{Filter, Item};
use crate::file::{EntryReader, ListenerIdentity};

/// For the time, the revision and their keys.
const METADATA_ROOM: usize = 50 + LineWriter::INTEGER_ROOM;

pub(super) fn write(
    filter: &Filter,
    has_events: bool,
    reader: &mut EntryReader,
    out: impl Write,
) -> Result<Vec<Diagnostic>, Error> {
    let mut output = BufferedOutput::new(out, "");
    let mut times = TimeFormatter::default();
    let mut scheme = None::<Arc<Scheme>>;
    let mut tables = Vec::new();
    let walked = filter.walk(reader, |item| {
        let buffer = &mut output.buffer;
        if let Item::Scheme(_, new) = item {
            let format = |table: &Table| {
                (PaddedText::new(&format!("{{\"table\":\"{}\",\"time\":\"", table.name())), JsonRecord::new(table))
            };
            tables = new.tables().map(format).collect();
            scheme = Some(Arc::clone(new));
        }
        match item {
            Item::Row(metadata, row) => {
                let (start, record): &(PaddedText, JsonRecord) = &tables[row.table];
                buffer.add(start.room() + METADATA_ROOM, |line| {
                    line.padded(start);
                    line.put(times.moscow(metadata.time).as_bytes());
                    line.put(ZONE.as_bytes());
                    line.put(b"\",\"rev\":");
                    line.value(schemetool_runtime::Value::Signed(row.rev));
                    line.put(b",\"fields\":");
                });
                record.write(&row, buffer);
                buffer.push(b"}\n");
            }
            Item::Scheme(time, _) if !filter.times.contains(&time) => {}
            other if has_events => {
                buffer.push(event_line(&other, scheme.as_deref(), &mut times).unwrap_or_default().as_bytes())
            }
            _ => {}
        }
        Ok(output.flush_if_full())
    });
    output.finish().and(walked)
}

fn event_line(item: &Item<'_>, scheme: Option<&Scheme>, times: &mut TimeFormatter) -> Option<String> {
    let (name, time, details) = match *item {
        Item::Event(time, Event::Commit) => ("commit", Some(time), Vec::new()),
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
