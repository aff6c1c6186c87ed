//! Every command as it was posted, with the time at which it reaches the matcher.

use schemetool_market::command::{Command, Refusal};
use schemetool_market::spectra::messages::CommandKind;
use schemetool_market::spectra::{Binding, Record, commands};

use crate::error::FeedError;
use crate::spool::{Spool, SpoolCursor, count_of, split_array, split_counted};

/// Names one layout of one command.
#[derive(Clone, Copy)]
pub struct ReaderId(u32);

/// In place of a reader, for a sign of life.
const NO_READER: u32 = u32::MAX;

#[derive(Default)]
pub struct Journal {
    readers: Vec<(CommandKind, Binding)>,
    spool: Spool,
    latest: Option<i64>,
}

pub struct Arrival {
    pub time: i64,
    /// `None` is only a sign of life.
    pub command: Option<Result<Command, Refusal>>,
}

impl Journal {
    pub fn add_reader(&mut self, kind: CommandKind, binding: Binding) -> ReaderId {
        let reader = (kind, binding);
        let at = self.readers.iter().position(|known| *known == reader).unwrap_or_else(|| {
            self.readers.push(reader);
            self.readers.len() - 1
        });
        ReaderId(at as u32)
    }

    /// No command overtakes another.
    pub fn add(&mut self, time: i64, command: Option<(ReaderId, &[u8])>) {
        let time = *self.latest.insert(self.latest.map_or(time, |latest| latest.max(time)));
        let (ReaderId(reader), data) = command.unwrap_or((ReaderId(NO_READER), &[]));
        self.spool.append(&[&time.to_le_bytes(), &reader.to_le_bytes(), &count_of(data), data]);
    }

    pub fn next(&self, cursor: &mut SpoolCursor, broker: &str) -> Result<Option<Arrival>, FeedError> {
        let arrival = cursor.next(&self.spool, |bytes| {
            let time = i64::from_le_bytes(split_array(bytes)?);
            let reader = u32::from_le_bytes(split_array(bytes)?);
            let data = split_counted(bytes)?;
            let Some((kind, binding)) = self.readers.get(reader as usize) else {
                return Some(Arrival { time, command: None });
            };
            let record = Record::new(binding, data, &[]).ok()?;
            Some(Arrival { time, command: Some(commands::read(*kind, &record, broker.as_bytes())) })
        });
        arrival.map_err(|cause| FeedError(format!("cannot read the temporary file of commands: {cause}")))
    }
}
