//! The kinds of handler for rows.

use std::marker::PhantomData;

use schemetool_runtime::stream::Row;
use schemetool_runtime::{AlignedBuffer, FromMessage, Layout, Message, Reader, TableLayout};

use super::any_row::AnyRow;
use crate::error::{Error, ErrorKind, HandlerResult};

/// Which rows of its tables a handler gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Every,
    /// Those that come while the stream is online.
    Live,
    /// Those of tables that nothing else in the subscription takes.
    Unclaimed,
}

/// Takes the rows of some tables.
pub trait RowHandler<S> {
    /// At each OPEN: the indices of the tables that it takes.
    fn bind(&mut self, layout: &Layout) -> Result<Vec<usize>, String>;

    /// The row's lengths are those of its table.
    fn handle(&mut self, state: &mut S, table: &TableLayout, row: &Row<'_>) -> HandlerResult;
}

/// Borrows the library's bytes, unless they are misaligned or lack their tail padding.
pub struct TypedHandler<T, F> {
    handler: F,
    buffer: AlignedBuffer,
    table: PhantomData<T>,
}

impl<T, F> TypedHandler<T, F> {
    pub fn new(handler: F) -> Self {
        Self { handler, buffer: AlignedBuffer::new(), table: PhantomData }
    }
}

impl<S, T: Message, F: FnMut(&mut S, &T, &[u8]) -> HandlerResult> RowHandler<S> for TypedHandler<T, F> {
    fn bind(&mut self, layout: &Layout) -> Result<Vec<usize>, String> {
        layout.locate::<T>().map(|table| vec![table]).map_err(|difference| difference.to_string())
    }

    fn handle(&mut self, state: &mut S, _: &TableLayout, row: &Row<'_>) -> HandlerResult {
        (self.handler)(state, self.buffer.record(row.data)?, row.nulls)
    }
}

/// Fills a user's struct by name.
pub struct StructHandler<T, F> {
    pub handler: F,
    pub reader: Option<Reader<T>>,
}

impl<S, T: FromMessage, F: FnMut(&mut S, Result<T, Error>) -> HandlerResult> RowHandler<S> for StructHandler<T, F> {
    fn bind(&mut self, layout: &Layout) -> Result<Vec<usize>, String> {
        let reader = T::bind(layout).map_err(|difference| difference.to_string())?;
        Ok(vec![self.reader.insert(reader).table_index()])
    }

    fn handle(&mut self, state: &mut S, table: &TableLayout, row: &Row<'_>) -> HandlerResult {
        let Some(reader) = &self.reader else { return Ok(()) };
        let unreadable =
            |cause| Error::new(ErrorKind::Field, format!("table `{}`, revision {}: {cause}", table.name, row.rev));
        (self.handler)(state, reader.read_with_nulls(row.data, row.nulls).map_err(unreadable))
    }
}

/// Takes the tables whose names fit a pattern.
pub struct PatternHandler<F> {
    pub pattern: String,
    pub handler: F,
}

impl<S, F: FnMut(&mut S, &AnyRow<'_>) -> HandlerResult> RowHandler<S> for PatternHandler<F> {
    fn bind(&mut self, layout: &Layout) -> Result<Vec<usize>, String> {
        Ok((0..layout.tables.len())
            .filter(|&table| schemetool_runtime::matches_pattern(&self.pattern, &layout.tables[table].name))
            .collect())
    }

    fn handle(&mut self, state: &mut S, layout: &TableLayout, row: &Row<'_>) -> HandlerResult {
        (self.handler)(state, &AnyRow { layout, row: *row })
    }
}
