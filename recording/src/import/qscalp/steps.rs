//! One file's rows, in the pieces that a merge keeps whole.

use schemetool_model::Error;

use super::frames::Frames;
use super::row::{Millis, Row};
use crate::import::files::Input;

/// A step is held in memory.
const MAX_ROWS: usize = 1_000_000;

/// The rows of one command, or a whole snapshot. There is at least one.
pub struct Step {
    /// Its place in a merge.
    pub time: Millis,
    pub rows: Vec<Row>,
}

impl Step {
    pub fn is_snapshot(&self) -> bool {
        self.rows[0].is_snapshot
    }

    pub fn starts_session(&self) -> bool {
        self.rows[0].starts_session
    }
}

pub struct Steps<'a> {
    pub frames: Frames<'a>,
    /// The first row of the next step, which is the frame that was read last.
    ahead: Option<Row>,
}

impl<'a> Steps<'a> {
    pub fn open(input: &'a dyn Input) -> Result<Self, Error> {
        let mut frames = Frames::open(input)?;
        Ok(Self { ahead: frames.next()?, frames })
    }

    pub fn next(&mut self) -> Result<Option<Step>, Error> {
        let Some(first) = self.ahead else { return Ok(None) };
        let mut rows = vec![first];
        loop {
            self.ahead = self.frames.next()?;
            let Some(row) = self.ahead.filter(|row| !row.starts_session) else { break };
            if row.is_snapshot && !first.is_snapshot {
                let cause = "a snapshot follows live rows with no new session, so it would double their orders";
                return Err(self.frames.bytes.fault(cause));
            }
            let is_same_step = row.moment == first.moment && !rows[rows.len() - 1].ends_step();
            if !if first.is_snapshot { row.is_snapshot } else { is_same_step } {
                break;
            } else if rows.len() == MAX_ROWS {
                return Err(self.frames.bytes.fault(format!("a step or a snapshot is limited to {MAX_ROWS} rows")));
            }
            rows.push(row);
        }
        let time = if first.is_snapshot { self.time_of_snapshot(&rows) } else { first.moment };
        Ok(Some(Step { time, rows }))
    }

    /// Its rows tell only when each order last changed. So its arrival counts, within what the exchange's times allow.
    fn time_of_snapshot(&self, rows: &[Row]) -> Millis {
        let taken = rows.iter().map(|row| row.moment).fold(rows[0].arrival, Millis::max);
        self.ahead.filter(|row| !row.is_snapshot).map_or(taken, |live| taken.min(live.moment))
    }
}
