//! What a publisher posts to. A new kind is a file here that implements the trait in `kind`, a name in [`KINDS`], and a line in [`service_of`].

pub mod kind;
pub mod login;
mod scripted;
mod trading;

use schemetool_market::spectra::messages::SERVICE;
use schemetool_runtime::cgate::code;
use schemetool_runtime::cgate::url::Url;

use self::kind::Service;
use crate::error::Result;
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::url;

pub const KINDS: [&str; 2] = ["p2mq", "p2sys"];

pub fn service_of(url: &Url<'_>, queues: &ReplyQueues, context: &Context<'_>) -> Result<Box<dyn Service>> {
    url::check_connection(url, queues.system().is_some())?;
    Ok(match (queues.system(), url.kind) {
        (Some(queue), _) => Box::new(login::LoginService::new(queue)),
        (_, "p2mq") if url.name == SERVICE && context.exchange.trading.is_some() => {
            Box::new(trading::TradingService::new(url, &context.exchange.catalog)?)
        }
        (_, "p2mq") => Box::new(scripted::ScriptedService::new(url, &context.exchange.catalog, None)?),
        _ => return Err(code::UNSUPPORTED),
    })
}
