use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use schemetool_model::{Diagnostic, Error, Scheme};
use schemetool_runtime::stream::{Event, RESTART, Row};
use schemetool_runtime::{Message, StreamRow};

use super::reader::VerifiedScheme;
use crate::file::{EntryWriter, ListenerIdentity};
use crate::instant::to_nanos;
use crate::revisions::RevisionOrder;

/// Writes a recording, such as a day for a backtest. Each method takes the time of arrival.
///
/// Rows count only with their commit. Dropping it keeps what is committed, but hides any error that
/// [`finish`](Self::finish) would give.
pub struct Writer {
    file: EntryWriter,
    current: VerifiedScheme,
    revisions: RevisionOrder,
    /// Every later call gives it again, since rows may be missing.
    failure: Option<Error>,
}

impl Writer {
    /// Makes the file, or goes on with a recording of the stream that `scheme` is named after.
    /// [`Scheme::from_scheme_string`] takes a generated module's `SCHEME_STRING`.
    ///
    /// # Errors
    /// If it is another file, is damaged, cannot be written, or is in use.
    pub fn open(path: impl AsRef<Path>, time: SystemTime, scheme: &Scheme) -> Result<Self, Error> {
        let (mut file, position, _) = EntryWriter::open(path.as_ref(), &ListenerIdentity::of(scheme))?;
        if file.scheme.as_deref() != Some(scheme) {
            file.push_scheme(to_nanos(time), scheme.clone())?;
        }
        let mut revisions = RevisionOrder::after(&position);
        revisions.set_scheme(scheme);
        Ok(Self { file, current: VerifiedScheme::new(Arc::new(scheme.clone())), revisions, failure: None })
    }

    fn check(&self) -> Result<(), Error> {
        match &self.failure {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    fn push(&mut self, time: SystemTime, event: &Event<'_>) -> Result<(), Error> {
        self.check()?;
        self.revisions.pass(event);
        self.file.push(to_nanos(time), event).inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Adds a row to the open transaction, or starts one. Its revision is its `replRev`.
    ///
    /// # Errors
    /// If the scheme's table is not as `T` was compiled. If the revision is not above the table's last one, unless
    /// a new [life](Self::life) or [clearing the whole table](Self::clear_deleted) came between; such a row is left
    /// out, and the writer can go on. Like every method, if the file cannot be written.
    pub fn row<T: StreamRow>(&mut self, time: SystemTime, row: &T) -> Result<(), Error> {
        self.row_with_nulls(time, row, [])
    }

    /// Like [`row`](Self::row), with these fields NULL.
    ///
    /// # Errors
    /// As for `row`.
    pub fn row_with_nulls<T: StreamRow>(
        &mut self,
        time: SystemTime,
        row: &T,
        null_fields: impl IntoIterator<Item = <T as Message>::FieldId>,
    ) -> Result<(), Error> {
        let table = self.current.locate::<T>()?;
        let mut nulls = Vec::new();
        for field in null_fields {
            nulls.resize(T::FIELDS.len(), 0);
            nulls[field.into()] = 1;
        }
        let row = Row { table, rev: row.repl_rev(), data: row.as_bytes(), nulls: &nulls };
        self.check()?;
        if let Some(fault) = self.file.scheme.as_ref().and_then(|scheme| self.revisions.fault(&row, scheme)) {
            let help = "give each row of a table a higher `replRev` than the one before it".to_owned();
            return Err(Diagnostic::error(fault).with_help(help).into());
        }
        if !self.file.in_transaction() {
            self.push(time, &Event::Begin)?;
        }
        self.push(time, &Event::Row(row))
    }

    /// Ends the open transaction, if there is one.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn commit(&mut self, time: SystemTime) -> Result<(), Error> {
        if self.file.in_transaction() { self.push(time, &Event::Commit) } else { self.check() }
    }

    /// Commits, and ends the snapshot.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn online(&mut self, time: SystemTime) -> Result<(), Error> {
        self.commit(time).and_then(|()| self.push(time, &Event::Online))
    }

    /// Commits, and starts a life, which takes away every row.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn life(&mut self, time: SystemTime, number: u32) -> Result<(), Error> {
        self.commit(time).and_then(|()| self.push(time, &Event::Life(number, 0)))
    }

    /// Takes away the rows of `T`'s table below a revision, or with `None` all of them.
    ///
    /// # Errors
    /// As for [`row`](Self::row).
    pub fn clear_deleted<T: Message>(&mut self, time: SystemTime, below: Option<i64>) -> Result<(), Error> {
        self.push(time, &Event::ClearDeleted(self.current.locate::<T>()?, below.unwrap_or(RESTART)))
    }

    /// Writes the rest to the disk.
    ///
    /// # Errors
    /// If that fails, or rows are uncommitted, and so left out.
    pub fn finish(mut self) -> Result<(), Error> {
        let is_open = self.file.in_transaction();
        self.failure.take().map_or(Ok(()), Err).and(self.file.finish())?;
        if is_open { Err(Error::new("the last rows were never committed, and are left out")) } else { Ok(()) }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        _ = self.file.finish();
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Writer").field(&self.file.path()).finish()
    }
}
