use std::sync::Arc;

use schemetool_model::Scheme;

use crate::error::{FeedError, Result};
use crate::exchange::reply_queue::ReplyQueue;
use crate::objects::link::Link;

/// A message as the program posted it. Nothing of it has been checked.
pub struct Post<'a> {
    pub table: usize,
    pub data: &'a [u8],
    pub user_id: usize,
    pub wants_reply: bool,
}

pub trait Service: Send {
    /// The messages that it takes.
    fn scheme(&self) -> &Scheme;

    /// Where a reply listener finds its replies.
    fn queue(&self) -> Option<&Arc<ReplyQueue>>;

    fn open(&mut self, link: &Link) -> Result<(), FeedError>;

    fn post(&mut self, link: &Link, post: &Post<'_>) -> Result;
}
