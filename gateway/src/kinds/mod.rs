//! The kinds of listener.

mod replay;
mod replies;
mod resume;
mod stream;
mod view;

use crate::outcome::Result;
use crate::source::Source;
use crate::url;

pub fn source(url: &str) -> Result<Box<dyn Source>> {
    let url = url::parse(url, &["p2repl", "p2mqreply"])?;
    Ok(match url.kind {
        "p2repl" => Box::new(stream::Stream::new(&url)?),
        _ => Box::new(replies::Replies::new(&url)?),
    })
}
