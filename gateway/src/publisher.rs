//! A `p2mq` publisher, and the canned replies to what it posts.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use schemetool_model::{Scheme, Table};
use schemetool_recording::{JsonRecord, feed};
use schemetool_runtime::cgate::{code, kind, state};

use crate::connection::Connection;
use crate::descriptors::Descriptors;
use crate::message::{Message, Step};
use crate::projection::Projection;
use crate::registry::Handle;
use crate::url::Url;
use crate::{Result, invalid, lock, require_state};

const DEFAULT_TIMEOUT_MS: u32 = 5000;

#[derive(Clone)]
struct Reply {
    /// In the publisher's scheme; `usize::MAX` for a table that it lacks.
    index: usize,
    id: u32,
    data: Vec<u8>,
}

pub struct Publisher {
    pub handle: Handle,
    pub connection: Arc<Connection>,
    pub name: Option<String>,
    pub scheme: Scheme,
    pub descriptors: Arc<Descriptors>,
    service: String,
    timeout: Duration,
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    state: u32,
    /// By request. The last one stays, and answers all further ones.
    canned: HashMap<String, VecDeque<Reply>>,
    has_listener: bool,
    posts: u64,
    /// By when it is due: the `user_id`, and the reply unless it is a timeout.
    pending: BTreeMap<(Instant, u64), (u32, Option<Reply>)>,
}

impl Publisher {
    pub fn create(connection: Arc<Connection>, url: &str) -> Result<Handle> {
        let url = Url::parse(url, &["p2mq"])?;
        let (service, name) = (url.name.to_owned(), url.settings.get("name").map(String::from));
        let scheme =
            url.settings.scheme()?.map_or_else(|| connection.environment.scheme(&service), |own| Ok(Some(own)))?;
        let scheme = scheme
            .ok_or_else(|| invalid(format_args!("the publisher has no `scheme`, and there is no {service}.ini")))?;
        let timeout = Duration::from_millis(url.settings.number("timeout")?.unwrap_or(DEFAULT_TIMEOUT_MS).into());
        if name.as_ref().is_some_and(|name| connection.publisher(name).is_some()) {
            return Err(code::DUPLICATE_ID);
        }
        let descriptors = Arc::new(Descriptors::new(&scheme));
        let publisher = Handle::register(|handle| Self {
            handle,
            connection,
            name,
            scheme,
            descriptors,
            service,
            timeout,
            inner: Mutex::default(),
        });
        lock(&publisher.connection.publishers).push(Arc::clone(&publisher));
        Ok(publisher.handle)
    }

    pub fn state(&self) -> u32 {
        lock(&self.inner).state
    }

    pub fn open(&self) -> Result {
        require_state(self.state() == state::CLOSED && self.connection.is_active())?;
        let canned = self.read_replies();
        let mut inner = lock(&self.inner);
        (inner.state, inner.canned) =
            canned.map_or_else(|_| (state::ERROR, HashMap::new()), |canned| (state::ACTIVE, canned));
        Ok(())
    }

    /// The table is written against `SERVICE.ini` if there is one, since the program's scheme may be a part of it.
    fn read_replies(&self) -> Result<HashMap<String, VecDeque<Reply>>> {
        let (path, server) = (
            self.connection.environment.feed(&self.service, "tsv")?,
            self.connection.environment.scheme(&self.service)?,
        );
        let (server, tsv) = (server.as_ref().unwrap_or(&self.scheme), feed::read_optional(&path).map_err(invalid)?);
        let projections = Projection::all(server, &self.scheme)?;
        let convert = |(table, data): feed::Reply| {
            let mut reply = Reply {
                index: usize::MAX,
                id: server.table_at(table).and_then(Table::msg_id).unwrap_or(0),
                data: data.clone(),
            };
            if let Some(projection) = &projections[table] {
                projection.data(&data, &mut reply.data);
                reply.index = projection.index;
            }
            reply
        };
        let replies = feed::replies(server, &path.display().to_string(), &tsv).map_err(invalid)?;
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
        inner.pending.clear();
    }

    pub fn destroy(&self) {
        self.shut(state::CLOSED);
        lock(&self.connection.publishers).retain(|other| other.handle != self.handle);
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

    pub fn post(&self, index: usize, data: &[u8], user_id: u32, wants_reply: bool) -> Result {
        let table =
            self.scheme.table_at(index).filter(|table| (table.unpadded_size()..=table.size()).contains(&data.len()));
        let table = table.ok_or_else(|| invalid("the posted message's index and size are not those of a table"))?;
        let inner = &mut *lock(&self.inner);
        require_state(inner.state == state::ACTIVE)?;
        self.connection.environment.log_sent(|| {
            let (service, name, id) = (&self.service, table.name(), table.msg_id().unwrap_or(0));
            let service = serde_json::Value::from(service.as_str());
            let mut line = format!(
                "{{\"service\":{service},\"table\":\"{name}\",\"msg_id\":{id},\"user_id\":{user_id},\"fields\":"
            )
            .into_bytes();
            JsonRecord::new(table).write(data, &[], &mut line);
            [&line[..], b"}\n"].concat()
        })?;
        if wants_reply && inner.has_listener {
            let next = |replies: &mut VecDeque<Reply>| {
                if replies.len() > 1 { replies.pop_front() } else { replies.front().cloned() }
            };
            let reply = inner.canned.get_mut(table.name()).and_then(next);
            let delay = if reply.is_some() { Duration::ZERO } else { self.timeout };
            inner.posts += 1;
            inner.pending.insert((Instant::now() + delay, inner.posts), (user_id, reply));
        }
        Ok(())
    }

    /// Replies are kept only while a listener is there to take them.
    pub fn set_listening(&self, is_listening: bool) {
        let mut inner = lock(&self.inner);
        inner.has_listener = is_listening;
        inner.pending.clear();
    }

    pub fn next_reply(&self, message: &mut Message) -> Step {
        let mut inner = lock(&self.inner);
        let Some(first) = inner.pending.first_entry() else { return Step::Wait(None) };
        if first.key().0 > Instant::now() {
            return Step::Wait(Some(first.key().0));
        }
        let (user_id, reply) = first.remove();
        message.set_table(&self.descriptors, reply.as_ref().map_or(usize::MAX, |reply| reply.index));
        (message.user_id, message.id) = (user_id, reply.as_ref().map_or(0, |reply| reply.id));
        match reply {
            Some(reply) => message.set(kind::DATA, &[&reply.data]),
            None => message.set(kind::P2MQ_TIMEOUT, &[]),
        }
    }
}
