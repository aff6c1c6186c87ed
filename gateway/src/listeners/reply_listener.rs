//! A listener that empties a mailbox.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::reason;

use crate::abi::callback::Farewell;
use crate::abi::descriptors::Descriptors;
use crate::error::Fault;
use crate::exchange::reply_queue::{Letter, Mailbox, Reply, Sender};
use crate::listeners::kind::{Buffers, Opening, Step};
use crate::schedule::clock::Due;

pub struct Letters {
    mailbox: Arc<Mailbox>,
    has_opened: bool,
}

impl Letters {
    pub fn open(mailbox: Arc<Mailbox>) -> Box<Self> {
        mailbox.set_listening(true);
        Box::new(Self { mailbox, has_opened: false })
    }
}

impl Opening for Letters {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.mailbox.descriptors
    }

    fn due(&mut self) -> Result<Due, Fault> {
        Ok(if self.has_opened { self.mailbox.due() } else { Due::Now })
    }

    fn step(&mut self, buffers: &mut Buffers) -> Result<Step, Fault> {
        if !std::mem::replace(&mut self.has_opened, true) {
            return Ok(buffers.deliver(Message::Open));
        }
        Ok(match self.mailbox.take() {
            None if self.mailbox.sender() == Sender::Destroyed => Step::Close(reason::UNDEFINED),
            None => Step::Skip,
            Some(Letter { user_id, reply: None }) => buffers.deliver(Message::Timeout(user_id)),
            Some(Letter { user_id, reply: Some(Reply { table, id, data }) }) => {
                buffers.data = data;
                buffers.deliver(Message::Data(Data { table, id, user_id, bytes: &[] }))
            }
        })
    }

    fn farewell(&mut self) -> Vec<Farewell> {
        self.mailbox.set_listening(false).into_iter().map(Farewell::Timeout).collect()
    }
}
