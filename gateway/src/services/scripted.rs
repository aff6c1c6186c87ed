//! `p2mq`: a service that answers from its table of replies.

use std::sync::Arc;
use std::time::Duration;

use schemetool_model::{Scheme, Table};
use schemetool_recording::feed::{Answer, Replies};
use schemetool_runtime::cgate::api::reply;
use schemetool_runtime::cgate::url::Url;

use super::kind::{Post, Service};
use crate::error::{FeedError, Result, invalid};
use crate::exchange::Context;
use crate::exchange::flood_control::WINDOW;
use crate::exchange::reply_queue::{QueuedReply, Reply, ReplyQueue};
use crate::feeds::catalog::Catalog;
use crate::feeds::projection::Projection;
use crate::url;

const DEFAULT_TIMEOUT_MS: u32 = 5000;
const FLOOD_MESSAGE: &str = "too many commands in a second";

pub struct ScriptedService {
    name: String,
    pub scheme: Scheme,
    pub queue: Arc<ReplyQueue>,
    pub timeout: Duration,
    replies: Replies,
    /// For each table that a reply may have: its id, and how it becomes the program's.
    tables: Vec<(u32, Option<Projection>)>,
}

/// How a post is to be answered.
pub enum Admission<'a> {
    /// By flood control, with so many commands in the last second.
    Flooded(usize),
    /// With its row of the table, if it has one.
    Admitted(Option<&'a Answer>),
}

impl ScriptedService {
    /// `usual` is the scheme if neither the URL nor the feeds have one.
    pub fn new(url: &Url<'_>, catalog: &Catalog, usual: Option<Scheme>) -> Result<Self> {
        let name = url.name.to_owned();
        let scheme = match url::scheme(url.settings, "scheme")? {
            Some(own) => Some(own),
            None => catalog.scheme(&name).map_err(invalid)?.or(usual),
        };
        let scheme =
            scheme.ok_or_else(|| invalid(format_args!("the publisher has no `scheme`, and there is no {name}.ini")))?;
        let timeout = url.settings.number("timeout").map_err(invalid)?.unwrap_or(DEFAULT_TIMEOUT_MS);
        Ok(Self {
            name,
            queue: ReplyQueue::new(&scheme),
            scheme,
            timeout: Duration::from_millis(timeout.into()),
            replies: Replies::default(),
            tables: Vec::new(),
        })
    }

    /// The table is written against `SERVICE.ini` if there is one, since the program's scheme may be a part of it.
    pub fn read_table(&mut self, catalog: &Catalog) -> Result<&mut Replies, FeedError> {
        let server = catalog.scheme(&self.name)?;
        let server = server.as_ref().unwrap_or(&self.scheme);
        let ids = server.tables().map(|table| table.msg_id().unwrap_or(0));
        self.tables = ids.zip(Projection::all(server, &self.scheme)?).collect();
        self.replies = catalog.replies(&self.name, server)?;
        Ok(&mut self.replies)
    }

    /// Logs and counts a post.
    pub fn admit(
        &self,
        post: &Post<'_>,
        takes_row: bool,
        context: &mut Context<'_>,
    ) -> Result<(&Table, Admission<'_>)> {
        let fits = |table: &&Table| (table.unpadded_size()..=table.size()).contains(&post.data.len());
        let table = self.scheme.table_at(post.table).filter(fits);
        let table = table.ok_or_else(|| invalid("the posted message's index and size are not those of a table"))?;
        let exchange = &mut *context.exchange;
        exchange.sent.add(&self.name, table, post.user_id, post.data)?;
        let state = exchange.service(&self.name);
        let feed_time = context.clock.time().unwrap_or(0);
        let now = context.clock.instant(context.now);
        if let Some(queue_size) = self.replies.rate.and_then(|rate| state.flood_control.count(rate, now, feed_time)) {
            return Ok((table, Admission::Flooded(queue_size)));
        }
        let answer = takes_row.then(|| self.replies.answer(table.name(), state.next_answer(table.name()))).flatten();
        exchange.memory.count_post(table.name());
        Ok((table, Admission::Admitted(answer)))
    }

    /// Answers as the table says, if the post wants that. A reply with no delay of its own takes `latency`.
    pub fn reply(
        &self,
        post: &Post<'_>,
        table: &Table,
        admission: &Admission<'_>,
        latency: Duration,
        context: &Context<'_>,
    ) {
        if !post.wants_reply {
            return;
        }
        let (reply, delay) = match *admission {
            Admission::Flooded(queue_size) => (Some(self.flood_control(queue_size)), None),
            Admission::Admitted(answer) => self.answer(answer, table, post.data),
        };
        let due = context.clock.after(delay.unwrap_or(latency), context.now);
        self.queue.put(QueuedReply { user_id: post.user_id, reply }, due);
    }

    /// The reply, or none for a timeout; and how long it takes.
    fn answer(&self, answer: Option<&Answer>, request: &Table, posted: &[u8]) -> (Option<Reply>, Option<Duration>) {
        match answer {
            Some(Answer { reply: Some((table, data)), delay, echoes, .. })
                if delay.is_none_or(|delay| delay <= self.timeout) =>
            {
                let (id, projection) = &self.tables[*table];
                let mut reply = Reply { table: None, id: *id, data: data.clone() };
                for echo in echoes {
                    echo.copy(request, posted, &mut reply.data);
                }
                if let Some(projection) = projection {
                    projection.data(&std::mem::take(&mut reply.data), &mut reply.data);
                    reply.table = Some(projection.index);
                }
                (Some(reply), *delay)
            }
            other => (None, Some(other.and_then(|answer| answer.delay).unwrap_or(self.timeout).min(self.timeout))),
        }
    }

    /// In the program's own layout, if its scheme has the message.
    fn flood_control(&self, queue_size: usize) -> Reply {
        let penalty = WINDOW.as_millis() as u32;
        let Some(table) = self.scheme.tables().find(|table| table.msg_id() == Some(reply::FLOOD_CONTROL)) else {
            let mut data =
                [&(queue_size as u32).to_le_bytes(), &penalty.to_le_bytes(), FLOOD_MESSAGE.as_bytes()].concat();
            data.resize(140, 0);
            return Reply { table: None, id: reply::FLOOD_CONTROL, data };
        };
        let mut data = vec![0; table.size()];
        let values = [queue_size.to_string(), penalty.to_string(), FLOOD_MESSAGE.into()];
        for (name, value) in ["queue_size", "penalty_remain", "message"].into_iter().zip(values) {
            let Some(field) = table.field(name) else { continue };
            let bytes = field.field_type().encode(&value).unwrap_or_default();
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
        }
        Reply { table: Some(table.index()), id: reply::FLOOD_CONTROL, data }
    }
}

impl Service for ScriptedService {
    fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    fn reply_queue(&self) -> Option<&Arc<ReplyQueue>> {
        Some(&self.queue)
    }

    fn open(&mut self, context: &mut Context<'_>) -> Result<(), FeedError> {
        if self.read_table(&context.exchange.catalog)?.needs_market() {
            let cause = "`[market]` and `[reply lost]` are only for FORTS_SRV, in a folder that has an exchange.ini";
            return Err(FeedError(format!("{}.tsv: {cause}", self.name)));
        }
        Ok(())
    }

    fn post(&mut self, post: &Post<'_>, context: &mut Context<'_>) -> Result {
        let (table, admission) = self.admit(post, post.wants_reply, context)?;
        self.reply(post, table, &admission, Duration::ZERO, context);
        Ok(())
    }
}
