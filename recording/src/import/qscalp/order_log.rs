//! Steps, as the entries of a recording.

use std::ops::Range;

use schemetool_model::{Error, Scheme, SchemeFile};
use schemetool_runtime::stream::{self, Event};

use super::merge::Placed;
use super::row::{Millis, Row};
use crate::file::Encoder;
use crate::import::files::Output;

/// The name of the stream, and of its scheme.
pub const STREAM: &str = "FORTS_ORDLOG_REPL";

/// In the order in which `push_row` has their values.
const FIELDS: [&str; 16] = [
    "replID,i8",
    "replRev,i8",
    "replAct,i8",
    "public_order_id,i8",
    "sess_id,i4",
    "isin_id,i4",
    "public_amount,i8",
    "public_amount_rest,i8",
    "id_deal,i8",
    "xstatus,i8",
    "price,d16.5",
    "moment,t",
    "moment_ns,u8",
    "dir,i1",
    "public_action,i1",
    "deal_price,d16.5",
];

fn scheme() -> Result<Scheme, Error> {
    let fields = FIELDS.join("\nfield=");
    let ini = format!("[dbscheme:{STREAM}]\ntable=orders_log\n[table:{STREAM}:orders_log]\nfield={fields}\n");
    SchemeFile::from_bytes(STREAM, ini.as_bytes())?.scheme(STREAM)
}

/// How far the stream has come, with the exchange's time that gives its date.
#[derive(Clone, Copy)]
enum Phase {
    Empty,
    /// With the time of the last snapshot.
    Snapshot(Millis),
    /// With the time of the first live row.
    Online(Millis),
}

pub struct OrderLog {
    scheme: Scheme,
    places: Vec<Range<usize>>,
    record: Vec<u8>,
    encoder: Encoder,
    phase: Phase,
    rev: i64,
    /// The latest arrival so far.
    clock: Millis,
}

impl OrderLog {
    pub fn new() -> Result<Self, Error> {
        let scheme = scheme()?;
        let places =
            scheme.tables().flat_map(|table| table.fields()).map(|field| field.offset()..field.end()).collect();
        let record = vec![0; scheme.tables().map(|table| table.size()).sum()];
        let encoder = Encoder::with_file_header();
        Ok(Self { scheme, places, record, encoder, phase: Phase::Empty, rev: 0, clock: Millis::default() })
    }

    pub fn push(
        &mut self,
        Placed { mut step, isin_id, sess_id }: Placed,
        output: &mut Output<'_>,
    ) -> Result<(), Error> {
        self.clock = self.clock.max(step.rows[0].arrival);
        if let Phase::Empty = self.phase {
            self.push_event(&Event::Life(1, 0));
            self.encoder.push_scheme(self.clock.nanos(), &self.scheme);
        }
        match (self.phase, step.is_snapshot()) {
            (Phase::Online(_), false) => {}
            (Phase::Online(_), true) => restate(&mut step.rows),
            (_, true) => self.phase = Phase::Snapshot(step.time),
            (_, false) => {
                self.push_event(&Event::Online);
                self.phase = Phase::Online(step.time);
            }
        }
        for transaction in step.rows.chunk_by(|row, next| !row.ends_step() && row.moment == next.moment) {
            self.clock = self.clock.max(transaction[0].arrival);
            self.push_event(&Event::Begin);
            for row in transaction {
                self.push_row(row, isin_id, sess_id);
                self.encoder.drain_when_large(|bytes| output.write(bytes))?;
            }
            self.push_event(&Event::Commit);
        }
        Ok(())
    }

    fn push_event(&mut self, event: &Event<'_>) {
        self.encoder.push(self.clock.nanos(), event);
    }

    fn push_row(&mut self, row: &Row, isin_id: i32, sess_id: i32) {
        self.rev += 1;
        self.clock = self.clock.max(row.arrival);
        let moment = row.moment.in_moscow();
        let values: [&[u8]; FIELDS.len()] = [
            &self.rev.to_le_bytes(),
            &self.rev.to_le_bytes(),
            &0i64.to_le_bytes(),
            &row.order_id.to_le_bytes(),
            &sess_id.to_le_bytes(),
            &isin_id.to_le_bytes(),
            &row.amount.to_le_bytes(),
            &row.rest.to_le_bytes(),
            &row.deal_id.to_le_bytes(),
            &row.xstatus.to_le_bytes(),
            &row.price.to_bytes(),
            moment.as_bytes(),
            &row.moment.nanos().to_le_bytes(),
            &[row.dir],
            &[row.action as u8],
            &row.deal_price.to_bytes(),
        ];
        for (place, value) in self.places.iter().zip(values) {
            self.record[place.clone()].copy_from_slice(value);
        }
        let row = stream::Row { table: 0, rev: self.rev, data: &self.record, nulls: &[] };
        self.encoder.push(self.clock.nanos(), &Event::Row(row));
    }

    /// Gives a time on the history's first day.
    pub fn finish(mut self, output: &mut Output<'_>) -> Result<Millis, Error> {
        let day = match self.phase {
            Phase::Empty => return Err(Error::new("there is nothing to import: no order log has a row")),
            Phase::Snapshot(time) => {
                self.push_event(&Event::Online);
                time
            }
            Phase::Online(time) => time,
        };
        output.write(&self.encoder.into_bytes()).map(|()| day)
    }
}

/// After ONLINE, only an add can bring an order into a book. The order of ids is that of the queue.
fn restate(snapshot: &mut Vec<Row>) {
    snapshot.retain(|row| row.rest > 0);
    snapshot.sort_by_key(|row| row.order_id);
    for row in snapshot {
        *row = row.as_add();
    }
}
