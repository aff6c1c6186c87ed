//! `p2mqreply`: the replies to a publisher.

use schemetool_runtime::cgate::url::{Settings, Url};

use super::reply_listener::OpenReplyListener;
use crate::abi::handles::Handle;
use crate::error::{OpenError, Result, invalid, lock};
use crate::exchange::reply_queue::PublisherState;
use crate::listeners::kind::{ListenerKind, OpenListener};
use crate::objects::link::Link;
use crate::strict::rules;

pub struct ReplyListener {
    publisher: String,
}

impl ReplyListener {
    pub fn new(url: &Url<'_>, link: &Link, listener: Handle) -> Result<Self> {
        let publisher = url.settings.get("ref").ok_or_else(|| invalid("`p2mqreply` needs `ref=PUBLISHER_NAME`"))?;
        let environment = &link.environment;
        let is_early = !lock(&link.reply_queues).contains_key(publisher);
        environment.forbid_if(is_early, "cg_lsn_new", rules::MAKE_PUBLISHER_FIRST)?;
        // No object's own name has a semicolon.
        let is_second = !environment.claim(&format!("{publisher};replies"), listener);
        environment.forbid_if(is_second, "cg_lsn_new", rules::ONE_REPLY_LISTENER)?;
        Ok(Self { publisher: publisher.into() })
    }
}

impl ListenerKind for ReplyListener {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn OpenListener>, OpenError> {
        let queue = lock(&link.reply_queues).get(&self.publisher).cloned();
        let queue = queue
            .ok_or_else(|| invalid(format_args!("this connection has no publisher named `{}`", self.publisher)))?;
        link.environment.forbid_if(
            queue.publisher_state() != PublisherState::Open,
            "cg_lsn_open",
            rules::OPEN_PUBLISHER_FIRST,
        )?;
        Ok(OpenReplyListener::open(queue))
    }
}
