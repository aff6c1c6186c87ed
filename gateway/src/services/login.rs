//! `p2sys`: the router logs in and out.

use std::sync::{Arc, LazyLock};

use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_recording::feed::{Answer, Replies};
use schemetool_runtime::cgate::api::system::*;

use super::kind::{Post, Service};
use crate::error::{FeedError, Result, invalid};
use crate::exchange::reply_queue::{QueuedReply, Reply, ReplyQueue};
use crate::exchange::{Context, Exchange};
use crate::schedule::Due;

const NAME: &str = "p2sys";

/// Each message's name and field, in the order of their ids from 1. The sizes are our guess.
const SENT: [(&str, &str); 2] = [("RouterLogin", "loginstr,c255"), ("RouterLogout", "dummy,i4")];
const RECEIVED: [(&str, &str); 5] = [
    ("RouterConnected", "login,c255"),
    ("RouterDisconnected", "state,i4"),
    ("ConnectionConnected", "state,i4"),
    ("ConnectionDisconnected", "state,i4"),
    ("LogonFailed", "state,i4"),
];

fn scheme(messages: &[(&str, &str)]) -> Scheme {
    let list: String = messages.iter().map(|(name, _)| format!("table={name}\n")).collect();
    let section = |((name, field), id)| format!("[table:{NAME}:{name}]\nfield={field}\nmsgid={id}\n");
    let sections: String = messages.iter().copied().zip(1..).map(section).collect();
    let file = SchemeFile::from_bytes(NAME, format!("[dbscheme:{NAME}]\n{list}{sections}").as_bytes());
    file.and_then(|file| file.select(&Selection::new())).expect("the built-in scheme is valid").schemes.swap_remove(0)
}

/// What `p2sys.tsv` is written against. The received come first, and so keep their ids.
static SCRIPTED: LazyLock<Scheme> = LazyLock::new(|| scheme(&[&RECEIVED[..], &SENT].concat()));

pub fn reply_queue() -> Arc<ReplyQueue> {
    ReplyQueue::new(&scheme(&RECEIVED))
}

fn queued(id: u32, login: &[u8]) -> QueuedReply {
    let data = match id {
        ROUTER_CONNECTED => login.iter().copied().take(255).chain(std::iter::repeat(0)).take(256).collect(),
        CONNECTION_CONNECTED => 2i32.to_le_bytes().into(),
        _ => 1i32.to_le_bytes().into(),
    };
    QueuedReply { user_id: 0, reply: Some(Reply { table: Some(id as usize - 1), id, data }) }
}

/// What a listener hears when it opens.
pub fn announce_state(exchange: &Exchange, queue: &ReplyQueue) {
    let login = &exchange.login;
    queue.put(queued(CONNECTION_CONNECTED, &[]), Due::Now);
    let id = if login.is_some() { ROUTER_CONNECTED } else { ROUTER_DISCONNECTED };
    queue.put(queued(id, login.as_deref().unwrap_or_default()), Due::Now);
}

/// The `USERNAME` of a text that also has a `PASSWORD`.
fn user_name(data: &[u8]) -> Option<&[u8]> {
    let text = data.split(|&byte| byte == 0).next()?;
    let value = |key: &[u8]| text.split(|&byte| byte == b';').find_map(|item| item.trim_ascii().strip_prefix(key));
    value(b"PASSWORD=").and(value(b"USERNAME=")).filter(|name| !name.is_empty())
}

pub struct LoginService {
    scheme: Scheme,
    queue: Arc<ReplyQueue>,
    script: Replies,
}

impl LoginService {
    pub fn new(queue: &Arc<ReplyQueue>) -> Self {
        Self { scheme: scheme(&SENT), queue: Arc::clone(queue), script: Replies::default() }
    }
}

impl Service for LoginService {
    fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    fn reply_queue(&self) -> Option<&Arc<ReplyQueue>> {
        None
    }

    fn open(&mut self, context: &mut Context<'_>) -> Result<(), FeedError> {
        self.script = context.exchange.catalog.replies(NAME, &SCRIPTED)?;
        Ok(())
    }

    /// Nothing is logged, since a login has a password.
    fn post(&mut self, post: &Post<'_>, context: &mut Context<'_>) -> Result {
        let table = self.scheme.table_at(post.table).ok_or_else(|| invalid("`p2sys` has no message of that index"))?;
        let exchange = &mut *context.exchange;
        let user = user_name(post.data);
        let usual = match table.msg_id() {
            Some(LOGIN) if user.is_some() => ROUTER_CONNECTED,
            Some(LOGIN) => LOGON_FAILED,
            _ => ROUTER_DISCONNECTED,
        };
        let earlier = exchange.service(NAME).next_answer(table.name());
        exchange.memory.count_post(table.name());
        let (id, delay) = match self.script.answer(table.name(), earlier) {
            None => (usual, None),
            Some(Answer { reply: None, .. }) => return Ok(()),
            Some(Answer { reply: Some((table, _)), delay, .. }) if *table < RECEIVED.len() => {
                (*table as u32 + 1, *delay)
            }
            Some(_) => return Err(invalid("p2sys.tsv answers with a message that only a program sends")),
        };
        let user = user.unwrap_or_default();
        exchange.login = (id == ROUTER_CONNECTED).then(|| user.into());
        self.queue.put(queued(id, user), context.clock.after(delay.unwrap_or_default(), context.now));
        Ok(())
    }
}
