use std::fmt;
use std::time::Duration;

/// Why a command has no reply. There are two cases for ever, and they need different handling.
///
/// ```compile_fail,E0004
/// # use schemetool_client::Failure;
/// fn handle(failure: Failure) {
///     match failure {
///         Failure::NotExecuted(_) => println!("it is safe to post again"),
///     }
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The exchange has not executed it, and will not. It is safe to post it again.
    NotExecuted(NotExecuted),
    /// The exchange may have executed it, or may yet. Look in the order log before you post it again.
    MaybeExecuted(MaybeExecuted),
}

/// Why a command was certainly not executed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NotExecuted {
    /// The publisher is not open.
    LinkDown,
    /// This stream, which the publisher [waits for](crate::PublisherBuilder::wait_for_streams), is not online.
    StreamOffline(String),
    /// The exchange refused it, with reply 99. The publisher sends nothing for the `penalty`.
    #[non_exhaustive]
    FloodControl {
        /// From when the reply came.
        penalty: Duration,
        /// The exchange's words.
        message: String,
    },
    /// A penalty or the publisher's own rate limit holds for so much longer.
    Throttled(Duration),
    /// The queue has no room.
    QueueFull,
    /// It waited in the queue for too long.
    Expired,
    /// Its layout is not the publisher's, or the library refused it.
    Invalid(String),
    /// The client is closed, or an error has stopped the publisher.
    Closed,
}

/// Why nobody knows whether a command was executed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaybeExecuted {
    /// No reply came in time. The library says the same of a request that a break cut off.
    Timeout,
    /// The exchange answered with reply 100.
    #[non_exhaustive]
    SystemError {
        /// The exchange's code.
        code: i32,
        /// Its words.
        message: String,
    },
    /// The link broke, or was closed, while it was on its way.
    LinkLost,
    /// The library failed while it was posting.
    Library(String),
    /// A reply came, but it is not one of the replies of this command.
    Unreadable(String),
}

impl From<NotExecuted> for Failure {
    fn from(cause: NotExecuted) -> Self {
        Self::NotExecuted(cause)
    }
}

impl From<MaybeExecuted> for Failure {
    fn from(cause: MaybeExecuted) -> Self {
        Self::MaybeExecuted(cause)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotExecuted(cause) => cause.fmt(f),
            Self::MaybeExecuted(cause) => cause.fmt(f),
        }
    }
}

impl fmt::Display for NotExecuted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the command was not executed: ")?;
        match self {
            Self::LinkDown => f.write_str("the link is down"),
            Self::StreamOffline(stream) => {
                write!(f, "the publisher waits for the stream {stream}, which is not online")
            }
            Self::FloodControl { penalty, message } => {
                write!(f, "flood control, with a penalty of {penalty:?}: {message}")
            }
            Self::Throttled(left) => write!(f, "nothing may be sent for another {left:?}"),
            Self::QueueFull => f.write_str("the queue is full"),
            Self::Expired => f.write_str("it expired in the queue"),
            Self::Invalid(cause) => f.write_str(cause),
            Self::Closed => f.write_str("the publisher is closed"),
        }
    }
}

impl fmt::Display for MaybeExecuted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the command may have been executed: ")?;
        match self {
            Self::Timeout => f.write_str("no reply came"),
            Self::SystemError { code, message } => write!(f, "system error {code}: {message}"),
            Self::LinkLost => f.write_str("the link was lost"),
            Self::Library(cause) => f.write_str(cause),
            Self::Unreadable(cause) => write!(f, "its reply cannot be read: {cause}"),
        }
    }
}

impl std::error::Error for Failure {}
impl std::error::Error for NotExecuted {}
impl std::error::Error for MaybeExecuted {}
