//! A `p2mq` publisher, and the canned replies to what it posts.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemetool_model::{Scheme, Table};
use schemetool_recording::{JsonRecord, feed};
use schemetool_runtime::cgate::{code, state};

use crate::descriptors::Descriptors;
use crate::link::Link;
use crate::mailbox::{Letter, Mailbox, Reply};
use crate::outcome::{Fault, Result, invalid, lock, require_state};
use crate::projection::Projection;
use crate::registry::Handle;
use crate::{log, url};

const DEFAULT_TIMEOUT_MS: u32 = 5000;

pub struct Publisher {
    handle: Handle,
    link: Arc<Link>,
    name: Option<String>,
    pub scheme: Scheme,
    pub mailbox: Arc<Mailbox>,
    service: String,
    timeout: Duration,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    state: u32,
    /// By request. The last one stays, and answers all further ones.
    canned: HashMap<String, VecDeque<Reply>>,
}

impl Publisher {
    pub fn new(handle: Handle, link: Arc<Link>, url: &str) -> Result<Self> {
        let url = url::parse(url, &["p2mq"])?;
        let service = url.name.to_owned();
        let scheme = match url::scheme(url.settings, "scheme")? {
            Some(own) => Some(own),
            None => link.environment.feeds.scheme(&service).map_err(invalid)?,
        };
        let scheme = scheme
            .ok_or_else(|| invalid(format_args!("the publisher has no `scheme`, and there is no {service}.ini")))?;
        let timeout = url.settings.number("timeout").map_err(invalid)?.unwrap_or(DEFAULT_TIMEOUT_MS);
        let mailbox = Arc::new(Mailbox::new(Descriptors::new(&scheme)));
        let name = url.settings.get("name").map(String::from);
        if let Some(name) = &name {
            let mut mailboxes = lock(&link.mailboxes);
            if mailboxes.contains_key(name) {
                return Err(code::DUPLICATE_ID);
            }
            mailboxes.insert(name.clone(), Arc::clone(&mailbox));
        }
        let timeout = Duration::from_millis(timeout.into());
        Ok(Self { handle, link, name, scheme, mailbox, service, timeout, inner: Mutex::default() })
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn open(&self) -> Result {
        require_state(self.state() == state::CLOSED && self.link.is_active())?;
        let canned = self.read_replies().inspect_err(|fault| log::own(&fault.0));
        let mut inner = lock(&self.inner);
        (inner.state, inner.canned) =
            canned.map_or_else(|_| (state::ERROR, HashMap::new()), |canned| (state::ACTIVE, canned));
        Ok(())
    }

    /// The table is written against `SERVICE.ini` if there is one, since the program's scheme may be a part of it.
    fn read_replies(&self) -> Result<HashMap<String, VecDeque<Reply>>, Fault> {
        let feeds = &self.link.environment.feeds;
        let server = feeds.scheme(&self.service)?;
        let server = server.as_ref().unwrap_or(&self.scheme);
        let projections = Projection::all(server, &self.scheme)?;
        let convert = |(table, data): feed::Reply| {
            let mut reply = Reply {
                table: usize::MAX,
                id: server.table_at(table).and_then(Table::msg_id).unwrap_or(0),
                data: data.clone(),
            };
            if let Some(projection) = &projections[table] {
                projection.data(&data, &mut reply.data);
                reply.table = projection.index;
            }
            reply
        };
        let replies = feeds.replies(&self.service, server)?;
        Ok(replies
            .into_iter()
            .map(|(request, replies)| (request, replies.into_iter().map(convert).collect()))
            .collect())
    }

    /// Ends in ERROR only if it was open.
    pub fn shut(&self, end_state: u32) {
        let mut inner = lock(&self.inner);
        if inner.state != state::CLOSED {
            inner.state = end_state;
        }
        self.mailbox.clear();
    }

    pub fn destroy(&self) {
        self.shut(state::CLOSED);
        lock(&self.link.mailboxes).retain(|name, _| Some(name) != self.name.as_ref());
        self.handle.unregister();
    }

    /// A record with the scheme's defaults.
    pub fn new_record(table: &Table) -> Vec<u8> {
        let mut data = vec![0; table.size()];
        for (field, bytes) in table.fields().map(|field| (field, field.initial_bytes())) {
            data[field.offset()..][..bytes.len()].copy_from_slice(&bytes);
        }
        data
    }

    pub fn post(&self, index: usize, data: &[u8], user_id: usize, wants_reply: bool) -> Result {
        let table =
            self.scheme.table_at(index).filter(|table| (table.unpadded_size()..=table.size()).contains(&data.len()));
        let table = table.ok_or_else(|| invalid("the posted message's index and size are not those of a table"))?;
        let inner = &mut *lock(&self.inner);
        require_state(inner.state == state::ACTIVE)?;
        self.link.environment.log_sent(|| {
            let service = &self.service;
            let name = table.name();
            let id = table.msg_id().unwrap_or(0);
            let service = serde_json::Value::from(service.as_str());
            let mut line = format!(
                "{{\"service\":{service},\"table\":\"{name}\",\"msg_id\":{id},\"user_id\":{user_id},\"fields\":"
            )
            .into_bytes();
            JsonRecord::new(table).write(data, &[], &mut line);
            [&line[..], b"}\n"].concat()
        })?;
        if wants_reply {
            let next = |replies: &mut VecDeque<Reply>| {
                if replies.len() > 1 { replies.pop_front() } else { replies.front().cloned() }
            };
            let reply = inner.canned.get_mut(table.name()).and_then(next);
            let delay = if reply.is_some() { Duration::ZERO } else { self.timeout };
            self.mailbox.put(Letter { user_id, reply }, delay);
        }
        Ok(())
    }
}
