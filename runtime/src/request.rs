use crate::{Error, Message};

/// A command that a program posts to the exchange.
pub trait Request: Message {
    /// The messages that may answer it, or [`NoReply`].
    type Reply: Reply;

    /// Whether an answer comes, and so whether to ask for one when posting.
    const EXPECTS_REPLY: bool = <Self::Reply as Reply>::EXISTS;
}

/// The answers to a [`Request`].
pub trait Reply: Sized {
    /// False only for [`NoReply`].
    #[doc(hidden)]
    const EXISTS: bool = true;

    /// Copies the answer with this message id from `bytes`, which may have any alignment.
    ///
    /// # Errors
    /// If the id is not one of the answers or is shared by two, or the length is wrong.
    fn decode(msg_id: u32, bytes: &[u8]) -> Result<Self, Error>;
}

/// The reply to a one-way request. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoReply {}

impl Reply for NoReply {
    const EXISTS: bool = false;

    fn decode(msg_id: u32, _: &[u8]) -> Result<Self, Error> {
        Err(Error::UnknownId(msg_id))
    }
}
