//! What a publisher posts to.

pub mod login;
mod scripted;
mod service;

use schemetool_runtime::cgate::url::Url;

pub use self::service::{Post, Service};
use crate::error::Result;
use crate::objects::link::Link;
use crate::url;

pub const ALL: [&str; 2] = ["p2mq", "p2sys"];

pub fn service(url: &Url<'_>, link: &Link) -> Result<Box<dyn Service>> {
    url::check_connection(url, link.system.is_some())?;
    Ok(match &link.system {
        Some(queue) => Box::new(login::LoginService::new(queue)),
        None => Box::new(scripted::ScriptedService::new(url, link)?),
    })
}
