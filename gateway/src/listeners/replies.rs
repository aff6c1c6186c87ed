//! The listeners that empty a queue of replies: `p2mqreply`, and `p2sys` for what the router says of its login.

use std::sync::Arc;

use schemetool_runtime::cgate::api::{Data, Message};
use schemetool_runtime::cgate::url::{Settings, Url};

use super::kind::{Buffers, ListenerKind, OpenListener, Step};
use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::abi::states::CloseCause;
use crate::error::{FeedError, OpenError, Result, invalid};
use crate::exchange::Context;
use crate::exchange::reply_queue::{PublisherState, QueuedReply, Reply, ReplyQueue, ReplyQueues};
use crate::schedule::Due;
use crate::services::login;
use crate::strict::rules;

pub struct ReplyListener {
    publisher: String,
}

impl ReplyListener {
    pub fn new(url: &Url<'_>, queues: &ReplyQueues, context: &Context<'_>) -> Result<Self> {
        let publisher = url.settings.get("ref").ok_or_else(|| invalid("`p2mqreply` needs `ref=PUBLISHER_NAME`"))?;
        context.strictness.forbid_if(queues.of(publisher).is_none(), "cg_lsn_new", rules::MAKE_PUBLISHER_FIRST)?;
        Ok(Self { publisher: publisher.into() })
    }
}

impl ListenerKind for ReplyListener {
    fn open(
        &self,
        _: Settings<'_>,
        queues: &ReplyQueues,
        context: &mut Context<'_>,
    ) -> Result<Box<dyn OpenListener>, OpenError> {
        let queue = queues
            .of(&self.publisher)
            .ok_or_else(|| invalid(format_args!("this connection has no publisher named `{}`", self.publisher)))?;
        let is_early = queue.publisher_state() != PublisherState::Open;
        context.strictness.forbid_if(is_early, "cg_lsn_open", rules::OPEN_PUBLISHER_FIRST)?;
        Ok(OpenReplyListener::new(queue))
    }

    fn publisher(&self) -> Option<&str> {
        Some(&self.publisher)
    }
}

pub struct SystemListener(pub Arc<ReplyQueue>);

impl ListenerKind for SystemListener {
    fn open(
        &self,
        _: Settings<'_>,
        _: &ReplyQueues,
        context: &mut Context<'_>,
    ) -> Result<Box<dyn OpenListener>, OpenError> {
        let open = OpenReplyListener::new(&self.0);
        login::announce_state(context.exchange, &self.0);
        Ok(open)
    }
}

struct OpenReplyListener {
    queue: Arc<ReplyQueue>,
    has_opened: bool,
}

impl OpenReplyListener {
    fn new(queue: &Arc<ReplyQueue>) -> Box<Self> {
        queue.set_listening(true);
        Box::new(Self { queue: Arc::clone(queue), has_opened: false })
    }
}

impl OpenListener for OpenReplyListener {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.queue.descriptors
    }

    fn due(&mut self, _: &mut Context<'_>) -> Result<Due, FeedError> {
        Ok(if self.has_opened { self.queue.due() } else { Due::Now })
    }

    fn step(&mut self, buffers: &mut Buffers, _: &mut Context<'_>) -> Result<Step, FeedError> {
        if !std::mem::replace(&mut self.has_opened, true) {
            return Ok(buffers.deliver(Message::Open));
        }
        Ok(match self.queue.take() {
            None if self.queue.publisher_state() == PublisherState::Destroyed => {
                Step::Close(CloseCause::PublisherDestroyed)
            }
            None => Step::Skip,
            Some(QueuedReply { user_id, reply: None }) => buffers.deliver(Message::Timeout(user_id)),
            Some(QueuedReply { user_id, reply: Some(Reply { table, id, data }) }) => {
                buffers.data = data;
                // That is `CG_INDEX_INVALID`.
                let table = table.unwrap_or(usize::MAX);
                buffers.deliver(Message::Data(Data { table, id, user_id, bytes: &[] }))
            }
        })
    }

    fn close(&mut self, _: &mut Context<'_>) -> Vec<CloseMessage> {
        self.queue.set_listening(false).into_iter().map(CloseMessage::Timeout).collect()
    }
}
