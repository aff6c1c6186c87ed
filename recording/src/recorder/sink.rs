//! Where a stream's checked events go.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemetool_client::internal::StoredTail;
use schemetool_model::{Diagnostic, Error, Scheme};
use schemetool_runtime::stream::Event;

use super::tail;
use crate::dump::printer::Printer;
use crate::file::EntryWriter;

pub(crate) enum Sink {
    File(Box<EntryWriter>),
    Printer(Box<Printer>),
}

impl Sink {
    #[inline]
    pub fn scheme(&self) -> Option<&Arc<Scheme>> {
        match self {
            Self::File(writer) => writer.scheme.as_ref(),
            Self::Printer(printer) => printer.scheme.as_ref(),
        }
    }

    pub fn push_scheme(&mut self, time: i64, scheme: Scheme) -> Result<(), Error> {
        match self {
            Self::File(writer) => writer.push_scheme(time, scheme),
            Self::Printer(printer) => printer.push_scheme(time, scheme),
        }
    }

    #[inline]
    pub fn push(&mut self, time: i64, event: &Event<'_>) -> Result<(), Error> {
        match self {
            Self::File(writer) => writer.push(time, event),
            Self::Printer(printer) => printer.push(time, event),
        }
    }

    pub fn in_transaction(&self) -> bool {
        match self {
            Self::File(writer) => writer.in_transaction(),
            Self::Printer(printer) => printer.in_transaction(),
        }
    }

    pub fn abort(&mut self) -> Result<(), Error> {
        match self {
            Self::File(writer) => writer.abort()?,
            Self::Printer(printer) => printer.abort(),
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        match self {
            Self::File(writer) => writer.flush(),
            Self::Printer(_) => Ok(()),
        }
    }

    /// What a stream that resumes at these revisions may send again.
    pub fn stored_after(
        &mut self,
        life: Option<u32>,
        revisions: &BTreeMap<String, i64>,
    ) -> Result<Option<StoredTail>, Error> {
        match self {
            // Without a restart, only the file's end has them.
            Self::File(writer) if writer.has_restarts => {
                writer.flush()?;
                tail::find(writer.path(), life, revisions)
            }
            _ => Ok(None),
        }
    }

    /// As if no stream had come, so that `finish` removes a new file.
    pub fn forget_scheme(&mut self) {
        if let Self::File(writer) = self {
            writer.scheme = None;
        }
    }

    pub fn finish(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<(), Error> {
        match self {
            Self::File(writer) => {
                let finished = writer.finish();
                if writer.is_moved() {
                    let path = writer.path().display();
                    warnings
                        .push(Diagnostic::warning(format!("{path} was renamed, and its rows are under the new name")));
                }
                finished
            }
            Self::Printer(printer) => {
                warnings.extend(printer.finish());
                Ok(())
            }
        }
    }
}
