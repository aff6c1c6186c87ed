//! A recording as JSON Lines.

use std::io::Write;
use std::sync::Arc;

use schemetool_model::{Diagnostic, Error, Scheme, Table};
use schemetool_runtime::stream::{Event, RESTART};
use serde_json::{Value, json};

use super::clock::{Clock, ZONE};
use super::json::JsonRecord;
use super::outlet::Outlet;
use super::page::{Label, Pen};
use super::walk::{Filter, Item};
use crate::file::{EntryReader, ListenerIdentity};

/// For the time, the revision and their keys.
const STAMP_ROOM: usize = 50 + Pen::INTEGER_ROOM;

pub(super) fn write(
    filter: &Filter,
    has_events: bool,
    reader: &mut EntryReader,
    out: impl Write,
) -> Result<Vec<Diagnostic>, Error> {
    let mut outlet = Outlet::new(out, "");
    let mut clock = Clock::default();
    let mut scheme = None::<Arc<Scheme>>;
    let mut tables = Vec::new();
    let walked = filter.walk(reader, |item| {
        let page = &mut outlet.page;
        if let Item::Scheme(_, new) = item {
            let format = |table: &Table| {
                (Label::new(&format!("{{\"table\":\"{}\",\"time\":\"", table.name())), JsonRecord::new(table))
            };
            tables = new.tables().map(format).collect();
            scheme = Some(Arc::clone(new));
        }
        match item {
            Item::Row(stamp, row) => {
                let (start, record): &(Label, JsonRecord) = &tables[row.table];
                page.add(start.room() + STAMP_ROOM, |pen| {
                    pen.label(start);
                    pen.put(clock.moscow(stamp.time).as_bytes());
                    pen.put(ZONE.as_bytes());
                    pen.put(b"\",\"rev\":");
                    pen.value(schemetool_runtime::Value::Signed(row.rev));
                    pen.put(b",\"fields\":");
                });
                record.write(&row, page);
                page.push(b"}\n");
            }
            Item::Scheme(time, _) if !filter.times.contains(&time) => {}
            other if has_events => {
                page.push(event_line(&other, scheme.as_deref(), &mut clock).unwrap_or_default().as_bytes())
            }
            _ => {}
        }
        Ok(outlet.goes_on())
    });
    outlet.finish().and(walked)
}

fn event_line(item: &Item<'_>, scheme: Option<&Scheme>, clock: &mut Clock) -> Option<String> {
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
    let time = json!(time.map(|time| format!("{}{ZONE}", clock.moscow(time))));
    let details: String = details.iter().map(|(key, value)| format!(",\"{key}\":{value}")).collect();
    Some(format!("{{\"event\":\"{name}\",\"time\":{time}{details}}}\n"))
}
