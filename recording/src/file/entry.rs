//! What a recording holds, and its bytes.

use std::sync::Arc;

use schemetool_model::internal::write_ini;
use schemetool_model::{Scheme, SchemeFile, Selection, Table};
use schemetool_runtime::stream::{Event, Position, Row};

/// One item of a recording.
#[derive(Clone, Debug)]
pub enum Entry<'a> {
    /// The scheme of the events that follow.
    Scheme(Arc<Scheme>),
    Event(Event<'a>),
}

mod tag {
    pub const SCHEME: u8 = 1;
    pub const BEGIN: u8 = 2;
    pub const ROW: u8 = 3;
    pub const COMMIT: u8 = 4;
    pub const ONLINE: u8 = 5;
    pub const LIFENUM: u8 = 6;
    pub const CLEAR_DELETED: u8 = 7;
    pub const STATE: u8 = 8;
}

pub(super) fn is_bookkeeping(tag: u8) -> bool {
    matches!(tag, tag::BEGIN | tag::STATE)
}

pub(super) fn may_be_of_reopening(tag: u8) -> bool {
    matches!(tag, tag::STATE | tag::CLEAR_DELETED)
}

/// A count in a recording. Every limit of a scheme keeps it far below 32 bits.
pub(super) fn count(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

/// `time` is in nanoseconds since 1970 UTC.
#[inline]
fn put(tag: u8, time: i64, parts: &[&[u8]], out: &mut Vec<u8>) {
    let [a, b, c, d, e, f, g, h] = time.to_le_bytes();
    out.extend_from_slice(&[tag, a, b, c, d, e, f, g, h]);
    for part in parts {
        out.extend_from_slice(part);
    }
}

pub(super) fn encode_scheme(time: i64, scheme: &Scheme, out: &mut Vec<u8>) {
    let text = write_ini(std::slice::from_ref(scheme));
    put(tag::SCHEME, time, &[&count(text.len()), text.as_bytes()], out);
}

#[inline(always)]
pub fn encode_event(time: i64, event: &Event<'_>, out: &mut Vec<u8>) {
    let mut put = |tag, parts: &[&[u8]]| put(tag, time, parts, out);
    match *event {
        Event::Begin => put(tag::BEGIN, &[]),
        Event::Row(Row { table, rev, data, nulls }) => {
            put(tag::ROW, &[&count(table), &rev.to_le_bytes(), &count(nulls.len()), nulls, data])
        }
        Event::Commit => put(tag::COMMIT, &[]),
        Event::Online => put(tag::ONLINE, &[]),
        Event::Life(life, flags) => put(tag::LIFENUM, &[&life.to_le_bytes(), &flags.to_le_bytes()]),
        Event::ClearDeleted(table, rev) => put(tag::CLEAR_DELETED, &[&count(table), &rev.to_le_bytes()]),
        Event::State(state) => put(tag::STATE, &[&count(state.len()), state.as_bytes()]),
    }
}

/// The record size and field count of each table of a scheme.
pub type Shapes = Vec<(usize, usize)>;

pub fn shapes(scheme: &Scheme) -> Shapes {
    scheme.tables().map(|table| (table.size(), table.fields().len())).collect()
}

/// Takes one entry off the front of `input`; `None` if that is none.
#[inline(always)]
pub fn decode<'a>(input: &mut Bytes<'a>, shapes: &[(usize, usize)]) -> Option<(i64, Entry<'a>)> {
    let [tag] = input.array()?;
    let time = i64::from_le_bytes(input.array()?);
    let event = match tag {
        tag::ROW => {
            let table = input.count()?;
            let rev = i64::from_le_bytes(input.array()?);
            let nulls = input.counted()?;
            let &(size, _) = shapes.get(table).filter(|&&(_, fields)| nulls.is_empty() || nulls.len() == fields)?;
            Event::Row(Row { table, rev, nulls, data: input.0.split_off(..size)? })
        }
        tag::BEGIN => Event::Begin,
        tag::COMMIT => Event::Commit,
        tag::ONLINE => Event::Online,
        tag::LIFENUM => Event::Life(u32::from_le_bytes(input.array()?), u32::from_le_bytes(input.array()?)),
        tag::CLEAR_DELETED => Event::ClearDeleted(
            input.count().filter(|&table| table < shapes.len())?,
            i64::from_le_bytes(input.array()?),
        ),
        tag::STATE => Event::State(str::from_utf8(input.counted()?).ok()?),
        tag::SCHEME => return Some((time, Entry::Scheme(decode_scheme(input.counted()?)?))),
        _ => return None,
    };
    Some((time, Entry::Event(event)))
}

impl Entry<'_> {
    /// Moves a position past it.
    #[inline]
    pub fn advance(&self, position: &mut Position) {
        match self {
            Self::Scheme(scheme) => position.set_tables(scheme.tables().map(Table::name)),
            Self::Event(event) => position.apply(event),
        }
    }
}

#[cold]
fn decode_scheme(text: &[u8]) -> Option<Arc<Scheme>> {
    SchemeFile::from_bytes("", text).and_then(|file| file.select(&Selection::new())).ok()?.schemes.pop().map(Arc::new)
}

/// What is left of a frame.
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    #[inline]
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    #[inline]
    fn count(&mut self) -> Option<usize> {
        Some(u32::from_le_bytes(self.array()?) as usize)
    }

    #[inline]
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.0.split_off(..length)
    }
}
