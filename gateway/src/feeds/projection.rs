//! A server's records as a client's scheme has them.

use std::ops::Range;

use schemetool_model::{Scheme, Table};

use crate::error::FeedError;

/// How a server's table becomes the client's.
pub struct Projection {
    /// The index in the client's scheme.
    pub index: usize,
    size: usize,
    /// Runs of the server's bytes, and where each goes.
    copies: Vec<(Range<usize>, usize)>,
    /// The server's position of each of the client's fields.
    positions: Vec<usize>,
    is_identity: bool,
}

/// The length rarely changes from row to row, and then this is one `memcpy`.
#[inline(always)]
fn copy(source: &[u8], out: &mut Vec<u8>) {
    if out.len() == source.len() { out.copy_from_slice(source) } else { source.clone_into(out) }
}

impl Projection {
    /// What the exchange does with a missing or retyped field is not documented, so both are refused.
    pub fn new(server: &Table, client: &Table) -> Result<Self, FeedError> {
        let mut copies = Vec::<(Range<usize>, usize)>::new();
        let mut positions = Vec::new();
        for field in client.fields() {
            let table = client.name();
            let name = field.name();
            let (source, position) = server.field(name).zip(server.field_index(name)).ok_or_else(|| {
                FeedError(format!("the feed has no field `{table}.{name}`, which the client scheme has"))
            })?;
            if source.field_type() != field.field_type() {
                return Err(FeedError(format!(
                    "`{table}.{name}` is {} in the client scheme, but {} in the feed",
                    field.field_type(),
                    source.field_type()
                )));
            }
            positions.push(position);
            match copies.last_mut() {
                Some((run, to)) if run.end == source.offset() && *to + run.len() == field.offset() => {
                    run.end += field.size()
                }
                _ => copies.push((source.offset()..source.offset() + field.size(), field.offset())),
            }
        }
        let is_identity = positions.iter().copied().eq(0..server.fields().len());
        Ok(Self { index: client.index(), size: client.size(), copies, positions, is_identity })
    }

    /// One for each of the server's tables; none where the client does not take it.
    pub fn all(server: &Scheme, client: &Scheme) -> Result<Vec<Option<Self>>, FeedError> {
        server.tables().map(|table| client.table(table.name()).map(|own| Self::new(table, own)).transpose()).collect()
    }

    #[inline(always)]
    pub fn data(&self, source: &[u8], out: &mut Vec<u8>) {
        if self.is_identity {
            return copy(source, out);
        }
        out.clear();
        out.resize(self.size, 0);
        for (run, to) in &self.copies {
            out[*to..][..run.len()].copy_from_slice(&source[run.clone()]);
        }
    }

    /// The client always gets a full map, even where none was recorded.
    #[inline(always)]
    pub fn nulls(&self, source: &[u8], out: &mut Vec<u8>) {
        if self.is_identity && !source.is_empty() {
            return copy(source, out);
        }
        out.clear();
        match source {
            [] => out.resize(self.positions.len(), 0),
            _ => out.extend(self.positions.iter().map(|&at| source[at])),
        }
    }
}
