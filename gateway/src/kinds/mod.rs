//! The kinds of listener.

mod book;
mod letters;
mod progress;
mod publication;
mod replay;
mod replies;
mod resume;
mod stream;
mod system;
mod view;

use std::sync::Arc;

use schemetool_runtime::cgate::url::Url;

use crate::link::Link;
use crate::outcome::Result;
use crate::registry::Handle;
use crate::source::Source;
use crate::url;

pub const ALL: [&str; 4] = ["p2repl", "p2ordbook", "p2mqreply", "p2sys"];

pub fn source(url: &Url<'_>, link: &Link, listener: Handle) -> Result<Box<dyn Source>> {
    url::check_connection(url, link.system.is_some())?;
    Ok(match (&link.system, url.kind) {
        (Some(mailbox), _) => Box::new(system::System(Arc::clone(mailbox))),
        (_, "p2repl") => Box::new(stream::Stream::new(url)?),
        (_, "p2ordbook") => Box::new(book::Book::new(url)?),
        _ => Box::new(replies::Replies::new(url, link, listener)?),
    })
}
