//! The offline gateway's tables of canned rows and replies.

mod cell;
mod number;
mod sheet;

use std::collections::HashMap;

use schemetool_model::internal::decode_text;
use schemetool_model::{Diagnostic, Error, FieldType, Scheme, Table};
use schemetool_runtime::stream::{Event, Row};

use self::sheet::{Line, Sheet};
use crate::file::{Encoder, Reader};
use crate::sheet_syntax::TIME;

const REQUEST: &str = "REQUEST";

/// In `TOPIC`: the snapshot ends here.
const ONLINE: &str = "[online]";

/// A table of canned rows, as a recording. Rows with the same `TIME` are one transaction.
pub fn stream(scheme: &Scheme, name: &str, tsv: &[u8]) -> Result<Reader, Error> {
    let text = decode_text(name, tsv)?;
    let mut sheet = Sheet::new(name, &text, scheme, TIME)?;
    let mut encoder = Encoder::with_file_header();
    let mut counters = vec![[0; 2]; scheme.tables().len()];
    let mut clock = None;
    let mut open = false;
    encoder.push(0, &Event::Life(1, 0));
    encoder.push_scheme(0, scheme);
    while let Some(line) = sheet.next_line()? {
        let time = sheet.own_cell(&line, |text| (!text.is_empty()).then(|| cell::arrival(text)).transpose())?;
        let is_marker = sheet.topic(&line).eq_ignore_ascii_case(ONLINE);
        if open && (is_marker || time.is_none() || time != clock) {
            encoder.push(clock.unwrap_or(0), &Event::Commit);
            open = false;
        }
        clock = time.or(clock);
        let time = clock.unwrap_or(0);
        if is_marker {
            encoder.push(time, &Event::Online);
            continue;
        } else if !std::mem::replace(&mut open, true) {
            encoder.push(time, &Event::Begin);
        }
        let (table, mut data, mut nulls) = sheet.record(&line)?;
        let [_, last_rev] = counters[table.index()];
        let rev = fill_replication(table, &sheet, &line, &mut data, &mut nulls, &mut counters[table.index()]);
        if rev <= last_rev {
            let help =
                "a listener that resumes by revision would skip this row; leave the cell empty to have it numbered"
                    .to_owned();
            return Err(sheet.fault_in_field(
                &line,
                "replRev",
                Diagnostic::error(format!("the revision must be above {last_rev}")).with_help(help),
            ));
        }
        encoder.push(time, &Event::Row(Row { table: table.index(), rev, data: &data, nulls: &nulls }));
        if encoder.size() > MAX_ENCODED_SIZE {
            return Err(Error::new(format!("{name}: a feed's records are limited to 256 MiB; use a recording")));
        }
    }
    if open {
        encoder.push(clock.unwrap_or(0), &Event::Commit);
    }
    Reader::from_bytes(name, encoder.into_bytes())
}

/// A short line can stand for a large record, so the file's own limit does not bound the memory.
const MAX_ENCODED_SIZE: usize = 256 << 20;

/// Gives empty `repl…` cells the next key, the next revision and 0. Returns the revision.
fn fill_replication(
    table: &Table,
    sheet: &Sheet<'_>,
    line: &Line,
    data: &mut [u8],
    nulls: &mut [u8],
    highest: &mut [i64; 2],
) -> i64 {
    let mut fill = |name: &str, next: i64| {
        let Some(field) = table.field(name).filter(|field| field.field_type() == FieldType::Signed(8)) else {
            return next;
        };
        let bytes = &mut data[field.offset()..field.end()];
        if let (true, Some(position)) = (sheet.is_empty(line, name), table.field_index(name)) {
            bytes.copy_from_slice(&next.to_le_bytes());
            nulls[position] = 0;
        }
        bytes.first_chunk().copied().map_or(next, i64::from_le_bytes)
    };
    let id = fill("replID", highest[0].saturating_add(1));
    let rev = fill("replRev", highest[1].saturating_add(1));
    let _ = fill("replAct", 0);
    *highest = [highest[0].max(id), highest[1].max(rev)];
    rev
}

/// A canned reply: its table's index, and its record.
pub type Reply = (usize, Vec<u8>);

/// A table of replies: for each request's name, its replies in order.
pub fn replies(scheme: &Scheme, name: &str, tsv: &[u8]) -> Result<HashMap<String, Vec<Reply>>, Error> {
    let text = decode_text(name, tsv)?;
    let mut sheet = Sheet::new(name, &text, scheme, REQUEST)?;
    let mut replies = HashMap::<_, Vec<_>>::new();
    let mut size = 0;
    while let Some(line) = sheet.next_line()? {
        let request = sheet.own_cell(&line, |text| sheet::find_table(scheme, text))?;
        let (table, data, _) = sheet.record(&line)?;
        size += data.len();
        if size > MAX_ENCODED_SIZE {
            return Err(Error::new(format!("{name}: a service's replies are limited to 256 MiB")));
        }
        replies.entry(request.name().into()).or_default().push((table.index(), data));
    }
    Ok(replies)
}
