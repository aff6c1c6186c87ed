use std::any::TypeId;
use std::cell::RefCell;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use schemetool_model::{Error, ErrorKind, Scheme, Table};
use schemetool_runtime::stream::{self, RESTART};
use schemetool_runtime::{Layout, Message, Value};

use crate::file::{Entry, EntryReader};
use crate::instant::from_nanos;

/// Reads what a recording has committed, in order and in constant memory.
///
/// ```no_run
/// # schemetool_runtime::doc_example!();
/// for row in schemetool_recording::Reader::open("quotes.rec")?.rows::<Quote>() {
///     let (arrived, quote) = row?;
///     println!("{arrived:?}: {}", quote.id());
/// }
/// # Ok::<(), schemetool_recording::Error>(())
/// ```
pub struct Reader {
    file: EntryReader,
    current: Option<VerifiedScheme>,
}

/// A scheme, and the types that have been held to it.
pub(super) struct VerifiedScheme {
    pub scheme: Arc<Scheme>,
    layout: Layout,
    verified: RefCell<Vec<(TypeId, usize)>>,
}

impl VerifiedScheme {
    pub fn new(scheme: Arc<Scheme>) -> Self {
        Self { layout: scheme.to_layout(), scheme, verified: RefCell::default() }
    }

    /// The index of the table, if it is as `T` was compiled.
    pub fn locate<T: Message>(&self) -> Result<usize, Error> {
        let mut verified = self.verified.borrow_mut();
        if let Some(&(_, table)) = verified.iter().find(|(known, _)| *known == TypeId::of::<T>()) {
            return Ok(table);
        }
        let table = self
            .layout
            .locate::<T>()
            .map_err(|difference| Error::new(format!("in the recording, {difference}")).with_kind(ErrorKind::Layout))?;
        verified.push((TypeId::of::<T>(), table));
        Ok(table)
    }
}

/// What a recording holds.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The scheme of the rows that follow.
    Scheme(&'a Scheme),
    /// A row, which may delete the one with its `replID`.
    Row(Row<'a>),
    /// A transaction ends.
    Commit,
    /// The snapshot ends.
    Online,
    /// A new life of the stream.
    #[non_exhaustive]
    Life {
        /// Its number.
        number: u32,
        /// Whether the rows so far stay, which is unusual.
        keeps_rows: bool,
    },
    /// Old rows of a table are gone.
    #[non_exhaustive]
    ClearDeleted {
        /// The table's name.
        table: &'a str,
        /// The lowest revision that stays; `None` empties the table.
        below: Option<i64>,
    },
}

/// A row of any table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    current: &'a VerifiedScheme,
    table: &'a Table,
    row: stream::Row<'a>,
}

impl<'a> Row<'a> {
    /// Its table.
    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// Its revision.
    pub fn revision(&self) -> i64 {
        self.row.rev
    }

    /// Its NULL map, for `NullMap::new`.
    pub fn nulls(&self) -> &'a [u8] {
        self.row.nulls
    }

    /// The row as a `T`, unless it is of another table.
    ///
    /// # Errors
    /// If the recording's table is not as `T` was compiled; the error names the field.
    pub fn read<T: Message>(&self) -> Result<Option<T>, Error> {
        if self.table.name() != T::NAME {
            return Ok(None);
        }
        self.current.locate::<T>()?;
        T::read_from_bytes(self.row.data)
            .map(Some)
            .map_err(|cause| Error::new(cause.to_string()).with_kind(ErrorKind::Layout))
    }

    /// The value of the field of this name, unless it is NULL.
    ///
    /// # Errors
    /// If there is no such field, or the field's bytes are not a valid value.
    pub fn get(&self, name: &str) -> Result<Option<Value<'a>>, Error> {
        let found = self.table.field_index(name).zip(self.table.field(name));
        let (position, field) =
            found.ok_or_else(|| Error::from(self.table.no_such_field(name)).with_kind(ErrorKind::Field))?;
        let is_null = self.row.nulls.get(position).is_some_and(|&flag| flag != 0);
        let value = (!is_null).then(|| field.field_type().value(field.bytes(self.row.data))).transpose();
        value.map_err(|cause| {
            Error::new(format!("`{}.{name}`, revision {}: {cause}", self.table.name(), self.row.rev))
                .with_kind(ErrorKind::Field)
        })
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row")
            .field("table", &self.table.name())
            .field("revision", &self.row.rev)
            .finish_non_exhaustive()
    }
}

impl Reader {
    /// Opens the file, which `record` may still be writing; what it adds later is not read.
    ///
    /// # Errors
    /// If it cannot be read, or is no recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { file: EntryReader::open(path.as_ref())?, current: None })
    }

    /// The next event and when it arrived, or `None` at the end.
    ///
    /// # Errors
    /// For damage, with its byte offset.
    pub fn next_event(&mut self) -> Result<Option<(SystemTime, Event<'_>)>, Error> {
        self.file.skip_bookkeeping()?;
        let Some((time, entry)) = self.file.next_entry()? else { return Ok(None) };
        if let Entry::Scheme(scheme) = &entry {
            self.current = Some(VerifiedScheme::new(Arc::clone(scheme)));
        }
        // The file's reader has checked each index against the scheme.
        let current = self.current.as_ref();
        let table = |index| current?.scheme.table_at(index);
        let event = match entry {
            Entry::Scheme(_) => current.map(|current| Event::Scheme(&current.scheme)),
            Entry::Event(stream::Event::Row(row)) => {
                current.zip(table(row.table)).map(|(current, table)| Event::Row(Row { current, table, row }))
            }
            Entry::Event(stream::Event::ClearDeleted(index, below)) => table(index).map(|table| Event::ClearDeleted {
                table: table.name(),
                below: Some(below).filter(|&below| below != RESTART),
            }),
            Entry::Event(life @ stream::Event::Life(number, _)) => {
                Some(Event::Life { number, keeps_rows: life.removal().is_none() })
            }
            Entry::Event(stream::Event::Online) => Some(Event::Online),
            Entry::Event(stream::Event::Commit) => Some(Event::Commit),
            Entry::Event(stream::Event::Begin | stream::Event::State(_)) => None,
        };
        Ok(event.map(|event| (from_nanos(time), event)))
    }

    /// The rows of one table, each with when it arrived. An error is the last item; a recording
    /// that has no such table is one.
    pub fn rows<T: Message>(mut self) -> impl Iterator<Item = Result<(SystemTime, T), Error>> {
        let schemes = self.file.schemes();
        let is_absent = !schemes.is_empty() && schemes.iter().all(|scheme| scheme.table(T::NAME).is_none());
        let mut next = move || {
            if is_absent {
                return Err(
                    Error::new(format!("{} has no table `{}`", self.file.name(), T::NAME)).with_kind(ErrorKind::Layout)
                );
            }
            while let Some((time, event)) = self.next_event()? {
                if let Event::Row(row) = event
                    && let Some(row) = row.read()?
                {
                    return Ok(Some((time, row)));
                }
            }
            Ok(None)
        };
        let mut has_failed = false;
        std::iter::from_fn(move || {
            if has_failed {
                return None;
            }
            let row = next();
            has_failed = row.is_err();
            row.transpose()
        })
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reader").field(&self.file.name()).finish()
    }
}
