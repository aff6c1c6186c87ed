//! A listener that empties a mailbox.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::reason;

use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::error::FeedError;
use crate::exchange::reply_queue::{PublisherState, QueuedReply, Reply, ReplyQueue};
use crate::listeners::kind::{Buffers, OpenListener, Step};
use crate::schedule::clock::Due;

pub struct OpenReplyListener {
    queue: Arc<ReplyQueue>,
    has_opened: bool,
}

impl OpenReplyListener {
    pub fn open(queue: Arc<ReplyQueue>) -> Box<Self> {
        queue.set_listening(true);
        Box::new(Self { queue, has_opened: false })
    }
}

impl OpenListener for OpenReplyListener {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.queue.descriptors
    }

    fn due(&mut self) -> Result<Due, FeedError> {
        Ok(if self.has_opened { self.queue.due() } else { Due::Now })
    }

    fn step(&mut self, buffers: &mut Buffers) -> Result<Step, FeedError> {
        if !std::mem::replace(&mut self.has_opened, true) {
            return Ok(buffers.deliver(Message::Open));
        }
        Ok(match self.queue.take() {
            None if self.queue.publisher_state() == PublisherState::Destroyed => Step::Close(reason::UNDEFINED),
            None => Step::Skip,
            Some(QueuedReply { user_id, reply: None }) => buffers.deliver(Message::Timeout(user_id)),
            Some(QueuedReply { user_id, reply: Some(Reply { table, id, data }) }) => {
                buffers.data = data;
                buffers.deliver(Message::Data(Data { table, id, user_id, bytes: &[] }))
            }
        })
    }

    fn close_message(&mut self) -> Vec<CloseMessage> {
        self.queue.set_listening(false).into_iter().map(CloseMessage::Timeout).collect()
    }
}
