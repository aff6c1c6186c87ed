//! `p2mqreply`: the replies to a publisher.

use schemetool_runtime::cgate::url::{Settings, Url};

use super::reply_listener::Letters;
use crate::abi::handles::Handle;
use crate::error::{Refusal, Result, invalid, lock};
use crate::exchange::reply_queue::Sender;
use crate::listeners::kind::{Opening, Source};
use crate::objects::link::Link;
use crate::strict::rules;

pub struct Replies {
    publisher: String,
}

impl Replies {
    pub fn new(url: &Url<'_>, link: &Link, listener: Handle) -> Result<Self> {
        let publisher = url.settings.get("ref").ok_or_else(|| invalid("`p2mqreply` needs `ref=PUBLISHER_NAME`"))?;
        let environment = &link.environment;
        let is_early = !lock(&link.mailboxes).contains_key(publisher);
        environment.forbid_if(is_early, "cg_lsn_new", rules::MAKE_PUBLISHER_FIRST)?;
        // No object's own name has a semicolon.
        let is_second = !environment.claim(&format!("{publisher};replies"), listener);
        environment.forbid_if(is_second, "cg_lsn_new", rules::ONE_REPLY_LISTENER)?;
        Ok(Self { publisher: publisher.into() })
    }
}

impl Source for Replies {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Box<dyn Opening>, Refusal> {
        let mailbox = lock(&link.mailboxes).get(&self.publisher).cloned();
        let mailbox = mailbox
            .ok_or_else(|| invalid(format_args!("this connection has no publisher named `{}`", self.publisher)))?;
        link.environment.forbid_if(mailbox.sender() != Sender::Open, "cg_lsn_open", rules::OPEN_PUBLISHER_FIRST)?;
        Ok(Letters::open(mailbox))
    }
}
