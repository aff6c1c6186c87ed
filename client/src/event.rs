//! What a session tells its observer.

use std::fmt;

use schemetool_runtime::Layout;
use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::stream::{Event, Row};

use crate::error::{Error, ErrorKind};

/// What happens to the connection. `router` is a URL without its settings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum LinkEvent {
    /// An attempt starts.
    Connecting { router: String },
    /// It succeeded.
    Connected { router: String },
    /// It failed, and another will follow.
    Failed { router: String, cause: String },
    /// A connection that was up has ended.
    Lost { router: String, cause: String },
    /// It was closed on purpose.
    Disconnected { router: String },
    /// The connection is up, but a listener or publisher has failed, and will be opened again.
    Unavailable { address: String, cause: String },
}

impl fmt::Display for LinkEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connecting { router } => write!(f, "connecting to {router}"),
            Self::Connected { router } => write!(f, "connected to {router}"),
            Self::Failed { router, cause } => write!(f, "cannot connect to {router}: {cause}"),
            Self::Lost { router, cause } => write!(f, "lost {router}: {cause}"),
            Self::Disconnected { router } => write!(f, "disconnected from {router}"),
            Self::Unavailable { address, cause } => write!(f, "{address} is unavailable: {cause}"),
        }
    }
}

/// So many failures in a row are no longer taken for a passing fault. A saved position can cost two.
pub(crate) const LASTING_FAILURES: u32 = 4;

/// The library gives no cause for an object that goes to ERROR.
pub(crate) const SEE_THE_LOG: &str =
    "the cause is only in the library's log, which `environment(\"log=std\")` turns on";

/// Whether a stream or a publisher has ever opened. Once it has, a failure is an outage to ride out.
pub(crate) enum FirstOpening {
    Awaited { failures: u32 },
    Done,
}

impl FirstOpening {
    /// Tells whether this is the failure to report as a [`refusal`].
    pub fn count_failure(&mut self) -> bool {
        let Self::Awaited { failures } = self else { return false };
        *failures = failures.saturating_add(1);
        *failures == LASTING_FAILURES
    }
}

/// Of a stream or a publisher that has never opened.
pub(crate) fn refusal() -> Error {
    let cause = format!("it has not opened in {LASTING_FAILURES} tries, and the client keeps trying");
    Error::new(ErrorKind::Refused, cause).with_help(SEE_THE_LOG)
}

/// Names a listener of a session. None is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListenerId(pub(crate) u64);

/// What a session reports.
pub enum SessionEvent<'a> {
    /// Something happened to the connection.
    Link(LinkEvent),
    /// OPEN, with the listener's scheme.
    Opened(ListenerId, Box<Layout>),
    /// Any other message.
    Message(ListenerId, Message<'a>),
    /// An opening failed or ended, and why. Another will follow.
    Down(ListenerId, String),
    /// It follows `Down` where the listener failed by itself, on a connection that is up.
    Failed(ListenerId),
    /// No retry would help. Remove the listener, and ignore what it still sends.
    Stopped(ListenerId, Box<Error>),
}

/// An event that outlives the callback in which it came.
pub struct OwnedEvent {
    event: SessionEvent<'static>,
    data: Vec<u8>,
    nulls: Vec<u8>,
}

impl OwnedEvent {
    /// Copies it.
    #[cold]
    pub fn new(event: SessionEvent<'_>) -> Self {
        let (data, nulls) = match event {
            SessionEvent::Message(_, Message::Stream(Event::Row(row))) => (row.data, row.nulls),
            SessionEvent::Message(_, Message::Stream(Event::State(state))) => (state.as_bytes(), &[][..]),
            SessionEvent::Message(_, Message::Data(data)) => (data.bytes, &[][..]),
            _ => (&[][..], &[][..]),
        };
        Self { data: data.into(), nulls: nulls.into(), event: event.with_bytes(&[], &[]) }
    }

    /// Gives it as it came.
    pub fn lend<T>(self, to: impl FnOnce(SessionEvent<'_>) -> T) -> T {
        to(self.event.with_bytes(&self.data, &self.nulls))
    }
}

impl SessionEvent<'_> {
    fn with_bytes<'b>(self, data: &'b [u8], nulls: &'b [u8]) -> SessionEvent<'b> {
        let stream_event = |event| match event {
            Event::Row(Row { table, rev, .. }) => Event::Row(Row { table, rev, data, nulls }),
            Event::State(_) => Event::State(str::from_utf8(data).unwrap_or_default()),
            Event::Begin => Event::Begin,
            Event::Commit => Event::Commit,
            Event::Online => Event::Online,
            Event::Life(life, flags) => Event::Life(life, flags),
            Event::ClearDeleted(table, rev) => Event::ClearDeleted(table, rev),
        };
        let message = |message| match message {
            Message::Stream(other) => Message::Stream(stream_event(other)),
            Message::Data(Data { table, id, user_id, .. }) => Message::Data(Data { table, id, user_id, bytes: data }),
            Message::Open => Message::Open,
            Message::Close(why) => Message::Close(why),
            Message::Timeout(user_id) => Message::Timeout(user_id),
        };
        match self {
            Self::Message(id, other) => SessionEvent::Message(id, message(other)),
            Self::Link(event) => SessionEvent::Link(event),
            Self::Opened(id, layout) => SessionEvent::Opened(id, layout),
            Self::Down(id, cause) => SessionEvent::Down(id, cause),
            Self::Failed(id) => SessionEvent::Failed(id),
            Self::Stopped(id, error) => SessionEvent::Stopped(id, error),
        }
    }
}
