//! What every kind of service does.

use std::sync::Arc;

use schemetool_model::Scheme;

use crate::error::{FeedError, Result};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueue;

/// A message as the program posted it. Its table and size have not been checked.
pub struct Post<'a> {
    pub table: usize,
    pub data: &'a [u8],
    pub user_id: usize,
    pub wants_reply: bool,
}

pub trait Service: Send {
    /// The messages that it takes.
    fn scheme(&self) -> &Scheme;

    /// Where a `p2mqreply` listener finds its replies.
    fn reply_queue(&self) -> Option<&Arc<ReplyQueue>>;

    fn open(&mut self, context: &mut Context<'_>) -> Result<(), FeedError>;

    fn post(&mut self, post: &Post<'_>, context: &mut Context<'_>) -> Result;
}
