//! A part of a log, sent table by table and in any transactions, as the exchange sends a snapshot.

use std::collections::VecDeque;

use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::stream::{Event, RESTART, Revisions, Row};

use crate::error::FeedError;
use crate::exchange::variation::Random;
use crate::feeds::position::FeedPosition;
use crate::feeds::projection::Projection;
use crate::feeds::stream_log::{LogBookmark, LogCursor};
use crate::listeners::kind::{Buffers, Step};

/// The entries that each pass reads. The log is read once for each table, so nothing is held in memory.
pub struct Part {
    pub start: LogBookmark,
    pub length: u64,
    pub end: LogBookmark,
    /// Where the replay goes on.
    pub end_position: FeedPosition,
    /// The latest time of its entries.
    pub time: i64,
}

/// How a table is emptied ahead of its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Clear {
    No,
    OutsideTransaction,
    InsideTransaction,
}

#[derive(Clone, Copy)]
pub struct Pass {
    pub table: usize,
    pub clear: Clear,
    /// Rows among so many of the part's first entries are gone.
    pub gone_entries: u64,
    /// So are rows below this revision.
    pub oldest: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Transaction {
    None,
    Open,
    /// Its commit comes next.
    Full,
}

pub struct ByTable {
    pub part: Part,
    passes: VecDeque<Pass>,
    /// How many of the part's entries the first of them has read.
    read: u64,
    /// Whether `next_row` has a row that is yet to be sent.
    has_row: bool,
    next_row: Buffers,
    transaction: Transaction,
    random: Random,
    usual_transaction: u64,
    /// What the program has, for its replication state. [`RESTART`] is a table that has to be sent anew.
    pub committed: Revisions,
    sent: Revisions,
}

impl ByTable {
    pub fn new(part: Part, passes: Vec<Pass>, mut known: Revisions, mut random: Random) -> Self {
        for pass in passes.iter().filter(|pass| pass.clear != Clear::No) {
            known.advance(&Event::Row(Row { table: pass.table, rev: RESTART, data: &[], nulls: &[] }));
        }
        Self {
            part,
            passes: passes.into(),
            read: 0,
            has_row: false,
            next_row: Buffers::default(),
            transaction: Transaction::None,
            usual_transaction: random.choose(&[1, 2, 5, 1000]),
            random,
            committed: known.clone(),
            sent: known,
        }
    }

    pub fn is_done(&self) -> bool {
        self.passes.is_empty() && self.transaction == Transaction::None
    }

    /// `known` are the revisions that are left out.
    pub fn step(
        &mut self,
        cursor: &mut LogCursor,
        known: &Revisions,
        projections: &[Option<Projection>],
        buffers: &mut Buffers,
    ) -> Result<Step, FeedError> {
        let Some(&pass) = self.passes.front().filter(|_| self.transaction != Transaction::Full) else {
            return Ok(self.commit());
        };
        let Some(projection) = &projections[pass.table] else {
            self.passes.pop_front();
            return Ok(Step::Skip);
        };
        if pass.clear == Clear::No && !self.has_row {
            self.find_row(cursor, &pass, known, projection)?;
            return Ok(Step::Skip);
        }
        Ok(match (self.transaction, pass.clear) {
            (Transaction::Open, Clear::OutsideTransaction) => self.commit(),
            (Transaction::None, Clear::No | Clear::InsideTransaction) => {
                self.transaction = Transaction::Open;
                Step::Begin
            }
            (_, Clear::No) => self.send_row(pass.table, buffers),
            _ => {
                self.passes[0].clear = Clear::No;
                buffers.deliver(Message::Stream(Event::ClearDeleted(projection.index, RESTART)))
            }
        })
    }

    /// Reads on to the pass's next row, or ends the pass.
    fn find_row(
        &mut self,
        cursor: &mut LogCursor,
        pass: &Pass,
        known: &Revisions,
        projection: &Projection,
    ) -> Result<(), FeedError> {
        if self.read == 0 {
            cursor.go_to(&self.part.start)?;
        }
        while self.read < self.part.length
            && let Some((_, entry)) = cursor.next_entry()?
        {
            self.read += 1;
            if let Entry::Event(Event::Row(row)) = entry
                && row.table == pass.table
                && self.read > pass.gone_entries
                && row.rev >= pass.oldest
                && !known.covers(&row)
            {
                self.next_row.deliver_row(&row, projection);
                self.has_row = true;
                return Ok(());
            }
        }
        self.passes.pop_front();
        self.read = 0;
        Ok(())
    }

    fn send_row(&mut self, table: usize, buffers: &mut Buffers) -> Step {
        std::mem::swap(buffers, &mut self.next_row);
        self.has_row = false;
        self.sent.advance(&Event::Row(Row { table, rev: buffers.rev, data: &[], nulls: &[] }));
        if self.random.one_in(self.usual_transaction) {
            self.transaction = Transaction::Full;
        }
        Step::Row
    }

    fn commit(&mut self) -> Step {
        if std::mem::replace(&mut self.transaction, Transaction::None) == Transaction::None {
            return Step::Skip;
        }
        self.committed.clone_from(&self.sent);
        Step::Commit
    }
}
