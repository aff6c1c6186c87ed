//! The error of the model, of recordings and of the root crate.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::{fmt, io};

use crate::diagnostic::{Diagnostic, Severity};

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or its folder does not exist.
    NotFound,
    /// Another writer has the recording.
    Locked,
    /// The disk or the quota is full, or the file has reached the size that the system allows.
    StorageFull,
    /// Reading or writing failed for another reason, which `source` gives.
    Io,
    /// A recording is damaged.
    Damaged,
    /// The file is no recording.
    NotARecording,
    /// The recording has a version of the format that this release does not read.
    UnsupportedVersion,
    /// The recording is of another stream, or was made with other options.
    OtherStream,
    /// A table is missing, or is not as it was compiled.
    Layout,
    /// A row has no such field, or the field's bytes are not a valid value.
    Field,
    /// Anything else. A later release may give such an error a kind of its own.
    Other,
    /// Another program replaced the recording, or changed its length, while it was being written.
    Changed,
}

/// Everything that stopped an operation, with the warnings that came with it.
///
/// `Debug` prints like `Display`, so `?` and `unwrap` in a build script stay readable. If the system
/// reported the failure, `source` gives its [`io::Error`]. Errors are equal if their diagnostics are.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    /// It is never changed, so a panic cannot leave it half changed.
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    /// `action` is what failed, such as `cannot read day.rec`.
    #[doc(hidden)]
    pub fn io(action: impl fmt::Display, cause: io::Error) -> Self {
        let kind = match cause.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                ErrorKind::StorageFull
            }
            _ => ErrorKind::Io,
        };
        let error = Self::new(format!("{action}: {cause}"));
        Self { kind, source: Some(Arc::new(AssertUnwindSafe(cause))), ..error }
    }

    #[doc(hidden)]
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Puts the warnings that came before it ahead of its own diagnostics.
    #[doc(hidden)]
    pub fn after(self, mut warnings: Vec<Diagnostic>) -> Self {
        warnings.extend(self.diagnostics);
        Self { diagnostics: warnings, ..self }
    }

    /// The diagnostics back if they are all warnings, or else an error of them all.
    #[doc(hidden)]
    pub fn unless_warnings(diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        if diagnostics.iter().all(|found| found.severity() == Severity::Warning) {
            Ok(diagnostics)
        } else {
            Err(Self { kind: ErrorKind::Other, diagnostics, source: None })
        }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The diagnostics, in file order. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { kind: ErrorKind::Other, diagnostics: vec![diagnostic.into_error()], source: None }
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.diagnostics == other.diagnostics
    }
}

impl Eq for Error {}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.source.as_ref()?.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let drawn: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&drawn.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
