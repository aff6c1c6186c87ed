use std::fmt;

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
    /// A row has no such field, or its bytes are no value.
    Field,
    /// A handler returned an error; see [`Error::downcast_ref`].
    Handler,
    /// A snapshot did not end in time.
    Timeout,
    /// The login was refused.
    Login,
    /// An asynchronous reader was too slow.
    Lagged,
    /// A subscription's store cannot be read or written.
    Store,
    /// The client is closed.
    Closed,
}

/// A failure that no retry would mend. It never holds a key or a password.
///
/// `Debug` prints like `Display`, so that `?` in `main` stays readable.
pub struct Error {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    from_handler: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), help: None, from_handler: None }
    }

    pub(crate) fn closed() -> Self {
        Self::new(ErrorKind::Closed, "the client is closed")
    }

    pub(crate) fn of_handler(error: Box<dyn std::error::Error + Send + Sync>) -> Self {
        let message = error.to_string();
        Self { from_handler: Some(error), ..Self::new(ErrorKind::Handler, message) }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says where it happened, such as `stream p2repl://TRADES`.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// The same kind and words.
    pub(crate) fn copy(&self) -> Self {
        Self { help: self.help.clone(), ..Self::new(self.kind, &self.message) }
    }

    /// What it is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error that a handler returned, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.from_handler.as_ref()?.downcast_ref()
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
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.from_handler.as_ref()?.source()
    }
}
