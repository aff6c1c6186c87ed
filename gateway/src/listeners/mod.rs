//! The kinds of listener.

mod book_snapshot;
pub mod kind;
mod ordbook;
mod repl;
mod replay;
mod replies;
mod reply_listener;
mod system;

use std::sync::Arc;

use schemetool_runtime::cgate::url::Url;

use crate::abi::handles::Handle;
use crate::error::Result;
use crate::listeners::kind::ListenerKind;
use crate::objects::link::Link;
use crate::url;

pub const ALL: [&str; 4] = ["p2repl", "p2ordbook", "p2mqreply", "p2sys"];

pub fn source(url: &Url<'_>, link: &Link, listener: Handle) -> Result<Box<dyn ListenerKind>> {
    url::check_connection(url, link.system.is_some())?;
    Ok(match (&link.system, url.kind) {
        (Some(queue), _) => Box::new(system::SystemListener(Arc::clone(queue))),
        (_, "p2repl") => Box::new(repl::ReplListener::new(url)?),
        (_, "p2ordbook") => Box::new(ordbook::OrdBookListener::new(url)?),
        _ => Box::new(replies::ReplyListener::new(url, link, listener)?),
    })
}
