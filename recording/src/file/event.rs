//! The events of a recording, and their bytes.

use std::sync::Arc;

use schemetool_model::internal::write_ini;
use schemetool_model::{Scheme, SchemeFile, Selection};

/// One change to a row.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The table's index in the current scheme.
    pub table: usize,
    /// The revision.
    pub rev: i64,
    /// The record, with its tail padding.
    pub data: &'a [u8],
    /// Empty, or one byte for each field.
    pub nulls: &'a [u8],
}

/// What a stream sent.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// The scheme of the rows that follow.
    Scheme(Arc<Scheme>),
    /// A transaction starts.
    Begin,
    /// A row of the transaction.
    Row(Row<'a>),
    /// The transaction is complete.
    Commit,
    /// The snapshot is complete.
    Online,
    /// A life number, and its flags.
    LifeNum(u32, u32),
    /// A table's index, and the revision below which its rows are gone.
    ClearDeleted(usize, i64),
    /// The state from which to reopen.
    State(&'a str),
}

/// The flag of a life number that keeps the rows.
pub const KEEP_ROWS: u32 = 1;

/// The revision of a `ClearDeleted` after which revisions start again.
pub const RESTART: i64 = i64::MAX;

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

/// A count in a recording. Every limit of a scheme keeps it far below 32 bits.
pub(super) fn count(value: usize) -> [u8; 4] {
    (value as u32).to_le_bytes()
}

impl<'a> Event<'a> {
    /// `time` is in nanoseconds since 1970 UTC.
    pub(super) fn encode(&self, time: i64, out: &mut Vec<u8>) {
        let mut put = |tag: u8, parts: &[&[u8]]| {
            out.push(tag);
            out.extend_from_slice(&time.to_le_bytes());
            parts.iter().for_each(|part| out.extend_from_slice(part));
        };
        match self {
            Self::Scheme(scheme) => {
                let text = write_ini(std::slice::from_ref(scheme));
                put(tag::SCHEME, &[&count(text.len()), text.as_bytes()]);
            }
            Self::Begin => put(tag::BEGIN, &[]),
            Self::Row(Row { table, rev, data, nulls }) => {
                put(tag::ROW, &[&count(*table), &rev.to_le_bytes(), &count(nulls.len()), nulls, data])
            }
            Self::Commit => put(tag::COMMIT, &[]),
            Self::Online => put(tag::ONLINE, &[]),
            Self::LifeNum(life, flags) => put(tag::LIFENUM, &[&life.to_le_bytes(), &flags.to_le_bytes()]),
            Self::ClearDeleted(table, rev) => put(tag::CLEAR_DELETED, &[&count(*table), &rev.to_le_bytes()]),
            Self::State(state) => put(tag::STATE, &[&count(state.len()), state.as_bytes()]),
        }
    }

    /// Takes one event off the front of `input`; `None` if that is none. `shapes` are the record
    /// size and field count of each table of the current scheme.
    #[inline]
    pub(super) fn decode(input: &mut Bytes<'a>, shapes: &[(usize, usize)]) -> Option<(i64, Self)> {
        let ([tag], time) = (input.array()?, i64::from_le_bytes(input.array()?));
        let event = match tag {
            tag::ROW => {
                let (table, rev, nulls) = (input.count()?, i64::from_le_bytes(input.array()?), input.counted()?);
                let &(size, _) = shapes.get(table).filter(|&&(_, fields)| nulls.is_empty() || nulls.len() == fields)?;
                Self::Row(Row { table, rev, nulls, data: input.0.split_off(..size)? })
            }
            tag::BEGIN => Self::Begin,
            tag::COMMIT => Self::Commit,
            tag::ONLINE => Self::Online,
            tag::LIFENUM => Self::LifeNum(u32::from_le_bytes(input.array()?), u32::from_le_bytes(input.array()?)),
            tag::CLEAR_DELETED => Self::ClearDeleted(
                input.count().filter(|&table| table < shapes.len())?,
                i64::from_le_bytes(input.array()?),
            ),
            tag::STATE => Self::State(str::from_utf8(input.counted()?).ok()?),
            tag::SCHEME => Self::Scheme(decode_scheme(input.counted()?)?),
            _ => return None,
        };
        Some((time, event))
    }
}

#[cold]
fn decode_scheme(text: &[u8]) -> Option<Arc<Scheme>> {
    SchemeFile::from_bytes("", text).and_then(|file| file.select(&Selection::new())).ok()?.schemes.pop().map(Arc::new)
}

/// What is left of a frame.
pub(super) struct Bytes<'a>(pub &'a [u8]);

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
