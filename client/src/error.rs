use std::fmt;
use std::sync::Arc;

/// What a handler returns. Any error converts with `?`, and [`Client::poll`](crate::Client::poll) returns it.
pub type HandlerResult = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The library cannot be loaded, or is too old.
    Library,
    /// The library does not take the key, a URL or a setting.
    Settings,
    /// A stream or service cannot be used, and trying again would not help.
    Stream,
    /// A table is not the one that was compiled.
    Layout,
    /// A row has no such field, or the field's bytes are not a valid value.
    Field,
    /// A handler returned an error; see [`Error::downcast_ref`].
    Handler,
    /// A snapshot did not end in time.
    Timeout,
    /// The login was refused.
    Login,
    /// An asynchronous reader was too slow.
    Lagged,
    /// A subscription's store cannot be read or written. The error's `source` is the store's own error.
    Store,
    /// The client is closed.
    Closed,
    /// A run can never reach its end, as when a script waits for a command that is not posted.
    Stalled,
    /// A stream or a publisher has not opened in several tries. The client keeps trying.
    /// Only [`run_to_end`](crate::Client::run_to_end) returns it; `poll` prints it on standard error.
    Refused,
}

/// A failure that no retry would mend, or a stream that is [refused](ErrorKind::Refused). It never holds a key or a password.
///
/// `Debug` prints like `Display`, so that `?` in `main` stays readable.
pub struct Error {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    origin: Origin,
}

enum Origin {
    Client,
    Handler(Box<dyn std::error::Error + Send + Sync>),
    Store(Arc<dyn std::error::Error + Send + Sync>),
}

/// A failure of a subscription's store.
#[derive(Debug)]
pub struct StoreError {
    /// One line, ready to be shown.
    pub message: String,
    /// The store's own error.
    pub source: Box<dyn std::error::Error + Send + Sync>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), help: None, origin: Origin::Client }
    }

    pub(crate) fn closed() -> Self {
        Self::new(ErrorKind::Closed, "the client is closed")
    }

    pub(crate) fn of_handler(error: Box<dyn std::error::Error + Send + Sync>) -> Self {
        let message = error.to_string();
        Self { origin: Origin::Handler(error), ..Self::new(ErrorKind::Handler, message) }
    }

    pub(crate) fn of_store(error: StoreError) -> Self {
        Self { origin: Origin::Store(error.source.into()), ..Self::new(ErrorKind::Store, error.message) }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says where it happened, such as `stream p2repl://TRADES`.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// The same kind and words, and the same error of a store.
    pub(crate) fn copy(&self) -> Self {
        let origin = match &self.origin {
            Origin::Store(source) => Origin::Store(Arc::clone(source)),
            Origin::Client | Origin::Handler(_) => Origin::Client,
        };
        Self { help: self.help.clone(), origin, ..Self::new(self.kind, &self.message) }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error that a handler returned, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        let Origin::Handler(error) = &self.origin else { return None };
        error.downcast_ref()
    }

    /// What is wrong, and what to do about it.
    #[doc(hidden)]
    pub fn parts(&self) -> (&str, Option<&str>) {
        (&self.message, self.help.as_deref())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.origin {
            Origin::Client => None,
            Origin::Handler(error) => error.source(),
            Origin::Store(error) => Some(&**error),
        }
    }
}
