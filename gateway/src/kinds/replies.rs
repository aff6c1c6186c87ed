//! `p2mqreply`: the replies to a publisher.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::url::{Settings, Url};

use crate::descriptors::Descriptors;
use crate::link::Link;
use crate::mailbox::{Letter, Mailbox, Reply};
use crate::outcome::{Fault, Result, invalid, lock};
use crate::source::{Buffers, Farewell, Opening, Source, Step};

pub struct Replies {
    publisher: String,
}

impl Replies {
    pub fn new(url: &Url<'_>) -> Result<Self> {
        let publisher = url.settings.get("ref").ok_or_else(|| invalid("`p2mqreply` needs `ref=PUBLISHER_NAME`"))?;
        Ok(Self { publisher: publisher.into() })
    }
}

impl Source for Replies {
    fn open(&self, link: &Link, _: Settings<'_>) -> Result<Result<Box<dyn Opening>, Fault>> {
        let mailbox = lock(&link.mailboxes).get(&self.publisher).cloned();
        let mailbox = mailbox
            .ok_or_else(|| invalid(format_args!("this connection has no publisher named `{}`", self.publisher)))?;
        mailbox.set_listening(true);
        Ok(Ok(Box::new(Delivery { mailbox, has_opened: false })))
    }
}

struct Delivery {
    mailbox: Arc<Mailbox>,
    has_opened: bool,
}

impl Opening for Delivery {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.mailbox.descriptors
    }

    fn step<'b>(&mut self, buffers: &'b mut Buffers) -> Result<Step<'b>, Fault> {
        if !std::mem::replace(&mut self.has_opened, true) {
            return Ok(Step::Deliver(Message::Open));
        }
        Ok(match self.mailbox.take() {
            Err(due) => Step::Wait(due),
            Ok(Letter { user_id, reply: None }) => Step::Deliver(Message::Timeout(user_id)),
            Ok(Letter { user_id, reply: Some(Reply { table, id, data }) }) => {
                buffers.data = data;
                Step::Deliver(Message::Data(Data { table, id, user_id, bytes: &buffers.data }))
            }
        })
    }

    fn farewell(&mut self) -> Vec<Farewell> {
        self.mailbox.set_listening(false);
        Vec::new()
    }
}
