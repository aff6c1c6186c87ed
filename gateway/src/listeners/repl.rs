//! `p2repl`: a stream, from where its open settings say.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use schemetool_model::{Scheme, Table};
use schemetool_recording::file::Entry;
use schemetool_runtime::cgate::api::Message;
use schemetool_runtime::cgate::url::{Settings, Url};
use schemetool_runtime::stream::{Event, Mode, RESTART, Resume};

use super::kind::{Buffers, ListenerKind, OpenListener, Step};
use super::replay::{Replay, warn_of_skipped};
use crate::abi::callback::CloseMessage;
use crate::abi::descriptors::Descriptors;
use crate::error::{FeedError, OpenError, Result, invalid};
use crate::exchange::Context;
use crate::exchange::reply_queue::ReplyQueues;
use crate::feeds::position::FeedPosition;
use crate::feeds::resume;
use crate::feeds::view::View;
use crate::schedule::Due;
use crate::strict::rules::{self, Strictness};
use crate::url;

pub struct ReplListener {
    name: String,
    view: Arc<View>,
}

impl ReplListener {
    pub fn new(url: &Url<'_>) -> Result<Self> {
        let view = match (url.settings.get("tables"), url::scheme(url.settings, "scheme")?) {
            (Some(_), Some(_)) => return Err(invalid("a listener takes `tables` or `scheme`, not both")),
            (Some(list), None) => View::Tables(list.split(',').map(|name| name.trim().into()).collect()),
            (None, client) => client.map_or(View::Whole, View::Client),
        };
        Ok(Self { name: url.name.into(), view: Arc::new(view) })
    }
}

fn check_rules(strictness: Strictness, settings: Settings<'_>) -> Result {
    let has_revisions = settings.pairs().any(|(key, value)| key.starts_with("rev.") && !value.is_empty());
    let has_life = settings.get("lifenum").is_some();
    match settings.get("replstate") {
        Some(_) => strictness.forbid_if(has_revisions || has_life, "cg_lsn_open", rules::STATE_ALONE),
        None => strictness.forbid_if(has_revisions && !has_life, "cg_lsn_open", rules::REVISIONS_NEED_LIFE),
    }
}

impl ListenerKind for ReplListener {
    fn open(
        &self,
        settings: Settings<'_>,
        _: &ReplyQueues,
        context: &mut Context<'_>,
    ) -> Result<Box<dyn OpenListener>, OpenError> {
        let mode = Mode::of(settings).map_err(invalid)?;
        check_rules(context.strictness, settings)?;
        let mut cursor = context.stream(&self.name, &self.view)?.cursor()?;
        let resume = Resume::of(settings).map_err(OpenError::Position)?;
        let is_by_revisions = matches!(resume, Resume::Revisions(..));
        let start = resume::find(&mut cursor, resume, |table| self.view.takes(table))?;
        let is_far_enough =
            |at: &FeedPosition| at.entries >= start.entries && (mode != Mode::Online || at.is_past_snapshot);
        let mut oldest = OldestServed::default();
        let position = FeedPosition::seek(&mut cursor, is_far_enough, |entry| oldest.pass(entry))?;
        if mode == Mode::Online {
            warn_of_skipped(&cursor.log, position.entries, context.exchange, "`mode=online` skips the snapshot");
        }
        let new_life = Some(position.life()).filter(|&life| Some(life) != start.life);
        let mut replay = Replay::new(cursor, position, &start.revisions, Arc::clone(&self.view), mode, context)?;
        replay.catch_up(is_by_revisions, context)?;
        let clears = replay.client.tables().map(|table| Event::ClearDeleted(table.index(), oldest.of(table.name())));
        let life = new_life.map(|life| Message::Stream(Event::Life(life, 0)));
        let open_messages = life.into_iter().chain([Message::Open]).chain(clears.map(Message::Stream)).collect();
        Ok(Box::new(OpenRepl { descriptors: Arc::new(Descriptors::new(&replay.client)), open_messages, replay }))
    }
}

/// For each table, a revision below which a program that has come this far holds no row.
#[derive(Default)]
struct OldestServed {
    scheme: Option<Arc<Scheme>>,
    /// 1 where there is none.
    revisions: HashMap<String, i64>,
}

impl OldestServed {
    fn of(&self, table: &str) -> i64 {
        self.revisions.get(table).copied().unwrap_or(1)
    }

    fn pass(&mut self, entry: &Entry<'_>) {
        let name = |table| self.scheme.as_ref().and_then(|scheme| scheme.table_at(table)).map_or("", Table::name);
        let (table, oldest) = match *entry {
            Entry::Scheme(ref scheme) => return self.scheme = Some(Arc::clone(scheme)),
            Entry::Event(Event::Life(..)) => return self.revisions.clear(),
            Entry::Event(Event::ClearDeleted(table, RESTART)) => (table, 1),
            Entry::Event(Event::ClearDeleted(table, rev)) => (table, rev.max(self.of(name(table)))),
            Entry::Event(Event::Row(row)) if row.rev < self.of(name(row.table)) => (row.table, row.rev),
            Entry::Event(_) => return,
        };
        self.revisions.insert(name(table).into(), oldest);
    }
}

struct OpenRepl {
    descriptors: Arc<Descriptors>,
    /// What comes ahead of the feed.
    open_messages: VecDeque<Message<'static>>,
    replay: Replay,
}

impl OpenListener for OpenRepl {
    fn descriptors(&self) -> &Arc<Descriptors> {
        &self.descriptors
    }

    fn due(&mut self, context: &mut Context<'_>) -> Result<Due, FeedError> {
        if self.open_messages.is_empty() { self.replay.due(context) } else { Ok(Due::Now) }
    }

    fn step(&mut self, buffers: &mut Buffers, context: &mut Context<'_>) -> Result<Step, FeedError> {
        match self.open_messages.pop_front() {
            Some(message) => Ok(buffers.deliver(message)),
            None => self.replay.step(buffers, context),
        }
    }

    fn is_simulated(&self) -> bool {
        self.replay.is_simulated()
    }

    fn describe_wait(&self) -> Option<String> {
        self.replay.describe_wait()
    }

    fn close(&mut self, _: &mut Context<'_>) -> Vec<CloseMessage> {
        vec![CloseMessage::State(self.replay.state())]
    }
}
