//! The kinds of listener. A new kind is a file here that implements the traits in `kind`, a name in [`KINDS`], and a line in [`kind_of`].

mod book_snapshot;
pub mod kind;
mod ordbook;
mod repl;
mod replay;
mod replies;

use std::sync::Arc;

use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Url;

use self::kind::ListenerKind;
use crate::error::Result;
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::url;

pub const KINDS: [&str; 4] = ["p2repl", "p2ordbook", "p2mqreply", "p2sys"];

pub fn kind_of(url: &Url<'_>, queues: &ReplyQueues, context: &Context<'_>) -> Result<Box<dyn ListenerKind>> {
    url::check_connection(url, queues.system().is_some())?;
    Ok(match (queues.system(), url.kind) {
        (Some(queue), _) => Box::new(replies::SystemListener(Arc::clone(queue))),
        (_, "p2repl") => Box::new(repl::ReplListener::new(url)?),
        (_, "p2ordbook") => Box::new(ordbook::OrdBookListener::new(url)?),
        (_, "p2mqreply") => Box::new(replies::ReplyListener::new(url, queues, context)?),
        _ => return Err(code::UNSUPPORTED),
    })
}
