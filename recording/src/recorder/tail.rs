//! Reads what a file has after a position, which a stream that resumes there may send again.

use std::collections::BTreeMap;
use std::path::Path;

use schemetool_client::internal::{DataEvent, StoreError, StoredTail};
use schemetool_model::Error;
use schemetool_runtime::stream::Position;

use crate::file::{Entry, EntryReader};

/// From the first place with this life and these revisions. `None` if there is none.
pub(super) fn find(
    path: &Path,
    life: Option<u32>,
    revisions: &BTreeMap<String, i64>,
) -> Result<Option<StoredTail>, Error> {
    let mut reader = EntryReader::open(path)?;
    let mut position = Position::default();
    while position.in_transaction() || position.life() != life || !position.revisions().are(revisions, |_| true) {
        let Some((_, entry)) = reader.next_entry()? else { return Ok(None) };
        entry.advance(&mut position);
    }
    Ok(Some(Box::new(std::iter::from_fn(move || next_data_event(&mut reader).map_err(store_error).transpose()))))
}

fn next_data_event(reader: &mut EntryReader) -> Result<Option<DataEvent>, Error> {
    while let Some((_, entry)) = reader.next_entry()? {
        if let Entry::Event(event) = entry
            && let Some(data) = DataEvent::of(&event)
        {
            return Ok(Some(data));
        }
    }
    Ok(None)
}

/// Our error, as the client carries it.
pub(crate) fn store_error(error: Error) -> StoreError {
    StoreError { message: error.diagnostics()[0].message().into(), source: Box::new(error) }
}
