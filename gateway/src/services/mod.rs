//! What a publisher posts to.

mod commands;
mod service;
pub mod system;

use schemetool_runtime::cgate::url::Url;

pub use self::service::{Post, Service};
use crate::link::Link;
use crate::outcome::Result;
use crate::url;

pub const ALL: [&str; 2] = ["p2mq", "p2sys"];

pub fn service(url: &Url<'_>, link: &Link) -> Result<Box<dyn Service>> {
    url::check_connection(url, link.system.is_some())?;
    Ok(match &link.system {
        Some(mailbox) => Box::new(system::Router::new(mailbox)),
        None => Box::new(commands::Commands::new(url, link)?),
    })
}
